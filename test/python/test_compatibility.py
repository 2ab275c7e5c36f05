"""What each release wrote opens whole. The stored files must never be edited."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.distributed.checkpoint as dcp
from checkout import GRAPH_OPT, GRAPH_RUN, ROOT, attempt, succeed
from eager_loop import EagerStep
from safetensors.numpy import load, load_file

import graph_opt

RELEASES = sorted(filter(Path.is_dir, (ROOT / "test" / "Compatibility").iterdir()))
STORED_OPS = sorted(file for path in RELEASES for file in path.glob("*.generic.mlir"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def generic(file):
    return succeed(GRAPH_OPT, file, "--mlir-print-op-generic")


@pytest.mark.parametrize(
    "stored", STORED_OPS, ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_every_form_of_the_ops_opens_whole(stored):
    today = generic(stored)
    for form in ("mlir", "mlirbc"):
        name = stored.name.replace("generic.mlir", form)
        assert generic(stored.with_name(name)) == today
    # MLIR drops an attribute that an op no longer declares, without a word.
    # The options of routines have a new spelling: see test_lowered_compatibility.py.
    kept = re.sub(r"options = \{.*?\}", "", stored.read_text())
    before, now = (Counter(re.findall(r"[\w.]+", text)) for text in (kept, today))
    assert not before - now


@each_release
@pytest.mark.parametrize("name", ["step.mlir", "step.mlirbc"])
@pytest.mark.parametrize(
    "passes",
    ["", "step-parallel{load=strategies.json},graph-optimize{machine=machine.json}"],
)
def test_a_stored_step_gives_its_stored_results(release, name, passes):
    flags = ["--target=reference", f"--passes={passes}", "--outputs=-"]
    actual = load(succeed(GRAPH_RUN, name, *flags, cwd=release, text=False))
    expected = load_file(release / "step.safetensors")
    assert actual.keys() == expected.keys()
    for key, values in expected.items():
        np.testing.assert_allclose(actual[key], values, rtol=1e-5, atol=1e-6)


def test_a_stored_step_keeps_the_mean_that_it_spells():
    text = (RELEASES[0] / "micro_batches.mlir").read_text()
    run = graph_opt.compile(graph_opt.Module.parse(text))
    weight, x = np.float32([[1], [0]]), np.float32([[1], [2], [3], [4]])
    loss, gradient = run(weight, x, np.array([0, 0, 1, -100]))
    # The parts have two labels and one, and weigh the same.
    losses = np.logaddexp(0, [-1, -2, 3])
    np.testing.assert_allclose(loss, losses @ [0.25, 0.25, 0.5], rtol=1e-6)
    slopes = np.array([-1, -2, 3]) / (1 + np.exp([1, 2, -3]))
    np.testing.assert_allclose(gradient[0], slopes @ [0.25, 0.25, 0.5], rtol=1e-6)


def test_every_op_is_stored():
    reference = (ROOT / "docs" / "reference" / "ops.md").read_text()
    ops = re.findall(r"^### `(graph\S+)`", reference, re.MULTILINE)
    stored = "".join(file.read_text() for file in STORED_OPS)
    assert len(ops) > 100
    assert [op for op in ops if f'"{op}"' not in stored] == []


def test_bytecode_of_a_later_version_is_refused():
    step = RELEASES[0] / "step.mlir"
    data = succeed(GRAPH_OPT, step, "--emit-bytecode", text=False)
    # The version is a section of kind 7 and length 1; varints are 2 * n + 1.
    assert data.count(b"\x07\x03\x03") == 1
    later = data.replace(b"\x07\x03\x03", b"\x07\x03\xc7")
    done = attempt(GRAPH_OPT, input=later, text=False)
    assert done.returncode == 1
    assert b"version 99 of the graph dialect, but this release reads" in done.stderr


@pytest.mark.parametrize("flag", ["--step-parallel=load", "--graph-optimize=machine"])
def test_json_of_a_later_version_is_refused(flag, tmp_path):
    (file := tmp_path / "later.json").write_text('{"version": 99, "new": []}')
    done = attempt(GRAPH_OPT, RELEASES[0] / "step.mlir", f"{flag}={file}")
    assert done.returncode == 1
    assert "has version 99, but this release reads up to 1" in done.stderr


def make_stored_step():
    model = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.BatchNorm1d(2))
    for number, parameter in enumerate(model.parameters()):
        parameter.data = torch.arange(parameter.numel()).view_as(parameter) / 3 + number
    optimizer = torch.optim.AdamW(model.parameters(), 0.1, eps=1e-3)
    return model, optimizer, lambda m, x: m(x).sin().mean()


STORED_BATCH = torch.tensor([[1.0, -2], [0, 3], [4, 1]])


@pytest.mark.filterwarnings("ignore:torch.distributed is disabled")
@pytest.mark.parametrize(
    "stored",
    sorted(RELEASES[0].parent.glob("*/checkpoint")),
    ids=lambda x: x.parent.name,
)
def test_a_stored_checkpoint_goes_on_as_eager_mode_does(stored):
    """It was saved after two updates."""
    step, eager = (
        kind(*make_stored_step()) for kind in (graph_opt.TrainStep, EagerStep)
    )
    dcp.load(state := step.state_dict(), checkpoint_id=stored)
    step.load_state_dict(state)
    expected = [eager(STORED_BATCH) for _ in range(4)][2:]
    torch.testing.assert_close([step(STORED_BATCH) for _ in expected], expected)
    torch.testing.assert_close(
        step.model[1].state_dict(), eager.model[1].state_dict(), rtol=1e-4, atol=1e-4
    )
