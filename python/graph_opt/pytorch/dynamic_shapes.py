"""Reads torch.export's `dynamic_shapes` into a symbolic shape for each tensor."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import sympy
import torch
from torch.export.dynamic_shapes import Dim, _DerivedDim, _DimHint, _DimHintType
from torch.utils import _pytree as pytree
from torch.utils._sympy.numbers import int_oo

from graph_opt._native import Error
from graph_opt.ir.sizes import Symbolic, expression, is_dynamic, substitute, symbol
from graph_opt.ir.values import Shape
from graph_opt.pytorch.batch import Batch
from graph_opt.pytorch.symbols import Symbols


def _by_position(model: torch.nn.Module, count: int, specs: object) -> Sequence[Any]:
    """One entry for each input, and one more if the target has any."""
    if isinstance(specs, tuple | list) and len(specs) in (count, count + 1):
        return specs
    if not isinstance(specs, Mapping):
        raise Error(
            f"dynamic_shapes must be a dict, or a tuple with an entry for each of the "
            f"{count} inputs and perhaps one for the target"
        )
    names = []
    for name, parameter in inspect.signature(model.forward).parameters.items():
        if parameter.kind is parameter.VAR_POSITIONAL:
            break
        names.append(name)
    names = names[:count]
    if unknown := [key for key in specs if key not in (*names, "target")]:
        raise Error(
            f"dynamic_shapes names {unknown[0]!r}; expected "
            + ", ".join(map(repr, [*names, "target"]))
        )
    listed = [*map(specs.get, names), *[None] * (count - len(names))]
    has_target = "target" in specs and "target" not in names
    return [*listed, specs["target"]] if has_target else listed


def _per_tensor(name: str, value: object, spec: Any) -> Iterator[tuple[str, Any]]:
    """Follows the nesting of `value`, naming its tensors as Batch does."""
    for path, leaf in pytree.tree_leaves_with_path(value):
        inner, full_name = spec, name + pytree.keystr(path)
        try:
            for key in path:
                inner = inner if inner is None else key.get(inner)
        except (LookupError, TypeError, AttributeError):
            raise Error(f"dynamic_shapes has no entry for {full_name}") from None
        if isinstance(leaf, torch.Tensor):
            yield full_name, inner
        elif inner is not None:
            raise Error(f"{full_name} is not a tensor, so it cannot be dynamic")


def _per_axis(name: str, rank: int, spec: object) -> Sequence[Any]:
    if spec is None:
        return [None] * rank
    if isinstance(spec, tuple | list) and len(spec) == rank:
        return spec
    if isinstance(spec, Mapping) and all(axis in range(-rank, rank) for axis in spec):
        return [spec.get(axis, spec.get(axis - rank)) for axis in range(rank)]
    raise Error(
        f"dynamic_shapes must give {name} a dict from some of its {rank} dimensions "
        f"to a Dim, or a tuple of {rank}, not {spec!r}"
    )


def in_every_input(batch: Batch, axes: Sequence[int]) -> object:
    """The `dynamic_shapes` that free these dimensions in all inputs that have them."""
    inputs, _ = batch.rebuild(list(batch.tensors.values()))
    ranks = [x.dim() for x in pytree.tree_leaves(inputs) if torch.is_tensor(x)]
    if max(axes) >= max(ranks, default=0):
        raise Error(f"no input has a dimension {max(axes)}")
    return pytree.tree_map(
        lambda x: (
            {axis: Dim.DYNAMIC for axis in axes if axis < x.dim()}
            if torch.is_tensor(x)
            else None
        ),
        inputs,
    )


class DynamicShapes:
    """The shapes of a batch's tensors, whole and in one micro-batch."""

    def __init__(self, model: torch.nn.Module, batch: Batch, specs: object) -> None:
        self.symbols = Symbols()
        self._batch = batch
        self._examples: dict[int, int] = {}
        self._least: dict[int, int] = {}
        self._conditions: list[Any] = []
        self._must_vary: list[int] = []
        self._roots: dict[Any, Any] = {}
        self._shapes = {name: tuple(x.shape) for name, x in batch.tensors.items()}
        if specs is not None:
            self._read(model, specs)
        self._parts = self._split()

    def _read(self, model: torch.nn.Module, specs: object) -> None:
        inputs, target = self._batch.rebuild(list(self._batch.tensors.values()))
        listed = _by_position(model, len(inputs), specs)
        given = dict(_per_tensor("inputs", inputs, listed))
        if len(listed) > len(inputs):
            given.update(_per_tensor("target", target, listed[-1]))
        for name, shape in self._shapes.items():
            if name in given:
                dims = _per_axis(name, len(shape), given[name])
                self._shapes[name] = tuple(
                    self._size(f"{name}.shape[{axis}]", dim, example)
                    for axis, (dim, example) in enumerate(zip(dims, shape, strict=True))
                )
        # By default the target's dimensions follow the inputs': the first follows
        # the batch, and tracing ties the others to whatever they must equal.
        batches = [s[0] for n, s in self._shapes.items() if n in given and s]
        for name, shape in self._shapes.items():
            if name not in given and shape:
                same = (b for b in batches if self._examples.get(b) == shape[0])
                self._shapes[name] = tuple(
                    (axis == 0 and next(same, None))
                    or self._size(f"{name}.shape[{axis}]", self._guess(size), size)
                    for axis, size in enumerate(shape)
                )

    def _guess(self, example: int) -> object:
        return Dim.AUTO if example in self._examples.values() else None

    def _size(self, where: str, dim: Any, example: int) -> int:
        kind = dim.type if isinstance(dim, _DimHint) else None
        if dim is None or kind is _DimHintType.STATIC:
            return example
        if kind is _DimHintType.AUTO and example < 2:
            return example
        if isinstance(dim, int) and dim == example:
            return example
        if not isinstance(dim, Dim | _DimHint):
            raise Error(f"{where} is {example}, but dynamic_shapes gives it {dim!r}")
        size = Symbolic(symbol(dim.__name__ if isinstance(dim, Dim) else where))
        if self._examples.setdefault(size, example) != example:
            raise Error(f"{size} is {self._examples[size]}, but {where} is {example}")
        low, high = dim.min or 0, int_oo if dim.max is None else dim.max
        if not low <= example <= high:
            raise Error(f"{where} is {example}, outside its range of {low} to {high}")
        self._least[size] = low
        self._conditions.append(size.expr >= low)
        self._conditions += [] if high is int_oo else [size.expr <= high]
        if kind is not _DimHintType.AUTO:
            self._must_vary.append(size)
        if isinstance(dim, _DerivedDim):
            self._relate(size, symbol(dim.root.__name__), dim.fn)
        elif not kind:
            self._relate(size, size.expr, lambda root: root)
        return size

    def _relate(self, size: Symbolic, root: Any, derive: Any) -> None:
        """A derived Dim is a size of its own, checked against others of its root."""
        offset, factor = derive(0), derive(1) - derive(0)
        value = self._roots.setdefault(root, (size - offset) // factor)
        self._conditions.append(sympy.Eq(size.expr, expression(derive(value))))

    def _split(self) -> list[Shape]:
        count, shapes = self._batch.micro_batches, list(self._shapes.values())
        self._rows: dict[Any, Any] = {}
        firsts = [shape[0] for shape in shapes if shape]
        if count == 1:
            return shapes
        if not is_dynamic(*firsts):
            return [(s[0] // count, *s[1:]) if s else () for s in shapes]
        if not all(map(is_dynamic, firsts)):
            raise Error("micro-batches need dimension 0 dynamic in all tensors or none")
        whole = firsts[0]
        self._shapes = {
            name: tuple(whole if size in firsts else size for size in shape)
            for name, shape in self._shapes.items()
        }
        merged = dict.fromkeys(map(expression, firsts), expression(whole))
        self._conditions = [test.xreplace(merged) for test in self._conditions]
        rows = Symbolic(symbol(f"{whole} per micro-batch"))
        self._examples[rows] = self._examples[whole] // count
        self._least[rows] = -(-self._least[whole] // count)
        self._rows[rows.expr] = expression(whole // count)
        self._conditions.append(sympy.Eq(expression(whole % count), 0))
        self._must_vary += [rows] if set(firsts) & set(self._must_vary) else []
        return [(rows, *s[1:]) if s else () for s in self._shapes.values()]

    def stand_ins(self) -> list[Shape]:
        """The shapes to trace one micro-batch with."""
        return [
            tuple(
                self.symbols.stand_in(
                    n, self._examples.get(n, n), self._least.get(n, 0)
                )
                for n in shape
            )
            for shape in self._parts
        ]

    def _findings(self) -> dict[Any, Any]:
        """The sizes that tracing has fixed, or found to be one and the same."""
        findings = {}
        for size in self._examples:
            settled = self.symbols.settled(size)
            if size in self._must_vary and not is_dynamic(settled):
                raise Error(
                    f"the model or its loss fixes {size} at {settled}; "
                    "make that dimension static or Dim.AUTO"
                )
            if expression(settled).is_Atom:
                findings[expression(size)] = expression(settled)
        return findings

    def traced_shapes(self) -> tuple[list[Shape], list[Shape]]:
        """Those of the whole batch and of one micro-batch, once tracing is over."""
        findings = self._findings()
        wholes, parts = (
            [tuple(substitute(size, findings) for size in shape) for shape in shapes]
            for shapes in (self._shapes.values(), self._parts)
        )
        return wholes, parts

    def conditions(self, of_mappings: Sequence[Any]) -> list[Any]:
        """What a run must check of the sizes that the whole batch has."""
        findings = self._findings()
        tests = [*self._conditions, *self.symbols.conditions, *of_mappings]
        tests = [test.xreplace(findings).xreplace(self._rows) for test in tests]
        for rows, meaning in self._rows.items():
            found = findings.get(rows, rows).xreplace(self._rows)
            tests.append(sympy.Eq(meaning, found))
        return [test for test in dict.fromkeys(tests) if test is not sympy.true]
