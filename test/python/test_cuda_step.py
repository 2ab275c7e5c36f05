"""A small whole ResNet step through the CUDA runtime, on the stand-in."""

import os
import re
from dataclasses import replace

import pytest
import torch
from benchmark_cases import FULL, make_resnet
from checkout import GRAPH_RUN, STAND_IN, preloading, succeed
from decoder import Decoder, next_token_loss, token_batch
from printed import one_op_a_line
from resnet import Bottleneck
from safetensors.torch import load_file, save_file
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
    text = one_op_a_line(step)
    # A kernel that yields what it reads, with its axes in another order.
    transpose = r"\{\s+\^bb0\(%in: f32, %out: f32\):\s+linalg.yield %in "
    cells = re.findall(r"func.func private @cell.*?\n  \}", text, re.DOTALL)
    assert len(cells) == 2 and re.search(transpose, text)
    for cell in cells:
        assert not re.search(
            r"ins\(\S+ : memref<(\d+x){4}f32>\)[^{]*" + transpose, cell
        )


def make_decoder_step(dtype, length=64):
    model = Decoder(layers=1, width=64, heads=2, vocabulary=200, context=length)
    inputs, labels = token_batch(model, 2, length)
    return model.to(dtype), inputs, labels


def test_a_decoder_step_matches_pytorch(tmp_path):
    model, inputs, labels = make_decoder_step(torch.float64, length=12)
    labels[:, 8:] = -100
    step = graph_opt.from_torch(model, inputs, labels, next_token_loss)
    given = [*model.parameters(), *inputs, labels]
    save_file({str(n): x.detach() for n, x in enumerate(given)}, tmp_path / "in")
    files = f"--inputs={tmp_path / 'in'}", f"--outputs={tmp_path / 'out'}"
    run_on_stand_in(step, "--passes=graph-optimize", *files)
    loss = next_token_loss(model(*inputs), labels)
    results = load_file(tmp_path / "out")
    for n, exact in enumerate([loss, *torch.autograd.grad(loss, given[:-2])]):
        torch.testing.assert_close(results[str(n)], exact, rtol=1e-9, atol=1e-14)


def make_narrow_resnet50_step():
    work = make_resnet(replace(FULL, step_batch=32, image_size=96, width=16))
    return graph_opt.from_torch(work.model, (work.inputs,), work.labels)


def make_bf16_decoder_step():
    return graph_opt.from_torch(*make_decoder_step(torch.bfloat16), next_token_loss)


@pytest.mark.parametrize("make", [make_narrow_resnet50_step, make_bf16_decoder_step])
def test_the_kernels_that_move_the_bytes_waste_few(make, monkeypatch):
    monkeypatch.setenv("STAND_IN", "traffic,skip-products")
    printed = run_on_stand_in(make(), "--passes=graph-optimize")
    launches = [
        (int(touched), int(least))
        for touched, least in re.findall(r"touched (\d+) least (\d+)", printed)
    ]
    frugal = sum(least for touched, least in launches if touched <= 1.25 * least)
    assert frugal >= 0.9 * sum(least for _, least in launches) > 0


@pytest.mark.parametrize("adds", [0, 1])
def test_the_fused_batch_norm_calls_of_release_0_1_still_run(adds, tmp_path):
    image, vector, room = "tensor<2x3x5x8xf32>", "tensor<8xf32>", "tensor<64xi8>"
    options = f"""{{add = {adds}, relu = 1, format = "NHWC", epsilon = 1.0e-5,
        momentum = 0.1}}"""
    z, with_z = ", %z" * adds, ", !x" * adds
    text = f"""!x = {image}
!c = {vector}
!r = {room}
graph.func @main(%x: !x, %z: !x, %dy: !x, %c: !c) -> (!x, !x, !x, !x, !c, !c) {{
  %a:5 = graph.batch_norm_with_add_and_activation %x, %c, %c, %c, %c
      {"plus %z" * adds} format NHWC
      : (!x, !c, !c, !c, !c{with_z}) -> (!x, !c, !c, !c, !c)
  %da:4 = graph.batch_norm_grad_with_add_and_activation %dy, %x, %c, %a#1, %a#2, %a#0
      format NHWC : (!x, !x, !c, !c, !c, !x) -> (!x, !c, !c, !x)
  %i = tensor.empty() : !x
  %v = tensor.empty() : !c
  %r = tensor.empty() : !r
  %b:6 = graph_rt.call "cudnnBatchNormalizationForwardTrainingEx" {options}
      ins(%x, %c, %c, %c, %c{z} : !x, !c, !c, !c, !c{with_z})
      outs(%i, %v, %v, %v, %v, %r : !x, !c, !c, !c, !c, !r) -> !x, !c, !c, !c, !c, !r
  %db:{3 + adds} = graph_rt.call "cudnnBatchNormalizationBackwardEx" {options}
      ins(%dy, %x, %c, %b#1, %b#2, %c, %b#5, %b#0 : !x, !x, !c, !c, !c, !c, !r, !x)
      outs(%i, %v, %v{", %i" * adds} : !x, !c, !c{with_z}) -> !x, !c, !c{with_z}
  graph.return %a#0, %b#0, %da#0, %db#0, %da#1, %db#1 : !x, !x, !x, !x, !c, !c
}}"""
    run_on_stand_in(text, f"--outputs={tmp_path / 'out'}")
    results = load_file(tmp_path / "out")
    for n in (0, 2, 4):
        torch.testing.assert_close(results[str(n + 1)], results[str(n)])
