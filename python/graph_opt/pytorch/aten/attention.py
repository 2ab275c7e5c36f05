"""Attention, as the dialect's composites."""

from collections.abc import Sequence
from typing import Any

from graph_opt.ir.builder import Clause, broadcast_shape
from graph_opt.ir.random import digest
from graph_opt.ir.values import Shape, Tensor, TensorType, widened
from graph_opt.pytorch.aten.attention_operators import operators
from graph_opt.pytorch.aten.normalization import unrounded
from graph_opt.pytorch.aten.registry import Emitter, aten, maps
from graph_opt.pytorch.tensors import UnsupportedError


@maps(operators.draw_seeds)
def draw_seeds(b: Emitter, _q: Tensor) -> Tensor:
    """By position, so that a micro-batch or a rank has the whole batch's."""
    shape, seeds = b.result.shape, b.stream.seed(b)
    for axis in range(len(shape)):
        step = digest(f"axis {axis}".encode()) | 1
        seeds = b.add(seeds, b.mul(b.iota(shape, axis), step))
    return seeds


@maps(operators.random_at)
def random_at(b: Emitter, *operands: Tensor) -> Tensor:
    result = TensorType(broadcast_shape(operands), "f32")
    return b.multi_result_op("random_at", operands, [result])[0]


class _Attention:
    """Query heads that share a key head become an axis along which keys broadcast."""

    def __init__(
        self,
        b: Emitter,
        q: Tensor,
        k: Tensor,
        seeds: Tensor | None,
        mask: Tensor | None,
        rate: float,
        causal: bool,
        scale: float | None,
    ) -> None:
        if rate and seeds is None:
            raise UnsupportedError("its dropout draws from PyTorch's generator")
        self._b, self._heads, self._groups = b, q.shape[-3], k.shape[-3]
        self._prefix = "" if seeds is None else "dropout_"
        self._extras = [] if seeds is None else [self.group(seeds, axis=-1)]
        if mask is not None:
            if mask.element != "i1" and q.element == "f64":
                mask = b.cast(mask, "f64")
            self._extras.append(self.group(mask))
        self._clauses: dict[str, Clause] = {
            "rate": seeds is not None and float(rate),
            "scale": scale is not None and float(scale),
            "causal": bool(causal),
        }

    def group(self, x: Tensor, axis: int = -3) -> Tensor:
        if self._heads == self._groups or x.rank < -axis:
            return x
        axis += x.rank
        groups = min(self._groups, x.shape[axis])
        split = (groups, x.shape[axis] // groups)
        return self._b.reshape(x, x.shape[:axis] + split + x.shape[axis + 1 :])

    def emit(
        self, name: str, operands: Sequence[Tensor], types: Sequence[TensorType]
    ) -> list[Tensor]:
        b = self._b
        results = b.multi_result_op(
            self._prefix + name, [*operands, *self._extras], types, **self._clauses
        )
        shapes: list[Shape] = [t.shape for t in b.result_types if t is not None]
        return list(map(b.reshape, results, shapes))


@maps(operators.attention)
def attention(
    b: Emitter, q: Tensor, k: Tensor, v: Tensor, *options: Any
) -> list[Tensor]:
    op = _Attention(b, q, k, *options)
    q, k, v = map(op.group, (q, k, v))
    queries = q.shape[:-1]
    types = [
        TensorType((*queries, v.shape[-1]), q.element),
        TensorType(queries, widened(q.element)),
    ]
    return op.emit("attention", [q, k, v], types)


@maps(operators.attention_backward)
def attention_backward(
    b: Emitter,
    dy: Tensor,
    q: Tensor,
    k: Tensor,
    v: Tensor,
    y: Tensor,
    log_sum_exp: Tensor,
    *options: Any,
) -> list[Tensor]:
    op = _Attention(b, q, k, *options)
    dy, q, k, v, y = map(op.group, (dy, q, k, v, y))
    operands = [dy, q, k, v, y, op.group(unrounded(log_sum_exp), axis=-2)]
    return op.emit("attention_grad", operands, [q.type, k.type, v.type])


@maps(aten._scaled_dot_product_flash_attention_for_cpu)
def cpu_attention(
    b: Emitter, *args: Any, attn_mask: Tensor | None, scale: float | None
) -> list[Tensor]:
    q, k, v, rate, causal = args
    return attention(b, q, k, v, None, attn_mask, rate, causal, scale)


@maps(aten._scaled_dot_product_flash_attention_for_cpu_backward)
def cpu_attention_backward(
    b: Emitter, *args: Any, attn_mask: Tensor | None, scale: float | None
) -> list[Tensor]:
    dy, q, k, v, y, log_sum_exp, rate, causal = args
    options = None, attn_mask, rate, causal, scale
    return attention_backward(b, dy, q, k, v, y, log_sum_exp, *options)
