"""Reads where a mask holds, which gives a size that only a run can tell."""

from collections.abc import Sequence

from graph_opt.ir.values import Tensor, TensorType
from graph_opt.pytorch.aten.registry import Emitter, aten, maps
from graph_opt.pytorch.tensors import UnsupportedError


def _find(b: Emitter, x: Tensor, count: int) -> Tensor:
    (found,) = b.multi_result_op("non_zero", [x], [TensorType((count, x.rank), "i64")])
    return found


@maps(aten.nonzero.default)
def nonzero(b: Emitter, x: Tensor) -> Tensor:
    return _find(b, x, b.result.shape[0])


def take_where(b: Emitter, x: Tensor, subscripts: Sequence[Tensor | None]) -> Tensor:
    """`x[:, mask]`."""
    given = [(axis, each) for axis, each in enumerate(subscripts) if each is not None]
    if len(given) > 1:
        raise UnsupportedError("a mask must be the only tensor among the subscripts")
    ((axis, mask),) = given
    count = b.result.shape[axis]
    places = b.reshape(_find(b, b.reshape(mask, (mask.size,)), count), (count,))
    merged = b.reshape(x, (*x.shape[:axis], mask.size, *x.shape[axis + mask.rank :]))
    return b.op("gather", [merged, places], b.result.shape, axis=axis)


@maps(aten.masked_select.default)
def masked_select(b: Emitter, x: Tensor, mask: Tensor) -> Tensor:
    return b.op("masked_select", [x, mask], b.result.shape)
