"""Embedding, layer norm, GELU and softmax, as the dialect's composites."""

from collections.abc import Sequence

from graph_opt.ir.values import FLOATS, Tensor, TensorType, widened
from graph_opt.pytorch.aten.indexing import subject
from graph_opt.pytorch.aten.losses import cross_entropy_backward
from graph_opt.pytorch.aten.normalization import unrounded
from graph_opt.pytorch.aten.registry import Emitter, aten, axis_of, maps


@maps(aten.embedding)
def embedding(b: Emitter, table: Tensor, indices: Tensor, *_: object) -> Tensor:
    if table.element not in FLOATS:
        rows = b.check_index(indices, table.shape[0], subject(b))
        return b.op("gather", [table, rows], b.result.shape, axis=0)
    return b.op("embedding", [table, indices], b.result.shape)


@maps(aten.embedding_dense_backward)
def embedding_backward(
    b: Emitter,
    dy: Tensor,
    indices: Tensor,
    rows: int,
    padding_row: int,
    by_frequency: bool,
) -> Tensor:
    def sum_rows(x: Tensor) -> Tensor:
        return b.op(
            "embedding_grad",
            [x, indices],
            (rows, x.shape[-1]),
            rows=rows,
            padding_index=padding_row >= 0 and padding_row,
        )

    if not by_frequency:
        return sum_rows(dy)
    counts = sum_rows(b.constant(1, widened(dy.element), (*indices.shape, 1)))
    return b.div(sum_rows(b.widen(dy)), b.pointwise("maximum", counts, 1))


@maps(aten.native_layer_norm)
def layer_norm(
    b: Emitter,
    x: Tensor,
    normalized: Sequence[int],
    gamma: Tensor | None,
    beta: Tensor | None,
    epsilon: float,
) -> list[Tensor]:
    axis = x.rank - len(normalized)
    statistic = TensorType(x.shape[:axis] + (1,) * len(normalized), widened(x.element))
    return b.multi_result_op(
        "layer_norm",
        [x, gamma or b.constant(1, x.element), beta or b.constant(0, x.element)],
        [x.type, statistic, statistic],
        begin_norm_axis=axis,
        epsilon=float(epsilon),
    )


@maps(aten.native_layer_norm_backward)
def layer_norm_backward(
    b: Emitter,
    dy: Tensor,
    x: Tensor,
    normalized: Sequence[int],
    mean: Tensor,
    inv_std: Tensor,
    gamma: Tensor | None,
    _beta: Tensor | None,
    wanted: Sequence[bool],
) -> list[Tensor | None]:
    gamma = gamma or b.constant(1, widened(x.element), tuple(normalized))
    gradients = b.multi_result_op(
        "layer_norm_grad",
        [dy, x, gamma, unrounded(mean), unrounded(inv_std)],
        [x.type, gamma.type, gamma.type],
        begin_norm_axis=x.rank - len(normalized),
    )
    return [g if keep else None for g, keep in zip(gradients, wanted, strict=True)]


@maps(aten.gelu)
def gelu(b: Emitter, x: Tensor, approximate: str) -> Tensor:
    return b.op("gelu", [x], x.shape, approximate=approximate == "tanh")


@maps(aten.gelu_backward)
def gelu_backward(b: Emitter, dy: Tensor, x: Tensor, approximate: str) -> Tensor:
    operands = [b.cast(dy, x.element), x]
    return b.op(
        "gelu_grad", operands, b.result.shape, approximate=approximate == "tanh"
    )


def _along_axis(
    b: Emitter, name: str, operands: Sequence[Tensor], dim: int, element: str
) -> Tensor:
    """PyTorch takes a scalar to have one dimension."""
    shape = operands[0].shape
    operands = [b.reshape(b.cast(x, element), shape or (1,)) for x in operands]
    axis = axis_of(operands[0], dim)
    return b.reshape(b.op(name, operands, shape or (1,), axis=axis), shape)


@maps(aten._softmax)
def softmax(b: Emitter, x: Tensor, dim: int, _half_to_float: bool) -> Tensor:
    return _along_axis(b, "softmax", [x], dim, b.result.element)


@maps(aten._safe_softmax)
def safe_softmax(b: Emitter, x: Tensor, dim: int, _dtype: object) -> Tensor:
    return _along_axis(b, "safe_softmax", [x], dim, b.result.element)


@maps(aten._log_softmax)
def log_softmax(b: Emitter, x: Tensor, dim: int, _half_to_float: bool) -> Tensor:
    return _along_axis(b, "log_softmax", [x], dim, b.result.element)


@maps(aten._softmax_backward_data)
def softmax_backward(
    b: Emitter, dy: Tensor, y: Tensor, dim: int, _dtype: object
) -> Tensor:
    return _along_axis(b, "softmax_grad", [dy, y], dim, y.element)


@maps(aten._log_softmax_backward_data)
def log_softmax_backward(
    b: Emitter, dy: Tensor, y: Tensor, dim: int, _dtype: object
) -> Tensor:
    return cross_entropy_backward(b, dy, y, dim) or _along_axis(
        b, "log_softmax_grad", [dy, y], dim, y.element
    )
