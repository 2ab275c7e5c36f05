"""Each sharding rule, and redistribution, on thread ranks under seeded layouts."""

import json
import math
import random

import numpy as np
import pytest
from partitioned import collectives, partition, run, tensors

import graph_opt


def t(*shape, element="f64"):
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


def ints(*shape):
    return t(*shape, element="i64")


M, IMAGE, POOLED, C = t(12, 24), t(4, 12, 4, 4), t(4, 12, 2, 2), t(12)
FILTER, GROUPED = t(12, 12, 3, 3), t(12, 2, 3, 3)
NHWC = t(4, 2, 2, 12)
PADS, WINDOW = "pads [1, 1, 1, 1]", "kernel [2, 2] strides [2, 2]"
# An op's text with its operands left open, their types, and its results' types.
# A list is a constant operand, and a tuple a splat.
OPS = [
    ("sub {}, {}", [t(12, 1), t(24)], [M]),
    ("add_n {}, {}, {}", [M, M, t(24)], [M]),
    ("add {}, {}", [M, (M, 2.0)], [M]),
    ("matmul {}, {}", [M, t(24, 4)], [t(12, 4)]),
    ("matmul {}, {} acc {} transpose_a", [M, t(12, 4), t(24, 4)], [t(24, 4)]),
    ("matmul {}, {} transpose_b", [t(4, 1, 2, 12), t(6, 4, 12)], [t(4, 6, 2, 4)]),
    ("reduce_sum {} axes [-1]", [M], [C]),
    ("reduce_mean {} axes [0, 2] keep_dims", [IMAGE], [t(1, 12, 1, 4)]),
    ("reduce_max {} axes [0]", [M], [t(24)]),
    ("transpose {} [1, 3, 0, 2]", [IMAGE], [t(12, 4, 4, 4)]),
    ("reshape {}, {}", [M, [-1]], [t(288)]),
    ("reshape {}, {}", [M, [8, 36]], [t(8, 36)]),
    ("reshape {}, {}", [t(9, 32), [32, 9]], [t(32, 9)]),
    ("reshape {}, {}", [IMAGE, [48, 16]], [t(48, 16)]),
    ("broadcast_to {}, {}", [t(12, 1), [4, 12, 24]], [t(4, 12, 24)]),
    ("concat {}, {} axis 1", [M, t(12, 4)], [t(12, 28)]),
    ("concat {}, {} axis 0", [M, M], [t(24, 24)]),
    ("strided_slice {}, {}, {}, {}", [M, [0, 12], [99, 24], [1, 1]], [t(12, 12)]),
    ("strided_slice {}, {}, {}, {}", [M, [-1], [1], [-3]], [t(4, 24)]),
    ("pad {}, {}, {} value 1.5", [M, [0, 1], [0, 3]], [t(12, 28)]),
    ("gather {}, {} axis 0", [M, ints(4, 6)], [t(4, 6, 24)]),
    ("gather {}, {} axis -1", [t(4, 12), ints(12)], [t(4, 12)]),
    ("scatter_add {}, {}, {} axis 0", [M, ints(4, 6), t(4, 6, 24)], [M]),
    ("gather_elements {}, {} axis 0", [M, ints(6, 24)], [t(6, 24)]),
    ("gather_elements {}, {} axis 1", [M, ints(12, 1)], [t(12, 1)]),
    ("scatter_elements {}, {}, {} axis 0", [M, ints(6, 24), t(6, 24)], [M]),
    ("scatter_elements {}, {}, {} axis 1 add", [M, ints(12, 12), t(12, 12)], [M]),
    (
        "dropout_attention {}, {}, {}, {}, {} rate 0.5 causal",
        [IMAGE, t(4, 1, 4, 4), t(4, 1, 4, 4), ints(4, 12), t(12, 1, 4)],
        [IMAGE, t(4, 12, 4)],
    ),
    (
        "dropout_attention_grad {}, {}, {}, {}, {}, {}, {} rate 0.5",
        [IMAGE, IMAGE, t(4, 1, 4, 4), t(4, 1, 4, 4), IMAGE, t(4, 12, 4), ints(4, 12)],
        [IMAGE, t(4, 1, 4, 4), t(4, 1, 4, 4)],
    ),
    ("cumsum {} axis 0", [M], [M]),
    ("argsort {} axis 1 descending count 4", [M], [ints(12, 4)]),
    ("grouped_matmul {}, {}, {}", [M, t(12, 24, 4), ints(12)], [t(12, 4)]),
    ("grouped_matmul {}, {}, {} transpose_b", [M, t(12, 4, 24), ints(12)], [t(12, 4)]),
    (
        "grouped_matmul_grad {}, {}, {} acc {} count 12",
        [M, t(12, 4), ints(12), t(12, 24, 4)],
        [t(12, 24, 4)],
    ),
    ("random_uniform {}, {}, {}", [ints(), ints(), [12, 4]], [t(12, 4, element="f32")]),
    ("shape {}", [M], [ints(2)]),
    ("conv2d {}, {} " + PADS, [IMAGE, FILTER], [IMAGE]),
    ("conv2d {}, {} groups 6 " + PADS, [IMAGE, GROUPED], [IMAGE]),
    ("conv2d {}, {} format NHWC", [NHWC, t(4, 1, 1, 12)], [t(4, 2, 2, 4)]),
    (
        "conv2d_backprop_input {}, {}, {} acc {} " + PADS,
        [IMAGE, FILTER, [4, 12, 4, 4], IMAGE],
        [IMAGE],
    ),
    (
        "conv2d_backprop_filter {}, {}, {} acc {} " + PADS,
        [IMAGE, IMAGE, [12, 12, 3, 3], FILTER],
        [FILTER],
    ),
    (
        "conv2d_backprop_filter {}, {}, {} groups 6 " + PADS,
        [IMAGE, IMAGE, [12, 2, 3, 3]],
        [GROUPED],
    ),
    ("max_pool {} " + WINDOW, [IMAGE], [POOLED]),
    ("avg_pool_grad {}, {} " + WINDOW, [POOLED, [4, 12, 4, 4]], [IMAGE]),
    ("avg_pool {} kernel [3, 3] " + PADS, [IMAGE], [IMAGE]),
    ("div {}, {}", [ints(12, 4), (ints(12, 4), 3)], [ints(12, 4)]),
    (
        "linear_cross_entropy {}, {}, {} bias {} slopes {} chunk 5 ignore_index 0 "
        "x_grad w_grad bias_grad",
        [M, t(6, 24), [0, 1, 2, 3, 4, 5] * 2, t(6), C],
        [C, M, t(6, 24), t(6)],
    ),
    ("batch_norm {}, {}, {}, {}, {}", [IMAGE, C, C, C, C], [IMAGE, C, C, C, C]),
    (
        "batch_norm_with_add_and_activation {}, {}, {}, {}, {} plus {} format NHWC",
        [NHWC, C, C, C, C, NHWC],
        [NHWC, C, C, C, C],
    ),
    ("batch_norm_grad {}, {}, {}, {}, {}", [IMAGE, IMAGE, C, C, C], [IMAGE, C, C]),
    (
        "batch_norm_grad_with_add_and_activation {}, {}, {}, {}, {}, {}",
        [IMAGE, IMAGE, C, C, C, IMAGE],
        [IMAGE, C, C, IMAGE],
    ),
]


