"""An index out of range or a division by zero ends a module's run with an error."""

import os
import sys

import numpy as np
import pytest
import rank_jobs
from checkout import GRAPH_RUN, STAND_IN, preloading, succeed
from mindir_files import File
from op_batch import on_host_targets
from safetensors.numpy import save_file

import graph_opt

# Each op on a table %x of 4 by 4, and the indices %i (4) or %j (4 by 4). With the
# indices that it refuses, and the name that it gives them.
ANY, NEGATIVE = [4, -5, 2**40], [4, -1, -(2**63)]
OPS = {
    "gather": ("%x, %i axis 1 : (!x, !i) -> !x", [*ANY, 2**63 - 1], "index"),
    "scatter_add": ("%x, %i, %x axis 0 : (!x, !i, !x) -> !x", ANY, "index"),
    "gather_elements": ("%x, %j axis 0 : (!x, !j) -> !x", ANY, "index"),
    "scatter_elements": ("%x, %j, %x axis 1 : (!x, !j, !x) -> !x", ANY, "index"),
    "embedding": ("%x, %i : (!x, !i) -> !x", NEGATIVE, "index"),
    "embedding_grad": (
        "%x, %i rows 4 padding_index 1 : (!x, !i) -> !x",
        [*NEGATIVE, 2**62],
        "index",
    ),
    "cross_entropy_grad": (
        "%one, %x, %i : (tensor<f32>, !x, !i) -> !x",
        NEGATIVE,
        "label",
    ),
}
TABLE = np.arange(16, dtype=np.float32).reshape(4, 4) / 8


def program(name, size=4, mesh="", layout=""):
    return f"""
      !x = tensor<{size}x{size}xf32>
      !i = tensor<{size}xi64>
      !j = tensor<{size}x{size}xi64>
      module {mesh} {{
        graph.func @main(%x: !x {layout}, %i: !i, %j: !j) -> (!x {layout}) {{
          %one = graph.constant dense<1.0> : tensor<f32>
          %y = graph.{name} {OPS[name][0]} loc("a layer?")
          graph.return %y : !x
      }} }}"""


def inputs(last):
    indices = np.array([3, 1, 0, last])
    return TABLE, indices, np.stack([np.arange(4)] * 3 + [indices])


def assert_refuses_and_recovers(run, name):
    _, refused, noun = OPS[name]
    (before,) = run(*inputs(2))
    for value in refused:
        message = rf"a layer\?: 'graph.{name}' op {noun} {value} is out of range"
        with pytest.raises(graph_opt.Error, match=message + " for a size of 4"):
            run(*inputs(value))
        np.testing.assert_array_equal(run(*inputs(2))[0], before)
    return before


def build(text, target="reference", **options):
    return graph_opt.compile(graph_opt.Module.parse(text), target, **options)


@pytest.mark.parametrize("target, size", [("reference", "?"), ("cpu", 4)])
@pytest.mark.parametrize("name", OPS)
def test_an_index_out_of_range(name, target, size):
    assert_refuses_and_recovers(build(program(name, size), target), name)


@pytest.mark.parametrize("layout", ['["a", "None"]', '["None", "a"]'])
@pytest.mark.parametrize("name", OPS)
def test_ranks_refuse_only_what_one_device_does(name, layout):
    mesh = 'attributes {graph.mesh = [["a", 2]]}'
    text = program(name, 4, mesh, f"{{graph.sharding = {layout}}}")
    actual = assert_refuses_and_recovers(build(text, ranks=2), name)
    np.testing.assert_allclose(actual, build(program(name))(*inputs(2))[0], rtol=1e-6)


@pytest.mark.parametrize(
    "way, ranks", [("cpu", 1), ("nccl", 1), ("nccl", 2), ("mpi", 2)]
)
def test_graph_run_exits_with_1(way, ranks, tmp_path):
    """With several ranks only the last has the bad label, and all then reduce."""
    (file := tmp_path / "step.mlir").write_text("""
      graph.func @main(%x: tensor<4x4xf32> {graph.batch},
                       %i: tensor<4xi64> {graph.batch}) -> tensor<f32> {
        %loss, %logs = graph.cross_entropy %x, %i reduction sum
            : (tensor<4x4xf32>, tensor<4xi64>) -> (tensor<f32>, tensor<4x4xf32>)
        graph.return %loss : tensor<f32>
      }""")
    flags = [f"--inputs={tmp_path}/in", f"--passes=step-parallel{{devices={ranks}}}"]
    for label, status in (-100, 0), (7, 1):
        save_file({"0": TABLE, "1": inputs(label)[1]}, tmp_path / "in")
        done = rank_jobs.start(way, ranks, file, *flags)
        assert done.returncode == status, done.stderr
    assert "step.mlir:4:24: 'graph.cross_entropy' op label 7 is out" in done.stderr


