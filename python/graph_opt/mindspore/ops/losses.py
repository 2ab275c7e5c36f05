"""Losses against class labels."""

from graph_opt.ir.values import Tensor, TensorType
from graph_opt.mindspore.emitter import Emitter, require
from graph_opt.mindspore.items import Item
from graph_opt.mindspore.ops.indexing import is_position
from graph_opt.mindspore.ops.registry import Tensors, maps


@maps("SparseSoftmaxCrossEntropyWithLogits")
def sparse_cross_entropy(
    b: Emitter, logits: Tensor, labels: Tensor, is_grad: bool = False
) -> Tensor:
    """The mean loss, or else its gradient."""
    require(logits.rank == 2 and labels.rank == 1)
    # MindSpore ignores no label here, and cross_entropy would ignore -100.
    subject = "'SparseSoftmaxCrossEntropyWithLogits' op label"
    labels = b.check_index(labels, b.shape_of(logits)[1], subject)
    types = [TensorType((), logits.element), logits.type]
    loss, logs = b.multi_result_op("cross_entropy", [logits, labels], types)
    if not is_grad:
        return loss
    operands = [b.constant(1, logits.element), logs, labels]
    return b.op("cross_entropy_grad", operands, logits.shape)


def read_reduction(given: Item) -> str:
    name = given if isinstance(given, str) else ("sum", "mean", "none")[given]
    require(name in ("sum", "mean", "none"))
    return name


def _samples(
    b: Emitter, logs: Tensor, labels: Tensor, weights: Tensor, ignore_index: int
) -> tuple[Tensor, Tensor, Tensor]:
    """As columns: whether each row counts, and if so its class and its weight."""
    require(logs.rank == 2 and labels.rank == 1)
    count = b.shape_of(logs)[1]
    labels = b.check_index(labels, count, "'NLLLoss' op label", ignored=ignore_index)
    column = b.insert_axis(labels, 1)
    counts = b.compare("ne", column, ignore_index)
    classes = b.select(counts, column, 0)
    picked = b.op("gather", [weights, classes], classes.shape, axis=0)
    return counts, classes, b.select(counts, picked, 0)


@maps("NLLLoss")
def nll_loss(
    b: Emitter,
    logs: Tensor,
    labels: Tensor,
    weights: Tensor,
    reduction: Item = "mean",
    ignore_index: int = -100,
) -> Tensors:
    kind = read_reduction(reduction)
    counts, classes, picked = _samples(b, logs, labels, weights, ignore_index)
    chosen = b.op("gather_elements", [logs, classes], classes.shape, axis=1)
    terms = b.select(counts, b.mul(picked, chosen), 0)
    loss = b.pointwise("neg", b.reduce("sum", terms, [1] if kind == "none" else [0, 1]))
    total = b.reduce("sum", picked, [0, 1])
    return b.div(loss, total) if kind == "mean" else loss, total


@maps("NLLLossGrad")
def nll_loss_grad(
    b: Emitter,
    logs: Tensor,
    dloss: Tensor,
    labels: Tensor,
    weights: Tensor,
    total: Tensor,
    reduction: Item = "mean",
    ignore_index: int = -100,
) -> Tensor:
    kind = read_reduction(reduction)
    counts, classes, picked = _samples(b, logs, labels, weights, ignore_index)
    if kind != "sum":
        dloss = b.div(dloss, total) if kind == "mean" else b.insert_axis(dloss, 1)
    slope = b.select(counts, b.mul(picked, b.pointwise("neg", dloss)), 0)
    return b.select(is_position(b, logs, 1, classes), slope, 0)
