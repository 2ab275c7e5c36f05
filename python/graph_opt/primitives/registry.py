"""The primitives that are registered in Python, and their cached instances."""

import functools
import inspect
import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar, cast

from graph_opt._native import Error
from graph_opt.ir.values import TensorType
from graph_opt.output_files import write_outputs

Implementation = TypeVar("Implementation", bound=Callable[..., Any])
Inference = Callable[..., TensorType | Sequence[TensorType]]

# MindSpore labels each op's operands and results. The labels change nothing.
_LABELS = ("input_names", "output_names")


def parse_attributes(text: str) -> dict[str, Any]:
    return {k: value for k, value in json.loads(text).items() if k not in _LABELS}


def _spell(types: Sequence[object]) -> str:
    return f"({', '.join(map(str, types))})"


@dataclass
class Primitive:
    name: str
    implementation: Callable[..., Any]
    required: tuple[str, ...]
    infer: Inference | None
    side_effects: bool
    tensors: str
    takes_out: bool
    _instances: dict[str, Callable[..., Any]] = field(default_factory=dict)
    _checked: set[object] = field(default_factory=set)

    def instance(self, attributes: str) -> Callable[..., Any]:
        """What runs the ops whose attributes are the JSON object `attributes`."""
        # Another thread may clear the cache at any time.
        found = self._instances.get(attributes)
        if found is None:
            values = parse_attributes(attributes)
            # As text, 1, 1.0 and true differ.
            key = json.dumps(values, sort_keys=True)
            found = self._instances.get(key)
            if found is None:
                found = self._instances.setdefault(key, self._construct(values))
            self._instances[attributes] = found
        return found

    def _construct(self, values: dict[str, Any]) -> Callable[..., Any]:
        if missing := [name for name in self.required if name not in values]:
            raise Error(
                f'primitive "{self.name}" lacks the required attribute {missing[0]!r}'
            )
        made: Any
        if inspect.isclass(self.implementation):
            made = self.implementation(**values)
        else:
            made = functools.partial(self.implementation, **values)
        if self.tensors == "numpy" or _built_in.get(self.name) is self:
            return cast(Callable[..., Any], made)
        from graph_opt.primitives.read_only import call_read_only

        return functools.partial(call_read_only, self.name, made)

    def infer_types(
        self, attributes: str, operands: Sequence[TensorType]
    ) -> Sequence[TensorType]:
        if self.infer is None:
            raise Error(f'primitive "{self.name}" needs `infer` for a dynamic result')
        values = parse_attributes(attributes)
        parameters = inspect.signature(self.infer).parameters
        if all(p.kind != p.VAR_KEYWORD for p in parameters.values()):
            values = {k: value for k, value in values.items() if k in parameters}
        inferred: Any = self.infer(*operands, **values)
        types = inferred if isinstance(inferred, list | tuple) else [inferred]
        for each in types:
            if not isinstance(each, TensorType) or min(each.shape, default=0) < 0:
                raise Error(
                    f'primitive "{self.name}" inferred {each!r}, '
                    "which is no valid TensorType"
                )
        return types

    def find_type_problem(
        self,
        attributes: str,
        operands: tuple[TensorType, ...],
        results: tuple[TensorType, ...],
    ) -> str:
        """How `results` differ from what shape inference gives, or ""."""
        key = attributes, operands, results
        if self.infer is None or key in self._checked:
            return ""
        types = self.infer_types(attributes, operands)
        if _spell(types) != _spell(results):
            return (
                f"its shape inference gives {_spell(types)}, "
                f"but the op declares {_spell(results)}"
            )
        if len(self._checked) >= 4096:  # Dynamic shapes could add keys without end.
            self._checked.clear()
        self._checked.add(key)
        return ""

    def clear_caches(self) -> None:
        self._instances.clear()
        self._checked.clear()


_BUILT_IN_HOMES = ("graph_opt.primitives.", "graph_opt.pytorch.")
_registered: dict[str, Primitive] = {}
_built_in: dict[str, Primitive] = {}
_cache_clearers: list[Callable[[], None]] = []


def primitive(
    name: str,
    *,
    required: Sequence[str] = (),
    infer: Inference | None = None,
    side_effects: bool = False,
    tensors: Literal["torch", "numpy"] = "torch",
    out: bool = False,
) -> Callable[[Implementation], Implementation]:
    """Registers the implementation of `graph.prim name`, in place of any other.

    A function takes the operands, then the attributes by keyword. A class is
    constructed from the attributes, and its instance takes the operands. Either
    returns the results or, with `out`, writes them into its keyword `out`.
    `infer` takes a TensorType for each operand and the attributes that it
    names, and returns the results' types.
    """
    if not isinstance(name, str) or not name or not name.isprintable():
        raise Error(f"a primitive's name must be printable text, not {name!r}")
    if isinstance(required, str) or not all(isinstance(a, str) for a in required):
        raise Error(f"required must be a list of attribute names, not {required!r}")
    if tensors not in ("torch", "numpy"):
        raise Error(f'tensors must be "torch" or "numpy", not {tensors!r}')

    def register(implementation: Implementation) -> Implementation:
        home = getattr(implementation, "__module__", None) or ""
        table = _built_in if home.startswith(_BUILT_IN_HOMES) else _registered
        table[name] = Primitive(
            name, implementation, tuple(required), infer, side_effects, tensors, out
        )
        return implementation

    return register


def find(name: str) -> Primitive:
    if found := _registered.get(name) or _built_in.get(name):
        return found
    raise Error(f'primitive "{name}" is not registered in Python')


def describe() -> str:
    """What --bind-python-prims needs to know, as JSON."""
    entries = {
        name: {"required": each.required, "side_effects": bool(each.side_effects)}
        for name, each in (_built_in | _registered).items()
    }
    return json.dumps(entries, sort_keys=True)


def write_registry(path: str | os.PathLike[str]) -> None:
    """Writes the file for graph-opt's --bind-python-prims=registry=FILE."""
    write_outputs({os.fspath(path): f"{describe()}\n".encode()})


def find_type_problem(
    name: str, attributes: str, *lists: Sequence[tuple[Sequence[int], str]]
) -> str:
    """The pass calls this with a list of operand types and one of result types."""
    operands, results = (
        tuple(TensorType(tuple(shape), element) for shape, element in types)
        for types in lists
    )
    try:
        return find(name).find_type_problem(attributes, operands, results)
    except Exception as error:
        return f"its shape inference raised {error!r}"


def on_clear_caches(clear: Callable[[], None]) -> Callable[[], None]:
    _cache_clearers.append(clear)
    return clear


def clear_caches() -> None:
    """Forgets primitives' instances and what torch.compile has compiled.

    Registrations stay, and so do the programs that `compile` has returned.
    """
    for each in [*_built_in.values(), *_registered.values()]:
        each.clear_caches()
    for clear in _cache_clearers:
        clear()
