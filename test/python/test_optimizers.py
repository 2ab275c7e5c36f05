"""Steps that end with the optimizer's update, against PyTorch's eager optimizers."""

import copy
import os
import signal
import warnings

import pytest
import torch
import torch.nn.functional as F
from torch import nn, optim
from updated_steps import (
    Twins,
    assert_same_training,
    convolutional,
    images,
    perceptron,
    rows,
    tensors_of,
)

import graph_opt
from graph_opt.training.update import Update


def in_groups(kind, *groups, **defaults):
    """One group for each of the model's first parameters."""

    def make(model):
        pairs = zip(model.parameters(), groups, strict=False)
        return kind([{"params": [p], **group} for p, group in pairs], **defaults)

    return make


def adamw(model):
    return optim.AdamW(model.parameters(), 0.05)


SGD = in_groups(
    optim.SGD,
    {"momentum": 0.9, "dampening": 0.3, "weight_decay": 0.1},
    {"momentum": 0.8, "nesterov": True, "maximize": True, "weight_decay": 0.2},
    {"weight_decay": 0.1, "maximize": True, "fused": True},
    {"lr": torch.tensor(0.25)},
    lr=0.1,
)
ADAM = in_groups(
    optim.Adam,
    {"weight_decay": 0.1, "betas": (0.0, 0.9), "foreach": True},
    {"amsgrad": True, "maximize": True, "betas": (0.8, 0.1), "weight_decay": 0.3},
    {"decoupled_weight_decay": True, "weight_decay": 0.2, "fused": True},
    {"lr": torch.tensor(0.125, dtype=torch.float64), "eps": 0.01},
    lr=0.05,
)


@pytest.mark.parametrize(
    "make, clip, target",
    [(SGD, None, "cpu"), (ADAM, 0.3, "cpu"), (ADAM, None, "reference")],
)
def test_every_option_follows_eager(make, clip, target):
    twins = Twins(perceptron(), make, clip, target)
    for _ in range(5):
        twins.step(*rows())
    assert len(twins.programs) == 1


@pytest.mark.parametrize(
    "make", [adamw, lambda model: optim.SGD(model.parameters(), 0.1, 0.9)]
)
def test_schedulers_hooks_and_eager_steps_in_between(make):
    twins, calls = Twins(perceptron(), make), []
    twins.optimizer.register_step_post_hook(lambda *_: calls.append("after"))
    schedulers = [
        optim.lr_scheduler.OneCycleLR(optimizer, 0.1, total_steps=8)
        for optimizer in (twins.optimizer, twins.eager)
    ]
    for number in range(6):
        batch = rows()
        if number == 2:
            twins.eager_step(*batch, twins.model, twins.optimizer)
            twins.eager_step(*batch)
        else:
            twins.step(*batch)
        if number == 3:
            twins.optimizer.load_state_dict(copy.deepcopy(twins.eager.state_dict()))
        with warnings.catch_warnings(action="error"):
            for scheduler in schedulers:
                scheduler.step()
    assert calls == ["after"] * 6
    assert len(twins.programs) == 1 and "_step %" in str(twins.plan.module)


def test_a_hook_before_the_step_gets_the_gradients():
    def clip(optimizer, *_):
        nn.utils.clip_grad_value_(optimizer.param_groups[0]["params"], 0.01)

    twins = Twins(perceptron(), lambda model: optim.SGD(model.parameters(), 0.1))
    twins.step(*rows())
    for optimizer in twins.optimizer, twins.eager:
        optimizer.register_step_pre_hook(clip)
    twins.step(*rows())


