"""A network of 3-D convolutions, through the passes and to each target."""

import copy
import os
import re

import pytest
import torch
import torch.nn.functional as F
from checkout import GRAPH_RUN, STAND_IN, preloading, succeed
from eager_step import assert_matches_eager, distance, eager_step, run_step
from op_batch import FLOATS, TOLERANCES, OpBatch, in_types
from partitioned import run as run_on_ranks
from safetensors.torch import load_file, save_file
from test_ops_layers import add_volume_convolutions
from torch import nn

import graph_opt


class Network(nn.Module):
    """Two branches read one volume, and one filter is used twice."""

    def __init__(self):
        super().__init__()
        self.stem = nn.Conv3d(2, 4, 3, (1, 2, 2), 1)
        self.left = nn.Conv3d(4, 4, 3, padding=1, bias=False)
        self.right = nn.Conv3d(4, 4, (1, 3, 1), padding=(0, 1, 0), groups=2)
        self.head = nn.Linear(4, 3)

    def forward(self, x):
        x = self.stem(x).tanh()
        x = self.left((self.left(x) + self.right(x)).tanh())
        return self.head(x.mean((2, 3, 4)))


def make_case(dtype):
    torch.manual_seed(0)
    x = torch.randn(4, 2, 3, 6, 5, dtype=dtype)
    return Network().to(dtype), (x,), torch.tensor([0, 2, 1, 2])


def train(model, compute_gradients):
    """The losses of some steps."""
    optimizer = torch.optim.SGD(model.parameters(), 0.5)
    losses = []
    for _ in range(8):
        optimizer.zero_grad()
        losses.append(compute_gradients().detach().clone())
        optimizer.step()
    return torch.stack(losses)


def backward(forward, inputs, labels):
    loss = F.cross_entropy(forward(*inputs), labels)
    loss.backward()
    return loss


@pytest.mark.parametrize("way", ["from_torch", "torch.compile"])
def test_it_trains_as_in_pytorch(way):
    model, inputs, labels = make_case(torch.float32)
    eager = copy.deepcopy(model)
    if way == "from_torch":
        run = graph_opt.compile(graph_opt.from_torch(model, inputs, labels), "cpu")

        def step():
            loss, *gradients = run(*model.parameters(), *inputs, labels)
            for parameter, gradient in zip(model.parameters(), gradients, strict=True):
                parameter.grad = gradient
            return loss

        losses = train(model, step)
    else:
        torch._dynamo.reset()
        graph_opt.clear_caches()
        forward = torch.compile(model, backend="graph_opt", fullgraph=True)
        losses = train(model, lambda: backward(forward, inputs, labels))
        assert not graph_opt.explain().fallbacks
    expected = train(eager, lambda: backward(eager, inputs, labels))
    assert losses[-1] < 0.9 * losses[0]
    torch.testing.assert_close(losses, expected)
    torch.testing.assert_close(model.state_dict(), eager.state_dict())


def test_gradients_accumulate_in_the_library():
    model, inputs, labels = make_case(torch.float32)
    module = graph_opt.from_torch(model, inputs, labels)
    module.run_passes("graph-optimize")
    for gradient in ("input", "filter"):
        assert re.search(rf"graph.conv3d_backprop_{gradient} .* acc %", str(module))
    actual = run_step(module, model, inputs, labels, "cpu")
    assert distance(actual, eager_step(model, inputs, labels)) < 1e-5


def test_micro_batches():
    assert_matches_eager(*make_case(torch.float64), micro_batches=3)


def test_data_parallelism():
    model, inputs, labels = make_case(torch.float64)
    module = graph_opt.from_torch(model, inputs, labels)
    actual = run_on_ranks(module, [*model.parameters(), *inputs, labels], 2)
    torch.testing.assert_close(actual, eager_step(model, inputs, labels))
    module.run_passes("step-parallel{devices=2}")
    assert re.search(r"graph.conv3d .* -> tensor<2x4x3x3x3xf64>", str(module))


def run_on_stand_in(text, inputs, target, folder):
    given, made = folder / "in", folder / target
    save_file({str(n): x.clone() for n, x in enumerate(inputs)}, given)
    flags = f"--target={target}", f"--inputs={given}", f"--outputs={made}"
    succeed(GRAPH_RUN, "-", *flags, input=text, env=os.environ | preloading(STAND_IN))
    return load_file(made)


@pytest.mark.parametrize("format", ["NCDHW", "NDHWC"])
@in_types(FLOATS)
def test_cudnn_on_the_stand_in(dtype, format, tmp_path):
    ops = OpBatch(dtype)
    add_volume_convolutions(ops, format)
    text, inputs = ops.spell()
    lowered = graph_opt.Module.parse(text)
    lowered.run_passes("convert-graph-to-cudnn")
    assert "cudnnConvolutionBackwardFilter" in str(lowered)
    actual, expected = (
        run_on_stand_in(text, inputs, target, tmp_path)
        for target in ("cuda", "reference")
    )
    assert actual.keys() == expected.keys()
    for name, values in expected.items():
        error = (actual[name].double() - values.double()).norm()
        assert error <= TOLERANCES[dtype] * values.double().norm(), name
