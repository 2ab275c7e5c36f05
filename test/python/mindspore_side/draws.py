"""Graphs that draw random numbers, some of them twice."""

import mindspore as ms
from export import case, normal
from mindspore import nn, ops


def exported(cell, *inputs):
    """A case without calls: MindSpore's numbers are not ours."""
    cell.set_inputs(*inputs)
    return (cell,)


class Block(nn.Cell):
    def __init__(self):
        super().__init__()
        self.widen = nn.Dense(8, 64, has_bias=False)
        self.dropout, self.relu = nn.Dropout(p=0.5), nn.ReLU()
        self.narrow = nn.Dense(64, 8, has_bias=False)

    def construct(self, x):
        return self.narrow(self.relu(self.dropout(self.widen(x))))


class LazyBlock(Block):
    @ms.lazy_inline
    def __init__(self):
        super().__init__()


class Gradients(nn.Cell):
    def __init__(self, blocks):
        super().__init__()
        for block in blocks:
            block.recompute()
        self.net = nn.SequentialCell(blocks)
        weights = ms.ParameterTuple(self.net.trainable_params())
        self.differentiated = ms.value_and_grad(self.total, None, weights)
        self.set_train()

    def total(self, x):
        return self.net(x).sum()

    def construct(self, x):
        return self.differentiated(x)


@case
def recomputed():
    return exported(Gradients([Block(), Block()]), normal(16, 8))


@case
def recomputed_lazily():
    return exported(Gradients([LazyBlock(), LazyBlock()]), normal(16, 8))


class Noise(nn.Cell):
    @ms.lazy_inline
    def __init__(self):
        super().__init__()
        self.uniform = ops.UniformReal()

    def construct(self, x):
        return x + self.uniform((2000,))


class Generators(nn.Cell):
    def __init__(self):
        super().__init__()
        self.noise, self.normal = Noise(), ops.StandardNormal()

    def construct(self, x, trips):
        total = x
        while trips > 0:
            total = total + self.normal((2000,))
            trips = trips - 1
        once = self.noise(x)
        return once, self.noise(once) - once, self.normal((2000,)), total


@case
def generators():
    return exported(Generators(), normal(2000), ms.Tensor(9))
