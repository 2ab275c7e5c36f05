"""Generated GPU kernels of every thread plan, with their PTX executed."""

import os
import random

import pytest
import torch
import torch.nn.functional as F
from checkout import GRAPH_RUN, STAND_IN, preloading, succeed
from safetensors.torch import load_file, save_file

TYPES = {
    torch.float32: "f32",
    torch.bfloat16: "bf16",
    torch.float16: "f16",
    torch.float64: "f64",
    torch.int64: "i64",
    torch.int32: "i32",
}
# Of each element, against the largest of its tensor.
TOLERANCES = {
    torch.float32: 2e-6,
    torch.bfloat16: 2**-7,
    torch.float16: 2**-10,
    torch.float64: 1e-13,
}
FLOATS = list(TOLERANCES)


class Program:
    """Independent ops in one function, each with PyTorch's answer in f64."""

    def __init__(self, dtype, is_dynamic=False):
        self.dtype, self.is_dynamic = dtype, is_dynamic
        self.inputs, self.lines, self.results = [], [], []
        self.random = torch.Generator().manual_seed(0)

    def draw(self, *shape, mean=0):
        return (torch.randn(shape, generator=self.random) + mean).to(self.dtype)

    def spell(self, tensor):
        sizes = ("?" if self.is_dynamic and n != 1 else n for n in tensor.shape)
        return f"tensor<{''.join(f'{n}x' for n in sizes)}{TYPES[tensor.dtype]}>"

    def op(self, name, inputs, compute, attributes="", types=None):
        exact = compute(*(x.double() if x.is_floating_point() else x for x in inputs))
        exact = [exact] if torch.is_tensor(exact) else exact
        operands = [f"%in{len(self.inputs) + n}" for n in range(len(inputs))]
        made = [
            (f"%out{len(self.results) + n}", self.spell(y.to(dtype)), y, name)
            for n, (y, dtype) in enumerate(
                zip(exact, types or [self.dtype] * len(exact), strict=True)
            )
        ]
        self.lines.append(
            f'{", ".join(y[0] for y in made)} = "graph.{name}"({", ".join(operands)})'
            + (f" <{{{attributes}}}>" if attributes else "")
            + f" : ({', '.join(map(self.spell, inputs))})"
            + f" -> ({', '.join(y[1] for y in made)})"
        )
        self.inputs += inputs
        self.results += made

    def text(self):
        arguments = (f"%in{n}: {self.spell(x)}" for n, x in enumerate(self.inputs))
        names, types = (", ".join(y[n] for y in self.results) for n in (0, 1))
        body = "\n".join([*self.lines, f"graph.return {names} : {types}"])
        return f"graph.func @main({', '.join(arguments)}) -> ({types}) {{\n{body}\n}}"

    def run(self, folder, stand_in=""):
        given, made = folder / "in", folder / "out"
        inputs = {str(n): x.contiguous().clone() for n, x in enumerate(self.inputs)}
        save_file(inputs, given)
        flags = "--target=cuda", "--cache=off", f"--inputs={given}", f"--outputs={made}"
        variables = os.environ | preloading(STAND_IN) | {"STAND_IN": stand_in}
        printed = succeed(GRAPH_RUN, "-", *flags, input=self.text(), env=variables)
        results = load_file(made)
        for number, (_, kind, exact, name) in enumerate(self.results):
            actual = results[str(number)]
            assert actual.shape == exact.shape
            if exact.numel():
                limit = TOLERANCES.get(actual.dtype, 0) * exact.abs().max()
                error = (actual.double() - exact).abs().max()
                assert error <= limit, f"result {number}, {name} -> {kind}"
        return printed


def each_kind(test):
    kinds = [(dtype, False) for dtype in FLOATS]
    kinds += [(torch.float32, True), (torch.bfloat16, True)]
    return pytest.mark.parametrize("dtype, is_dynamic", kinds, ids=str)(test)


def array(name, numbers):
    return f"{name} = array<i64: {', '.join(map(str, numbers))}>"


def reduce(program, kind, shape, axes):
    function = {"sum": torch.sum, "max": torch.amax}[kind]
    # Sums of one sign have no cancellation to excuse an error.
    x = program.draw(*shape, mean=3) / 64
    program.op(f"reduce_{kind}", [x], lambda x: function(x, axes), array("axes", axes))


@each_kind
def test_reductions(dtype, is_dynamic, tmp_path):
    program = Program(dtype, is_dynamic)
    # Rows in registers, in loops, with tails and in parts; columns alike.
    for shape, axes in [
        ((37, 8), [1]),
        ((9, 768), [1]),
        ((3, 2056), [1]),
        ((2, 40008), [1]),
        ((100003,), [0]),
        ((5, 1), [1]),
        ((130, 24), [0]),
        ((9001, 16), [0]),
        ((20011, 5), [0]),
        ((3, 1032), [0]),
        ((40, 3, 784), [0, 2]),
        ((3, 50, 12), [1]),
    ]:
        for kind in ("sum", "max"):
            reduce(program, kind, shape, axes)
    for axes in ([0], [1]):
        reduce(program, "sum", (0, 8), axes)
    program.run(tmp_path)