class Program:
    """A `main` whose arguments and results have seeded layouts."""

    def __init__(self, mesh, seed, is_even=True):
        self.mesh, self.random, self.is_even = mesh, random.Random(seed), is_even
        self.numbers = np.random.default_rng(seed)
        self.arguments, self.inputs, self.lines, self.results = [], [], [], []

    def layout(self, kind):
        ((shape, _),) = tensors(kind)
        dims = [[] for _ in shape]
        for name in self.random.sample(list(self.mesh), len(self.mesh)):
            dim = self.random.randrange(len(shape) + 1)
            if dim == len(shape) or shape[dim] == 1:
                continue
            if not self.is_even or shape[dim] % self.mesh[name] == 0:
                shape[dim] = -(-shape[dim] // self.mesh[name])
                dims[dim].append(name)
        return json.dumps(dims)

    def marked(self, kind):
        return f"{kind} {{graph.sharding = {self.layout(kind)}}}"

    def operand(self, kind):
        if not isinstance(kind, str):
            kind, value = kind if isinstance(kind, tuple) else (ints(len(kind)), kind)
            return self.op(f"constant dense<{value}> : {kind}"), kind
        ((shape, element),) = tensors(kind)
        # Some indices count from the end.
        draw = self.numbers.integers(-12, 12, shape)
        self.inputs.append(
            draw if element == "i64" else self.numbers.normal(size=shape)
        )
        self.arguments.append(f"%x{len(self.inputs)}: {self.marked(kind)}")
        return f"%x{len(self.inputs)}", kind

    def op(self, text, count=1):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name}:{count} = graph.{text}")
        return name

    def add(self, text, operands, results):
        names, kinds = zip(*map(self.operand, operands), strict=True)
        types = f"({', '.join(kinds)}) -> ({', '.join(results)})"
        name = self.op(f"{text.format(*names)} : {types}", len(results))
        self.results += [(f"{name}#{i}", kind) for i, kind in enumerate(results)]

    def check(self):
        names, kinds = zip(*self.results, strict=True)
        body = "\n".join(self.lines)
        whole = graph_opt.Module.parse(f"""
          module attributes {{graph.mesh = {json.dumps(list(self.mesh.items()))}}} {{
            graph.func @main({", ".join(self.arguments)})
                -> ({", ".join(map(self.marked, kinds))}) {{
              {body}
              graph.return {", ".join(names)} : {", ".join(kinds)}
          }} }}""")
        ranks = math.prod(self.mesh.values())
        local = partition(whole, f"devices={ranks}")
        expected = run(whole, self.inputs, 1)
        actual = run(local, self.inputs, ranks)
        for name, a, e in zip(names, actual, expected, strict=True):
            np.testing.assert_allclose(a, e, rtol=1e-11, atol=1e-12, err_msg=name)
        return local