def test_parameters_that_are_frozen_unused_or_in_no_group():
    model = perceptron()
    model[0].bias.requires_grad_(False)
    model.unused = nn.Parameter(torch.ones(2, dtype=torch.float64))

    def make(model):
        chosen = [model.unused, model[0].bias, model[0].weight]
        return optim.SGD(chosen, 0.1, 0.9, 0.5, weight_decay=0.1)

    twins = Twins(model, make, clip=0.1)
    twins.step(*rows())
    twins.step(*rows())
    assert list(twins.optimizer.state) == [model[0].weight]
    # These take their first, undamped step while the others take their third.
    for own, optimizer in (model, twins.optimizer), (twins.twin, twins.eager):
        own[0].bias.requires_grad_(True)
        optimizer.add_param_group({"params": own[2].parameters(), "lr": 0.3})
    twins.step(*rows())
    twins.step(*rows())


@pytest.mark.parametrize("clip", [None, 0.1])
def test_micro_batches_of_a_dynamic_batch(clip):
    shapes = ({0: torch.export.Dim("rows")},)
    twins = Twins(perceptron(), adamw, clip, micro_batches=3, dynamic_shapes=shapes)
    for count in 7, 2, 40, 1:
        twins.step(*rows(count=count))
    assert not [r for r in twins.program.remarks if "value is copied" in r.reason]


@pytest.mark.parametrize("form", [torch.contiguous_format, torch.channels_last])
def test_convolutions_are_updated_where_they_lie(form):
    twins = Twins(convolutional().to(memory_format=form), adamw, clip=0.1)
    twins.step(*images())
    state = [x for own in twins.optimizer.state.values() for x in own.values()]
    tensors = [*twins.model.parameters(), *twins.model.buffers(), *state]
    before = [(x.data_ptr(), x._version) for x in tensors]
    twins.step(*images())
    for x, (address, version) in zip(tensors, before, strict=True):
        assert x.data_ptr() == address and x._version > version
    assert not [r for r in twins.program.remarks if "value is copied" in r.reason]
    # The program serves the other layout too, through copies.
    for model in twins.model, twins.twin:
        model[5].weight.data = model[5].weight.data.mT.contiguous().mT
    twins.step(*images())


def test_half_precision_is_rounded_once():
    model, batch = perceptron(torch.bfloat16), rows(torch.bfloat16)
    twins = Twins(model, lambda m: optim.AdamW(m.parameters(), 0.05, fused=True))
    slopes = graph_opt.compile(graph_opt.from_torch(model, batch[:1], batch[1]))
    for _ in range(3):
        _, *gradients = slopes(*twins.twin.parameters(), *batch)
        for parameter, gradient in zip(twins.twin.parameters(), gradients, strict=True):
            parameter.grad = gradient
        twins.eager.step()
        twins.compiled_step(*batch)
        twins.assert_alike(rtol=2**-8)


class Halving(optim.SGD):
    def step(self, closure=None):
        for group in self.param_groups:
            group["lr"] /= 2
        return super().step(closure)


@pytest.mark.parametrize("kind", [optim.RMSprop, Halving])
def test_other_optimizers_take_their_own_step(kind):
    twins = Twins(perceptron(), lambda m: kind(m.parameters(), 0.05), clip=0.2)
    weight = twins.model[0].weight
    weight.grad = stale = torch.full_like(weight, torch.nan)
    for _ in range(3):
        twins.step(*rows())
    assert [p.grad is None for p in twins.model.parameters()] == [False, *[True] * 3]
    assert weight.grad is stale


def test_what_cannot_work_is_refused_by_name():
    own = list(perceptron().parameters())
    for optimizer, message in [
        (optim.LBFGS(own), "LBFGS needs a closure"),
        (optim.SparseAdam(own), "SparseAdam needs sparse gradients"),
        (optim.SGD(perceptron().named_parameters()), "0.weight in group 0 of SGD"),
        (own, "must be a torch.optim.Optimizer, not list"),
    ]:
        with pytest.raises(graph_opt.Error, match=message):
            Update(optimizer, own)
    for limit in 0, -1.0, torch.nan, "1", True:
        with pytest.raises(graph_opt.Error, match="must be a positive number"):
            Update(optim.SGD(own), own, limit)


