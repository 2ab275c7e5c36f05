"""The Python values that a trace has read, and whether they are still the same."""

import dis
import enum
import inspect
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from types import CodeType, FunctionType, MethodType, ModuleType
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
        (
            x.shape,
            x.dtype,
            x.device,
            x.requires_grad,
            type(x),
            *(x._backward_hooks or ()),
        )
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


def _all_code(code: CodeType) -> Iterator[CodeType]:
    """With that of its lambdas, generators and comprehensions."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _all_code(constant)


def _outer_variables(
    function: Any, seen: set[object]
) -> Iterator[Callable[[], object]]:
    """What reads each variable that the function, or a helper in its file, names."""
    if isinstance(function, partial):
        yield lambda: (function.args, function.keywords)
        yield from _outer_variables(function.func, seen)
    elif isinstance(function, MethodType):
        yield from _own_attributes(function, seen)
    elif isinstance(function, FunctionType):
        if function not in seen:
            seen.add(function)
            yield from _globals_and_cells(function, seen)
    elif callable(function) and not isinstance(function, torch.nn.Module):
        yield from _outer_variables(function.__call__, seen)


def _own_attributes(
    method: MethodType, seen: set[object]
) -> Iterator[Callable[[], object]]:
    yield from _outer_variables(method.__func__, seen)
    if code := getattr(inspect.unwrap(method.__func__), "__code__", None):
        for name in {name for each in _all_code(code) for name in each.co_names}:
            yield partial(inspect.getattr_static, method.__self__, name, None)


def _globals_and_cells(
    function: FunctionType, seen: set[object]
) -> Iterator[Callable[[], object]]:
    space = function.__globals__
    steps = chain(*map(dis.get_instructions, _all_code(function.__code__)))
    for name in {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}:
        yield partial(space.get, name)
        if getattr(helper := space.get(name), "__globals__", None) is space:
            yield from _outer_variables(helper, seen)
    for cell in function.__closure__ or ():
        yield partial(_contents, cell)
    yield from _outer_variables(vars(function).get("__wrapped__"), seen)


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
        seen: set[object] = set()
        self._variables = [
            read
            for each in (loss_fn, *forwards)
            for read in _outer_variables(each, seen)
        ]
        self._expected = self._describe()

    @staticmethod
    def _watched(module: torch.nn.Module, names: set[str]) -> set[str]:
        """Leaves out methods, and what the module holds in its dictionaries."""
        own = vars(module)
        held = {*module._parameters, *module._buffers, *module._modules, *_UNWATCHED}

        def is_data(name: str) -> bool:
            return name in own or not hasattr(
                getattr(type(module), name, None), "__get__"
            )

        return {*filter(is_data, names - held), "forward"}

    def _describe(self) -> list[object]:
        described: list[object] = [describe(read(), 1) for read in self._variables]
        # All layers of a model may hold one large configuration.
        known: dict[int, Hashable] = {}
        for module, names in self._reads:
            own, kind = vars(module), type(module)
            for name in names:
                value = own[name] if name in own else getattr(kind, name, None)
                if id(value) not in known:
                    known[id(value)] = describe(value, 1)
                described.append(known[id(value)])
        return described

    def hold(self) -> bool:
        return self._describe() == self._expected
