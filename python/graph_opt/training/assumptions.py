"""The Python values that a trace has read, and whether they are still the same."""

import dis
import enum
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from types import FunctionType, MethodType, ModuleType
from typing import Any
from unittest import mock

import torch

_PLAIN = frozenset([type(None), bool, int, str, bytes, torch.dtype, torch.device])
_BY_IDENTITY = torch.nn.Module, type, ModuleType, FunctionType, MethodType, enum.Enum
# The caller describes the model's own tensors.
_UNWATCHED = ("__dict__", "__class__", "_parameters", "_buffers")
Reads = dict[torch.nn.Module, set[str]]


class _Same:
    """Equal only for one object, which it keeps alive."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and self.value is other.value

    def __hash__(self) -> int:
        return id(self.value)


def describe(value: Any, depth: int = 2) -> Hashable:
    """Equal for values that a trace treats alike. It looks `depth` objects deep."""
    kind: Any = type(value)
    if kind in _PLAIN:
        return kind, value
    if isinstance(value, float | complex):
        # As numbers, the two zeros are equal, and NaN differs from itself.
        return kind, repr(value)
    if isinstance(value, torch.Tensor):
        return _Same(value), value.shape, value.dtype
    if isinstance(value, _BY_IDENTITY):
        return value
    if isinstance(value, dict):
        return kind, *((key, describe(item, depth)) for key, item in value.items())
    if isinstance(value, list | tuple | set | frozenset):
        return kind, *(describe(item, depth) for item in value)
    if isinstance(value, slice):
        return kind, describe((value.start, value.stop, value.step))
    if depth and hasattr(value, "__dict__") and not isinstance(value, partial):
        return kind, describe(vars(value), depth - 1)
    return (kind, value) if isinstance(value, Hashable) else _Same(value)


def describe_tensors(tensors: Sequence[torch.Tensor]) -> Hashable:
    return tuple(
        (x.shape, x.dtype, x.device, x.requires_grad, *(x._backward_hooks or ()))
        for x in tensors
    )


@contextmanager
def recording_reads() -> Iterator[Reads]:
    """Collects the attributes that are read, of any module."""
    reads: dict[int, tuple[torch.nn.Module, set[str]]] = {}

    def read(module: torch.nn.Module, name: str) -> Any:
        reads.setdefault(id(module), (module, set()))[1].add(name)
        return object.__getattribute__(module, name)

    found: Reads = {}
    with mock.patch.object(torch.nn.Module, "__getattribute__", read, create=True):
        yield found
    # Tracing makes modules of its own.
    found.update(
        (module, names)
        for module, names in reads.values()
        if not isinstance(module, torch.fx.GraphModule)
    )


def _outer_variables(function: object) -> Iterator[Callable[[], object]]:
    """What reads each global and enclosed variable that the function uses."""
    if isinstance(function, partial):
        yield from _outer_variables(function.func)
    elif isinstance(function, MethodType):
        yield from _outer_variables(function.__func__)
    if not isinstance(function, FunctionType):
        return
    for step in dis.get_instructions(function):
        if step.opname == "LOAD_GLOBAL":
            yield partial(function.__globals__.get, step.argval)
    for cell in function.__closure__ or ():
        yield partial(_contents, cell)


def _contents(cell: Any) -> object:
    try:
        return cell.cell_contents
    except ValueError:  # The variable has no value yet.
        return None


class Assumptions:
    """Made after a trace, since a model may fill in its configuration as it runs."""

    def __init__(self, reads: Reads, loss_fn: object) -> None:
        self._reads = [
            (module, sorted(self._watched(module, names)))
            for module, names in reads.items()
        ]
        forwards = {
            type(module).forward
            for module in reads
            if not type(module).__module__.startswith("torch.")
        }
        self._variables = list(chain(*map(_outer_variables, [loss_fn, *forwards])))
        self._expected = self._describe()

    @staticmethod
    def _watched(module: torch.nn.Module, names: set[str]) -> set[str]:
        own: Mapping[str, object] = vars(module)
        return {*(name for name in names if name in own), "forward"} - {*_UNWATCHED}

    def _describe(self) -> list[object]:
        described: list[object] = [describe(read(), 1) for read in self._variables]
        # All layers of a model may hold one large configuration.
        known: dict[int, Hashable] = {}
        for module, names in self._reads:
            for value in map(vars(module).get, names):
                if id(value) not in known:
                    known[id(value)] = describe(value, 1)
                described.append(known[id(value)])
        return described

    def hold(self) -> bool:
        return self._describe() == self._expected
