"""Losses against a target of the prediction's shape."""

from graph_opt.ir.values import FLOATS, Tensor
from graph_opt.mindspore.emitter import Emitter, require
from graph_opt.mindspore.items import Item
from graph_opt.mindspore.ops.losses import read_reduction
from graph_opt.mindspore.ops.registry import as_tensor, maps

# MindSpore keeps the logarithms and quotients of probabilities finite by this.
_TINY = 1e-12


def _wide(b: Emitter, *tensors: Tensor) -> list[Tensor]:
    require(tensors[0].element in FLOATS)
    first = b.widen(tensors[0])
    return [first, *(b.cast(x, first.element) for x in tensors[1:])]


def _weighted(b: Emitter, terms: Tensor, weight: Item) -> Tensor:
    return terms if weight is None else b.mul(terms, as_tensor(b, weight))


def _reduced(b: Emitter, terms: Tensor, reduction: Item, like: Tensor) -> Tensor:
    kind = read_reduction(reduction)
    loss = terms if kind == "none" else b.reduce(kind, terms, [*range(terms.rank)])
    return b.cast(loss, like.element)


def _spread(
    b: Emitter, slopes: Tensor, dloss: Tensor, reduction: Item, like: Tensor
) -> Tensor:
    dloss = b.cast(dloss, slopes.element)
    if read_reduction(reduction) == "mean":
        dloss = b.div(dloss, b.product(b.shape_of(like)))
    return b.cast(b.mul(slopes, dloss), like.element)


@maps("BinaryCrossEntropy")
def binary_cross_entropy(
    b: Emitter, x: Tensor, y: Tensor, weight: Item = None, reduction: Item = "mean"
) -> Tensor:
    p, target = _wide(b, x, y)
    hit, miss = (b.pointwise("log", b.add(q, _TINY)) for q in (p, b.sub(1, p)))
    terms = b.sub(b.mul(b.sub(target, 1), miss), b.mul(target, hit))
    return _reduced(b, _weighted(b, terms, weight), reduction, x)


@maps("BinaryCrossEntropyGrad")
def binary_cross_entropy_grad(
    b: Emitter,
    x: Tensor,
    y: Tensor,
    dloss: Tensor,
    weight: Item = None,
    reduction: Item = "mean",
) -> Tensor:
    p, target = _wide(b, x, y)
    variance = b.pointwise("maximum", b.mul(p, b.sub(1, p)), _TINY)
    slopes = _weighted(b, b.div(b.sub(p, target), variance), weight)
    return _spread(b, slopes, dloss, reduction, x)


@maps("BCEWithLogitsLoss")
def logistic_loss(
    b: Emitter,
    x: Tensor,
    y: Tensor,
    weight: Item = None,
    pos_weight: Item = None,
    reduction: Item = "mean",
) -> Tensor:
    logits, target = _wide(b, x, y)
    hit, miss = (
        b.op("softplus", [each], x.shape)
        for each in (b.pointwise("neg", logits), logits)
    )
    terms = b.add(
        b.mul(_weighted(b, target, pos_weight), hit), b.mul(b.sub(1, target), miss)
    )
    return _reduced(b, _weighted(b, terms, weight), reduction, x)


@maps("BinaryCrossEntropyWithLogitsBackward")
def logistic_loss_grad(
    b: Emitter,
    dloss: Tensor,
    x: Tensor,
    y: Tensor,
    weight: Item = None,
    pos_weight: Item = None,
    reduction: Item = "mean",
) -> Tensor:
    logits, target = _wide(b, x, y)
    positive = _weighted(b, target, pos_weight)
    mass = b.add(positive, b.sub(1, target))
    slopes = b.sub(b.mul(mass, b.op("sigmoid", [logits], x.shape)), positive)
    return _spread(b, _weighted(b, slopes, weight), dloss, reduction, x)


@maps("SmoothL1Loss")
def smooth_l1(
    b: Emitter, x: Tensor, y: Tensor, beta: float = 1.0, reduction: Item = "none"
) -> Tensor:
    require(beta > 0)
    distance = b.pointwise("abs", b.sub(*_wide(b, x, y)))
    near = b.div(b.mul(distance, distance), 2 * beta)
    terms = b.select(b.compare("lt", distance, beta), near, b.sub(distance, beta / 2))
    return _reduced(b, terms, reduction, x)


@maps("SmoothL1LossGrad")
def smooth_l1_grad(
    b: Emitter,
    x: Tensor,
    y: Tensor,
    dloss: Tensor,
    beta: float = 1.0,
    reduction: Item = "none",
) -> Tensor:
    require(beta > 0)
    ratio = b.div(b.sub(*_wide(b, x, y)), beta)
    slopes = b.pointwise("minimum", b.pointwise("maximum", ratio, -1), 1)
    return _spread(b, slopes, dloss, reduction, x)


@maps("KLDivLoss")
def divergence(b: Emitter, x: Tensor, y: Tensor, reduction: Item = "mean") -> Tensor:
    logs, target = _wide(b, x, y)
    terms = b.mul(target, b.sub(b.pointwise("log", target), logs))
    return _reduced(b, b.select(b.compare("le", target, 0), 0, terms), reduction, x)


@maps("KLDivLossGrad")
def divergence_grad(
    b: Emitter, dloss: Tensor, x: Tensor, y: Tensor, reduction: Item = "mean"
) -> Tensor:
    slopes = b.pointwise("neg", b.pointwise("relu", _wide(b, x, y)[1]))
    return _spread(b, slopes, dloss, reduction, x)
