"""TrainStep on a mesh of processes on loopback follows one eager process."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from checkout import BUILD, SANITIZED, torchrun
from stand_in_link import link_stand_in
from torch.distributed.checkpoint import CheckpointException
from torch.distributed.checkpoint.format_utils import dcp_to_torch_save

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
        "parallel_llama:dp2-tp2:2",
        "parallel_llama:tp2-dp2:1:sharded",
        "parallel_resnet:dp2-tp2:sharded",
        "brief_weights:dp2-tp2:1",
        "save_parallel:dp2-tp2",
        "piped:dp2-pp2:gpt2:1f1b:sharded",
        "piped:pp2-tp2:llama:interleaved",
        "save_piped:pp4",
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
        "parallel_llama:tp2:1",
        "parallel_resnet:tp2",
        "parallel_experts:tp2",
        "shared_dropout",
        "bad_annotations",
        "brief_weights:dp2:2",
        "resume_from_meta:tp2",
        "resume_from_meta:dp2",
        "piped:pp2:t5:zero-bubble",
        "piped:pp2:unet:zero-bubble-v",
        "resume_piped:pp2",
        "piped_with_another_optimizer",
        *(
            f"piped_with_options:{kind}"
            for kind in ("float16", "limit", "resnet", "checkpointed")
        ),
        "bad_pipelines",
        "life_after_the_cut",
        "only_the_first_has_weights",
        "state_from_the_constructor",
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


def start_ranks(folder, ranks, *arguments, **variables):
    """Their exit codes. Unlike torchrun, this lets them outlive one that dies."""
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "WORLD_SIZE": str(ranks)}
    environment |= {"STORE": (folder / "store").as_uri(), **variables}
    command = [sys.executable, SCRIPT, folder, *arguments]
    started = [
        subprocess.Popen(command, env=environment | {"RANK": str(n)})
        for n in range(ranks)
    ]
    try:
        return [rank.wait(900) for rank in started]
    finally:
        for rank in started:
            rank.kill()


def test_the_others_name_a_rank_that_is_killed_in_a_step(tmp_path):
    assert start_ranks(tmp_path, 3, "departure:died") == [0, 0, -signal.SIGKILL]
    for rank in 0, 1:
        assert read_report(tmp_path, rank) == {"departure:died": "passed"}


def test_a_rank_that_is_killed_while_saving_leaves_the_last_checkpoint(tmp_path):
    assert start_ranks(tmp_path, 2, "dies_saving") == [0, -signal.SIGKILL]
    assert read_report(tmp_path, 0) == {"dies_saving": "passed"}
    dcp_to_torch_save(tmp_path / "first", tmp_path / "whole.pt")
    saved = torch.load(tmp_path / "whole.pt")["model"]
    torch.testing.assert_close(
        saved, dict(torch.load(tmp_path / "first-0.pt")), rtol=0, atol=0
    )
    assert any((tmp_path / "second").iterdir())
    with pytest.raises(CheckpointException, match="metadata"):
        dcp_to_torch_save(tmp_path / "second", tmp_path / "torn.pt")


@pytest.mark.skipif(SANITIZED, reason="ASan refuses RTLD_DEEPBIND")
def test_the_cuda_target_on_the_stand_in(tmp_path):
    library = link_stand_in(BUILD, tmp_path, BUILD / "lib")
    cases = [f"on_stand_in:{mesh}" for mesh in ("dp2", "tp2")] + ["fault_on_stand_in"]
    variables = {"STAND_IN_LIBRARY": str(library), "STAND_IN_NCCL": str(tmp_path)}
    assert start_ranks(tmp_path, 2, *cases, **variables) == [0, 0]
    for rank in 0, 1:
        assert read_report(tmp_path, rank) == dict.fromkeys(cases, "passed")


def test_a_mesh_must_be_one():
    model = torch.nn.Linear(1, 1)
    with pytest.raises(graph_opt.Error, match="mesh must be a DeviceMesh, not dict"):
        graph_opt.TrainStep(model, torch.optim.SGD(model.parameters()), mesh={"dp": 2})
