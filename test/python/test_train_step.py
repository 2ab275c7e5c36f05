"""What TrainStep takes, returns, notices and refuses."""

import copy
import io
import os
import pty
import re
import sys
from collections import UserDict
from dataclasses import dataclass
from functools import partial

import pytest
import torch
import torch.nn.functional as F
from checkout import succeed
from eager_loop import EagerStep
from resource_caps import spare_memory, without_sanitizer
from stock_models import gpt2, text
from torch import nn
from torch.distributions import Bernoulli
from torch.nn.utils.rnn import pack_padded_sequence

import graph_opt


def classify(model, x, y):
    return F.cross_entropy(model(x), y)


def draw(rows=6):
    return torch.randn(rows, 4).double(), torch.randint(3, (rows,))


def network(*middle):
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(4, 8), *middle, nn.Tanh(), nn.Linear(8, 3)).double()


def sgd(model):
    return torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9, weight_decay=0.1)


class Pair:
    """Takes each step in both ways, and compares."""

    def __init__(self, model, loss_fn=classify, **options):
        self.models = model, copy.deepcopy(model)
        self.step = graph_opt.TrainStep(model, sgd(model), loss_fn, **options)
        self.eager = EagerStep(self.models[1], sgd(self.models[1]), loss_fn)

    def __call__(self, *args, **kwargs):
        actual, expected = self.step(*args, **kwargs), self.eager(*args, **kwargs)
        torch.testing.assert_close(actual, expected, rtol=1e-10, atol=1e-12)
        states = (model.state_dict() for model in self.models)
        torch.testing.assert_close(*states, rtol=1e-10, atol=1e-12)
        return self.step.compilations


@pytest.mark.parametrize("micro_batches", [1, 4])
def test_it_returns_what_the_loss_function_does(micro_batches):
    def loss_fn(model, x, y):
        scores = model(x)
        right = (scores.argmax(1) == y).sum()
        return F.cross_entropy(scores, y), {"scores": scores, "right": right}, "text"

    model = network()
    step = graph_opt.TrainStep(model, sgd(model), loss_fn, micro_batches=micro_batches)
    for rows in (6, 9, 1):
        batch = draw(rows)
        expected = loss_fn(model, *batch)
        for actual in (step.evaluate(*batch), step(*batch)):
            torch.testing.assert_close(actual[:2], expected[:2])
            assert actual[2] == "text" and not actual[1]["scores"].requires_grad


def test_the_mean_of_the_parts_serves_any_rows():
    def loss_fn(model, x):
        return model(x).logsumexp(0).sum()

    model = network()
    step = graph_opt.TrainStep(
        model, sgd(model), loss_fn, micro_batches=2, micro_loss="mean"
    )
    for rows in (6, 9, 4, 1):
        x = draw(rows)[0]
        losses = [loss_fn(model, part) for part in x.tensor_split(min(2, rows))]
        torch.testing.assert_close(step(x), sum(losses) / len(losses))
    assert step.compilations == 2


@dataclass
class Record:
    x: torch.Tensor
    more: UserDict


def test_tensors_in_records_and_mappings_are_arguments():
    pair = Pair(network(), lambda model, r: classify(model, r.x, r.more["y"]))
    for _ in range(2):
        x, y = draw()
        assert pair(Record(x, UserDict(y=y))) == 1


def test_a_change_of_mode_is_noticed():
    pair = Pair(network(nn.BatchNorm1d(8)))
    for mode, compilations in (True, 1), (False, 2), (True, 2):
        for model in pair.models:
            model[1].train(mode)
        assert pair(*draw()) == compilations


def test_a_change_of_the_model_is_noticed():
    pair = Pair(network(nn.LeakyReLU(0.1)))
    changes = [
        lambda model: None,
        lambda model: model[0].weight.requires_grad_(False),
        lambda model: setattr(model[1], "negative_slope", 0.5),
        lambda model: model[0].register_forward_hook(lambda _, x, y: 2 * y),
        lambda model: model.__setitem__(2, nn.Sigmoid()),
    ]
    for count, change in enumerate(changes, 1):
        for model in pair.models:
            change(model)
            model.notes = count  # The forward pass does not read this.
        assert pair(*draw()) == count
        pair.models[0].notes = None
        assert pair(*draw()) == count


