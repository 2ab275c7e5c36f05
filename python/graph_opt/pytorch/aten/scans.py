"""Products, and running products and extrema, in as many steps as a size has bits."""

from collections.abc import Callable, Sequence
from operator import index

from graph_opt.ir.values import Tensor
from graph_opt.pytorch.aten.indexing import at_least_1d, summable
from graph_opt.pytorch.aten.registry import Emitter, aten, axis_of, maps

_Combine = Callable[[Sequence[Tensor], Sequence[Tensor]], Sequence[Tensor]]


def _scan(
    b: Emitter, tensors: Sequence[Tensor], axis: int, combine: _Combine
) -> Sequence[Tensor]:
    """Each step combines a span with the one before it, and so doubles its reach."""
    size, reach = index(tensors[0].shape[axis]), 1
    while reach < size:
        done, earlier, later = (
            [b.slice(x, axis, part) for x in tensors]
            for part in (range(reach), range(size - reach), range(reach, size))
        )
        pairs = zip(done, combine(earlier, later), strict=True)
        tensors, reach = [b.concat(pair, axis) for pair in pairs], 2 * reach
    return tensors


def _factors(b: Emitter, x: Tensor) -> Tensor:
    """Spans that eager mode never forms could overflow in a narrower type."""
    x = summable(b, at_least_1d(b, b.cast(x, b.result.element)))
    return b.cast(x, "f64") if x.element == "f32" else x


@maps(aten.prod.dim_int)
def product(b: Emitter, x: Tensor, dim: int, _keep: bool = False) -> Tensor:
    x, axis = _factors(b, x), axis_of(x, dim)
    if x.shape[axis] == 0:
        return b.constant(1, x.element, b.result.shape)
    while (size := index(x.shape[axis])) > 1:
        half = size // 2
        low, high = (b.slice(x, axis, range(at, at + half)) for at in (0, half))
        odd = [b.slice(x, axis, range(size - 1, size))] if size % 2 else []
        x = b.concat([b.mul(low, high), *odd], axis)
    return b.reshape(x, b.result.shape)


@maps(aten.prod.default)
def product_of_all(b: Emitter, x: Tensor) -> Tensor:
    return product(b, b.reshape(x, (x.size,)), 0)


@maps(aten.cumprod.default)
def cumprod(b: Emitter, x: Tensor, dim: int) -> Tensor:
    (y,) = _scan(b, [_factors(b, x)], axis_of(x, dim), lambda p, q: [b.mul(p[0], q[0])])
    return b.reshape(y, x.shape)


@maps(aten.logcumsumexp.default, aten._logcumsumexp.default)
def logcumsumexp(b: Emitter, x: Tensor, dim: int) -> Tensor:
    def add(earlier: Sequence[Tensor], later: Sequence[Tensor]) -> list[Tensor]:
        high, low = (b.pointwise(n, *earlier, *later) for n in ("maximum", "minimum"))
        # Equal infinities have no difference.
        gap = b.select(b.compare("eq", high, low), 0, b.sub(low, high))
        return [b.add(high, b.pointwise("log1p", b.pointwise("exp", gap)))]

    (y,) = _scan(b, [_factors(b, x)], axis_of(x, dim), add)
    return b.reshape(y, x.shape)


@maps(aten.cummax.default, aten.cummin.default)
def running_extreme(b: Emitter, x: Tensor, dim: int) -> list[Tensor]:
    """The last of equal elements wins, and a NaN over any number."""
    predicate = "ge" if b.node.target is aten.cummax.default else "le"

    def choose(earlier: Sequence[Tensor], later: Sequence[Tensor]) -> list[Tensor]:
        wins = b.compare(predicate, later[0], earlier[0])
        wins = b.pointwise("logical_or", wins, b.compare("ne", later[0], later[0]))
        return [b.select(wins, *pair) for pair in zip(later, earlier, strict=True)]

    line, axis = at_least_1d(b, x), axis_of(x, dim)
    results = _scan(b, [line, b.iota(line.shape, axis)], axis, choose)
    return [b.reshape(y, x.shape) for y in results]
