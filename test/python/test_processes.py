"""TrainStep on a mesh of processes on loopback follows one eager process."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from checkout import torchrun

import graph_opt

SCRIPT = Path(__file__).with_name("process_cases.py")
SPLIT_LOSSES = "mean", "sum", "by_rows", "unmasked", "penalty", "root"
# The job of 2 resumes from that of 4.
CASES = {
    4: [
        "stock:llama:2:sharded",
        "sync_batch_norm",
        "bad_data",
        "disagreements",
        "save",
    ],
    2: [
        *(f"stock:{name}" for name in ("llama:1", "llama:4", "t5:1:sharded")),
        "sync_batch_norm:sharded",
        "own_batch_norm",
        *(f"loss:{name}:{parts}" for name in SPLIT_LOSSES for parts in (1, 3)),
        *(f"loss:{name}:1" for name in ("variance", "largest", "dice")),
        "coupled:1",
        "coupled:2",
        "coupled_data",
        "mixup",
        "buffers",
        "without_rows",
        "bad_loads",
        "first_weights",
        "further_results",
        "other_optimizer",
        "autocast",
        "dropout",
        "loss:penalty:2:sharded",
        *(f"resume:{into}" for into in ("sharded", "replicated", "plain")),
        "lone_compilation",
        "torn_update",
        "departure:left",
    ],
}
pytestmark = pytest.mark.xdist_group("processes")


def read_report(folder, rank):
    return dict(map(json.loads, (folder / str(rank)).read_text().splitlines()))


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    root, found = tmp_path_factory.mktemp("jobs"), {}
    for ranks, cases in CASES.items():
        (folder := root / str(ranks)).mkdir()
        torchrun(ranks, SCRIPT, folder, *cases)
        found[ranks] = [read_report(folder, rank) for rank in range(ranks)]
    return found


@pytest.mark.parametrize("ranks, case", [(n, c) for n in CASES for c in CASES[n]])
def test_case(reports, ranks, case):
    assert [report[case] for report in reports[ranks]] == ["passed"] * ranks


def test_the_others_name_a_rank_that_is_killed_in_a_step(tmp_path):
    """Without torchrun, which would kill them first."""
    command = [sys.executable, SCRIPT, tmp_path, "departure:died"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "WORLD_SIZE": "3"}
    environment["STORE"] = (tmp_path / "store").as_uri()
    ranks = [subprocess.Popen(command, env=environment | {"RANK": n}) for n in "012"]
    try:
        assert [rank.wait(600) for rank in ranks] == [0, 0, -signal.SIGKILL]
    finally:
        for rank in ranks:
            rank.kill()
    for rank in 0, 1:
        assert read_report(tmp_path, rank) == {"departure:died": "passed"}


def test_a_mesh_must_be_one():
    model = torch.nn.Linear(1, 1)
    with pytest.raises(graph_opt.Error, match="mesh must be a DeviceMesh, not dict"):
        graph_opt.TrainStep(model, torch.optim.SGD(model.parameters()), mesh={"dp": 2})
