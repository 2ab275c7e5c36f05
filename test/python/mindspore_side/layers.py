"""Layers and losses with their gradients, on data full of zeros, ties and corners."""

import mindspore as ms
import numpy as np
from export import case, eagerly, normal
from mindspore import mint, nn, ops
from mindspore.parallel import Layout


def corners(*shape):
    values = [-6, -3, -1, -0.5, 0, 0, 0, 0.5, 1, 1, 3, 6, 7]
    return ms.Tensor(np.random.choice(values, shape), ms.float32)


def shares(*shape):
    return ms.Tensor(np.random.choice([0, 0.2, 0.7, 1], shape), ms.float32)


def integers(*numbers):
    return ms.Tensor(numbers, ms.int32)


def dynamic(*shape):
    return ms.Tensor(shape=shape, dtype=ms.float32)


class Total(nn.Cell):
    def __init__(self, cell):
        super().__init__(auto_prefix=False)
        self.cell = cell

    def construct(self, *inputs):
        results = self.cell(*inputs)
        total = 0
        for result in results:
            # The slope must not vanish where a result is 0.
            total = total + ops.sin(result + 0.3).sum()
        return total, results


class Step(nn.Cell):
    """A cell's results, and gradients for its first inputs and for its weights."""

    def __init__(self, cell, count=1):
        super().__init__(auto_prefix=False)
        self.total = Total(cell).set_train()
        self.step = ms.value_and_grad(
            self.total, tuple(range(count)), cell.trainable_params() or None, True
        )

    def construct(self, *inputs):
        return self.step(*inputs)


class Each(nn.Cell):
    """Each layer has its own input, so that no gradient hides in a sum."""

    def __init__(self, *layers):
        super().__init__()
        self.layers = nn.CellList(list(layers))

    def construct(self, *inputs):
        return [self.layers[n](inputs[n]) for n in range(len(inputs))]


class Call(nn.Cell):
    def __init__(self, function, *arguments):
        super().__init__()
        self.function, self.arguments = function, arguments

    def construct(self, x):
        return self.function(x, *self.arguments)


def each(*layers, shape=(2, 4, 5, 6)):
    return eagerly(Step(Each(*layers), len(layers))), [corners(*shape) for _ in layers]


def group_norm(groups, channels):
    return nn.GroupNorm(groups, channels, 1e-3, True, *[normal(channels) for _ in "gb"])


@case
def activations():
    names = "ReLU6 HSwish HSigmoid ELU SeLU FastGelu HShrink SoftShrink PReLU"
    plain = [getattr(nn, name)() for name in names.split()]
    slopes = [0.1, 0.0, -1.0, 2.0]
    step, inputs = each(*plain, nn.CELU(0.5), nn.PReLU(4, slopes), nn.Mish())
    inputs[-1] /= 2  # MindSpore's tanh reaches 1 too early for Mish's slope at 6.
    return step, inputs


@case
def images():
    step, inputs = each(
        group_norm(2, 4),
        group_norm(4, 4),
        Call(ops.L2Normalize(1)),
        Call(ops.ResizeBilinearV2(), (7, 13)),
        Call(ops.ResizeBilinearV2(half_pixel_centers=True), (11, 4)),
        Call(ops.ResizeBilinearV2(align_corners=True), (1, 9)),
        Call(ops.ResizeNearestNeighbor((9, 4), align_corners=True)),
        Call(ops.ResizeNearestNeighborV2(), (7, 4)),
        Call(ops.ResizeNearestNeighborV2(half_pixel_centers=True), (3, 9)),
        nn.ReflectionPad2d((1, 2, 2, 0)),
        nn.ReplicationPad2d((1, 2, 2, 0)),
        nn.Pad(((0, 0), (0, 0), (1, 2), (3, 0)), "SYMMETRIC"),
        Call(ops.pad, (1, 2, 2, 0), "circular"),
        Call(ops.max_pool2d, 3, 2, 1),
        nn.AdaptiveAvgPool2d((3, 4)),
        nn.AdaptiveMaxPool2d(1),
    )
    for index in 1, 2:
        inputs[index][0] = 0
    return step, inputs


