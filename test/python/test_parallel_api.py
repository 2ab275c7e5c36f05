"""Annotations from Python, strategy files, and what the default does."""

import json

import numpy as np
import pytest
import torch
from eager_step import distance, eager_step
from partitioned import collectives, partition, run, signature
from torch import nn

import graph_opt

MESH = {"dp": 2, "tp": 2}


def make(dropout=0.0, batch=8, micro_batches=1, dtype=torch.float64):
    torch.manual_seed(0)
    model = nn.Sequential(
        nn.Linear(6, 16), nn.BatchNorm1d(16), nn.Dropout(dropout), nn.Linear(16, 4)
    ).to(dtype)
    x, y = torch.randn(batch, 6, dtype=dtype), torch.randint(4, (batch,))
    step = graph_opt.from_torch(model, (x,), y, micro_batches=micro_batches)
    expected = eager_step(model, (x,), y, micro_batches=micro_batches)
    return step, (*model.parameters(), *model.buffers(), x, y), expected


@pytest.mark.parametrize(
    ("annotations", "weight"),
    [
        ({}, [16, 6]),
        ({"0.weight": ("tp", None)}, [8, 6]),
        ({"0": (None, "tp"), "3": ("tp", None)}, [16, 3]),
        ({"[03].weight": (("tp", "dp"), None), "inputs[0]": ("dp", None)}, [4, 6]),
        ({"0": ((2, 2), (1, 2))}, [16, 3]),
    ],
)
def test_annotations_by_name(annotations, weight):
    step, inputs, expected = make(micro_batches=2)
    step.shard(annotations, mesh=MESH)
    assert signature(partition(step))[0][0] == weight
    torch.testing.assert_close(run(step, inputs, 4), expected, rtol=1e-10, atol=1e-12)


def test_the_default_pipeline_partitions_for_the_cpu():
    step, inputs, expected = make(batch=32, micro_batches=4, dtype=torch.float32)
    step.shard(devices=4)
    step.run_passes("graph-optimize")
    assert collectives(step)
    assert distance(run(step, inputs, 4, way="cpu"), expected) < 1e-5


def test_compile_partitions_for_its_ranks():
    step, inputs, expected = make(micro_batches=2)
    compiled = graph_opt.compile(step, "reference", optimize=False, ranks=4)
    torch.testing.assert_close(compiled(*inputs), expected, rtol=1e-10, atol=1e-12)
    assert {record.rank for record in compiled.traffic} == {0, 1, 2, 3}


def test_dropout_draws_the_numbers_of_one_device():
    step, inputs, _ = make(dropout=0.5, micro_batches=2)
    torch.manual_seed(0)
    expected = run(step, inputs, 1)
    step.shard({"0": ("tp", None)}, mesh=MESH)
    torch.manual_seed(0)
    torch.testing.assert_close(run(step, inputs, 4), expected, rtol=1e-10, atol=1e-12)


@pytest.mark.parametrize("micro_batches", [2, 3])
def test_local_and_full_batch(micro_batches):
    rows = 4 * micro_batches
    step, inputs, expected = make(batch=rows, micro_batches=micro_batches)
    local, full = partition(step, "devices=4"), partition(step, "devices=4 full-batch")
    assert signature(local)[0][-2:] == [[micro_batches, 6], [micro_batches]]
    assert signature(full)[0][-2:] == [[rows, 6], [rows]]
    assert {c.op for c in collectives(full)} == {"all_reduce"}
    for module in (local, full):
        torch.testing.assert_close(
            run(module, inputs, 4), expected, rtol=1e-9, atol=1e-11
        )


def test_a_rank_without_rows_adds_nothing():
    step, inputs, expected = make(batch=6)
    assert signature(partition(step, "devices=4"))[0][-1] == [2]
    torch.testing.assert_close(run(step, inputs, 4), expected, rtol=1e-10, atol=1e-12)


def test_the_default_finds_the_batch_without_a_mark():
    step, _, _ = make()
    bare = graph_opt.Module.parse(str(step).replace(" {graph.batch}", ""))
    assert str(partition(bare, "devices=4")) == str(partition(step, "devices=4"))


def test_a_strategy_on_a_composite_is_honoured():
    whole = graph_opt.Module.parse("""
      graph.func @main(%x: tensor<4x8xf64>) -> tensor<4x8xf64> {
        %y = graph.softmax %x axis 1 {graph.strategy = [[2, 2]]}
            : (tensor<4x8xf64>) -> tensor<4x8xf64>
        graph.return %y : tensor<4x8xf64>
      }""")
    local, x = partition(whole, "devices=4"), torch.randn(4, 8).double() * 100
    assert signature(local) == [[[2, 4]], [[2, 4]]]
    assert [c.shape for c in collectives(local)] == [[2, 1], [2, 1]]
    torch.testing.assert_close(run(local, [x], 4)[0], x.softmax(1))