@on_host_targets
@pytest.mark.parametrize("element", ["i8", "i64"])
def test_an_integer_division_by_zero(target, element):
    run = build(
        f"""!t = tensor<?x{element}>
        graph.func @main(%a: !t, %b: !t) -> !t {{
          %q = graph.div %a, %b : !t
          graph.return %q : !t
        }}""",
        target,
    )
    # Long enough for several threads, which all find zeros.
    a, b = (np.full(100_000, n, element.replace("i", "int")) for n in (-7, 2))
    with pytest.raises(graph_opt.Error, match=r"'graph.div' op divides -7 by zero"):
        run(a, np.where(np.arange(b.size) % 999, b, 0))
    assert (run(a, b)[0] == -3).all()


def test_a_size_divided_by_an_empty_one():
    run = build("""!l = tensor<1xi64>
      graph.func @main(%x: tensor<?xf32>) -> tensor<?xi64> {
        %six = graph.constant dense<6> : !l
        %size = graph.shape %x : (tensor<?xf32>) -> !l
        %count = graph.div %six, %size : !l
        %y = graph.iota (%count : !l) axis 0 : tensor<?xi64>
        graph.return %y : tensor<?xi64>
      }""")
    with pytest.raises(graph_opt.Error, match="divides by a size of zero"):
        run(TABLE[0, :0])
    assert run(TABLE[0, :2])[0].tolist() == [0, 1, 2]


def test_check_index_has_a_range_and_an_exception():
    run = build("""!i = tensor<?xi32>
      graph.func @main(%i: !i, %n: tensor<i64>) -> !i {
        %j = graph.check_index %i, %n "which? row" from_end except 9
            : (!i, tensor<i64>) -> !i
        graph.return %j : !i
      }""")
    good = np.array([-3, 2, 9], np.int32)
    np.testing.assert_array_equal(run(good, np.int64(3))[0], good)
    with pytest.raises(graph_opt.Error, match=r"which\? row -3 is .* size of 2$"):
        run(good[:1], np.int64(2))


def test_a_stored_partitioned_lookup_skips_the_rows_of_other_ranks():
    """As release 0.1 wrote it for the rank that holds rows 4 to 7."""
    run = build("""!i = tensor<2xi64>
      !s = tensor<i64>
      !x = tensor<4xf32>
      graph.func @main(%x: !x, %i: !i, %dy: tensor<2xf32>) -> !x {
        %zero = graph.constant dense<0> : !s
        %four = graph.constant dense<4> : !s
        %offset = graph.sub %i, %four : (!i, !s) -> !i
        %0 = graph.compare ge %offset, %zero : (!i, !s) -> tensor<2xi1>
        %1 = graph.compare lt %offset, %four : (!i, !s) -> tensor<2xi1>
        %here = graph.logical_and %0, %1 : tensor<2xi1>
        %at = graph.select %here, %offset, %four : (tensor<2xi1>, !i, !s) -> !i
        %y = graph.scatter_add %x, %at, %dy axis 0 : (!x, !i, tensor<2xf32>) -> !x
        graph.return %y : !x
      }""")
    (y,) = run(np.zeros(4, "f"), np.array([2, 5]), np.ones(2, "f"))
    assert y.tolist() == [0, 1, 0, 0]


# Operands, by name or as constants; the result's shape; the indices refused.
MINDIR = {
    "Gather": (["x", "i", 0], [4, 4], [4, -5]),
    "GatherD": (["x", 1, "j"], [4, 4], [4, -5]),
    "UnsortedSegmentSum": (["x", "i", 4], [4, 4], [4]),
    "SparseSoftmaxCrossEntropyWithLogits": (["x", "i"], [], [4, -100]),
    "NLLLoss": (["x", "i", "w"], None, [4, -1]),
}


