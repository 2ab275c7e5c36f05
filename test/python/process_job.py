"""One rank of a job under torchrun. It writes how each named case has ended."""

import ctypes
import gc
import json
import os
import sys
import traceback
from functools import partial
from pathlib import Path

import pytest
import torch
import torch.distributed as dist
from eager_loop import train
from torch.distributed.device_mesh import init_device_mesh

import graph_opt
from graph_opt.training import placement

gc.set_threshold(20_000)  # As in conftest.py.
if library := os.environ.get("STAND_IN_LIBRARY"):
    ctypes.CDLL(library, os.RTLD_DEEPBIND)
RANK, RANKS = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
FOLDER = Path(sys.argv[1])
dist.init_process_group("gloo", os.environ.get("STORE"), world_size=RANKS, rank=RANK)
MESH = init_device_mesh("cpu", (RANKS,), mesh_dim_names=("dp",))
TrainStep = partial(graph_opt.TrainStep, mesh=MESH)
# These models are small.
placement._LEAST_SHARD_BYTES = 4


def share(batch, rank=RANK, ranks=RANKS):
    """Later ranks get more rows, and a small batch leaves the first ones none."""
    rows = len(next(iter(batch.values())))
    begin, end = (rows * n * (n + 1) // (ranks * (ranks + 1)) for n in (rank, rank + 1))
    own = {name: x[begin:end] for name, x in batch.items()}
    if "attention_mask" in own and end > begin:
        whole, length = (
            batch["attention_mask"].shape,
            own["attention_mask"].sum(1).max(),
        )
        own = {n: x[:, :length] if x.shape == whole else x for n, x in own.items()}
    return own


def assert_same_on_all(value):
    each = [None] * RANKS
    dist.all_gather_object(each, value)
    torch.testing.assert_close(each, [each[0]] * RANKS, rtol=0, atol=0)


def train_shares(model, batches, dtype, **options):
    step, results = train(TrainStep, model, map(share, batches), dtype, **options)
    assert_same_on_all(results)
    assert step.fallbacks == []
    return step, results


def run_cases(cases):
    with (FOLDER / str(RANK)).open("w", buffering=1) as report:
        for case in sys.argv[2:]:
            name, *arguments = case.split(":")
            try:
                cases[name](*arguments)
                outcome = "passed"
            except (Exception, pytest.fail.Exception):
                outcome = traceback.format_exc()
            print(json.dumps([case, outcome]), file=report)
