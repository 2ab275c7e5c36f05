"""Carries the strategies and layouts of `Primitive.shard` over to the ops."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from graph_opt._native import Error
from graph_opt.ir.values import Op, Tensor, Value
from graph_opt.mindspore.emitter import Emitter, mark
from graph_opt.mindspore.items import Item, walk
from graph_opt.mindspore.model import Node
from graph_opt.mindspore.state import Ref

SHARDING_ATTRIBUTES = "in_strategy", "out_strategy", "in_layout", "out_layout"
_PRODUCTS = "MatMul", "BatchMatMul", "MatMulExt", "BatchMatMulExt", "Dense"

Mesh = tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class _Split:
    """For each dimension of a tensor: its count of parts, or its axes of a mesh."""

    dimensions: tuple[Any, ...]
    mesh: Mesh | None = None


def _is_counts(given: Any) -> bool:
    return isinstance(given, tuple) and all(type(n) is int and n > 0 for n in given)


def _read_layout(given: dict[str, Any]) -> _Split:
    sizes, axes = given.get("device_matrix", ()), given.get("tensor_map")
    if not sizes or not _is_counts(sizes) or not isinstance(axes, tuple):
        raise ValueError("needs a device_matrix and a tensor_map")
    names = [f"axis{n}" for n in range(len(sizes))]
    if given.get("interleaved_parallel"):
        names[-1] = "interleaved_parallel"
    if isinstance(aliases := given.get("alias_name"), tuple):
        names = list(map(str, aliases))
    if len(names) != len(sizes):
        raise ValueError(f"names {len(names)} axes of {len(sizes)}")

    def name(axis: Any) -> Any:
        """MindSpore counts axes from the right."""
        if isinstance(axis, tuple):
            return tuple(map(name, axis))
        if type(axis) is not int or not -1 <= axis < len(names):
            raise ValueError(f"maps a dimension to axis {axis!r} of {len(names)}")
        return "None" if axis == -1 else names[-1 - axis]

    return _Split(name(axes), tuple(zip(names, sizes, strict=True)))


def _read_splits(given: Any) -> list[_Split]:
    """Those of a tuple of tensors may be nested."""
    if isinstance(given, dict):
        return [_read_layout(given)]
    if _is_counts(given):
        return [_Split(given)]
    if not isinstance(given, tuple):
        raise ValueError("must give positive counts, or a layout, for each tensor")
    return [split for entry in given for split in _read_splits(entry)]


def _read(node: Node, side: str) -> list[_Split]:
    """Reshard has both a layout and a strategy, which says less."""
    for name in f"{side}_layout", f"{side}_strategy":
        if given := node.labels.get(name) or node.attributes.get(name):
            try:
                return _read_splits(given)
            except ValueError as error:
                raise Error(f"its {name} {error}") from None
    return []


def _as_layout(node: Node, result: _Split, operands: Sequence[_Split]) -> _Split:
    """Counts for a result, on the device matrix that the operands' counts imply."""
    names = tuple(f"dim{n}" for n in range(len(result.dimensions)))
    mesh = list(zip(names, result.dimensions, strict=True))
    if node.primitive in _PRODUCTS and mesh and operands and not operands[0].mesh:
        # The summed axis lies before the last, unless the rows take it over.
        rows = math.prod(result.dimensions[:-1])
        if (summed := math.prod(operands[0].dimensions) // rows) > 1:
            mesh.insert(-1, ("summed", summed))
    return _Split(names, tuple(mesh))


def _marks(operands: Sequence[_Split], results: Sequence[_Split]) -> dict[str, Any]:
    """Nothing, if the splits cannot stand on one op."""
    meshes = {split.mesh for split in (*operands, *results) if split.mesh is not None}
    has_counts = {split.mesh is None for split in operands}
    if len(meshes) > 1 or len(has_counts) > 1 or any(x.mesh is None for x in results):
        return {}
    marks: dict[str, Any] = {"graph.mesh": meshes.pop()} if meshes else {}
    if operands:
        name = "graph.strategy" if True in has_counts else "graph.in_layouts"
        marks[name] = [split.dimensions for split in operands]
    if results:
        marks["graph.out_layouts"] = [split.dimensions for split in results]
    return marks


def _tensors(item: Item) -> list[Tensor]:
    items = (x.read() if isinstance(x, Ref) else x for x in walk(item))
    return [x for x in items if isinstance(x, Tensor)]


def _replaced(item: Item, new: dict[Value, Value]) -> Item:
    if isinstance(item, tuple):
        return tuple(_replaced(element, new) for element in item)
    return new.get(item, item) if isinstance(item, Value) else item


class Sharding:
    """Made before a node is translated, and applied to the ops that it became."""

    def __init__(self, b: Emitter, node: Node, operands: Sequence[Item]) -> None:
        self._b, self._node, self._start = b, node, len(b.ops)
        self._inputs, self._outputs = _read(node, "in"), _read(node, "out")
        tensors = _tensors(tuple(operands)) if self._inputs else []
        # A scalar's entry may stand for a number, which is no tensor.
        given = [x for x in self._inputs if x.dimensions]
        self._splits = dict(zip([x for x in tensors if x.rank], given, strict=False))

    def _find_carrier(self) -> tuple[Op | None, list[_Split]]:
        """The first of the node's ops that reads just its split operands."""
        for op in self._b.ops[self._start :]:
            if op.name == "prim":
                return op, self._inputs
            if self._node.primitive == "Meshgrid":
                continue  # Each operand has ops of its own.
            read = [
                x
                for x in op.operands
                if x in self._splits
                or (x.literal is None and (not isinstance(x, Tensor) or x.rank))
            ]
            is_kernel = op.name not in ("shape", "make_tuple")
            if is_kernel and read and all(x in self._splits for x in read):
                return op, [self._splits[x] for x in read if isinstance(x, Tensor)]
        return None, []

    def _stand_in(self, x: Tensor, split: _Split) -> Tensor:
        """The same tensor, through an op that asks for the split."""
        same = Tensor(x.type)
        op = self._b.append("depend", [x], [same], "{operands} : {result_type}")
        mark(op, _marks([split], []))
        return same

    def _split_operands(self, result: Item) -> Item:
        ops = self._b.ops[self._start :]
        del self._b.ops[self._start :]
        new: dict[Value, Value] = {
            x: self._stand_in(x, split) for x, split in self._splits.items()
        }
        for op in ops:
            op.operands = _replaced(tuple(op.operands), new)
        self._b.ops += ops
        return _replaced(result, new)

    def _split_results(self, result: Item) -> Item:
        pairs = zip(_tensors(result), self._outputs, strict=False)
        return _replaced(result, {x: self._stand_in(x, split) for x, split in pairs})

    def apply(self, result: Item) -> Item:
        if not (self._inputs or self._outputs):
            return result
        carrier, inputs = self._find_carrier()
        if carrier and list(carrier.results) == _tensors(result):
            outputs = [
                x if x.mesh else _as_layout(self._node, x, inputs)
                for x in self._outputs
            ]
            if marks := _marks(inputs, outputs):
                mark(carrier, marks)
                return result
        if carrier and (marks := _marks(inputs, [])):
            mark(carrier, marks)
        else:
            result = self._split_operands(result)
        return self._split_results(result)