def test_a_change_of_a_python_number_is_noticed():
    factor = 1.0
    pair = Pair(network(), lambda m, x, y, power: factor * classify(m, x, y) ** power)
    assert [pair(*draw(), power=power) for power in (1, 2, 1)] == [1, 2, 2]
    factor = 0.5
    assert pair(*draw(), power=1) == 3


WEIGHT = {"of the loss": 1.0}
FACTOR = 1.0


def scaled(loss):
    return sum(FACTOR * x for x in [loss])


@torch.enable_grad()
def through_helpers(model, x, y):
    return scaled(classify(model, x, y))


class Weighted:
    factor = 1.0

    def __call__(self, model, x, y):
        return self.factor * classify(model, x, y)


class WeightedModule(nn.Module):
    factor, forward = 1.0, Weighted.__call__


def weigh(weights, model, x, y):
    return weights["of the loss"] * classify(model, x, y)


@pytest.mark.parametrize("form", ["global", "object", "method", "module", "partial"])
def test_a_weight_of_the_loss_is_noticed_wherever_it_lies(form, monkeypatch):
    owner = WeightedModule() if form == "module" else Weighted()
    functions = {"global": through_helpers, "partial": partial(weigh, WEIGHT)}
    pair = Pair(network(), (functions | {"method": owner.__call__}).get(form, owner))
    assert [pair(*draw()) for _ in range(2)] == [1, 1]
    owner.factor = 10.0
    monkeypatch.setitem(globals(), "FACTOR", 10.0)
    monkeypatch.setitem(WEIGHT, "of the loss", 10.0)
    assert pair(*draw()) == 2


def test_tensors_outside_the_model_are_read_on_each_call():
    teacher = network().requires_grad_(False)
    pair = Pair(network(), lambda model, x: (model(x) - teacher(x) + 1).square().mean())
    for _ in range(2):
        teacher[0].weight.mul_(0.5)
        assert pair(draw()[0]) == 1


def test_a_regular_batch_keeps_its_own_program():
    pair = Pair(network())
    assert [pair(*draw(rows)) for rows in (6, 6, 1, 6)] == [1, 1, 2, 2]
    assert "?" not in str(pair.step.module)


def test_len_leaves_the_rows_free():
    pair = Pair(network(), lambda m, x, y: classify(m, x, y) * len(x) / len([x, y]))
    assert [pair(*draw(rows)) for rows in (6, 4, 5, 1)] == [1, 2, 2, 2]
    assert "len" not in globals()


def test_a_size_that_the_model_fixes_is_compiled_for_each_value():
    pair = Pair(network(), lambda m, x, y: classify(m, x, y) * int(x.shape[0]))
    assert [pair(*draw(rows)) for rows in (6, 4, 5, 4, 6)] == [1, 2, 3, 3, 3]


def test_a_branch_on_a_size_is_followed():
    def loss_fn(model, x, y):
        return classify(model, x, y) * (2 if x.shape[0] > 5 else 1)

    pair = Pair(network(), loss_fn)
    assert [pair(*draw(rows)) for rows in (6, 7, 3, 8, 2, 1)] == [1, 2, 3, 3, 3, 3]


def test_evaluation_changes_only_what_a_forward_pass_does():
    pair = Pair(network(nn.BatchNorm1d(8)))
    for mode in (True, False):
        ours, eager = (model.train(mode) for model in pair.models)
        batch = draw()
        torch.testing.assert_close(pair.step.evaluate(*batch), classify(eager, *batch))
        torch.testing.assert_close(ours.state_dict(), eager.state_dict())
    assert not pair.step.optimizer.state


def test_an_op_without_a_mapping_is_listed():
    pair = Pair(network(), lambda m, x, y: F.cross_entropy(torch.fft.fft(m(x)).real, y))
    assert [pair(*draw(rows)) for rows in (6, 7, 8)] == [1, 2, 2]
    assert "aten._fft_r2c.default" in {fallback.op for fallback in pair.step.fallbacks}


