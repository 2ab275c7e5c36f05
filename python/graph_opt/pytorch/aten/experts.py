"""Grouped products, in which each run of rows has its own matrix."""

from operator import index

from graph_opt.ir.values import Tensor
from graph_opt.pytorch.aten.linear import matmul, t, without_transpose
from graph_opt.pytorch.aten.registry import Emitter, aten, maps
from graph_opt.pytorch.aten.sorting import RunLengths
from graph_opt.pytorch.tensors import UnsupportedError


def _groups(b: Emitter, ends: Tensor, rows: int) -> Tensor:
    """The group of each row. Rows beyond the last end have none."""
    if sums := ends.made_by("cumsum"):
        lengths = sums.tensor(0)
        while cast := lengths.made_by("cast"):
            lengths = cast.tensor(0)
        note = b.notes.get(lengths)
        if isinstance(note, RunLengths) and note.bins.shape == (rows,):
            # Each row's group then follows from that row alone.
            return note.bins
    is_past = b.compare("ge", b.iota((rows, 1), 0), ends)
    return b.reduce("sum", b.cast(is_past, "i64"), [1])


def _transposed(b: Emitter, matrices: Tensor) -> Tensor:
    return b.transpose(matrices, [0, 2, 1])


# Under a compiler, transformers calls these where aten's op would need bf16.
@maps("transformers::grouped_mm_fallback")
def rows_times_matrices(b: Emitter, x: Tensor, w: Tensor, ends: Tensor) -> Tensor:
    shape = x.shape[0], w.shape[2]
    w, is_transposed = without_transpose(w)
    operands = [x, w, _groups(b, ends, x.shape[0])]
    return b.op("grouped_matmul", operands, shape, transpose_b=is_transposed)


def _sum_in_groups(b: Emitter, lhs: Tensor, rhs: Tensor, ends: Tensor) -> Tensor:
    """Half precision is rounded once, after all the rows."""
    operands = [b.widen(lhs), b.widen(rhs), _groups(b, ends, lhs.shape[0])]
    shape = ends.size, lhs.shape[1], rhs.shape[1]
    sums = b.op("grouped_matmul_grad", operands, shape, count=index(ends.size))
    return b.cast(sums, lhs.element)


@maps("transformers::grouped_mm_fallback_backward")
def gradients(
    b: Emitter, x: Tensor, w: Tensor, ends: Tensor, dy: Tensor
) -> list[Tensor]:
    dx = rows_times_matrices(b, dy, _transposed(b, w), ends)
    if without_transpose(w)[1]:  # The gradient's own transpose will cancel this one.
        return [dx, _transposed(b, _sum_in_groups(b, dy, x, ends))]
    return [dx, _sum_in_groups(b, x, dy, ends)]


@maps(aten._grouped_mm.default)
def grouped_mm(
    b: Emitter,
    lhs: Tensor,
    rhs: Tensor,
    ends: Tensor | None,
    bias: Tensor | None,
    _dtype: object,
) -> Tensor:
    if bias is not None:
        raise UnsupportedError("a grouped product has no bias")
    if ends is None:
        return matmul(b, lhs, rhs)
    if lhs.rank == 3:
        return t(b, rows_times_matrices(b, t(b, rhs), _transposed(b, lhs), ends))
    if rhs.rank == 3:
        return rows_times_matrices(b, lhs, rhs, ends)
    return _sum_in_groups(b, t(b, lhs), rhs, ends)
