"""The negative log-likelihood, which ends cross-entropy. Other losses decompose."""

from dataclasses import dataclass

from graph_opt.ir.builder import Clause
from graph_opt.ir.values import Tensor, TensorType, widened
from graph_opt.pytorch.aten.indexing import insert_axis, subject
from graph_opt.pytorch.aten.registry import Emitter, aten, axis_of, maps

_NO_REDUCTION, _MEAN = 0, 1


@dataclass(frozen=True)
class _LossGradient:
    """The note on a result of nll_loss_backward."""

    dloss: Tensor
    labels: Tensor
    clauses: dict[str, Clause]


def _clauses(reduction: int, ignored: int) -> dict[str, Clause]:
    return {
        "ignore_index": ignored != -100 and ignored,
        "reduction": reduction != _MEAN and ("none", "mean", "sum")[reduction],
    }


def _class_axis(x: Tensor) -> int:
    return min(x.rank - 1, 1)


def _labels(b: Emitter, x: Tensor, target: Tensor) -> Tensor:
    axis = _class_axis(x)
    return b.reshape(b.cast(target, "i64"), x.shape[:axis] + x.shape[axis + 1 :])


@dataclass(frozen=True)
class _Samples:
    is_ignored: Tensor
    # These two are 0 for an ignored sample.
    classes: Tensor
    weights: Tensor


def _samples(
    b: Emitter, x: Tensor, labels: Tensor, class_weights: Tensor | None, ignored: int
) -> _Samples:
    count, element = x.shape[_class_axis(x)], widened(x.element)
    labels = b.check_index(labels, count, subject(b, "label"), ignored=ignored)
    is_ignored = b.compare("eq", labels, ignored)
    classes = b.select(is_ignored, 0, labels)
    weights = b.constant(1, element)
    if class_weights is not None:
        weights = b.op("gather", [class_weights, classes], classes.shape, axis=0)
    weights = b.select(is_ignored, 0, b.cast(weights, element))
    return _Samples(is_ignored, classes, weights)


@maps(aten.nll_loss_forward, aten.nll_loss2d_forward)
def nll_loss(
    b: Emitter,
    x: Tensor,
    target: Tensor,
    class_weights: Tensor | None,
    reduction: int,
    ignored: int,
) -> list[Tensor]:
    labels = _labels(b, x, target)
    samples, axis = _samples(b, x, labels, class_weights, ignored), _class_axis(x)
    total_weight = b.reduce("sum", samples.weights, range(labels.rank))
    softmax = x.made_by("log_softmax")
    if softmax and " axis 1 " in softmax.syntax:
        own = reduction if class_weights is None else _NO_REDUCTION
        shape = labels.shape if own == _NO_REDUCTION else ()
        loss, b.notes[x] = b.multi_result_op(
            "cross_entropy",
            [softmax.tensor(0), labels],
            [TensorType(shape, x.element), x.type],
            **_clauses(own, ignored),
        )
        if class_weights is None:
            return [loss, total_weight]
        loss = b.widen(loss)
    else:
        places = insert_axis(b, samples.classes, axis)
        chosen = b.op("gather_elements", [x, places], places.shape, axis=axis)
        loss = b.pointwise("neg", b.widen(b.reshape(chosen, labels.shape)))
    loss = b.select(samples.is_ignored, 0, b.mul(loss, samples.weights))
    if reduction != _NO_REDUCTION:
        loss = b.reduce("sum", loss, range(labels.rank))
    return [b.div(loss, total_weight) if reduction == _MEAN else loss, total_weight]


@maps(aten.nll_loss_backward, aten.nll_loss2d_backward)
def nll_loss_backward(
    b: Emitter,
    dy: Tensor,
    x: Tensor,
    target: Tensor,
    class_weights: Tensor | None,
    reduction: int,
    ignored: int,
    _total_weight: Tensor,
) -> Tensor:
    labels = _labels(b, x, target)
    samples, axis = _samples(b, x, labels, class_weights, ignored), _class_axis(x)
    slope = b.pointwise("neg", b.widen(dy))
    if reduction == _MEAN:
        # Summed again, because the forward result may have overflowed f16.
        slope = b.div(slope, b.reduce("sum", samples.weights, range(labels.rank)))
    slope = b.select(samples.is_ignored, 0, b.mul(slope, samples.weights))
    # Each element is written once either way, and this fuses with its reader.
    positions = b.iota((x.shape[axis],) + (1,) * (labels.rank - axis), 0)
    is_class = b.compare("eq", positions, insert_axis(b, samples.classes, axis))
    dx = b.cast(b.select(is_class, insert_axis(b, slope, axis), 0), x.element)
    if class_weights is not None:
        dy, reduction = b.pointwise("neg", slope), _NO_REDUCTION
    if x.rank > 1:
        b.notes[dx] = _LossGradient(dy, labels, _clauses(reduction, ignored))
    return dx


def cross_entropy_backward(
    b: Emitter, dy: Tensor, log_probabilities: Tensor, dim: int
) -> Tensor | None:
    """The gradient of log-softmax in one op, if `dy` comes from a loss on labels."""
    note = b.notes.get(dy)
    if not isinstance(note, _LossGradient) or axis_of(dy, dim) != 1:
        return None
    # cross_entropy gives them too, which leaves the log-softmax unused.
    log_probabilities = b.notes.get(log_probabilities, log_probabilities)
    operands = [b.cast(note.dloss, log_probabilities.element), log_probabilities]
    return b.op(
        "cross_entropy_grad", [*operands, note.labels], dy.shape, **note.clauses
    )
