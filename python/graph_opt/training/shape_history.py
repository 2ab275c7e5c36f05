"""Decides from the batches so far which of their sizes a program leaves free."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from graph_opt.pytorch.batch import Batch
from graph_opt.pytorch.dynamic_shapes import FreeShapes, FreeSize

Shapes = tuple[tuple[int, ...], ...]


def shapes_of(batch: Batch) -> Shapes:
    return tuple(tuple(tensor.shape) for tensor in batch.tensors.values())


def enclose(each: Sequence[Shapes]) -> Shapes:
    """The largest of each size."""
    return tuple(
        tuple(map(max, zip(*alike, strict=True))) for alike in zip(*each, strict=True)
    )


def _flat(shapes: Shapes) -> list[int]:
    return [size for shape in shapes for size in shape]


@dataclass(frozen=True)
class ShapeHistory:
    """Its lists have an entry for each dimension of each tensor."""

    first: Shapes
    least: tuple[int, ...]
    largest: tuple[int, ...]
    # Equal for dimensions that have always been equal.
    classes: tuple[int, ...]
    # Whether the first shapes came twice before any others.
    is_regular: bool = False

    @classmethod
    def start(cls, shapes: Shapes) -> Self:
        sizes = tuple(_flat(shapes))
        return cls(shapes, sizes, sizes, sizes)

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        return cls(
            tuple(map(tuple, fields["first"])),
            tuple(fields["least"]),
            tuple(fields["largest"]),
            tuple(fields["classes"]),
            fields["is_regular"],
        )

    @property
    def has_varied(self) -> bool:
        return self.least != self.largest

    def after(self, shapes: Shapes) -> Self:
        if shapes == self.first and not self.has_varied:
            return replace(self, is_regular=True)
        sizes = _flat(shapes)
        pairs = list(zip(self.classes, sizes, strict=True))
        numbers = {pair: number for number, pair in enumerate(dict.fromkeys(pairs))}
        return replace(
            self,
            least=tuple(map(min, self.least, sizes)),
            largest=tuple(map(max, self.largest, sizes)),
            classes=tuple(numbers[pair] for pair in pairs),
        )

    def at_most(self, shapes: Shapes) -> Self:
        """To plan for these shapes, and for no larger ones that came before."""
        return replace(self, largest=tuple(_flat(shapes)))

    def wants_static(self, shapes: Shapes) -> bool:
        """A usual shape keeps its own program, which a last batch does not slow."""
        return shapes == self.first and (self.is_regular or not self.has_varied)

    def free(
        self,
        batch: Batch,
        present: Shapes,
        only_rows: bool,
        always_rows: bool,
    ) -> FreeShapes:
        """Frees what has varied, and what is likely to, so that one program serves.

        That is the rows, and the lengths of tokens and masks.
        """
        places = iter(range(len(self.classes)))
        shapes: list[Sequence[int | FreeSize]] = []
        for (name, tensor), sizes in zip(batch.tensors.items(), present, strict=True):
            shape: list[int | FreeSize] = []
            for (axis, size), n in zip(enumerate(sizes), places, strict=False):
                largest, is_rows = self.largest[n], axis == batch.dims[name]
                has_varied = self.least[n] != largest
                is_likely = is_rows or not (tensor.is_floating_point() or only_rows)
                is_free = (is_likely and largest > 1) or (
                    has_varied and (is_rows or not only_rows)
                )
                is_free |= is_rows and always_rows
                owner = self.classes.index(self.classes[n]) if has_varied else n
                label = "rows" if is_rows else f"size{owner}"
                # Tracing takes the example's branches, and cannot take those of 1.
                example = size if size > 1 else max(largest, 2)
                shape.append(FreeSize(label, example, largest) if is_free else size)
            shapes.append(shape)
        return FreeShapes(shapes)
