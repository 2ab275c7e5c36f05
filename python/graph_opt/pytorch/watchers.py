"""Watches a model that is being traced for what the graph alone would not show."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import takewhile
from typing import Any
from unittest import mock

import torch
import torch.utils.checkpoint
from torch._subclasses.fake_tensor import DynamicOutputShapeException
from torch._subclasses.functional_tensor import FunctionalTensor
from torch.autograd.function import BackwardCFunction
from torch.fx import Graph, Node
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes
from torch.utils._pytree import tree_map_only

from graph_opt.ir.random import digest
from graph_opt.pytorch.recomputation import RECOMPUTED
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


def _drop_generator(op: Any, generator: torch.Generator) -> None:
    """None stands for the default one. A step cannot carry another's state."""
    # The dispatcher makes a new Python object for the same generator.
    if generator._cdata != torch.default_generator._cdata:  # type: ignore[attr-defined]
        raise ValueError(
            f"{op} draws from a torch.Generator of its own; leave that out, call "
            "torch.manual_seed instead, or pass the numbers as an input"
        )


def _check_solver(info: torch.Tensor, name: str, **_: object) -> None:
    """PyTorch's own check has an effect, which a trace cannot hold."""
    message = f"{name} met a matrix that is singular or not positive-definite"
    torch._assert_async((info == 0).all(), message)


def _check_distribution(is_valid: torch.Tensor) -> bool:
    message = "a distribution's parameter or value breaks its constraint"
    torch._assert_async(is_valid.all(), message)
    return True


def _refuse_fresh_seed() -> int:
    raise ValueError("it calls torch.seed; do that outside the step")


@contextmanager
def keeping_eager_meaning() -> Iterator[None]:
    """Covers the functions of PyTorch that would do something else in a trace."""
    with (
        # The one seed that tracing got would serve every call.
        mock.patch.object(torch, "seed", _refuse_fresh_seed),
        mock.patch.object(torch.random, "seed", _refuse_fresh_seed),
        # torch.distributions would read the answer into Python.
        mock.patch.object(torch, "_is_all_true", _check_distribution),
        # A selective checkpoint would save everything, and count on a partitioner.
        mock.patch.object(torch.utils.checkpoint, "_is_compiling", lambda *_: False),
    ):
        yield


def _generator_state() -> int:
    with _disable_current_modes(), torch._C.DisableTorchFunction():
        return digest(torch.get_rng_state().numpy().tobytes())


def _is_recomputing() -> bool:
    """Whether the backward pass is in the model's own code, not in a gradient formula.

    Reentrant checkpointing is a custom function; the other kind sets hooks.
    """
    node = torch._C._current_autograd_node()
    hooks = torch._C._autograd._top_saved_tensors_default_hooks(True)
    return node is not None and (isinstance(node, BackwardCFunction) or bool(hooks))


class OpWatcher(TorchDispatchMode):
    """Labels the nodes of each random op with the generator's state, and steps that.

    An op draws the same numbers again if the state is restored, as by checkpointing or
    `fork_rng`. A state that the watcher did not make is the model's own choice.
    The caller restores the generator. Nodes that recompute are labelled too.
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

    def _since(self, last: Node) -> Iterator[Node]:
        return takewhile(lambda node: node is not last, reversed(self._graph.nodes))

    def _label_draws(self, nodes: Iterable[Node]) -> None:
        state = _generator_state()
        is_fixed = state not in self._open_states
        for index, node in enumerate(nodes):
            node.meta[DRAW] = Draw(f"{state} {index}", is_fixed)
        self._step(state, is_fixed)

    def __torch_dispatch__(
        self, func: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        _check_writes(func, args)
        if func is torch.ops.aten._linalg_check_errors.default:
            func = _check_solver
        if func is torch.ops.aten._pack_padded_sequence.default:
            raise DynamicOutputShapeException(func)
        last = next(reversed(self._graph.nodes))
        if is_random(func):
            drop = partial(_drop_generator, func)
            args, kwargs = tree_map_only(torch.Generator, drop, (args, kwargs))
            results = func(*args, **kwargs)
            self._label_draws(n for n in self._since(last) if is_random(n.target))
        else:
            results = func(*args, **kwargs)
        if _is_recomputing():
            for node in self._since(last):
                node.meta[RECOMPUTED] = True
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