class Pieces(nn.Cell):
    def construct(self, x, y, places):
        assigned = x * 2
        assigned[1:3] = y[:2]
        return (
            assigned,
            y[:, places[:, 0] % 2],
            ops.ReverseSequence(1)(x, places[:, 1]),
            ops.div(x, 2, rounding_mode="trunc")
            + ops.div(y, -2, rounding_mode="floor"),
            ops.cat([x, y[:, :2], x], 1),
            ops.split(x, [1, 2, 3], 1)[1],
            mint.split(x, 4, 1)[1],
            mint.chunk(y, 4, 1)[2],
            mint.narrow(x, 1, -4, 3),
            mint.permute(y, (1, 0)),
            mint.transpose(x, 0, 1)[1:4] + mint.select(y, 1, -1),
            ops.cumsum(x, 1) + ops.CumSum(True, True)(y, 0),
            mint.max(x, 0)[0] + mint.argmax(y, 0) + x.max() + y.min(),
            x % 0.1 + y // 0.1,
            ops.std(x, 1),
            ops.round(x / 2) + ops.trunc(y / 4),
            ops.tensor_scatter_elements(x, places, y[:, :2], 1),
            ops.interpolate(x[None], (9,), mode="linear"),
            ops.interpolate(y[None], (4,), mode="linear", align_corners=True),
        )


@case
def pieces():
    places = integers((1, 2), (0, 5), (3, 4), (2, 1))
    return eagerly(Step(Pieces(), 2)), (corners(4, 6), corners(4, 6), places)


class Losses(nn.Cell):
    def __init__(self):
        super().__init__()
        self.weights, self.gains = shares(6), shares(6) + 1
        self.smoothed = nn.CrossEntropyLoss(self.gains, label_smoothing=0.1)
        self.logistic = nn.BCEWithLogitsLoss("mean", self.weights, self.gains)

    def construct(self, a, b, c, d, e, p, target, labels):
        return (
            self.smoothed(a, labels),
            ops.NLLLoss("sum")(b, labels, self.weights)[0],
            self.logistic(c * 20, target),
            ops.smooth_l1_loss(d, target, 0.5),
            ops.kl_div(e, target, "sum"),
            ops.binary_cross_entropy(p, target, reduction="none"),
        )


@case
def losses():
    given = *(corners(4, 6) for _ in range(5)), shares(4, 6), shares(4, 6)
    labels = integers(1, -100, 5, 0), integers(-100, -100, -100, 2)
    return eagerly(Step(Losses(), 6)), *[(*given, each) for each in labels]


class Decoder(nn.Cell):
    def __init__(self):
        super().__init__()
        self.norm, self.activation = group_norm(2, 4), nn.PReLU(4)

    def construct(self, x, skip):
        larger = ops.ResizeBilinearV2(half_pixel_centers=True)(x, skip.shape[2:])
        return (self.activation(self.norm(ops.cat([larger, skip], 1))),)


@case
def dynamic_decoder():
    step = Step(Decoder(), 2)
    step.set_inputs(dynamic(None, 1, None, None), dynamic(None, 3, None, None))
    sizes = (2, (3, 4), (6, 7)), (1, (1, 5), (2, 3))
    return step, *[(corners(n, 1, *x), corners(n, 3, *y)) for n, x, y in sizes]


class Recurrent(nn.Cell):
    def __init__(self, **options):
        super().__init__()
        self.lstm = nn.LSTM(3, 4, **options)

    def construct(self, x, h, c):
        y, (h, c) = self.lstm(x, (h, c))
        return y, h, c


def sequences(steps, batch, layers=1):
    return normal(steps, batch, 3), normal(layers, batch, 4), normal(layers, batch, 4)


@case
def lstm_step():
    return eagerly(Step(Recurrent(num_layers=2, bidirectional=True), 3)), sequences(
        5, 2, 4
    )