def test_a_failed_call_changes_nothing():
    twins = Twins(convolutional(), adamw)
    x, labels = images()
    for _ in range(2):
        before = tensors_of(twins.model, twins.optimizer)
        with pytest.raises(graph_opt.Error, match="3 is out of range"):
            twins.compiled_step(x, torch.tensor([0, 1, 3, 0]))
        after = tensors_of(twins.model, twins.optimizer)
        torch.testing.assert_close(after, before, rtol=0, atol=0)
        twins.step(x, labels)


def test_ctrl_c_lets_the_update_finish(monkeypatch):
    twins, batch, calls = Twins(perceptron(), adamw), rows(), []
    in_place = graph_opt.CompiledModule.in_place

    def interrupted(*arguments):
        os.kill(os.getpid(), signal.SIGINT)
        return in_place(*arguments)

    monkeypatch.setattr(graph_opt.CompiledModule, "in_place", interrupted)
    twins.optimizer.register_step_post_hook(lambda *_: calls.append("after"))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            twins.compiled_step(*batch)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)
    twins.eager_step(*batch)
    twins.assert_alike()
    assert calls == ["after"]


def scaled_loss(scores, target):
    """The loss, whose gradients come multiplied by the scale."""
    loss = F.cross_entropy(scores, target["labels"])
    scaled = loss * target["scale"]
    return loss.detach() + (scaled - scaled.detach()).nan_to_num()


class InHalf(nn.Sequential):
    def forward(self, x):
        return super().forward(x).half().double()


@pytest.mark.parametrize(
    "make, clip",
    [(adamw, 0.2), (SGD, None), (lambda m: optim.RMSprop(m.parameters()), None)],
)
def test_loss_scaling_follows_grad_scaler(make, clip):
    model = InHalf(*perceptron())
    twin = copy.deepcopy(model)
    optimizer, eager = make(model), make(twin)
    update = Update(optimizer, list(model.parameters()), clip, scales_loss=True)
    scaler = torch.amp.GradScaler("cpu")
    assert update.loss_scale.item() == scaler.get_scale()
    x, labels = rows(count=1)
    target = {"labels": labels, "scale": update.loss_scale}
    plan = update.attach(graph_opt.from_torch(model, (x,), target, scaled_loss), 6)
    program = graph_opt.compile(plan.module)

    def set_state(scale, streak):
        update.load_state_dict({"loss_scale": scale, "loss_scale_streak": streak})
        state = {"scale": scale, "_growth_tracker": streak}
        scaler.load_state_dict(scaler.state_dict() | state)

    scales = []
    set_state(2.0**19, 0)
    for number in range(9):
        if number == 5:
            set_state(2.0**4, 1998)
        if number == 8:
            set_state(2.0**30, 7)
        plan.run(program, [*model.parameters(), x, labels, update.loss_scale])
        scaler.scale(F.cross_entropy(twin(x), labels)).backward()
        scaler.unscale_(eager)
        if clip:
            norm = nn.utils.clip_grad_norm_(twin.parameters(), clip)
            assert update.grad_norm.isfinite() == norm.isfinite()
        scaler.step(eager)
        scaler.update()
        eager.zero_grad()
        assert_same_training(model, optimizer, twin, eager, rtol=1e-9)
        state = update.state_dict()
        assert state["loss_scale"] == scaler.get_scale()
        assert state["loss_scale_streak"] == scaler.state_dict()["_growth_tracker"]
        scales.append(scaler.get_scale())
    assert scales[0] == 2**18 and scales[5:] == [16, 32, 32, 2**29]


def test_on_two_ranks():
    twins, (x, labels) = Twins(perceptron(), adamw, clip=0.2), rows()
    step = graph_opt.from_torch(twins.model, (x,), labels)
    step.shard(devices=2, shard_optimizer=True, shard_threshold=0)
    plan = twins.update.attach(step)
    program = graph_opt.compile(plan.module, ranks=2)
    twins.programs[twins.update.signature()] = plan, program
    for _ in range(3):
        twins.step(*rows())
    assert program.traffic
