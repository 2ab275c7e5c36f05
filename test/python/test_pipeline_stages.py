"""Pipelines on thread ranks, against eager mode and against one device."""

import copy
import functools
import json
import random

import pytest
import torch
from stock_models import UNet, gpt2, llama, segments, t5, text, translation
from torch import nn

import graph_opt

SCHEDULES = ["gpipe", "1f1b", "interleaved", "zero-bubble", "zero-bubble-v"]
MODELS = {
    "gpt2": (gpt2, text),
    "t5": (t5, translation),
    "unet": (UNet, segments),
    "dropout": (lambda: gpt2(dropout=0.3), text),
    "llama": (lambda: llama(num_hidden_layers=2), text),
}
pytestmark = pytest.mark.filterwarnings("error:.*leaves its schedule")


class Positional(nn.Module):
    def __init__(self, model, names):
        super().__init__()
        self.model, self.names = model, names

    def forward(self, *tensors):
        output = self.model(**dict(zip(self.names, tensors, strict=True)))
        return getattr(output, "loss", output)


@functools.cache
def stock(name):
    """The step, its arguments, and its results on one device."""
    torch.manual_seed(0)
    build, make_batch = MODELS[name]
    batch = make_batch(8, 7)
    model = Positional(build().double().train(), list(batch))
    inputs = [x.double() if x.is_floating_point() else x for x in batch.values()]
    module = graph_opt.from_torch(model, tuple(inputs), micro_batches=4)
    arguments = [*model.parameters(), *model.buffers(), *inputs]
    return module, arguments, run(module, arguments)


def run(module, arguments, **options):
    program = graph_opt.compile(module, **options)
    program.seed(1)
    return program(*arguments)


def piped(module, **options):
    module = copy.copy(module)
    module.shard(**options)
    return module


def assert_matches(actual, expected):
    # The stock models' losses are in f32.
    torch.testing.assert_close(actual, expected, rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize("stages", [2, 4])
@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("name", ["gpt2", "t5", "unet"])
def test_stock_models(name, schedule, stages):
    module, arguments, expected = stock(name)
    ranks = stages // 2 if schedule in ("interleaved", "zero-bubble-v") else stages
    module = piped(module, stages=stages, schedule=schedule)
    assert_matches(run(module, arguments, ranks=ranks), expected)


@pytest.mark.parametrize("schedule", ["1f1b", "zero-bubble-v"])
def test_dropout_does_not_depend_on_the_schedule(schedule):
    module, arguments, expected = stock("dropout")
    module = piped(module, devices=2, schedule=schedule)
    assert_matches(run(module, arguments, ranks=2), expected)


@pytest.mark.parametrize("sharded", [False, True])
def test_three_kinds_of_parallelism(sharded):
    module, arguments, expected = stock("llama")
    layouts = {"*.[qkv]_proj": ("tp", None), "*.o_proj": (None, "tp")}
    options = {"shard_optimizer": True, "shard_threshold": 0} if sharded else {}
    mesh = {"pp": 2, "dp": 2, "tp": 2}
    module = piped(module, annotations=layouts, mesh=mesh, **options)
    assert_matches(run(module, arguments, ranks=8), expected)


class Tangle(nn.Module):
    """Layers with skips, shared and frozen weights, and a mask."""

    def __init__(self, chance):
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(5, 5) for _ in range(10))
        self.skips = [chance.randrange(-2, number + 1) for number in range(10)]
        first, second = chance.sample(list(self.layers), 2)
        second.weight = first.weight
        self.layers[: chance.randrange(4)].requires_grad_(False)

    def forward(self, x, mask):
        seen = [x]
        for layer, skip in zip(self.layers, self.skips, strict=True):
            y = layer(seen[-1]).tanh()
            seen.append(y * mask if skip < 0 else y + seen[skip] * y)
        return (seen[-1] * mask).square().sum() / mask.sum()