MESHES = [{"a": 2, "b": 2, "c": 2}, {"a": 2, "b": 3, "c": 2}, {"a": 4, "b": 3}]


@pytest.mark.parametrize("seed", range(3))
def test_every_rule_gives_the_single_device_result(seed):
    program = Program(MESHES[seed % len(MESHES)], seed)
    for case in OPS:
        program.add(*case)
    program.check()


@pytest.mark.parametrize("seed", range(4))
def test_every_rule_gives_it_with_uneven_splits(seed):
    program = Program([{"a": 5}, {"a": 5, "b": 2}][seed % 2], seed, is_even=False)
    for case in OPS:
        program.add(*case)
    assert "padding = array" in str(program.check())


@pytest.mark.parametrize("mesh", [*MESHES[:2], {"a": 2, "b": 4, "c": 2}])
def test_redistribution_between_seeded_layouts(mesh):
    program = Program(mesh, seed=len(str(mesh)))
    size = math.prod(mesh.values())
    for _ in range(30):
        program.results.append(program.operand(t(size, size, size)))
    kinds = {collective.op for collective in collectives(program.check())}
    assert kinds == {"all_gather", "all_to_all", "collective_permute"}


@pytest.mark.parametrize("seed", range(3))
def test_partial_sums_through_seeded_chains_of_ops(seed):
    program = Program(MESHES[seed], seed)
    square = t(12, 12)
    values = [program.operand(square)[0] for _ in range(4)]
    pair, one = f"({square}, {square}) -> {square}", f"({square}) -> {square}"
    forms = [f"matmul {{}}, {{}} : {pair}", f"matmul {{}}, {{}} transpose_a : {pair}"]
    forms += [f"{name} {{}}, {{}} : {square}" for name in ("add", "sub", "mul")]
    forms += [f"neg {{}} : {square}", f"transpose {{}} [1, 0] : {one}"]
    choose = program.random.choice
    for _ in range(10):
        # Products of the arguments, which are mostly partial, meet in a tree.
        terms = [
            program.op(choose(forms[:2]).format(choose(values), choose(values)))
            for _ in range(4)
        ] + [choose(values)]
        while len(terms) > 1:
            program.random.shuffle(terms)
            terms.append(program.op(choose(forms).format(terms.pop(), terms.pop())))
        program.results.append((terms[0], square))
    program.check()
