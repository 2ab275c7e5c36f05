"""Runs one graph of AOTAutograd's, compiling it for the arguments that it gets."""

import contextlib
import weakref
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch.fx import GraphModule
from torch.fx.experimental.symbolic_shapes import ShapeEnv
from torch.utils._python_dispatch import _disable_current_modes

from graph_opt import report
from graph_opt._native import Error, Module
from graph_opt.compiled import BINDING, Cache, CompiledModule, compile
from graph_opt.primitives.registry import on_clear_caches
from graph_opt.pytorch.backend.calling import CompiledGraph
from graph_opt.pytorch.backend.collectives import build_pipeline
from graph_opt.pytorch.backend.dynamic import DynamicGraph
from graph_opt.pytorch.backend.lowering import Lowered, Residuals, Role, locate, lower
from graph_opt.pytorch.backend.obstacles import find_device, find_obstacle
from graph_opt.pytorch.backend.specialize import find_symbols, specialize
from graph_opt.pytorch.decomposer import tracing_lock


@dataclass(frozen=True)
class Options:
    """What torch.compile's `options` may set."""

    optimize: bool = True
    # By default, that of the graph's device.
    target: str | None = None
    eager_random: bool = False
    cache: Cache = True
    # Whether all ranks run the same graphs on the same shapes.
    same_on_all_ranks: bool = False


# For each graph that is compiled shape by shape.
_KEPT_PROGRAMS = 256
_runners: "weakref.WeakSet[GraphRunner]" = weakref.WeakSet()


@on_clear_caches
def _forget_programs() -> None:
    for runner in list(_runners):
        runner.forget()


@contextlib.contextmanager
def _plain_tensors() -> Iterator[None]:
    """The graph has its casts already, and tracing needs ordinary tensors."""
    with (
        _disable_current_modes(),
        torch._C._DisableAutocast(),
        torch.inference_mode(False),
        torch.no_grad(),
    ):
        yield


def _shapes_of(arguments: Sequence[Any]) -> Hashable:
    def describe(x: Any) -> Any:
        if isinstance(x, torch.Tensor):
            return x.shape, x.stride()
        # As numbers, the two zeros are equal, and NaN differs from itself.
        return x.hex() if isinstance(x, float) else x

    return tuple(map(describe, arguments))


class GraphRunner:
    def __init__(
        self, graph: GraphModule, role: Role, residuals: Residuals, options: Options
    ) -> None:
        self._graph, self._role = graph, role
        self._residuals, self._options = residuals, options
        self._obstacle = find_obstacle(graph)
        self.forget()
        # AOTAutograd passes one list, which we empty so that its tensors can die.
        self._boxed_call = True
        _runners.add(self)

    def forget(self) -> None:
        self._programs: dict[Hashable, Callable[..., Any]] = {}
        # The one program for all sizes, or why there is none. None until it is tried.
        self._dynamic: DynamicGraph | str | None = None

    def __call__(self, boxed: list[Any]) -> Any:
        arguments = tuple(boxed)
        boxed.clear()
        return self._find(arguments)(*arguments)

    def _find(self, arguments: Sequence[Any]) -> Callable[..., Any]:
        # Another thread may call `forget` at any time.
        if (dynamic := self._dynamic) is None:
            with tracing_lock:
                if (dynamic := self._dynamic) is None:
                    dynamic = self._dynamic = self._compile_for_all_sizes(arguments)
        if isinstance(dynamic, str):
            reason = dynamic
        elif program := dynamic.find(arguments):
            return program
        else:
            reason = "a mapping does not hold for these sizes"
        programs, key = (
            self._programs,
            None if self._obstacle else _shapes_of(arguments),
        )
        if (program := programs.get(key)) is None:
            with tracing_lock:
                if (program := programs.get(key)) is None:
                    program = programs[key] = self._compile_for_one_size(
                        arguments, reason
                    )
                    if len(programs) > _KEPT_PROGRAMS:
                        del programs[next(iter(programs))]
        return program

    def _compile_for_all_sizes(self, arguments: Sequence[Any]) -> DynamicGraph | str:
        if self._obstacle or not find_symbols(self._graph):
            return ""
        try:
            # Dynamo's guards are final. Layouts may follow the example's sizes.
            with ShapeEnv().suppress_guards(), _plain_tensors():
                lowered = self._lower(self._graph, arguments)
        except Error as error:
            if self._role == "forward":
                self._residuals.opaque.clear()
            return str(error)
        return DynamicGraph(self._graph, lowered, self._compile(lowered))

    def _compile_for_one_size(
        self, arguments: Sequence[Any], reason: str
    ) -> Callable[..., Any]:
        if self._obstacle:
            node, reason = self._obstacle
            cause = report.Fallback(str(node.target), locate(node, self._role), reason)
            report.record(report.Graph(self._role, "eager", [cause]))
            return self._graph.forward
        with _plain_tensors():
            lowered = self._lower(specialize(self._graph, arguments), arguments)
        return CompiledGraph(self._compile(lowered, reason), lowered.convention)

    def _lower(self, graph: GraphModule, arguments: Sequence[Any]) -> Lowered:
        eager_random = self._options.eager_random
        return lower(graph, arguments, self._role, self._residuals, eager_random)

    def _compile(self, lowered: Lowered, specialized: str = "") -> CompiledModule:
        options, device = self._options, find_device(self._graph)
        target, on_gpu = options.target or device.type, device.type == "cuda"
        with torch.cuda.device(device) if on_gpu else contextlib.nullcontext():
            module = Module.parse(lowered.text)
            optimize = options.optimize
            remarks: list[report.Remark] = []
            if lowered.has_collectives:
                pipeline = build_pipeline(optimize, options.same_on_all_ranks)
                module.run_passes(f"{BINDING},{pipeline}")
                optimize = False
                remarks += map(report.Remark.from_fields, module._last_remarks())
            program = compile(module, target, optimize, cache=options.cache)
        # A model has many graphs, whose arenas would add up.
        program._borrows_memory = True
        sources = lowered.text, lowered.convention.to_json()
        report.record(
            report.Graph(
                self._role,
                target,
                lowered.fallbacks,
                remarks + program.remarks,
                *sources,
                specialized,
            )
        )
        return program
