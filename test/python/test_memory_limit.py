"""A memory limit holds for real runs, and changes no result."""

import functools
import re

import numpy as np
import pytest
import torch
import torchvision
from decoder import Decoder, next_token_loss, token_batch
from torch.export import Dim

import graph_opt


@functools.cache
def decoder(micro_batches=1, dynamic=False):
    """A step with dropout, its weights, and what makes a batch."""
    torch.manual_seed(0)
    model = Decoder(layers=3, width=32, context=96, dropout=0.1)
    shapes = ({0: Dim("rows"), 1: Dim("length", max=96)},) if dynamic else None
    module = graph_opt.from_torch(
        model, *token_batch(model, 8, 96), next_token_loss, micro_batches, shapes
    )

    def draw(rows=8, length=96):
        (tokens,), labels = token_batch(model, rows, length)
        return *model.parameters(), tokens, labels

    return module, draw


@functools.cache
def resnet(micro_batches=1):
    torch.manual_seed(0)
    block = torchvision.models.resnet.BasicBlock
    model = torch.nn.Sequential(
        torch.nn.Conv2d(3, 8, 3),
        *(block(8, 8) for _ in range(4)),
        torch.nn.AdaptiveAvgPool2d(1),
        torch.nn.Flatten(),
    )
    images, labels = torch.randn(8, 3, 34, 34), torch.arange(8)
    module = graph_opt.from_torch(model, (images,), labels, None, micro_batches)
    return module, lambda: (*model.parameters(), *model.buffers(), images, labels)


def find_least(module, **options):
    with pytest.raises(graph_opt.Error, match="limit of 1 bytes cannot be") as raised:
        graph_opt.compile(module, memory_limit=1, **options)
    return int(re.search(r"the least that can be is (\d+)", str(raised.value))[1])


def call(run, inputs):
    run.seed(7)
    return run(*inputs)


def assert_same(actual, expected):
    """Another fusion may round otherwise. Another mask would move far more."""
    largest = max(float(want.abs().max()) for want in expected[1:])
    for got, want in zip(actual, expected, strict=True):
        assert (got - want).abs().max() <= 1e-5 * want.abs().max() + 1e-8 * largest


def count_choices(run):
    return sum(remark.pass_name == "recompute" for remark in run.remarks)


@pytest.mark.parametrize("micro_batches", [1, 4])
@pytest.mark.parametrize("step", [decoder, resnet])
def test_limits_down_to_the_least(step, micro_batches):
    module, draw = step(micro_batches)
    free = graph_opt.compile(module)
    expected, least = call(free, draw()), find_least(module)
    assert least < 0.75 * free.peak_bytes
    choices = []
    for limit in ((least + free.peak_bytes) // 2, least):
        run = graph_opt.compile(module, memory_limit=limit)
        assert_same(call(run, draw()), expected)
        assert run.peak_bytes <= limit
        choices.append(count_choices(run))
    assert 0 < choices[0] < choices[1]


def test_a_limit_that_holds_anyway_changes_nothing():
    module, draw = resnet()
    free = graph_opt.compile(module)
    free(*draw())
    run = graph_opt.compile(module, memory_limit=free.peak_bytes)
    run(*draw())
    assert run.peak_bytes == free.peak_bytes
    assert count_choices(run) == 0


@pytest.mark.parametrize("micro_batches", [1, 4])
def test_any_sizes_up_to_the_planned_ones(micro_batches):
    module, draw = decoder(micro_batches, dynamic=True)
    free, least = graph_opt.compile(module), find_least(module)
    run = graph_opt.compile(module, memory_limit=least)
    for sizes in [(3, 50), (8, 96), (1, 2), (7, 95), (5, 96), (8, 33), (8, 96)]:
        assert_same(call(run, draw(*sizes)), call(free, draw(*sizes)))
        assert run.peak_bytes <= least
    assert least < 0.75 * free.peak_bytes
    # Past them, buffers spill out of their rooms.
    assert_same(call(run, draw(13, 96)), call(free, draw(13, 96)))
    assert run.peak_bytes > least


@pytest.mark.parametrize("options", [{"target": "reference"}, {"ranks": 2}])
def test_other_targets_and_ranks(options):
    module, draw = decoder()
    free, least = graph_opt.compile(module, **options), find_least(module, **options)
    run = graph_opt.compile(module, memory_limit=least, **options)
    assert_same(call(run, draw()), call(free, draw()))
    assert run.peak_bytes <= least < free.peak_bytes


def test_a_second_compilation_skips_the_search(tmp_path):
    module, _ = resnet()
    least = find_least(module)
    first, second, other = (
        graph_opt.compile(module, memory_limit=limit, cache=tmp_path)
        for limit in (least, least, 100 * least)
    )
    assert [run.from_cache for run in (first, second, other)] == [False, True, False]
    assert count_choices(second) == count_choices(first) > 0


def doubling(mark):
    return graph_opt.Module.parse(f"""
        graph.func @main(%x: tensor<?xf32> {mark}) -> tensor<?xf32> {{
          %y = graph.add %x, %x : tensor<?xf32>
          graph.return %y : tensor<?xf32>
        }}""")


def test_a_dynamic_result_counts():
    module = doubling("{graph.planned = array<i64: 1024>}")
    assert find_least(module) == 4096
    run = graph_opt.compile(module, memory_limit=4096)
    for size in (1024, 0, 5):
        assert run(np.ones(size, np.float32))[0].tolist() == [2] * size
    assert run.peak_bytes == 4096


def test_dynamic_sizes_must_be_planned():
    with pytest.raises(graph_opt.Error, match=r"argument 0.*no mark 'graph\.planned'"):
        graph_opt.compile(doubling(""), memory_limit=2**30)


@pytest.mark.parametrize("limit", [-1, 1.5, "1 GiB", True, 2**63])
def test_a_limit_is_a_number_of_bytes(limit):
    with pytest.raises(graph_opt.Error, match="must be a number of bytes"):
        graph_opt.compile(doubling(""), memory_limit=limit)
