"""Activations that have settings or weights."""

from graph_opt.ir.values import FLOATS, Tensor
from graph_opt.mindspore.emitter import Emitter, require
from graph_opt.mindspore.items import Item
from graph_opt.mindspore.ops.registry import Tensors, maps

_SELU_ALPHA, _SELU_SCALE = 1.6732632423543772, 1.0507009873554805
_FAST_GELU_SLOPE = 1.702


def _wide(b: Emitter, x: Tensor) -> Tensor:
    """A formula of several ops is rounded once."""
    require(x.element in FLOATS)
    return b.widen(x)


def _slopes(b: Emitter, x: Tensor, weight: Tensor) -> Tensor:
    require(weight.rank == 1 and x.rank > 0)
    return b.arrange("reshape", weight, b.shape_of(weight) + (1,) * (x.rank - 2))


@maps("PReLU")
def prelu(b: Emitter, x: Tensor, weight: Tensor) -> Tensor:
    return b.select(b.compare("gt", x, 0), x, b.mul(x, _slopes(b, x, weight)))


@maps("PReLUGrad")
def prelu_grad(b: Emitter, dy: Tensor, x: Tensor, weight: Tensor) -> Tensors:
    dx = b.select(b.compare("le", x, 0), b.mul(dy, _slopes(b, x, weight)), dy)
    terms = b.select(b.compare("lt", x, 0), b.mul(_wide(b, dy), x), 0)
    is_shared = weight.shape == (1,)
    total = b.reduce("sum", terms, [n for n in range(x.rank) if is_shared or n != 1])
    total = b.arrange("reshape", total, b.shape_of(weight))
    return dx, b.cast(total, weight.element)


def _exponential(
    b: Emitter, x: Tensor, alpha: float, rate: float = 1, scale: float = 1
) -> Tensor:
    wide = _wide(b, x)
    below = b.mul(b.pointwise("expm1", b.mul(wide, rate)), alpha)
    y = b.mul(b.select(b.compare("gt", x, 0), wide, below), scale)
    return b.cast(y, x.element)


@maps("Elu")
def elu(b: Emitter, x: Tensor, alpha: float = 1.0) -> Tensor:
    require(alpha == 1)  # As its gradient assumes.
    return _exponential(b, x, alpha)


@maps("CeLU")
def celu(b: Emitter, x: Tensor, alpha: float = 1.0) -> Tensor:
    return _exponential(b, x, alpha, rate=1 / alpha)


@maps("SeLU")
def selu(b: Emitter, x: Tensor) -> Tensor:
    return _exponential(b, x, _SELU_ALPHA, scale=_SELU_SCALE)


@maps("Mish")
def mish(b: Emitter, x: Tensor) -> Tensor:
    wide = _wide(b, x)
    gate = b.pointwise("tanh", b.op("softplus", [wide], x.shape))
    return b.cast(b.mul(wide, gate), x.element)


@maps("SoftplusExt")
def softplus(
    b: Emitter, x: Tensor, beta: float = 1.0, threshold: float = 20.0
) -> Tensor:
    wide = _wide(b, x)
    scaled = b.mul(wide, beta)
    y = b.div(b.op("softplus", [scaled], x.shape), beta)
    return b.cast(b.select(b.compare("gt", scaled, threshold), wide, y), x.element)


def _is_tanh(approximate: Item) -> bool:
    require(approximate in (0, 1, "none", "tanh"))
    return approximate in (1, "tanh")


@maps("GeluExt")
def gelu(b: Emitter, x: Tensor, approximate: Item = 0) -> Tensor:
    return b.op("gelu", [x], x.shape, approximate=_is_tanh(approximate))


@maps("GeluGradExt")
def gelu_grad(b: Emitter, dy: Tensor, x: Tensor, approximate: Item = 0) -> Tensor:
    return b.op("gelu_grad", [dy, x], x.shape, approximate=_is_tanh(approximate))


@maps("FastGeLU")
def fast_gelu(b: Emitter, x: Tensor) -> Tensor:
    y = b.op("silu", [b.mul(_wide(b, x), _FAST_GELU_SLOPE)], x.shape)
    return b.cast(b.div(y, _FAST_GELU_SLOPE), x.element)


@maps("FastGeLUGrad")
def fast_gelu_grad(b: Emitter, dy: Tensor, x: Tensor) -> Tensor:
    operands = [_wide(b, dy), b.mul(_wide(b, x), _FAST_GELU_SLOPE)]
    return b.cast(b.op("silu_grad", operands, x.shape), x.element)


def _zero_where_small(b: Emitter, y: Tensor, x: Tensor, bound: float) -> Tensor:
    return b.select(b.compare("le", b.pointwise("abs", x), bound), 0, y)


@maps("HShrink")
def hard_shrink(b: Emitter, x: Tensor, lambd: float = 0.5) -> Tensor:
    return _zero_where_small(b, x, x, lambd)


@maps("SoftShrink")
def soft_shrink(b: Emitter, x: Tensor, lambd: float = 0.5) -> Tensor:
    moved = b.select(b.compare("gt", x, 0), b.sub(x, lambd), b.add(x, lambd))
    return _zero_where_small(b, moved, x, lambd)


@maps("HShrinkGrad", "SoftShrinkGrad")
def shrink_grad(b: Emitter, dy: Tensor, x: Tensor, lambd: float = 0.5) -> Tensor:
    return _zero_where_small(b, dy, x, lambd)
