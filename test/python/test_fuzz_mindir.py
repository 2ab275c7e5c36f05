"""Any MindIR file imports or is refused, in bounded time and memory.

GRAPH_FUZZ_CASES sets the number of cases of each seeded test.
"""

import inspect
import os

import numpy as np
import pytest
from mindir_files import MONAD, File, external_file, product_file
from mindir_mutations import (
    INTEGERS,
    LARGE_INTEGERS,
    REALS,
    bounded,
    change_fields,
    check_cases,
    flip_bytes,
)

import graph_opt
from graph_opt.ir.values import Tensor
from graph_opt.mindspore.items import Item
from graph_opt.mindspore.ops.registry import Ints, Sizes, Tensors, _rules
from graph_opt.mindspore.schema import Kind
from graph_opt.mindspore.state import Ref

pytestmark = pytest.mark.usefixtures("own_primitives")

CASES = int(os.environ.get("GRAPH_FUZZ_CASES", "200"))
V = {"shape": [4]}
X = np.ones(4, "f")


def loop_file():
    """A loop that writes a weight, and a choice between two layers."""
    file = File()
    root, head, body, end, a, b = file.root, *map(file.graph, "htéab")
    w, x, n = root.weight("w", X), root.input("x", [4]), root.input("n", [], "i4")
    y, i = head.input("y", [4]), head.input("i", [], "i4")
    more = head.op("Greater", i, np.int32(0), shape=[], dtype="?")
    head.returns(head.call(head.op("Switch", more, "t", "é"), **V))
    state = body.op("UpdateState", MONAD, body.op("AssignAdd", w, y, MONAD, **V))
    product = body.op("Mul", y, body.op("Load", w, state), **V)
    fewer = body.op("Sub", i, np.int32(1), shape=[], dtype="i4")
    body.returns(body.call("h", product, fewer, **V))
    end.returns(y)
    for layer, name in (a, "Tanh"), (b, "Unknown"):
        layer.returns(layer.op(name, layer.input("x", [4]), **V))
    chosen = root.op("SwitchLayer", n, root.op("MakeTuple", "a", "b"))
    root.returns(root.call(chosen, root.call("h", x, n, **V), **V))
    return file


def closure_file():
    """A lazy cell that returns its backward graph, a collective and a strategy."""
    file = File()
    root, cell, back = file.root, file.graph("cell", lazy=True), file.graph("back")
    back.returns(back.op("Mul", back.input("x", [4]), back.input("dy", [4]), **V))
    given = cell.input("x", [4])
    y = cell.op("ReLU", given, **V, in_strategy=((2,),))
    cell.returns(cell.op("MakeTuple", y, cell.op("Partial", "back", given)))
    pair = root.call("cell", root.input("x", [-1]), micro=0)
    y, closure = (root.op("TupleGetItem", pair, index) for index in (0, 1))
    total = root.op("AllReduce", root.call(closure, y), **V, group_rank_ids=(0, 1))
    root.returns(root.op("Depend", total, y))
    return file


def step_file():
    """A loss and a gradient, which can be split into micro-batches."""
    file = File()
    root, image = file.root, {"shape": [2, 3, 2, 2]}
    x, w = root.input("x", [2, 1, 4, 4]), root.weight("w", np.ones((3, 1, 2, 2), "f"))
    window = {"stride": (2, 2), "pad_mode": "same"}
    y = root.op("Conv2D", x, w, **image, **window)
    dy = root.op("ReluGrad", y, y, **image)
    dw = root.op("Conv2DBackpropFilter", dy, x, shape=[3, 1, 2, 2], **window)
    root.returns(root.op("MakeTuple", root.op("ReduceSum", y, (), shape=[]), dw))
    return file