@pytest.mark.parametrize("name", MINDIR)
def test_mindir_raises_where_mindspore_does(name, tmp_path, own_primitives):
    operands, shape, refused = MINDIR[name]
    root = (file := File()).root
    given = {
        "x": root.input("x", [4, 4]),
        "i": root.input("i", [4], "i8"),
        "j": root.input("j", [4, 4], "i8"),
        "w": root.input("w", [4]),
    }
    operands = [given.get(each, each) for each in operands]
    root.returns(root.op(name, *operands, shape=shape))
    run = graph_opt.compile(graph_opt.from_mindir(file.save(tmp_path)), "reference")
    for value in refused:
        with pytest.raises(graph_opt.Error, match=f" {value} is out of range"):
            run(*inputs(value), TABLE[1])
    assert np.isfinite(run(*inputs(2), TABLE[1])[0]).all()


def test_a_mindir_layer_that_does_not_exist(tmp_path):
    root = (file := File()).root
    x, n = root.input("x", [4]), root.input("n", [], "i4")
    for name in "Neg", "Abs":
        layer = file.graph(name.lower())
        layer.returns(layer.op(name, layer.input("x", [4]), shape=[4]))
    chosen = root.op("SwitchLayer", n, root.op("MakeTuple", "neg", "abs"))
    root.returns(root.call(chosen, x, shape=[4]))
    run = graph_opt.compile(graph_opt.from_mindir(file.save(tmp_path)), "reference")
    with pytest.raises(graph_opt.Error, match="'SwitchLayer' op index 2 is out"):
        run(TABLE[1], np.int32(2))
    np.testing.assert_array_equal(run(TABLE[1], np.int32(-2))[0], -TABLE[1])


DIVISION = """graph.func @main(%x: tensor<i64>) -> tensor<i64> {
  %y = graph.div %x, %x : tensor<i64>
  graph.return %y : tensor<i64> }"""
# Runs that on tensors of the device, for each number in turn; "w" is a wait.
ON_THE_DEVICE = """
import ctypes, sys
from ctypes import byref, c_char_p, c_int32, c_int64, c_size_t, c_void_p
class Tensor(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("element", c_int32), ("rank", c_int32),
                ("shape", c_void_p), ("on_device", c_int32)]
x, y = c_void_p(), c_void_p()
for block in x, y:
    ctypes.CDLL(None).cudaMalloc(byref(block), c_size_t(8))
library = ctypes.CDLL(sys.argv[1])
library.graphImage.restype = library.graphProgramCreate.restype = c_void_p
library.graphLastError.restype = c_char_p
program = c_void_p(library.graphProgramCreate(c_void_p(library.graphImage())))
given, result = (byref(Tensor(block, 8, 0, None, 1)) for block in (x, y))
for step in sys.argv[2]:
    if step == "w":
        status = library.graphProgramWait(program)
    else:
        c_int64.from_address(x.value).value = int(step)
        one = c_int64(1)
        status = library.graphProgramRun(program, given, one, result, one, None)
    print(library.graphLastError().decode() if status else "ok", flush=True)
"""


def on_the_device(steps, folder):
    library = folder / "division.so"
    flags = "--target=cuda", f"--emit-library={library}"
    succeed(GRAPH_RUN, "-", *flags, input=DIVISION)
    variables = os.environ | preloading(STAND_IN) | {"STAND_IN": "trace waits"}
    output = succeed(sys.executable, "-c", ON_THE_DEVICE, library, steps, env=variables)
    return output.replace("stand-in: ", "").splitlines()


def test_a_call_that_raised_leaves_nothing_for_a_wait():
    run = build(DIVISION)
    with pytest.raises(graph_opt.Error, match="by zero"):
        run(np.int64(0))
    run.wait()
    assert run(np.int64(5))[0] == 1


def test_a_check_on_cuda_neither_waits_nor_prevents_replay(tmp_path):
    events = on_the_device("1111", tmp_path)
    assert "wait" not in events
    assert (events.count("ok"), events.count("replay")) == (4, 2)


def test_a_queued_run_reports_at_a_wait_or_at_the_next_run(tmp_path):
    events = on_the_device("0ww011w", tmp_path)
    queued = "load", "launch", "capture", "replay"
    events = [event for event in events if not event.startswith(queued)]
    assert events[0] == "ok"
    error = "<stdin>:2:8: 'graph.div' op divides 0 by zero"
    statuses = [event for event in events if event != "wait"]
    later = f"in an earlier run: {error}"
    assert statuses == ["ok", error, "ok", "ok", later, "ok", "ok"]