@pytest.mark.parametrize("seed", range(4))
def test_reductions_of_random_shapes(seed, tmp_path):
    chance = random.Random(seed)
    program = Program(chance.choice(FLOATS), is_dynamic=seed == 3)
    while len(program.results) < 25:
        rank = chance.randint(1, 4)
        shape = chance.choices([1, 2, 3, 4, 7, 8, 16, 33, 64, 136, 257, 1000], k=rank)
        if torch.Size(shape).numel() <= 150_000:
            axes = sorted(chance.sample(range(rank), chance.randint(1, rank)))
            reduce(program, chance.choice(["sum", "max"]), shape, axes)
    program.run(tmp_path)


def test_integer_sums_are_exact(tmp_path):
    program = Program(torch.int64)
    for shape, axis in [((3, 700), 1), ((700, 6), 0), ((70001,), 0)]:
        x = torch.randint(-(2**30), 2**36, shape, generator=program.random)
        compute = lambda x, axis=axis: x.sum(axis)  # noqa: E731
        program.op("reduce_sum", [x], compute, array("axes", [axis]))
    program.run(tmp_path)


def layer_norm(program, rows, length):
    x, dy = program.draw(rows, length, mean=2), program.draw(rows, length, mean=1)
    gamma, beta = program.draw(length), program.draw(length)
    wide = torch.promote_types(program.dtype, torch.float32)

    def forward(x, gamma, beta):
        return torch.native_layer_norm(x, [length], gamma, beta, 1e-5)

    def backward(dy, x, gamma, *saved):
        return torch.ops.aten.native_layer_norm_backward(
            dy, x, [length], *saved, gamma, gamma, [True] * 3
        )

    axis = "begin_norm_axis = 1 : i64"
    program.op("layer_norm", [x, gamma, beta], forward, axis, [x.dtype, wide, wide])
    saved = [y.to(wide) for y in forward(x.double(), None, None)[1:]]
    program.op("layer_norm_grad", [dy, x, gamma, *saved], backward, axis)


@each_kind
def test_kernels_that_go_on_with_a_total(dtype, is_dynamic, tmp_path):
    program = Program(dtype, is_dynamic)
    for rows, length in [(5, 7), (19, 200), (3, 768), (2, 9000), (700, 104), (1, 131)]:
        x = program.draw(rows, length)
        program.op("softmax", [x], lambda x: x.softmax(1), "axis = 1 : i64")
        layer_norm(program, rows, length)
        labels = torch.randint(length, (rows,), generator=program.random)
        labels[1::3] = -100
        program.op(
            "cross_entropy",
            [x, labels],
            lambda x, labels: [F.cross_entropy(x, labels), x.log_softmax(1)],
        )
    program.run(tmp_path)


@each_kind
def test_maps_and_transposes(dtype, is_dynamic, tmp_path):
    program = Program(dtype, is_dynamic)
    for shape in [(3,), (4099,), (5, 131), (6, 40), (0, 8)]:
        operands = [program.draw(*shape), program.draw(shape[-1])]
        program.op("mul", operands, torch.mul)
    for shape, order in [
        ((50, 72), [1, 0]),
        ((33, 131), [1, 0]),
        ((2, 16, 49), [0, 2, 1]),
        ((2, 35, 3), [0, 2, 1]),
        ((2, 5, 3, 16), [0, 2, 1, 3]),
        ((40, 3, 17), [2, 1, 0]),
    ]:
        permute = lambda x, order=order: x.permute(order)  # noqa: E731
        x = program.draw(*shape)
        program.op("transpose", [x], permute, array("permutation", order))
    parts = [program.draw(6, width) for width in (8, 3, 16, 5)]
    program.op("concat", parts, lambda *xs: torch.cat(xs, 1), "axis = 1 : i64")
    program.run(tmp_path)


@each_kind
def test_an_embedding_with_a_frequent_token(dtype, is_dynamic, tmp_path):
    program = Program(dtype, is_dynamic)
    tokens = torch.randint(50, (3, 70), generator=program.random)
    tokens[:, 40:] = 7
    program.op("embedding", [program.draw(50, 24), tokens], lambda w, at: w[at])

    def gradient(dy, at):
        return dy.new_zeros(50, 24).index_add(0, at.flatten(), dy.flatten(0, 1))

    dy = program.draw(3, 70, 24, mean=1)
    program.op("embedding_grad", [dy, tokens], gradient, "rows = 50 : i64")
    program.run(tmp_path)


@pytest.mark.parametrize("place", [0, 31])
def test_batch_norm_far_from_zero_with_an_outlier(place, tmp_path):
    """Inside or outside the sample whose mean the variance is summed around."""
    program = Program(torch.float32)
    x = program.draw(32, 20, 20, 8, mean=1000)
    x[place, 0, 0, ::2] = 1e6
    channels = [program.draw(8).abs() + 1 for _ in range(4)]

    def normalize(x, scale, bias, *running):
        y, *saved = torch.native_batch_norm(
            x.movedim(3, 1), scale, bias, *running, True, 0.1, 1e-5
        )
        return [y.movedim(1, 3), *saved, *running]

    program.op("batch_norm", [x, *channels], normalize, 'format = "NHWC"')
    program.run(tmp_path)
