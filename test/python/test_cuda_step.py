"""A small whole ResNet step through the CUDA runtime, on the stand-in."""

import os
import re

import pytest
import torch
from checkout import GRAPH_RUN, STAND_IN, preloading, succeed
from resnet import Bottleneck
from torch import nn

import graph_opt


def make_step(dtype, micro_batches):
    model = nn.Sequential(
        nn.Conv2d(3, 4, 7, 2, 3, bias=False),
        nn.BatchNorm2d(4),
        nn.ReLU(),
        nn.MaxPool2d(3, 2, 1),
        Bottleneck(4, 2, 1),
        Bottleneck(8, 2, 1),
        Bottleneck(8, 4, 2),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(16, 5),
    ).to(dtype)
    images, labels = torch.zeros(8, 3, 24, 24, dtype=dtype), torch.zeros(8).long()
    return graph_opt.from_torch(model, (images,), labels, micro_batches=micro_batches)


def run_on_stand_in(step, *flags):
    command = [GRAPH_RUN, "-", "--target=cuda", *flags]
    return succeed(*command, input=str(step), env=os.environ | preloading(STAND_IN))


@pytest.mark.parametrize(
    "dtype, micro_batches, rtol", [(torch.float32, 1, 1e-5), (torch.float64, 4, 1e-9)]
)
def test_optimized_step_matches_the_reference(dtype, micro_batches, rtol):
    step = make_step(dtype, micro_batches)
    flags = ["--check=graph-optimize", "--check-target=reference", f"--rtol={rtol}"]
    assert "relative L2" in run_on_stand_in(step, *flags)


def test_closed_micro_batches_transpose_nothing():
    """Only the step's own images, weights and gradients change their layout."""
    step = make_step(torch.float32, 4)
    step.run_passes("graph-optimize,convert-graph-to-cudnn")
    text = str(step)
    # A kernel that yields what it reads, with its axes in another order.
    transpose = r"\{\s+\^bb0\(%in: f32, %out: f32\):\s+linalg.yield %in "
    cells = re.findall(r"func.func private @cell.*?\n  \}", text, re.DOTALL)
    assert len(cells) == 2 and re.search(transpose, text)
    for cell in cells:
        assert not re.search(
            r"ins\(\S+ : memref<(\d+x){4}f32>\)[^{]*" + transpose, cell
        )
