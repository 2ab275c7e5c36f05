"""Steps of one micro-batch. Their second call has a batch three times as long."""

import mindspore as ms
from export import case, integers, normal
from mindspore import nn, ops
from mindspore_resnet import Step

ROWS = 4


class WithLoss(nn.Cell):
    def __init__(self):
        super().__init__()
        self.layer = nn.Dense(5, 3)
        self.cross_entropy = nn.CrossEntropyLoss()

    def construct(self, x, labels):
        return self.loss(self.layer(x), labels)


class Ignoring(WithLoss):
    def loss(self, y, labels):
        return self.cross_entropy(y, labels) + 0.1 * ops.mean(y * y)


class Summing(WithLoss):
    def loss(self, y, labels):
        return (y * y).sum() + (self.layer.weight * self.layer.weight).sum()


class Masking(WithLoss):
    def loss(self, y, labels):
        mask = (labels >= 0).astype(ms.float32)
        return ops.sqrt(((y * y).sum(1) * mask).sum() / mask.sum())


class Criticizing(WithLoss):
    """The bias's gradient is a sum of constants, one for each row."""

    def loss(self, y, labels):
        return ops.mean(y)


class Adding(WithLoss):
    def loss(self, y, labels):
        return y.sum()


class Dividing(WithLoss):
    def loss(self, y, labels):
        return (y * y).sum() / y.shape[0]


def in_thirds(with_loss):
    x, labels = normal(3 * ROWS, 5), integers(3, 3 * ROWS)
    labels[ROWS + 1 :] = -100
    return Step(with_loss), (x[:ROWS], labels[:ROWS]), (x, labels)


@case
def ignoring_step():
    return in_thirds(Ignoring())


@case
def summing_step():
    return in_thirds(Summing())


@case
def masking_step():
    return in_thirds(Masking())


@case
def dividing_step():
    return in_thirds(Dividing())


@case
def criticizing_step():
    return in_thirds(Criticizing())


@case
def adding_step():
    return in_thirds(Adding())
