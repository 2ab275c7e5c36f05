"""TrainStep and torch.compile on a real GPU. Without one, all of these are skipped."""

import copy
from functools import partial

import pytest
import torch
from eager_loop import EagerStep, adamw, distances, moved, train, train_exactly
from stock_models import STOCK, gpt2, llama, text
from test_train_step_models import (
    NARROW,
    SEEDS,
    SHAPES,
    allowances,
    assert_within,
    checkpointed_llama,
    draw,
)
from torch.profiler import ProfilerActivity

import graph_opt

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
train_on_gpu = partial(train, graph_opt.TrainStep, device="cuda")


@pytest.fixture(autouse=True)
def strict_f32():
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        yield


def list_events(function):
    activities = [ProfilerActivity.CPU, ProfilerActivity.CUDA]
    with torch.profiler.profile(activities=activities) as recording:
        function()
        torch.cuda.synchronize()
    return " ".join(event.name for event in recording.events())


def make_step():
    model, (batch,) = draw(gpt2, text, 0, [(4, 16)])
    step = graph_opt.TrainStep(model.cuda(), adamw(model))
    return step, moved(batch, "cuda")


@pytest.mark.parametrize(
    "name, micro_batches", [(name, 1) for name in STOCK] + [("llama", 4), ("unet", 4)]
)
def test_stock_models_follow_eager_mode(name, micro_batches):
    stock, options = STOCK[name], {"micro_batches": micro_batches}
    model, batches = draw(stock.build, stock.batch, 0, SHAPES[:4])
    exact = train_exactly(model, batches, name in NARROW, **options)
    dtype = torch.float32 if name in NARROW else torch.float64
    step, actual = train_on_gpu(model, batches, dtype, **options)
    if name in NARROW:
        limits = allowances(stock.build, stock.batch, 4, device="cuda")
        assert_within(actual, exact, limits.get)
    else:
        assert_within(actual, exact, lambda _: 1e-9)
    assert step.fallbacks == []


def wide_llama():
    return llama(hidden_size=128, max_position_embeddings=256)


def wide_gpt2():
    return gpt2(n_embd=128, n_positions=256)


@pytest.mark.parametrize("lengths", [(128, 128, 128), (72, 131, 97)], ids=str)
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16], ids=str)
@pytest.mark.parametrize("build", [wide_llama, wide_gpt2])
def test_autocast_on_padded_rows(build, dtype, lengths):
    shapes, own = [(4, length) for length in lengths], []
    for seed in reversed(SEEDS):
        model, batches = draw(build, text, seed, shapes)
        exact = train_exactly(model, batches)
        eager = train(EagerStep, model, batches, torch.float32, "cuda", autocast=dtype)
        own.append(distances(eager[1], exact))
    _, actual = train_on_gpu(model, batches, torch.float32, autocast=dtype)
    assert_within(actual, exact, lambda name: 3 * max(each[name] for each in own))


def test_gradient_checkpointing():
    model, batches = draw(checkpointed_llama, text, 0, SHAPES[:2])
    _, actual = train_on_gpu(model, batches, torch.float32)
    limits = allowances(checkpointed_llama, text, 2, device="cuda")
    assert_within(actual, train_exactly(model, batches), limits.get)


def test_dropout_has_the_masks_of_the_cpu():
    runs = []
    for device in "cpu", "cuda":
        model, batches = draw(partial(gpt2, dropout=0.2), text, 0, SHAPES[:1])
        runs.append(
            train(graph_opt.TrainStep, model, batches * 5, torch.float64, device)[1]
        )
    assert_within(*runs, lambda _: 1e-5)


def test_a_step_on_the_same_tensors_is_replayed():
    step, batch = make_step()
    for _ in range(4):
        step(**batch)
    assert "GraphLaunch" in list_events(lambda: step(**batch))


def test_bad_data_is_reported_and_changes_nothing():
    step, batch = make_step()
    for _ in range(4):
        step(**batch)
    before = copy.deepcopy((step.model.state_dict(), step.optimizer.state_dict()))
    label = batch["labels"][0, 3].clone()
    batch["labels"][0, 3] = 1000
    with pytest.raises(graph_opt.Error, match="1000 is out of range"):
        step(**batch)
        step.synchronize()
    after = step.model.state_dict(), step.optimizer.state_dict()
    torch.testing.assert_close(after[0], before[0], rtol=0, atol=0)
    torch.testing.assert_close(after[1]["state"], before[1]["state"], rtol=0, atol=0)
    batch["labels"][0, 3] = label
    assert step(**batch).isfinite()
    step.synchronize()


@pytest.mark.parametrize("name", ["llama", "efficientnet", "vit"])
def test_torch_compile_on_another_stream(name):
    def compiled(model, *arguments, **options):
        model.compile(backend="graph_opt")
        return EagerStep(model, *arguments, **options)

    stock = STOCK[name]
    model, batches = draw(stock.build, stock.batch, 0, SHAPES[:3])
    graph_opt.clear_caches()
    dtype = torch.float32 if name in NARROW else torch.float64
    with torch.cuda.stream(torch.cuda.Stream()):
        _, actual = train(compiled, model, batches, dtype, "cuda")
    exact = train_exactly(model, batches, name in NARROW)
    if name in NARROW:
        limits = allowances(stock.build, stock.batch, 3, device="cuda")
        assert_within(actual, exact, limits.get)
    else:
        assert_within(actual, exact, lambda _: 1e-9)
    assert {graph.target for graph in graph_opt.explain().graphs} == {"cuda"}


def test_a_call_goes_into_the_callers_graph():
    def function(x, w):
        return (x @ w).tanh().softmax(-1)

    x, w = torch.randn(2, 64, 64, device="cuda", dtype=torch.float64)
    compiled, graph = (
        torch.compile(function, backend="graph_opt"),
        torch.cuda.CUDAGraph(),
    )
    compiled(x, w)
    with torch.cuda.graph(graph):
        y = compiled(x, w)
    x.mul_(2)
    graph.replay()
    torch.testing.assert_close(y, function(x, w))


def test_a_primitive_of_pytorchs_runs_between_our_kernels():
    def loss(model, x):
        return torch.fft.rfft(model(x).tanh()).abs().sum()

    torch.manual_seed(0)
    model, batches = torch.nn.Linear(8, 8), [{"x": torch.randn(4, 8)}] * 3
    step, actual = train_on_gpu(model, batches, torch.float64, loss_fn=loss)
    exact = train_exactly(model, batches, False, loss_fn=loss)
    assert_within(actual, exact, lambda _: 1e-9)
    assert step.fallbacks
