"""Stock models follow eager PyTorch through ten updates on padded batches."""

import functools

import pytest
import torch
from eager_loop import EagerStep, distances, train, train_exactly
from stock_models import STOCK, gpt2, llama, text

import graph_opt

# Rows and lengths. The third has fewer rows than micro-batches.
SHAPES = [(6, 9), (6, 12), (3, 7), (6, 14), (6, 9), (6, 5), (6, 11), (5, 8), (6, 16)]
SHAPES += [(1, 6)]
# These compute parts in f32 whatever their type, and so are judged as f32.
NARROW = {"llama", "qwen", "gpt2", "t5", "clip", "mixtral", "lora"}
SEEDS = range(4)


def draw(build, make_batch, seed, shapes=SHAPES):
    torch.manual_seed(seed)
    return build().train(), [make_batch(*shape) for shape in shapes]


@functools.cache
def allowances(build, make_batch, updates=10, **options):
    """Three times eager mode's worst distance from f64, for each result."""
    found = []
    for seed in SEEDS:
        model, batches = draw(build, make_batch, seed, SHAPES[:updates])
        exact = train_exactly(model, batches)
        _, own = train(EagerStep, model, batches, torch.float32, **options)
        found.append(distances(own, exact))
    return {name: 3 * max(each[name] for each in found) for name in found[0]}


def assert_within(actual, exact, limits):
    found = distances(actual, exact)
    wrong = {n: (d, limits(n)) for n, d in found.items() if not d <= limits(n)}
    assert not wrong


@pytest.mark.parametrize(
    "name, micro_batches",
    [(name, 1) for name in STOCK] + [(n, 4) for n, s in STOCK.items() if s.splits],
)
def test_ten_updates(name, micro_batches):
    stock, options = STOCK[name], {"micro_batches": micro_batches}
    model, batches = draw(stock.build, stock.batch, 0)
    exact = train_exactly(model, batches, name in NARROW, **options)
    dtype = torch.float32 if name in NARROW else torch.float64
    step, actual = train(graph_opt.TrainStep, model, batches, dtype, **options)
    if name in NARROW:
        assert_within(actual, exact, allowances(stock.build, stock.batch).get)
    else:
        assert_within(actual, exact, lambda _: 1e-9)
    assert step.fallbacks == []
    assert step.compilations == 2


def test_a_contrastive_loss_is_not_split():
    model, batches = draw(STOCK["clip"].build, STOCK["clip"].batch, 0, SHAPES[:1])
    with pytest.raises(graph_opt.Error, match="couples the samples"):
        train(graph_opt.TrainStep, model, batches, torch.float32, micro_batches=2)


def checkpointed_llama():
    model = llama(num_hidden_layers=2)
    model.gradient_checkpointing_enable()
    return model


def test_gradient_checkpointing():
    model, batches = draw(checkpointed_llama, text, 0, SHAPES[:2])
    exact = train_exactly(model, batches)
    step, actual = train(graph_opt.TrainStep, model, batches, torch.float32)
    assert_within(actual, exact, allowances(checkpointed_llama, text, 2).get)
    assert "graph.recompute" in str(step.module)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_autocast(dtype):
    model, batches = draw(gpt2, text, 0, SHAPES[:3])
    exact = train_exactly(model, batches)
    step, actual = train(
        graph_opt.TrainStep, model, batches, torch.float32, autocast=dtype
    )
    assert_within(actual, exact, allowances(gpt2, text, 3, autocast=dtype).get)
    assert ("xbf16>" if dtype == torch.bfloat16 else "xf16>") in str(step.module)


def test_from_torch_takes_keywords_and_the_models_own_loss():
    model, (batch,) = draw(gpt2, text, 0, SHAPES[:1])
    module = graph_opt.from_torch(model, batch, batch_dims={"labels": 0})
    loss, *rest = graph_opt.compile(module)(
        *model.parameters(), *model.buffers(), *batch.values()
    )
    expected = model(**batch).loss
    torch.testing.assert_close(loss, expected)
    gradients = torch.autograd.grad(expected, list(model.parameters()))
    torch.testing.assert_close(rest[: len(gradients)], gradients)


def test_torch_compile_adds_no_compilation_for_a_new_length():
    model, batches = draw(llama, text, 0, SHAPES[:2] + SHAPES[3:6])
    graph_opt.clear_caches()
    model.compile(backend="graph_opt")
    counts = []
    for batch in batches:
        model(**batch).loss.backward()
        counts.append(len(graph_opt.explain().graphs))
    assert counts == [2, 4, 4, 4, 4]
    assert not graph_opt.explain().fallbacks
