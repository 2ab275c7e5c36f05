"""Sums, means and maxima over bags of a table's rows."""

from abc import ABC, abstractmethod

from graph_opt.ir.builder import FAR
from graph_opt.ir.values import Shape, Tensor
from graph_opt.pytorch.aten.indexing import insert_axis, subject, take_along
from graph_opt.pytorch.aten.reductions import first_largest
from graph_opt.pytorch.aten.registry import Emitter, aten, maps
from graph_opt.pytorch.aten.scattered_reductions import scatter_extremes
from graph_opt.pytorch.aten.transformer import embedding_backward

_SUM, _MEAN, _MAX = range(3)


class _Bags(ABC):
    """Tensors of the entries have the shape of `indices`, and then features."""

    def __init__(self, b: Emitter, indices: Tensor, count: int, padding: int) -> None:
        self.b, self.indices, self.count = b, b.cast(indices, "i64"), count
        self._padding = padding

    @abstractmethod
    def sum(self, entries: Tensor) -> Tensor:
        """Over each bag."""

    @abstractmethod
    def spread(self, totals: Tensor) -> Tensor:
        """Gives each entry its bag's row; the result may need broadcasting."""

    @abstractmethod
    def find_largest(self, entries: Tensor) -> Tensor:
        """For each bag and feature, the index of the largest entry, if it has one."""

    @abstractmethod
    def numbers(self) -> Tensor:
        """The bag of each entry."""

    def column(self, x: Tensor) -> Tensor:
        return self.b.reshape(x, (*self.indices.shape, 1))

    def look_up(self, table: Tensor) -> Tensor:
        shape = (*self.indices.shape, table.shape[1])
        return self.b.widen(self.b.op("embedding", [table, self.indices], shape))

    def without_padding(self, entries: Tensor, instead: float = 0) -> Tensor:
        if self._padding < 0:
            return entries
        is_padding = self.column(self.b.compare("eq", self.indices, self._padding))
        return self.b.select(is_padding, instead, entries)

    def sizes(self) -> Tensor:
        ones = self.b.constant(1, "i64", (*self.indices.shape, 1))
        return self.sum(self.without_padding(ones))

    def average(self, totals: Tensor) -> Tensor:
        return self.b.div(totals, self.b.pointwise("maximum", self.sizes(), 1))


class _EvenBags(_Bags):
    """The rows of a matrix of indices, which micro-batches and ranks can split."""

    def sum(self, entries: Tensor) -> Tensor:
        return self.b.reduce("sum", entries, [1])

    def spread(self, totals: Tensor) -> Tensor:
        return insert_axis(self.b, totals, 1)

    def find_largest(self, entries: Tensor) -> Tensor:
        b = self.b
        places = first_largest(b, self.without_padding(entries, float("-inf")), 1)
        indices = b.broadcast_to(self.column(self.indices), entries.shape)
        return b.reshape(
            take_along(b, indices, 1, places), (self.count, entries.shape[2])
        )

    def numbers(self) -> Tensor:
        return self.b.iota(self.indices.shape, 0)


class _RaggedBags(_Bags):
    def __init__(
        self, b: Emitter, indices: Tensor, count: int, padding: int, offsets: Tensor
    ) -> None:
        super().__init__(b, indices, count, padding)
        # Empty bags at the end start past the last entry.
        starts = b.check_index(offsets, indices.size + 1, subject(b, "offset"))
        starts = b.select(b.compare("lt", starts, indices.size), starts, FAR)
        zeros = b.constant(0, "i64", indices.shape)
        ones = b.constant(1, "i64", offsets.shape)
        begun = b.op("scatter_add", [zeros, starts, ones], indices.shape, axis=0)
        numbers = b.sub(b.op("cumsum", [begun], indices.shape, axis=0), 1)
        self._numbers = b.check_index(numbers, offsets.size, subject(b, "bag"))
        # What follows the last offset is in no bag, if that offset ends one.
        is_inside = b.compare("lt", self._numbers, count)
        self._places = b.select(is_inside, self._numbers, FAR)

    def sum(self, entries: Tensor) -> Tensor:
        zeros = self.b.constant(0, entries.element, (self.count, entries.shape[1]))
        operands = [zeros, self._places, entries]
        return self.b.op("scatter_add", operands, zeros.shape, axis=0)

    def spread(self, totals: Tensor) -> Tensor:
        operands = [self.b.pad(totals, [0, 0], [1, 0]), self._numbers]
        shape = self.indices.size, totals.shape[1]
        return self.b.op("gather", operands, shape, axis=0)

    def find_largest(self, entries: Tensor) -> Tensor:
        b, shape = self.b, entries.shape
        places = self.without_padding(self.column(self._places), FAR)
        return scatter_extremes(
            b,
            b.constant(0, "i64", (self.count, shape[1])),
            0,
            b.broadcast_to(places, shape),
            entries,
            b.broadcast_to(self.column(self.indices), shape),
        )

    def numbers(self) -> Tensor:
        return self._numbers