@pytest.mark.parametrize("seed", range(12))
def test_random_programs(seed):
    chance = random.Random(seed)
    torch.manual_seed(seed)
    model, schedule = Tangle(chance).double(), SCHEDULES[seed % 5]
    ranks, parts = chance.choice([2, 3, 4]), chance.choice([1, 2, 3, 5, 7])
    stages = ranks * (2 if schedule in ("interleaved", "zero-bubble-v") else 1)
    if seed % 3:
        stages = [
            f"layers.{n}" for n in sorted(chance.sample(range(1, 10), stages - 1))
        ]

    def draw(rows, length):
        mask = (torch.rand(rows, length, 1) < 0.7).double()
        return torch.randn(rows, length, 5).double() * mask, mask

    sizes = {0: torch.export.Dim("rows"), 1: torch.export.Dim("length")}
    free = (sizes, sizes) if seed % 2 else None
    module = graph_opt.from_torch(
        model, draw(2 * parts, 3), micro_batches=parts, dynamic_shapes=free
    )
    module.shard(devices=ranks, stages=stages, schedule=schedule)
    inputs = draw(4, 6) if free else draw(2 * parts, 3)
    loss = model(*inputs)
    loss.backward()
    expected = (loss.detach(), *(x.grad for x in model.parameters()))
    actual = run(module, [*model.parameters(), *inputs], ranks=ranks, optimize=seed < 8)
    torch.testing.assert_close(actual, expected, rtol=1e-10, atol=1e-12)
    module.run_passes("graph-optimize,graph-verify-schedule")


@pytest.mark.parametrize("ranks", [2, 4, 8])
@pytest.mark.parametrize("schedule", SCHEDULES)
def test_simulated_makespans(schedule, ranks, tmp_path):
    """A rank takes a second for each of F, B and W; the papers give the bubbles."""
    parts, paired = 2 * ranks, schedule in ("interleaved", "zero-bubble-v")
    machine = "compute-rate=2048 memory-bandwidth=1e30 link-bandwidth=1e30"
    machine += " link-latency=0"
    stages = ranks * (2 if paired else 1)
    types = "(!t, !t) -> !t"
    count = 2 * ranks
    weights = ", ".join(f"%w{n}" for n in range(count))
    typed = ", ".join(f"%w{n}: !t" for n in range(count))
    several = ", ".join(["!t"] * count)
    cell = [
        f"%h{n + 1} = graph.matmul %h{n}, %w{n} {{graph.stage = {n * stages // count}}}"
        f" : {types}"
        for n in range(count)
    ]
    cell.append(f"%d{count} = graph.neg %h{count} : !t")
    for n in reversed(range(count)):
        cell.append(f"%d{n} = graph.matmul %d{n + 1}, %w{n} transpose_b : {types}")
        cell.append(f"%g{n} = graph.matmul %h{n}, %d{n + 1} transpose_a : {types}")
    gradients = ", ".join(f"%g{n}" for n in range(count))
    calls = [
        f"%r{m}:{count + 2} = graph.call @cell(%x{m}, {weights}) {{graph.micro = {m}}}"
        f" : (!t, {several}) -> (!t, !t, {several})"
        for m in range(parts)
    ]
    calls += [
        f"%s{n} = graph.add_n {', '.join(f'%r{m}#{n}' for m in range(parts))} : !t"
        for n in range(count + 2)
    ]
    lines = [
        "!t = tensor<8x8xf32>",
        f"graph.func private @cell(%h0: !t, {typed}) -> (!t, !t, {several})",
        "attributes {no_inline} {",
        *cell,
        f"graph.return %h{count}, %d0, {gradients} : !t, !t, {several} }}",
        f"graph.func @main({typed}, {', '.join(f'%x{m}: !t' for m in range(parts))})",
        f"-> (!t, !t, {several}) {{",
        *calls,
        f"graph.return {', '.join(f'%s{n}' for n in range(count + 2))}",
        f": !t, !t, {several} }}",
    ]
    module = graph_opt.Module.parse("\n".join(lines))
    module.run_passes(
        f"split-stages{{schedule={schedule}}},schedule-pipeline{{{machine}}},"
        f"graph-verify-schedule,graph-simulate{{{machine} trace={tmp_path}/trace}}"
    )
    trace = json.loads((tmp_path / "trace").read_text())
    figures = trace["otherData"]
    lost = {"interleaved": 1.5, "zero-bubble": 1, "zero-bubble-v": 0.5}.get(schedule, 3)
    step = 3 * parts + lost * (ranks - 1)
    assert figures["step"] == pytest.approx(step)
    assert figures["bubble"] == pytest.approx(1 - 3 * parts / step)
    assert [own["rank"] for own in figures["ranks"]] == list(range(ranks))

    last = "_weights" if "zero" in schedule else "_backward"
    held, most = [0] * ranks, 0
    for call in (x for x in trace["traceEvents"] if x.get("cat") == "call"):
        held[call["pid"]] += ("_forward" in call["name"]) - (last in call["name"])
        most = max(most, *held)
    assert most / (stages // ranks) == (parts if schedule == "gpipe" else ranks)
