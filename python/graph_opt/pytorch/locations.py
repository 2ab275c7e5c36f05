"""Finds the module that each node of a trace comes from, forward and backward."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch.fx import Graph, Node

from graph_opt.pytorch.autograd import list_steps
from graph_opt.pytorch.translator import LOCATION


class LocationTracker:
    """Labels the nodes that are appended to `graph` while a model runs."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._stack = [""]
        # Autograd numbers its nodes as it makes them. These lists give the
        # location at which each run of numbers was made.
        self._first_numbers: list[int] = []
        self._locations: list[str] = []

    @property
    def current(self) -> str:
        return self._stack[-1]

    def flush(self) -> None:
        """Gives the current location to the nodes that have none."""
        for node in reversed(self._graph.nodes):
            if LOCATION in node.meta:
                break
            node.meta[LOCATION] = self.current

    def _switch(self, stack: list[str]) -> None:
        self.flush()
        self._stack = stack
        self._first_numbers.append(torch._C._autograd._get_sequence_nr())
        self._locations.append(self.current)

    def _enter(self, location: str, *_: object) -> None:
        self._switch([*self._stack, location])

    def _leave(self, *_: object) -> None:
        self._switch(self._stack[:-1])

    @contextmanager
    def at(self, location: str) -> Iterator[None]:
        """An exception leaves `current` at the place that raised it."""
        self._enter(location)
        yield
        self._leave()

    def watch_modules(self, model: torch.nn.Module) -> None:
        for path, module in model.named_modules():
            enter = partial(self._enter, path or type(model).__name__)
            module.register_forward_pre_hook(enter, prepend=True)
            module.register_forward_hook(self._leave)

    def watch_backward(self, loss: torch.Tensor) -> None:
        def begin(location: str, _gradients: object) -> None:
            self.flush()
            self._stack = [location]

        for step in list_steps(loss):
            run = bisect_right(self._first_numbers, step._sequence_nr()) - 1
            step.register_prehook(partial(begin, f"{self._locations[run]} (backward)"))


class ExportedModelRunner(torch.fx.Interpreter):
    """Runs an exported model, which calls no module but records where each op was."""

    def __init__(self, model: torch.fx.GraphModule, tracker: LocationTracker) -> None:
        super().__init__(model)
        self.extra_traceback = False
        self._tracker = tracker

    def run_node(self, n: Node) -> Any:
        paths = [
            path for path, _ in (n.meta.get("nn_module_stack") or {}).values() if path
        ]
        with self._tracker.at(paths[-1] if paths else type(self.module).__name__):
            return super().run_node(n)
