"""Forms of MindIR that the tests write themselves."""

import re

import numpy as np
import pytest
from mindir_files import MONAD, File
from printed import one_op_a_line

import graph_opt

pytestmark = pytest.mark.usefixtures("own_primitives")

X = np.array([1, -2, 3, 4], "f")
V = {"shape": [4]}


@pytest.fixture
def file():
    return File()


@pytest.fixture
def load(file, tmp_path):
    def load(result, **options):
        del file.root.message.output[:]
        file.root.returns(result)
        return graph_opt.from_mindir(file.save(tmp_path), **options)

    return load


def run(module, *inputs, **options):
    return graph_opt.compile(module, **options)(*module.weights, *inputs)


def test_free_variables_listed_after_their_use(file, load):
    root, taken, other, inner = file.root, *map(file.graph, ["✓f", "✗f", "↓f"])
    x, flag = root.input("x", [4]), root.input("flag", [], "?")
    w = root.weight("w", 2 * X)
    chosen = root.call(root.op("Switch", flag, "✓f", "✗f"), **V)
    double = root.op("Add", x, x, **V)
    inner.returns(inner.op("Mul", inner.input("y", [4]), double, **V))
    taken.returns(taken.call("↓f", taken.op("Load", w, MONAD), **V))
    other.returns(other.call("↓f", other.op("Assign", w, x, MONAD), **V))
    module = load(chosen)
    assert "scf.if" in str(module) and module.updated_weights == [0]
    np.testing.assert_equal(run(module, X, np.True_), (4 * X * X, 2 * X))
    np.testing.assert_equal(run(module, X, np.False_), (2 * X * X, X))


def test_a_load_sees_only_the_writes_before_its_monad(file, load):
    root = file.root
    x, w = root.input("x", [4]), root.weight("w", 2 * X)
    start = root.constant(MONAD)
    later = root.op("UpdateState", start, root.op("Assign", w, x, start))
    loads = [root.op("Load", w, monad) for monad in (start, later)]
    np.testing.assert_equal(run(load(root.op("MakeTuple", *loads)), X), (2 * X, X, X))


def test_one_lazy_cell_serves_several_weights(file, load):
    root, cell = file.root, file.graph("cell", lazy=True)
    state, value = cell.input("state", [4]), cell.input("value", [4])
    cell.returns(cell.op("AssignAdd", state, value, MONAD, **V))
    a, b, _ = (root.weight(name, X) for name in "abc")
    module = load(root.call("cell", b, root.call("cell", a, root.input("x", [4]))))
    assert str(module).count("graph.func") == 2 and module.updated_weights == [0, 1]
    np.testing.assert_equal(run(module, X), (3 * X, 2 * X, 3 * X))


def test_micro_batch_labels_choose_what_is_opened(file, load):
    root, cell, back = file.root, file.graph("cell", lazy=True), file.graph("back")
    back.returns(back.op("Mul", back.input("x", [4]), back.input("dy", [4]), **V))
    given = cell.input("x", [4])
    closure = cell.op("Partial", "back", given)
    cell.returns(cell.op("MakeTuple", cell.op("Neg", given, **V), closure))
    x, parts = root.input("x", [4]), []
    for micro in 1, 0, 3, 2:
        pair = root.call("cell", root.op("Mul", x, np.float32(micro), **V), micro=micro)
        y, closure = (root.op("TupleGetItem", pair, index) for index in (0, 1))
        parts.append(root.call(closure, y, micro=micro))
    module = load(root.op("AddN", root.op("MakeTuple", *parts), **V))
    assert re.findall(r"graph.micro = (\d)", str(module)) == list("11003322")
    module.run_passes("begin-end-overlap-inline")
    assert re.findall(r"graph.micro = (\d)", str(module)) == list("1122")
    np.testing.assert_equal(run(module, X), (-14 * X * X,))


def test_depend_and_effects_keep_their_order(file, load):
    root, x = file.root, file.root.input("x", [4])
    first, second = root.op("Neg", x, **V), root.op("Abs", x, **V)
    for value in second, first:
        root.op("Record", value, MONAD, shape=[], side_effect_io=True)
    seen = []

    @graph_opt.primitive("Record", tensors="numpy")
    def record(value, **_):
        seen.append(value.copy())
        return np.zeros((), "f")

    module = load(root.op("Depend", first, second))
    assert "graph.depend" in str(module)
    np.testing.assert_equal(run(module, X), (-X,))
    np.testing.assert_equal(seen, [abs(X), -X])