@pytest.mark.parametrize("mutate", [flip_bytes, change_fields])
def test_mutations(tmp_path, mutate):
    files = [*map(product_file, ["1.6", "1.7", "2.3"]), external_file(tmp_path)]
    files += loop_file(), closure_file(), step_file()
    for file in files:
        graph_opt.from_mindir(file.save(tmp_path))
    originals = [file.message.SerializeToString() for file in files]
    check_cases(
        tmp_path / "case.mindir",
        CASES,
        lambda generator: mutate(generator, generator.choice(originals)),
    )


def test_mutated_weight_files(tmp_path):
    model = external_file(tmp_path).message.SerializeToString()
    original = (tmp_path / "data").read_bytes()

    def make(generator):
        (tmp_path / "data").write_bytes(flip_bytes(generator, original))
        return model

    check_cases(tmp_path / "case.mindir", CASES // 3, make)


# The primitives that have no rule in Python: a name, then its attributes.
SPELLED = """
    Abs; AddN; Cast dst_type; Select; MatMul transpose_a transpose_b; BatchMatMul;
    ReduceMean axis keep_dims; ReduceMax axis; Reshape shape; BroadcastTo shape;
    Transpose perm; Concat axis; Gather axis batch_dims; TensorShape; NonZero;
    MaskedSelect; Softmax axis; LogSoftmax axis; LogSoftmaxGrad axis; GeLU; GeLUGrad;
    LayerNorm begin_norm_axis begin_params_axis epsilon; LayerNormGrad begin_norm_axis;
    BiasAdd format; BiasAddGrad format; ExpandDims axis; Squeeze axis; Sigmoid;
    SoftmaxCrossEntropyWithLogits; Tile dims; Slice begin size; Unknown anything;
    MakeTuple; TupleGetItem; Switch; SwitchLayer; Partial; Load; Depend"""
WORDS = "", "NCHW", "NHWC", "same", "valid", "pad", "sum", "mean", "hccl_world_group"


class RandomGraph:
    """Nodes whose operands and attributes are of the right kinds, more or less."""

    def __init__(self, generator):
        self.generator, self.file = generator, File()
        self.root, self.values = self.file.root, []
        self.shape = [generator.randint(1, 4) for _ in range(generator.randint(0, 5))]

    def integer(self):
        pool = self.generator.choice([range(3)] * 8 + [INTEGERS, LARGE_INTEGERS])
        return self.generator.choice(pool)

    def type(self):
        draw = self.generator
        shape = self.shape[draw.choice([0, 0, 0, 1, 3, 5]) :]
        shape = [draw.choice([n] * 20 + [-1, -1, 0, 1, 2**20]) for n in shape]
        dtype = draw.choice(["f4"] * 12 + ["f2", "i4", "i8", "i8", "?", "u1"])
        return {"shape": draw.choice([shape] * 30 + [[-2]]), "dtype": dtype}

    def constant(self, kind):
        draw = self.generator
        if kind in (Ints, Sizes):
            count = draw.choice([len(self.shape), draw.randint(0, 6)])
            return tuple(self.integer() for _ in range(count))
        values = {int: self.integer(), float: draw.choice(REALS)}
        values |= {bool: draw.random() < 0.5, str: draw.choice(WORDS)}
        if kind in values:
            return values[kind]
        return self.constant(draw.choice([*values, Ints]))

    def operand(self, kind):
        draw, root = self.generator, self.root
        name = f"v{draw.getrandbits(32)}"
        if draw.random() < 0.1 or kind is Item:
            kind = draw.choice([Tensor] * 4 + [Ref, Tensors, None])
        if kind is Ref:
            return root.weight(name, np.ones(self.shape, "f"))
        if kind == Tensors:
            return root.op("MakeTuple", self.operand(Tensor), self.operand(Tensor))
        if kind is not Tensor:
            return root.constant(self.constant(kind))
        if self.values and draw.random() < 0.3:
            return draw.choice(self.values)
        if draw.random() < 0.1:
            return root.constant(np.array(self.constant(Ints), "i8"))
        return root.input(name, **self.type())

    def add_node(self):
        draw, operands, attributes = self.generator, [], {}
        if draw.random() < 0.3:
            name, *keys = draw.choice(SPELLED.split(";")).split()
            operands = [self.operand(Item) for _ in range(draw.randint(1, 3))]
            attributes = {key: self.constant(None) for key in keys}
        else:
            name, rule = draw.choice(sorted(_rules.items()))
            for each in list(inspect.signature(rule).parameters.values())[1:]:
                if each.kind == each.VAR_POSITIONAL:
                    count = draw.choice([1, 2, 2, 3, 10])
                    operands += (self.operand(Tensor) for _ in range(count))
                elif each.kind != each.KEYWORD_ONLY and each.default is each.empty:
                    operands.append(self.operand(each.annotation))
                elif each.default is each.empty or draw.random() < 0.5:
                    attributes[each.name] = self.constant(each.annotation)
        attributes.pop("dtype", None)
        attributes |= self.type()
        self.values.append(self.root.op(name, *operands, **attributes))

    def serialize(self):
        for _ in range(self.generator.randint(1, 3)):
            self.add_node()
        self.root.returns(self.root.op("MakeTuple", *self.values))
        return self.file.message.SerializeToString()


def test_random_nodes(tmp_path):
    check_cases(tmp_path / "case.mindir", CASES, lambda g: RandomGraph(g).serialize())


def empty_constant(file):
    axes = np.empty((2**36, 0), "i8")
    return file.root.op("ReverseV2", file.root.input("x", [4]), axes, **V)


def empty_window(file):
    x = file.root.input("x", [1, 1, 1, 4, 4])
    window = {"ksize": (1, 0, 2**40), "strides": (1, 1, 1), "pads": (0, 0, 0)}
    y = file.root.op("MaxPool3DWithArgmax", x, **window)
    declared = file.message.graph.node[-1].attribute.add(name=b"shape", type=Kind.TUPLE)
    for _ in range(2):
        declared.values.add(type=Kind.TENSORS).tensors.add(
            data_type=1, dims=[1, 1, 1, 4, 4]
        )
    return y


@pytest.mark.parametrize("build", [empty_constant, empty_window])
def test_large_sizes_of_nothing_stay_a_prim(tmp_path, build):
    file = File()
    file.root.returns(build(file))
    with bounded():
        assert "graph.prim" in str(graph_opt.from_mindir(file.save(tmp_path)))


def nested_choices(file):
    root = file.root
    file.graph("leaf").returns(root.input("x", [4]))
    flag, chosen = root.input("flag", [], "?"), "leaf"
    for _ in range(2000):
        chosen = root.op("Switch", flag, chosen, "leaf")
    return root.call(chosen)


def closures_of_closures(file, width=1, depth=2000):
    inner = file.root.input("x", [4])
    for level in range(depth):
        graph = file.graph(f"f{level}")
        inner = graph.returns(graph.op("MakeTuple", *[inner] * width))
    return inner


def closure_types_that_double(file):
    return closures_of_closures(file, width=2, depth=60)


def one_constant_in_many_functions(file):
    root = file.root
    large, calls = root.constant(np.arange(2**18, dtype="f")), []
    for index in range(2000):
        calls.append(root.call(file.graph(f"f{index}", lazy=True).returns(large)))
    return root.op("MakeTuple", *calls)


def one_location_on_many_ops(file):
    root = file.root
    y = root.op("Stack", root.op("MakeTuple", *[root.input("x", [2])] * 8192))
    file.message.graph.node[-1].domain = b"a" * 2**20
    return y


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (nested_choices, "branches nest more than 100 deep"),
        (closures_of_closures, "type holds more than 256 closures"),
        (closure_types_that_double, "type holds more than 256 closures"),
        (one_constant_in_many_functions, "expands to over"),
        (one_location_on_many_ops, "expands to over"),
    ],
)
def test_small_files_of_enormous_programs_are_refused(tmp_path, build, message):
    file = File()
    file.root.returns(build(file))
    with bounded(), pytest.raises(graph_opt.Error, match=message):
        graph_opt.from_mindir(file.save(tmp_path))