def test_a_failed_call_changes_nothing():
    model = network(nn.BatchNorm1d(8), nn.Dropout())
    step = graph_opt.TrainStep(model, sgd(model), classify)
    step(*draw())
    x, y = draw()
    before = copy.deepcopy(step.state_dict())
    with pytest.raises(graph_opt.Error, match="7 is out of range"):
        step(x, y.fill_(7))
    after = step.state_dict()
    for part in "model", "random":
        torch.testing.assert_close(after[part], before[part], rtol=0, atol=0)
    states = (each["optimizer"]["state"] for each in (after, before))
    torch.testing.assert_close(*states, rtol=0, atol=0)


@pytest.mark.parametrize(
    "function, factor, message",
    [
        (torch.linalg.cholesky, -1, "cholesky met a matrix that is singular or not"),
        # The first use of torch.compile turns validation off by default.
        (lambda x: Bernoulli(x, validate_args=True).entropy(), 2, "its constraint"),
        (torch.linalg.svdvals, torch.nan, "non-finite values.*in aten._linalg_svd"),
    ],
)
def test_a_check_of_pytorchs_that_fails_changes_nothing(function, factor, message):
    pair = Pair(network(), lambda model, x: model(x).sum() * function(x).sum())
    good = torch.eye(4).double()
    pair(good)
    with pytest.raises(graph_opt.Error, match=message):
        pair.step(factor * good)
    pair(good)


class Box:
    def __init__(self, x):
        self.x = x


@pytest.mark.parametrize(
    "loss_fn, prepare, message",
    [
        (
            lambda m, x: m(x).sum() * (2 if x.sum() > 0 else 1),
            lambda x: x,
            r"test_train_step.py:\d+; torch.compile",
        ),
        (lambda m, x: m(x).sum(), lambda x: x.requires_grad_() * 2, "needs a gradient"),
        (lambda m, box: m(box.x).sum(), Box, "a Box in the batch holds tensors"),
        (lambda m, x: (m(x).sum(), Box(x)), lambda x: x, "cannot return a Box"),
        (
            lambda m, x: pack_padded_sequence(m(x), (x[0, :3] > 0) + 1, False, False),
            lambda x: x,
            "shape of aten._pack_padded_sequence.default depends on the values",
        ),
        (None, lambda x: x, r"must be a scalar, but it has shape \[6, 3\]"),
    ],
)
def test_refusals(loss_fn, prepare, message):
    model = network()
    with pytest.raises(graph_opt.Error, match=message):
        graph_opt.TrainStep(model, sgd(model), loss_fn)(prepare(draw()[0]))


def test_a_counter_in_python_is_not_dropped_silently():
    def loss_fn(model, x):
        model.calls += 1
        return model(x).sum()

    model = network()
    model.calls = 0
    with pytest.warns(RuntimeWarning, match="Python number calls"):
        graph_opt.TrainStep(model, sgd(model), loss_fn)(draw()[0])


def test_state_in_a_plain_attribute_is_not_dropped_silently():
    def loss_fn(model, x):
        model.state = model(x).mean(0) + model.state.detach()
        return model.state.sum()

    model = network()
    model.state = torch.zeros(3)
    with pytest.raises(graph_opt.Error, match=r"replaces Sequential\.state.*buffer"):
        graph_opt.TrainStep(model, sgd(model), loss_fn)(draw()[0])


def widen(model, x):
    return model(x).square().mean()


def least_limit(model, optimizer, x):
    with pytest.raises(graph_opt.Error, match="limit of 1 bytes") as raised:
        graph_opt.TrainStep(model, optimizer, widen, memory_limit=1)(x)
    return int(re.search(r"can be is (\d+)", str(raised.value))[1])


def test_batches_that_fit_only_apart():
    model, shapes = network(), [(512, 2), (2, 512), (500, 2), (2, 400), (512, 2)]
    batches = [torch.randn(*shape, 4).double() for shape in shapes]
    limit = 4 * least_limit(model, sgd(model), batches[0])
    pair = Pair(model, widen, memory_limit=limit)
    assert [pair(x) for x in batches * 2] == [1, 2, *[3] * 8]
    assert pair.step.peak_bytes <= limit


def test_the_gradients_for_another_optimizer_count():
    model, x = nn.Linear(256, 256), torch.ones(1, 256)
    optimizer = torch.optim.RMSprop(model.parameters())
    limit = least_limit(model, optimizer, x)
    step = graph_opt.TrainStep(model, optimizer, widen, memory_limit=limit)
    step(x)
    assert model.weight.nbytes < step.peak_bytes <= limit


