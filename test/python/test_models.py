"""Whole torchvision networks, optimized, against PyTorch.

Ties in ReLU and max pooling make f32 gradients chaotic. So the tight check is in
f64, and f32 results are measured against PyTorch's f64 ones.
"""

import copy
import functools
import re

import pytest
import torch
import torchvision
from eager_step import distance, eager_step, run_step
from printed import one_op_a_line

import graph_opt

OPTIONS = {
    "resnet50": {},
    "googlenet": {"aux_logits": False, "init_weights": True, "dropout": 0},
    "mobilenet_v2": {"dropout": 0},
}
GRADIENT_ADDS = {"resnet50": 16, "googlenet": 27, "mobilenet_v2": 10}
every_network = pytest.mark.parametrize("name", OPTIONS)
whole_and_split = pytest.mark.parametrize("micro_batches", [1, 4])


@functools.lru_cache(maxsize=1)
def network(name):
    torch.manual_seed(0)
    return torchvision.models.get_model(name, num_classes=10, **OPTIONS[name])


def batch(size, image_size, seed=0):
    torch.manual_seed(seed)
    return (torch.randn(size, 3, image_size, image_size),), torch.randint(10, (size,))


def exact_step(model, inputs, labels, micro_batches):
    model = copy.deepcopy(model).double()
    # PyTorch's f64 depthwise convolution starts its threads for every channel.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        images = inputs[0].double()
        return eager_step(model, (images,), labels, micro_batches=micro_batches)
    finally:
        torch.set_num_threads(threads)


def distances(model, actual, expected):
    """Of the loss, the gradients and the running statistics. Counters must be equal."""
    first_buffer = 1 + len(list(model.parameters()))
    statistics = []
    for pair in list(zip(actual, expected, strict=True))[first_buffer:]:
        if pair[1].is_floating_point():
            statistics.append(pair)
        else:
            assert torch.equal(*pair)
    return (
        distance(actual[:1], expected[:1]),
        distance(actual[1:first_buffer], expected[1:first_buffer]),
        distance(*zip(*statistics, strict=True)),
    )


@functools.cache
def f32_module(name, micro_batches):
    inputs, labels = batch(4 * micro_batches, 64)
    return graph_opt.from_torch(
        network(name), inputs, labels, micro_batches=micro_batches
    )


def gradient_adds(module):
    """Counts the sums of images that the backward pass makes."""
    text = one_op_a_line(module.to_text(locations=True))
    backward = set(re.findall(r'(#loc\d*) = loc\(".* \(backward\)"\)', text))
    adds = re.findall(
        r"graph\.add(?:_n)? .*tensor<(?:\d+x){4}f32> loc\((#loc\d*)\)", text
    )
    return sum(location in backward for location in adds)


@whole_and_split
@every_network
def test_gradient_adds_vanish(name, micro_batches):
    module = graph_opt.Module.parse(
        f32_module(name, micro_batches).to_text(locations=True)
    )
    assert gradient_adds(module) == GRADIENT_ADDS[name]
    module.run_passes("cudnn-inplace-aggregate")
    assert gradient_adds(module) == 0
    assert str(module).count(" acc ") == GRADIENT_ADDS[name]


@whole_and_split
@every_network
def test_f64_on_the_reference_target(name, micro_batches):
    model = copy.deepcopy(network(name)).double()
    (images,), labels = batch(2 * micro_batches, 48)
    inputs = (images.double(),)
    module = graph_opt.from_torch(model, inputs, labels, micro_batches=micro_batches)
    actual = run_step(module, model, inputs, labels, "reference", optimize=True)
    expected = exact_step(model, inputs, labels, micro_batches)
    assert all(d < 1e-9 for d in distances(model, actual, expected))


@whole_and_split
def test_f32_resnet50_on_the_cpu(micro_batches):
    model = copy.deepcopy(network("resnet50"))
    for block in model.modules():
        if isinstance(block, torchvision.models.resnet.Bottleneck):
            torch.nn.init.constant_(block.bn3.weight, 0.1)
    inputs, labels = batch(4 * micro_batches, 64)
    module = f32_module("resnet50", micro_batches)
    actual = run_step(module, model, inputs, labels, "cpu", optimize=True)
    expected = exact_step(model, inputs, labels, micro_batches)
    assert all(d < 5e-3 for d in distances(model, actual, expected))


@whole_and_split
@pytest.mark.parametrize("name", ["googlenet", "mobilenet_v2"])
def test_f32_within_three_times_pytorchs_error(name, micro_batches):
    model, worst = network(name), 0
    # PyTorch's error on MobileNetV2 is anything from 2e-5 to 1e-2, by which ties
    # happen to flip, so fewer seeds often miss its worst.
    for seed in range(6):
        inputs, labels = batch(4 * micro_batches, 64, seed)
        expected = exact_step(model, inputs, labels, micro_batches)
        theirs = eager_step(model, inputs, labels, micro_batches=micro_batches)
        worst = max(worst, distances(model, theirs, expected)[1])
    module = f32_module(name, micro_batches)
    actual = run_step(module, model, inputs, labels, "cpu", optimize=True)
    loss, gradients, statistics = distances(model, actual, expected)
    assert gradients < 3 * worst
    # The forward pass is continuous, so ties do not disturb it.
    assert loss < 1e-4
    assert statistics < 1e-4