PAIRS = {"group": "2-123", "group_rank_ids": (1, 3)}
WORLD = {"group": "hccl_world_group"}


def test_collectives(file, load):
    root, x = file.root, file.root.input("x", [4])
    block = root.op("ReduceScatter", x, shape=[1], op="sum", rank_size=4, **WORLD)
    module = load(
        root.op(
            "MakeTuple",
            root.op("AllReduce", x, **V, op="sum", **PAIRS),
            root.op("AllGather", block, shape=[2], rank_size=2, **PAIRS),
            swapped := root.op("AlltoAll", x, **V, split_dim=0, concat_dim=0, **WORLD),
            root.op("Broadcast", root.op("MakeTuple", swapped), root_rank=1, **PAIRS),
            root.op("AllReduce", block, shape=[1], op="max", **WORLD),
        )
    )
    assert "[[0, 2], [1, 3]]" in str(module) and "graph.prim" not in str(module)
    sums, gathered, own, sent, largest = run(module, X, ranks=4, per_rank=True)
    np.testing.assert_equal(sums, [2 * X] * 4)
    np.testing.assert_equal(gathered, [4 * X[0::2], 4 * X[1::2]] * 2)
    np.testing.assert_equal(own, np.tile(X, (4, 1)).T)
    np.testing.assert_equal(sent, own[[2, 3, 2, 3]])
    np.testing.assert_equal(largest, [[16]] * 4)


def test_a_group_of_unknown_size_needs_devices(file, load):
    total = file.root.op("AllReduce", file.root.input("x", [4]), **V, **WORLD)
    assert re.search('graph.prim "AllReduce".*side_effects', str(load(total)))
    module = load(total, devices=3)
    np.testing.assert_equal(run(module, X, ranks=3, per_rank=True), ([3 * X] * 3,))


def test_a_partitioned_graph_drops_its_strategies(file, load):
    root = file.root
    y = root.op("ReLU", root.input("x", [4]), **V, in_strategy=((2,),))
    assert "graph.strategy = [[2]]" in str(load(y))
    with pytest.warns(RuntimeWarning, match=r"one rank's.*\n  in_strategy \(1\)"):
        module = load(root.op("AllReduce", y, **V, **PAIRS))
    assert "graph.strategy" not in str(module)


def test_a_strategy_reaches_an_op_that_the_importer_builds(file, load):
    root = file.root
    x, w = root.input("x", [2, 1, 2, 2]), root.weight("w", X.reshape(1, 1, 2, 2))
    strategy = (2, 1, 1, 1), (1, 1, 1, 1)
    module = load(root.op("Conv2D", x, w, shape=[2, 1, 1, 1], in_strategy=strategy))
    assert re.search(
        r"graph.conv2d .*graph.strategy = \[\[2, 1, 1, 1\]", one_op_a_line(module)
    )
    (y,) = run(module, np.stack([X, -X]).reshape(2, 1, 2, 2), ranks=2)
    assert y.ravel().tolist() == [30, -30]


def test_a_strategy_passes_over_the_tuple_of_its_operands(file, load):
    root, x = file.root, file.root.input("x", [4])
    parts = root.op("MakeTuple", x, root.op("Neg", x, **V), x)
    module = load(root.op("AddN", parts, **V, in_strategy=((2,),) * 3))
    assert re.search(r"graph.add_n .*graph.strategy = \[\[2\], ", one_op_a_line(module))
    np.testing.assert_equal(run(module, X, ranks=2), (X,))


def test_anything_unknown_imports_and_is_optimized_around(file, load):
    root = file.root
    small = root.op(
        "Add", root.input("x", [4], "u1"), np.ones(4, "u1"), **V, dtype="u1"
    )
    loose = root.op("Loose", small, np.ones(2, "c8"), (1, 2.5), shape=[-2], mode="a")
    y = root.op("Tight", loose, **V)
    module = load(root.op("Add", root.op("Neg", y, **V), root.op("Neg", y, **V), **V))
    module.run_passes("graph-optimize")
    text = str(module)
    assert text.count("graph.neg") <= 1 and "tensor<*xf32>" in text
    assert re.findall(r'graph.prim "(\w+)".*side_effects', text) == [
        "Add",
        "Loose",
        "Tight",
    ]
    with pytest.raises(graph_opt.Error, match=r"Constant|Add|ui8"):
        graph_opt.compile(module)


