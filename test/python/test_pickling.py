"""Copies of modules and compiled programs, by pickle and by copy.deepcopy."""

import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch
from mindir_files import File
from torch import nn
from torch.testing import assert_close

import graph_opt
from graph_opt.primitives import registry


def repickle(value):
    return pickle.loads(pickle.dumps(value))


in_both_ways = pytest.mark.parametrize("clone", [repickle, copy.deepcopy])


def make_step(dropout=0.0):
    torch.manual_seed(0)
    model = nn.Sequential()
    model.add_module("frozen", nn.Linear(4, 4).requires_grad_(False))
    model.add_module("drop", nn.Dropout(dropout))
    model.add_module("head", nn.Linear(4, 6))
    x, y = torch.randn(8, 4), torch.randint(6, (8,))
    return graph_opt.from_torch(model, (x,), y), (*model.parameters(), x, y)


@in_both_ways
def test_a_module_keeps_its_locations_names_and_strategies(clone):
    module, arguments = make_step()
    module.shard({"head.weight": ("tp", None)}, devices=2, mesh={"tp": 2})
    twin, text = clone(module), module.to_text(locations=True)
    assert twin.to_text(locations=True) == text and "head (backward)" in text
    assert twin.get_strategies() == module.get_strategies()
    runs = [graph_opt.compile(each, ranks=2) for each in (twin, module)]
    assert_close(*(run(*arguments) for run in runs), rtol=0, atol=0)

    twin.run_passes("step-parallel")
    assert module.to_text(locations=True) == text != twin.to_text(locations=True)
    assert str(clone(twin)) == str(twin)


@in_both_ways
def test_a_program_keeps_its_options_and_the_module_as_it_was(clone, tmp_path):
    module, arguments = make_step()
    run = graph_opt.compile(
        module, "reference", False, 2, per_rank=True, cache=tmp_path
    )
    module.run_passes("step-parallel{devices=4}")
    twin = clone(clone(run))
    # Only equal code for an equal target is found in the cache.
    assert twin.from_cache and twin.remarks == run.remarks
    assert_close(twin(*arguments), run(*arguments), rtol=0, atol=0)


@in_both_ways
@pytest.mark.parametrize("ranks", [1, 2])
def test_a_program_continues_its_own_random_numbers(clone, ranks):
    module, arguments = make_step(dropout=0.5)
    run = graph_opt.compile(module, ranks=ranks)
    run.seed(11)
    first = run(*arguments)[0]
    twin = clone(run)
    ours, theirs = ([each(*arguments)[0] for _ in range(2)] for each in (twin, run))
    assert ours == theirs and len({float(loss) for loss in (first, *ours)}) == 3


def test_an_unseeded_program_still_follows_pytorchs_generator():
    module, arguments = make_step(dropout=0.5)
    run, losses = graph_opt.compile(module), []
    for each, seed in (run, 1), (twin := repickle(run), 1), (twin, 2):
        torch.manual_seed(seed)
        losses.append(each(*arguments)[0])
    assert losses[0] == losses[1] != losses[2]


@in_both_ways
def test_mindir_weights_and_primitives(clone, own_primitives, monkeypatch, tmp_path):
    monkeypatch.setenv("GRAPH_MINDSPORE_PYTHON", str(tmp_path / "python"))
    file = File()
    weight = file.root.weight("dense.weight", np.float32([1, 2]))
    file.root.returns(file.root.op("Nonesuch", weight, shape=[2]))
    with pytest.warns(RuntimeWarning, match="Nonesuch"):
        module = graph_opt.from_mindir(file.save(tmp_path))
    run = graph_opt.compile(module)

    registry._registered.clear()  # As in another process.
    twin = clone(module)
    assert registry.find("Nonesuch").tensors == "numpy"
    assert twin.weight_names == module.weight_names == ["dense.weight"]
    assert twin.updated_weights == module.updated_weights
    assert twin.weights[0].tolist() == [1, 2]
    assert not np.shares_memory(twin.weights[0], module.weights[0])
    registry._registered.clear()
    with pytest.raises(graph_opt.Error, match=r"MindSpore in .*python failed"):
        clone(run)(*twin.weights)


def test_another_process_needs_no_import():
    text = """
        graph.func @main(%x: tensor<2xi64>) -> tensor<2xi64> {
          %y = graph.mul %x, %x : tensor<2xi64>
          graph.return %y : tensor<2xi64>
        }"""
    payload = graph_opt.compile(graph_opt.Module.parse(text)), np.array([3, 4])
    program = "import pickle, sys; f, x = pickle.load(sys.stdin.buffer); print(*f(x))"
    command = [sys.executable, "-c", program]
    assert subprocess.check_output(command, input=pickle.dumps(payload)) == b"[ 9 16]\n"
