"""Watches a model that is being traced for what the graph alone would not show."""

from itertools import takewhile
from typing import Any

import torch
from torch._subclasses.functional_tensor import FunctionalTensor
from torch.fx import Graph
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes

from graph_opt.ir.random import digest
from graph_opt.pytorch.translator import DRAW, Draw, is_random


def _check_writes(op: Any, args: Any) -> None:
    """A write to a real tensor would happen now, once, or else be lost."""
    schema = getattr(op, "_schema", None)
    if schema is None or not schema.is_mutable:
        return
    for formal, value in zip(schema.arguments, args, strict=False):
        is_real = torch.is_tensor(value) and not isinstance(value, FunctionalTensor)
        if is_real and formal.alias_info and formal.alias_info.is_write:
            raise ValueError(
                f"{op} writes to a tensor that is neither an input nor a buffer; "
                "register it with register_buffer"
            )


def _check_generator(op: Any, args: Any, kwargs: Any) -> None:
    """A step cannot carry a generator's state from one call to the next."""
    for value in (*args, *kwargs.values()):
        # The dispatcher makes a new Python object for the same generator.
        if (
            isinstance(value, torch.Generator)
            and value._cdata != torch.default_generator._cdata  # type: ignore[attr-defined]
        ):
            raise ValueError(
                f"{op} draws from a torch.Generator of its own; leave that out, call "
                "torch.manual_seed instead, or pass the numbers as an input"
            )


def _generator_state() -> int:
    with _disable_current_modes(), torch._C.DisableTorchFunction():
        return digest(torch.get_rng_state().numpy().tobytes())


class OpWatcher(TorchDispatchMode):
    """Labels the nodes of each random op with the generator's state, and steps that.

    An op draws the same numbers again if the state is restored, as by checkpointing or
    `fork_rng`. A state that the watcher did not make is the model's own choice.
    The caller restores the generator.
    """

    def __init__(self, graph: Graph) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._graph = graph
        # The states that stand for the generator as a call finds it, or a later one.
        self._open_states: set[int] = set()
        self._step(0, is_fixed=False)

    def _step(self, state: int, is_fixed: bool) -> None:
        torch.default_generator.manual_seed(digest(f"after {state}".encode()))
        if not is_fixed:
            self._open_states.add(_generator_state())

    def __torch_dispatch__(
        self, func: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        _check_writes(func, args)
        if not is_random(func):
            return func(*args, **kwargs)
        _check_generator(func, args, kwargs)
        state, last = _generator_state(), next(reversed(self._graph.nodes))
        is_fixed = state not in self._open_states
        results = func(*args, **kwargs)
        added = takewhile(lambda node: node is not last, reversed(self._graph.nodes))
        for index, node in enumerate(n for n in added if is_random(n.target)):
            node.meta[DRAW] = Draw(f"{state} {index}", is_fixed)
        self._step(state, is_fixed)
        return results


def _is_same_view(a: Any, b: Any) -> bool:
    return (
        isinstance(a, FunctionalTensor)
        and isinstance(b, FunctionalTensor)
        and torch._C._is_alias_of(a.elem, b.elem)  # type: ignore[attr-defined]
        and (a.shape, a.stride(), a.storage_offset())
        == (b.shape, b.stride(), b.storage_offset())
    )


class DataWatcher(TorchFunctionMode):
    """Refuses `x.data = y`, which is no op, so that the trace would go on with `x`."""

    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        # `x.data += y` ends by assigning x to itself.
        if func == torch._C.TensorBase.data.__set__ and not _is_same_view(*args):  # type: ignore[attr-defined]
            raise ValueError("it assigns to a tensor's .data; use .data.copy_()")
        return func(*args, **kwargs or {})