def test_names_stay_text(file, load):
    name = 'a"} {0} %x\\\n", "prim number" = 1 ф : // '
    root, graph = file.root, file.graph(name)
    graph.returns(graph.op("Neg", graph.input(name, [4]), **V))
    graph.message.node[0].domain = name.encode() + b"\xff"
    y = root.call(name, root.call(name, root.weight(name, X)))
    primitive = name.replace("\n", "")
    module = load(root.op(primitive, y, **V, **{name: name}))
    assert module.weight_names == [name]

    @graph_opt.primitive(primitive, tensors="numpy")
    def echo(x, **attributes):
        assert attributes == {name: name}
        return x.copy()

    again = graph_opt.Module.parse(module.to_text(locations=True))
    np.testing.assert_equal(graph_opt.compile(again)(X), (X,))


@pytest.mark.parametrize("dtype", ["?", "i4", "i8", "f2", "f4", "f8"])
def test_constants_keep_their_bits(file, load, dtype):
    numbers = np.random.default_rng(0).standard_normal((3, 50)) * 3
    arrays = [
        np.array(x).astype(int if dtype == "?" else "f8").astype(dtype)
        for x in (numbers, numbers[0, :3], 1, [[7, 7]], [])
    ]
    module = load(file.root.constant(tuple(arrays)))
    np.testing.assert_equal(run(module, optimize=False), tuple(arrays))


def test_deep_graphs_need_no_deep_stack(file, load):
    depth, root = 1500, file.root
    x, flag = root.input("x", [4]), root.input("flag", [], "?")
    file.graph("done").returns(x)
    for level in range(depth):
        graph = file.graph(f"f{level}")
        deeper = f"f{level + 1}" if level + 1 < depth else "done"
        graph.returns(graph.call(graph.op("Switch", flag, deeper, "done"), **V))
    assert str(load(root.call("f0"))).count("scf.if") == depth


def test_tuples_that_double_are_refused(file, load):
    value = file.root.input("x", [4])
    for _ in range(30):
        value = file.root.op("MakeTuple", value, value)
    with pytest.raises(graph_opt.Error, match="expands to over"):
        load(value)


def test_malformed_graphs(file, load):
    root, forever = file.root, file.graph("forever")
    x = root.input("x", [4])
    forever.returns(forever.call("forever", forever.input("x", [4])))
    for message, make in {
        "no branch leaves": lambda: root.call("forever", x),
        "takes 1 arguments, not 2": lambda: root.call("forever", x, x),
        "not a graph": lambda: root.call(x),
        "'nowhere' is not defined": lambda: root.op("Neg", "nowhere"),
        "used outside its graph": lambda: root.op("Neg", "forever:x"),
        "depends on itself": lambda: root.op("Neg", f"root:{file.count + 1}"),
        "do not fit TupleGetItem": lambda: root.op("TupleGetItem", (1, 2), 2),
    }.items():
        del root.message.node[:]
        with pytest.raises(graph_opt.Error, match=message):
            load(make())


@pytest.mark.parametrize("rows", [7, -1])
def test_grouped_products_and_the_gradient_of_their_matrices(file, load, rows):
    root = file.root
    x, w = root.input("x", [rows, 4]), root.input("w", [3, 5, 4])
    bias, ends = root.input("bias", [3, 5]), root.input("ends", [3], "i8")

    def multiply(lists, group_type, transposes, shape):
        operands = [name and root.op("MakeTuple", name) for name in lists]
        options = *[None] * 4, ends, 3, group_type, *transposes
        listed = root.op("GroupedMatmul", *operands, *options)
        return root.op("TupleGetItem", listed, 0, shape=shape)

    y = multiply([x, w, bias], 0, (False, True), [rows, 5])
    dw = multiply([y, x, None], 2, (True, False), [3, 5, 4])
    module = load(root.op("MakeTuple", y, dw))

    random = np.random.default_rng(0)
    x, w, bias = (
        random.normal(size=s).astype("f") for s in [(7, 4), (3, 5, 4), (3, 5)]
    )
    # The second group is empty, and the last row is in none.
    y, dw = np.zeros((7, 5)), np.zeros((3, 5, 4))
    for group, part in (0, slice(2)), (2, slice(2, 6)):
        y[part] = x[part] @ w[group].T + bias[group]
        dw[group] = y[part].T @ x[part]
    actual = run(module, x, w, bias, np.array([2, 2, 6]))
    for ours, expected in zip(actual, (y, dw), strict=True):
        np.testing.assert_allclose(ours, expected, rtol=1e-5, atol=1e-6)
