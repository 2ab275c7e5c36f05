"""What a user set in a MindIR file is imported, or else named."""

import re

import numpy as np
import pytest
from mindir_files import MONAD, File

import graph_opt
from graph_opt import import_command

pytestmark = [
    pytest.mark.usefixtures("own_primitives"),
    pytest.mark.filterwarnings("error"),
]

X = np.arange(-32, 32, dtype="f").reshape(8, 8)
SQUARE = {"shape": [8, 8]}


@pytest.fixture
def file():
    return File()


@pytest.fixture
def x(file):
    return file.root.input("x", [8, 8])


@pytest.fixture
def load(file, tmp_path):
    def load(result):
        del file.root.message.output[:]
        file.root.returns(result)
        return graph_opt.from_mindir(file.save(tmp_path))

    return load


def layout(*axes, sizes=(2, 2), names=("dp", "tp")):
    return {"device_matrix": sizes, "tensor_map": axes, "alias_name": names}


def collectives(module, expected, ranks):
    """Runs the module on that many ranks, and says how they communicate."""
    (y,) = graph_opt.compile(module, "reference", ranks=ranks)(*module.weights, X)
    np.testing.assert_equal(y, expected)
    module.run_passes(f"step-parallel{{devices={ranks}}}")
    names = "all_reduce|reduce_scatter|all_gather|all_to_all|collective_permute"
    return set(re.findall(rf"graph\.({names})", str(module)))


@pytest.mark.parametrize("ranks", [4, 8])
@pytest.mark.parametrize(
    ("result", "reduction"), [((4, 1), "reduce_scatter"), ((2, 1), "all_reduce")]
)
def test_out_strategy_chooses_the_reduction(file, x, load, result, reduction, ranks):
    w = file.root.weight("w", X.T.copy())
    splits = {"in_strategy": ((2, 2), (2, 1)), "out_strategy": (result,)}
    module = load(file.root.op("MatMul", x, w, **SQUARE, **splits))
    assert collectives(module, X @ X.T, ranks) == {reduction}


def test_layouts_may_lie_on_different_meshes(file, x, load):
    splits = {
        "in_layout": (layout(1, 0),),
        "out_layout": (layout(-1, 0, sizes=(4,), names=("all",)),),
    }
    module = load(file.root.op("Neg", x, **SQUARE, **splits))
    assert '[["dp", "tp"]]' in str(module) and '[["None", "all"]]' in str(module)
    assert "all_to_all" in collectives(module, -X, 4)


def test_layouts_reach_a_node_of_several_ops_or_none(file, x, load):
    rows, columns = (layout((1, 0), -1),), (layout(-1, (1, 0)),)
    y = file.root.op("ReLU6", x, **SQUARE, in_layout=rows, out_layout=rows)
    module = load(file.root.op("Identity", y, **SQUARE, in_layout=columns))
    assert collectives(module, X.clip(0, 6), 4) == {"all_to_all"}


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("in_layout", (layout(2, 0),), "maps a dimension to axis 2 of 2"),
        ("out_layout", ({"tensor_map": (0, 1)},), "needs a device_matrix"),
        ("in_layout", (layout(1, 0, names=("dp",)),), "names 1 axes of 2"),
        ("out_strategy", ((0, 1),), "must give positive counts"),
    ],
)
def test_a_malformed_annotation_is_refused(file, x, load, name, value, message):
    with pytest.raises(graph_opt.Error, match=f"node 'root:1': its {name} {message}"):
        load(file.root.op("Neg", x, **SQUARE, **{name: value}))


def test_attributes_that_are_not_imported_are_named(file, x, load):
    y = file.root.op("Neg", x, **SQUARE, stage=0, offload=True)
    y = file.root.op("Abs", y, **SQUARE, stage=1, offload=False)
    with pytest.warns(RuntimeWarning, match="not imported") as caught:
        load(y)
    assert str(caught[0].message).splitlines()[1:] == [
        "  offload (1) at 'root:1'",
        "  stage (2) at 'root:1', 'root:2'",
    ]


def test_opaque_ops_are_listed(file, x, load, tmp_path, capsys):
    for name in ["Rare"] * 4 + ["Neg", "Odd"]:
        x = file.root.op(name, x, **SQUARE)
    file.message.graph.node[-1].domain = 'net/"ф"\\'.encode()
    listed = [
        r"""  Odd (1) at 'net/"ф"\\'""",
        "  Rare (4) at 'root:1', 'root:2', 'root:3', ...",
    ]
    with pytest.warns(RuntimeWarning, match="stay opaque") as caught:
        load(x)
    assert caught[0].filename == __file__
    assert str(caught[0].message).splitlines()[1:] == listed

    paths = tmp_path / "net.mindir", "-o", tmp_path / "net.mlir"
    assert import_command.main(list(map(str, paths))) == 0
    first, *rest = capsys.readouterr().err.splitlines()
    assert first.startswith("graph-import: warning: ") and rest == listed


def test_a_view_is_read_but_never_out_of_date(file, x, load):
    root = file.root
    w = root.weight("w", X)
    view = root.op("TransposeView", w, (1, 0), MONAD, **SQUARE)
    before = root.op("Load", view, root.op("UpdateState", MONAD, view))
    module = load(before)
    np.testing.assert_equal(graph_opt.compile(module)(X, X), (X.T,))

    written = root.op("UpdateState", MONAD, root.op("Assign", w, x, MONAD))
    after = root.op("Load", view, written)
    with pytest.raises(graph_opt.Error, match="a view of a tensor that may be written"):
        load(after)


def test_a_view_is_not_written(file, x, load):
    view = file.root.op("TransposeView", x, (1, 0), MONAD, **SQUARE)
    with pytest.raises(graph_opt.Error, match="writing through a view"):
        load(file.root.op("InplaceMul", view, x, MONAD, **SQUARE))