class Padded(Recurrent):
    def construct(self, x, lengths):
        y, (h, c) = self.lstm(x, None, lengths)
        return y, h, c


@case
def padded_lstm_step():
    return eagerly(Step(Padded(bidirectional=True))), (
        normal(2, 3, 3),
        integers(2, 1, 2),
    )


@case
def long_lstm_step():
    return eagerly(Step(Recurrent(has_bias=False), 3)), sequences(70, 2)


@case
def dynamic_lstm_step():
    step = Step(Recurrent(), 3)
    step.set_inputs(dynamic(None, None, 3), dynamic(1, None, 4), dynamic(1, None, 4))
    return step, sequences(6, 3), sequences(1, 1)


class BothWays(nn.Cell):
    """Only MindSpore's kernel takes two directions at once."""

    def construct(self, x, h, c, weights):
        return ops.LSTM(3, 4, 1, True, True, 0.0)(x, h, c, weights)[:3]


@case
def opaque_lstm_step():
    return Step(BothWays(), 4), (*sequences(5, 2, 2), normal(2 * 16 * 8, 1, 1))


class Mint(nn.Cell):
    """The CPU has no kernels for these. `NoMint` computes the same."""

    def construct(self, x, y, z, gamma, beta):
        return (
            mint.nn.functional.layer_norm(x, (6,), gamma, beta),
            mint.nn.functional.gelu(x) + mint.roll(x, -2, 3) + mint.cumsum(x, 2),
            mint.unbind(y, 1)[2],
            ops.rms_norm(y, gamma, 1e-3)[0],
            mint.nn.functional.interpolate(z, (7, 4), mode="bilinear"),
            mint.nn.functional.interpolate(z, scale_factor=2.0),
            mint.nn.functional.adaptive_avg_pool2d(z, (3, 4)),
        )


class NoMint(nn.Cell):
    def construct(self, x, y, z, gamma, beta):
        rolled = ops.cat([x[..., 2:], x[..., :2]], 3)
        return (
            ops.LayerNorm(-1, -1, 1e-5)(x, gamma, beta)[0],
            x * (1 + ops.erf(x / 2**0.5)) / 2 + rolled + ops.cumsum(x, 2),
            y[:, 2],
            y * ops.rsqrt((y * y).mean(-1, True) + 1e-3) * gamma,
            ops.interpolate(z, (7, 4), mode="bilinear"),
            ops.interpolate(z, (10, 12)),
            ops.adaptive_avg_pool2d(z, (3, 4)),
        )


def mint_inputs():
    return *(corners(2, 4, 5, 6) for _ in "xyz"), normal(6), normal(6)


@case
def with_mint():
    step = Step(Mint(), 5)
    step.set_inputs(*mint_inputs())
    return (step,)


@case
def without_mint():
    return eagerly(Step(NoMint(), 5)), mint_inputs()


class Split(nn.Cell):
    def __init__(self, *annotations):
        super().__init__()
        self.w = ms.Parameter(normal(6, 4), "w")
        self.product = ops.MatMul().shard(*annotations)

    def construct(self, x):
        return (self.product(x, self.w),)


@case
def layouts():
    layout = Layout((2, 2), ("dp", "tp"))
    operands = layout("dp", "tp"), layout("tp", "None")
    return Step(Split(operands, (layout(("dp", "tp"), "None"),))), (normal(8, 6),)


@case
def out_strategy():
    return Step(Split(((2, 2), (2, 1)), ((4, 1),))), (normal(8, 6),)


class Loops(nn.Cell):
    def __init__(self):
        super().__init__()
        self.w = ms.Parameter(ms.Tensor([0.5, 1.0, 2.0]), "w")

    def construct(self, x, n):
        i = 0
        while i < n:
            j = 0
            while j < i:
                x = ops.tanh(x * self.w) + 0.1
                if x.sum() > 2.2:
                    break
                j += 1
            x = x * self.w
            i += 1
        return (x,)


@case
def nested_loops_step():
    return Step(Loops()), *[(normal(3), ms.Tensor(n, ms.int32)) for n in (0, 1, 5)]
