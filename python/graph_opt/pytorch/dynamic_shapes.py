"""Reads torch.export's `dynamic_shapes` into a symbolic shape for each tensor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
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
    call = batch.rebuild(list(batch.tensors.values()))
    inputs = (*call.inputs, *call.keywords.values())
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


@dataclass(frozen=True)
class FreeSize:
    """A size that may vary, unless tracing fixes it. Equal names are one size."""

    name: str
    example: int
    planned: int


@dataclass(frozen=True)
class FreeShapes:
    """In place of torch.export's forms: a shape for each of the batch's tensors."""

    shapes: Sequence[Sequence[int | FreeSize]]


class DynamicShapes:
    """The shapes of a batch's tensors."""

    def __init__(self, model: torch.nn.Module, batch: Batch, specs: object) -> None:
        self.symbols = Symbols()
        self._batch = batch
        self._examples: dict[int, int] = {}
        self._least: dict[int, int] = {}
        self._conditions: list[Any] = []
        self._must_vary: list[int] = []
        self._roots: dict[Any, Any] = {}
        self._shapes = {name: tuple(x.shape) for name, x in batch.tensors.items()}
        self._planned: dict[int, int] = {}
        if isinstance(specs, FreeShapes):
            freed = (tuple(map(self._free, shape)) for shape in specs.shapes)
            self._shapes = dict(zip(batch.tensors, freed, strict=True))
        elif specs is not None:
            self._read(model, specs)

    def _free(self, size: int | FreeSize) -> int:
        if not isinstance(size, FreeSize):
            return size
        made = Symbolic(symbol(size.name))
        self._examples[made], self._planned[made] = size.example, size.planned
        return made

    def _read(self, model: torch.nn.Module, specs: object) -> None:
        given = self._batch.read_option("dynamic_shapes", specs, model, prefixes=False)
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
        self._planned[size] = example if high is int_oo else high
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

    def _rows(self) -> dict[str, int]:
        """The size of the batch's dimension in each tensor that has one."""
        dims = self._batch.dims.items()
        return {name: self._shapes[name][dim] for name, dim in dims if dim is not None}

    def tie_rows(self) -> None:
        """Makes all the dynamic sizes of the batch one and the same."""
        rows = list(filter(is_dynamic, self._rows().values()))
        self._shapes = {
            name: tuple(rows[0] if size in rows else size for size in shape)
            for name, shape in self._shapes.items()
        }
        merged = {expression(size): expression(rows[0]) for size in rows}
        self._conditions = [test.xreplace(merged) for test in self._conditions]

    def shorten(self, rows: int) -> bool:
        """Describes a micro-batch from now on. Returns whether its size is static."""
        sizes = self._rows()
        if is_dynamic(whole := next(iter(sizes.values()))):
            # The declared range is not a micro-batch's.
            self._least[whole] = 0
            self._conditions = [
                test for test in self._conditions if not test.has(expression(whole))
            ]
            return False
        for name in sizes:
            shape = enumerate(self._shapes[name])
            dim = self._batch.dims[name]
            self._shapes[name] = tuple(rows if n == dim else size for n, size in shape)
        return True

    def stand_ins(self) -> list[Shape]:
        """The shapes to trace with."""
        return [
            tuple(
                self.symbols.stand_in(
                    n, self._examples.get(n, n), self._least.get(n, 0)
                )
                for n in shape
            )
            for shape in self._shapes.values()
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

    def traced_shapes(self) -> list[Shape]:
        """The tensors' shapes, once tracing is over."""
        findings = self._findings()
        return [
            tuple(substitute(size, findings) for size in shape)
            for shape in self._shapes.values()
        ]

    def planned(self, shape: Shape) -> Shape:
        """The sizes to plan for: the largest that are declared or were seen."""
        return tuple(self._planned.get(size, size) for size in shape)

    def dims(self) -> list[int | None]:
        """Where each tensor holds the batch. A static size is not a dynamic batch."""
        pairs = list(zip(self.traced_shapes(), self._batch.dims.values(), strict=True))
        rows = [shape[dim] for shape, dim in pairs if dim is not None]
        return [
            dim
            if dim is not None and is_dynamic(shape[dim]) == is_dynamic(rows[0])
            else None
            for shape, dim in pairs
        ]

    def conditions(self, of_mappings: Sequence[Any]) -> list[Any]:
        """What a run must check of the sizes."""
        findings = self._findings()
        tests = [*self._conditions, *self.symbols.conditions, *of_mappings]
        tests = [test.xreplace(findings) for test in tests]
        return [test for test in dict.fromkeys(tests) if test is not sympy.true]