def _even_shape(b: Emitter, indices: Tensor, offsets: Tensor) -> Shape | None:
    """PyTorch flattens a matrix of indices, and counts its rows' offsets."""
    if cast := offsets.made_by("cast"):
        offsets = cast.tensor(0)
    view = indices.made_by("reshape")
    if not view or (matrix := view.tensor(0)).rank != 2:
        return None
    scaling = offsets.made_by("mul")
    if scaling and scaling.tensor(1) is b.constant(matrix.shape[1], "i64"):
        offsets = scaling.tensor(0)
    elif matrix.shape[1] != 1:
        return None
    is_even = offsets.made_by("iota") and offsets.shape == matrix.shape[:1]
    return matrix.shape if is_even else None


def _bags(
    b: Emitter, indices: Tensor, offsets: Tensor, count: int, padding: int
) -> _Bags:
    shape = _even_shape(b, indices, offsets)
    if shape and shape[0] == count:
        return _EvenBags(b, b.reshape(indices, shape), count, padding)
    return _RaggedBags(b, indices, count, padding, offsets)


@maps(aten._embedding_bag.default, aten._embedding_bag_forward_only.default)
def embedding_bag(
    b: Emitter,
    table: Tensor,
    indices: Tensor,
    offsets: Tensor,
    _by_frequency: bool,
    mode: int,
    _sparse: bool,
    weights: Tensor | None,
    _has_last_offset: bool,
    padding: int,
) -> list[Tensor]:
    bags = _bags(b, indices, offsets, b.result.shape[0], padding)
    numbers, sizes, chosen = (each.shape for each in b.result_types[1:] if each)
    entries = bags.look_up(table)
    if mode == _MAX:
        is_filled = b.compare("gt", bags.sizes(), 0)
        largest = b.select(is_filled, bags.find_largest(entries), 0)
        y = b.select(is_filled, take_along(b, table, 0, largest), 0)
    else:
        entries = b.mul(entries, bags.column(weights)) if weights else entries
        y, largest = (
            bags.sum(bags.without_padding(entries)),
            b.constant(0, "i64", chosen),
        )
    # PyTorch gives the last three results other shapes where it has no use for them.
    return [
        bags.average(y) if mode == _MEAN else y,
        b.constant(0, "i64", numbers)
        if 0 in numbers
        else b.reshape(bags.numbers(), numbers),
        b.pad(b.reshape(bags.sizes(), (bags.count,)), [0], [sizes[0] - bags.count]),
        largest,
    ]


@maps(aten._embedding_bag_backward.default)
def embedding_bag_backward(
    b: Emitter,
    dy: Tensor,
    indices: Tensor,
    offsets: Tensor,
    _numbers: Tensor,
    _sizes: Tensor,
    largest: Tensor,
    rows: int,
    by_frequency: bool,
    mode: int,
    _sparse: bool,
    weights: Tensor | None,
    padding: int,
) -> Tensor:
    bags, dy = _bags(b, indices, offsets, dy.shape[0], padding), b.widen(dy)
    if mode == _MAX:
        places = b.select(b.compare("gt", bags.sizes(), 0), b.cast(largest, "i64"), FAR)
        operands = [b.constant(0, dy.element, b.result.shape), places, dy]
        return b.op("scatter_elements", operands, b.result.shape, axis=0, add=True)
    slopes = bags.spread(bags.average(dy) if mode == _MEAN else dy)
    slopes = b.mul(slopes, bags.column(weights)) if weights else slopes
    slopes = b.broadcast_to(slopes, (*bags.indices.shape, dy.shape[1]))
    return embedding_backward(b, slopes, bags.indices, rows, padding, by_frequency)


@maps(aten._embedding_bag_per_sample_weights_backward.default)
def weights_backward(
    b: Emitter,
    dy: Tensor,
    table: Tensor,
    indices: Tensor,
    offsets: Tensor,
    _numbers: Tensor,
    _mode: int,
    padding: int,
) -> Tensor:
    bags = _bags(b, indices, offsets, dy.shape[0], padding)
    terms = bags.without_padding(b.mul(bags.look_up(table), bags.spread(b.widen(dy))))
    return b.reshape(b.reduce("sum", terms, [terms.rank - 1]), b.result.shape)