def test_strategies_are_saved_and_loaded(tmp_path):
    step, _, _ = make()
    step.shard({"3": ((2, 1), (2, 1)), "1.bias": ("tp",)}, mesh=MESH)
    step.save_strategies(tmp_path / "a.json")
    local = partition(step, f"save={tmp_path / 'b.json'}")
    assert (tmp_path / "a.json").read_text() == (tmp_path / "b.json").read_text()

    assert str(partition(make()[0], f"load={tmp_path / 'a.json'}")) == str(local)
    fresh = make()[0]
    fresh.load_strategies(tmp_path / "a.json")
    assert str(fresh) == str(step)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "invalid JSON"),
        ("[" * 100_000, "nest past the limit"),
        ({"mesh": []}, '"version": 1'),
        ({"version": 2}, "has version 2, but this release reads up to 1"),
        ({"version": 1, "device": 4}, 'unknown key "device"'),
        ({"version": 1, "mesh": [["a", 0]]}, "positive size"),
        ({"version": 1, "tensors": [{"name": "no", "layout": []}]}, 'named "no"'),
        ({"version": 1, "ops": [{"name": "0", "strategy": [[1] * 7]}]}, "that fit"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused_and_changes_nothing(tmp_path, content, message):
    step, file = make()[0], tmp_path / "bad.json"
    file.write_text(content if isinstance(content, str) else json.dumps(content))
    before = str(step)
    with pytest.raises(graph_opt.Error, match=message):
        step.load_strategies(file)
    assert str(step) == before


def test_a_wrong_layout_names_the_parameter():
    step = make()[0]
    step.shard({"0": (None, "pp")}, mesh=MESH)
    message = "dimension 1 of argument 0 '0.weight' along \"pp\", which is not in"
    with pytest.raises(graph_opt.Error, match=message):
        partition(step)


DYNAMIC = """
!x = tensor<?x8xf64>
!list = tensor<2xi64>
graph.func @main(%x: !x {graph.divisors = [4, 1]}, %cut: tensor<1xi64>)
    -> (tensor<8xf64>, tensor<?x?xf64>, tensor<?x2xf64>, !x) {
  %a = graph.relu %x {graph.strategy = [[4, 1]]} : !x
  %sizes = graph.shape %a : (!x) -> !list
  %mean = graph.reduce_mean %a axes [0] : (!x) -> tensor<8xf64>
  %tiled = graph.broadcast_to %mean, %sizes : (tensor<8xf64>, !list) -> !x
  %centered = graph.sub %a, %tiled : !x

  %zero = graph.constant dense<0> : tensor<1xi64>
  %more = graph.concat %zero, %cut axis 0 : (tensor<1xi64>, tensor<1xi64>) -> !list
  %padded = graph.pad %a, %more, %more : (!x, !list, !list) -> tensor<?x?xf64>
  %end = graph.constant dense<9223372036854775807> : !list
  %step = graph.constant dense<1> : !list
  %sliced = graph.strided_slice %padded, %more, %end, %step
      : (tensor<?x?xf64>, !list, !list, !list) -> tensor<?x?xf64>

  %scale = graph.constant dense<4> : !list
  %factors = graph.constant dense<[16, 1]> : !list
  %large = graph.mul %sizes, %factors : !list
  %pairs = graph.div %large, %scale : !list
  %reshaped = graph.reshape %a, %pairs : (!x, !list) -> tensor<?x2xf64>
  graph.return %mean, %sliced, %reshaped, %centered
      : tensor<8xf64>, tensor<?x?xf64>, tensor<?x2xf64>, !x
}"""


def test_dynamic_sizes_and_lists_computed_at_run_time():
    local = partition(graph_opt.Module.parse(DYNAMIC), "devices=4")
    assert [c.op for c in collectives(local)] == ["all_reduce"]
    compiled = graph_opt.compile(local, "reference", False, ranks=4)
    for rows in (4, 12):
        x = np.random.default_rng(rows).normal(size=(rows, 8))
        a = np.maximum(x, 0)
        expected = (
            a.mean(0),
            np.pad(a, ((0, 0), (0, 3))),
            a.reshape(-1, 2),
            a - a.mean(0),
        )
        for got, wanted in zip(compiled(x, np.array([3])), expected, strict=True):
            np.testing.assert_allclose(got, wanted, atol=1e-12)