@without_sanitizer
def test_only_the_program_in_use_holds_memory():
    model, x = (
        nn.Sequential(nn.Linear(1, 1024), nn.Linear(1024, 1)),
        torch.ones(2**14, 1),
    )
    step = graph_opt.TrainStep(model, sgd(model), lambda m, x, n: n * widen(m, x))
    step(x, 1)
    assert step.peak_bytes > 64 << 20
    with spare_memory(step.peak_bytes + (100 << 20)):
        for factor in range(2, 6):
            step(x, factor)
    assert step.compilations == 5


def test_a_large_output_layer_runs_in_chunks_and_says_so():
    torch.manual_seed(0)
    model = nn.Sequential(nn.Embedding(2100, 8), nn.Linear(8, 2100)).double()
    model[1].weight = model[0].weight
    pair = Pair(model, micro_batches=2)
    for rows in (9, 1300, 1):
        tokens = torch.randint(2100, (rows,))
        pair(tokens, tokens.roll(1).masked_fill(torch.arange(rows) % 3 == 1, -100))
    assert "graph.linear_cross_entropy" in str(pair.step.module)
    assert "chunk-cross-entropy" in {remark.pass_name for remark in pair.step.remarks}


def test_a_resumed_run_equals_one_that_was_not_stopped():
    def start():
        model = gpt2(dropout=0.2).train()
        return graph_opt.TrainStep(model, torch.optim.AdamW(model.parameters()))

    torch.manual_seed(0)
    batches = [text(4, length) for length in (7, 9, 8, 7, 11)]
    whole, file = start(), io.BytesIO()
    for batch in batches[:2]:
        whole(**batch)
    torch.save(whole.state_dict(), file)
    losses = [whole(**batch) for batch in batches[2:]]

    resumed = start()
    resumed.load_state_dict(torch.load(io.BytesIO(file.getvalue())))
    assert [resumed(**batch) for batch in batches[2:]] == losses
    states = (step.model.state_dict() for step in (resumed, whole))
    torch.testing.assert_close(*states, rtol=0, atol=0)
    assert resumed.compilations == 1
    assert whole.evaluate(**batches[0]) != whole.evaluate(**batches[0])


def test_a_long_compilation_shows_progress_on_a_terminal():
    script = (
        "import os, sys, time; from graph_opt import progress\n"
        "progress.INTERVAL = 0.01\n"
        "with progress.showing('piped'): time.sleep(0.1)\n"
        "os.dup2(int(sys.argv[1]), 2)\n"
        "with progress.showing('tracing'): time.sleep(0.5)\n"
    )
    screen, terminal = pty.openpty()
    piped = succeed(sys.executable, "-c", script, str(terminal), pass_fds=[terminal])
    shown = os.read(screen, 65536).decode()
    for each in screen, terminal:
        os.close(each)
    assert "graph-opt: tracing, 0 s" in shown and shown.endswith("\r\x1b[K")
    assert not piped


def test_explain_shows_graph_breaks():
    def function(x):
        x = x.sin()
        return x.cos() if x.sum() > 0 else x

    graph_opt.clear_caches()
    torch.compile(function, backend="graph_opt")(torch.ones(3))
    (found,) = graph_opt.explain().breaks
    assert found.location == f"{__file__}:{function.__code__.co_firstlineno + 2}"
    assert f"graph break at {found.location}" in str(graph_opt.explain())


def test_a_checkpoint_keeps_state_that_is_no_parameters():
    class Counting(torch.optim.SGD):
        def step(self):
            self.state["steps"] = self.state.get("steps", 0) + 1
            super().step()

    def make():
        model = torch.nn.Linear(2, 1)
        optimizer = Counting(model.parameters(), momentum=0.9)
        return graph_opt.TrainStep(model, optimizer, lambda m, x: m(x).sum())

    first, second = make(), make()
    second.load_state_dict(first.state_dict())
    assert not first.optimizer.state and not second.optimizer.state
    first(torch.ones(3, 2))
    second.load_state_dict(first.state_dict())
    assert second.optimizer.state["steps"] == 1
    kept = first.full_state_dict()
    first(torch.ones(3, 2))
    torch.testing.assert_close(kept, second.model.state_dict(), rtol=0, atol=0)
