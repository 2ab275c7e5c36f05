"""Types, values, ops and functions of the graph dialect."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

# A size may also be a sizes.Symbolic.
Shape = tuple[int, ...]
Number = bool | int | float

FLOATS = ("f16", "bf16", "f32", "f64")


def widened(element: str) -> str:
    """The type in which statistics of `element` values are computed."""
    return "f32" if element in ("f16", "bf16") else element


@dataclass(frozen=True)
class TensorType:
    shape: Shape
    element: str

    def __str__(self) -> str:
        sizes = (f"{size}x" if isinstance(size, int) else "?x" for size in self.shape)
        return f"tensor<{''.join(sizes)}{self.element}>"


@dataclass(frozen=True)
class TypeAlias:
    """A tuple or closure type, spelled out once at the top of the file."""

    name: str
    definition: str

    def __str__(self) -> str:
        return f"!{self.name}"


@dataclass(eq=False)
class Value:
    """An argument, an op's result or a constant.

    A constant has a `literal` and belongs to no function: it is printed in
    each one that uses it.
    """

    type: TensorType | TypeAlias | str
    name: str = ""
    producer: Op | None = None
    literal: str | None = None


@dataclass(eq=False)
class Tensor(Value):
    type: TensorType

    @property
    def shape(self) -> Shape:
        return self.type.shape

    @property
    def element(self) -> str:
        return self.type.element

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def made_by(self, name: str) -> Op | None:
        op = self.producer
        return op if op is not None and op.name == name else None


@dataclass(eq=False)
class Formula(Tensor):
    """A scalar or a list of `numbers`, some symbolic.

    Like a constant it belongs to no function: `read_sizes` computes it in each
    one that uses it.
    """

    numbers: Shape = ()


@dataclass(eq=False)
class Op:
    """An op of the dialect. Without effects, it lives only while a result is used.

    `syntax` is its custom form after the name, as a format string over the
    fields that the printer supplies. A `name` with a dot is another dialect's.
    What `regions` read from outside follows the op's own operands.
    """

    name: str
    operands: Sequence[Value]
    results: Sequence[Value]
    syntax: str
    location: str
    permutation: Shape = ()
    has_effects: bool = False
    regions: Sequence[Region] = ()

    def tensor(self, index: int) -> Tensor:
        operand = self.operands[index]
        assert isinstance(operand, Tensor)
        return operand


@dataclass
class Region:
    """A body of an scf op."""

    arguments: Sequence[Value]
    ops: Sequence[Op]
    results: Sequence[Value]


@dataclass
class Function:
    name: str
    arguments: Sequence[Value]
    ops: Sequence[Op]
    results: Sequence[Value]
    private: bool = False
    lazy: bool = False
    # The arguments whose dimension 0 is the batch.
    batch: Sequence[Value] = ()
    # How many leading arguments are parameters, if results are marked as gradients.
    parameters: int | None = None
    # By position: the argument that a result is the gradient of, or the new value of.
    gradient_of: Mapping[int, int] = field(default_factory=dict)
    updates: Mapping[int, int] = field(default_factory=dict)
    # The sizes to plan for, of arguments whose shapes are dynamic.
    planned: Mapping[Value, Shape] = field(default_factory=dict)


def live_ops(ops: Sequence[Op], results: Iterable[Value]) -> list[Op]:
    """Those of `ops` that have effects or that `results` depend on, in order."""
    needed = set(results)
    live = []
    for op in reversed(ops):
        if op.has_effects or not needed.isdisjoint(op.results):
            needed.update(op.operands)
            live.append(op)
    return live[::-1]


def free_values(ops: Sequence[Op], results: Iterable[Value]) -> list[Value]:
    """What `ops` and `results` use without defining it, in order of first use."""
    defined = {result for op in ops for result in op.results}
    used = [operand for op in ops for operand in op.operands] + list(results)
    return [value for value in dict.fromkeys(used) if value not in defined]
