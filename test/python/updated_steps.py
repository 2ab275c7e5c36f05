"""Trains a model by a compiled step with its update, beside an eager twin."""

import copy

import torch
import torch.nn.functional as F
from torch import nn

import graph_opt
from graph_opt.training.update import Update


def perceptron(dtype=torch.float64):
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(5, 7), nn.Tanh(), nn.Linear(7, 3)).to(dtype)


def rows(dtype=torch.float64, count=6):
    return torch.randn(count, 5, dtype=dtype), torch.randint(3, (count,))


def convolutional(dtype=torch.float64):
    torch.manual_seed(0)
    return nn.Sequential(
        nn.Conv2d(2, 4, 3, padding=1, bias=False),
        nn.BatchNorm2d(4),
        nn.Tanh(),
        nn.Conv2d(4, 6, 1),
        nn.Tanh(),
        nn.Conv2d(6, 3, 3),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
    ).to(dtype)


def images(dtype=torch.float64, count=4):
    return torch.randn(count, 2, 5, 5, dtype=dtype), torch.randint(3, (count,))


class Twins:
    def __init__(self, model, make_optimizer, clip=None, target="cpu", **options):
        self.model, self.twin = model, copy.deepcopy(model)
        self.optimizer, self.eager = make_optimizer(model), make_optimizer(self.twin)
        self.update = Update(self.optimizer, list(model.parameters()), clip)
        self.clip, self.target, self.options = clip, target, options
        self.programs = {}

    def compiled_step(self, x, labels):
        if (key := self.update.signature()) not in self.programs:
            step = graph_opt.from_torch(self.model, (x,), labels, **self.options)
            plan = self.update.attach(step)
            self.programs[key] = plan, graph_opt.compile(plan.module, self.target)
        self.plan, self.program = self.programs[key]
        arguments = [*self.model.parameters(), *self.model.buffers(), x, labels]
        (loss,) = self.plan.run(self.program, arguments)
        return loss

    def eager_step(self, x, labels, model=None, optimizer=None):
        model, optimizer = model or self.twin, optimizer or self.eager
        loss = F.cross_entropy(model(x), labels)
        loss.backward()
        if self.clip:
            self.norm = nn.utils.clip_grad_norm_(model.parameters(), self.clip)
        optimizer.step()
        model.zero_grad()
        return loss.detach()

    def step(self, *batch, rtol=1e-9):
        ours, theirs = self.compiled_step(*batch), self.eager_step(*batch)
        torch.testing.assert_close(ours, theirs, rtol=rtol, atol=0)
        if self.clip:
            norm = self.update.grad_norm
            torch.testing.assert_close(norm, self.norm, rtol=rtol, atol=0)
        self.assert_alike(rtol)

    def assert_alike(self, rtol=1e-9):
        assert_same_training(self.model, self.optimizer, self.twin, self.eager, rtol)


def tensors_of(model, optimizer):
    state = optimizer.state_dict()["state"]
    named = {f"{n}.{key}": x for n, own in state.items() for key, x in own.items()}
    return {key: x.clone() for key, x in (model.state_dict() | named).items()}


def assert_same_training(model, optimizer, twin, eager, rtol):
    ours, theirs = tensors_of(model, optimizer), tensors_of(twin, eager)
    assert ours.keys() == theirs.keys()
    for name, expected in theirs.items():
        assert ours[name].stride() == expected.stride(), name
        atol = rtol * expected.abs().max().item()
        torch.testing.assert_close(
            ours[name], expected, rtol=0, atol=atol, msg=lambda m, n=name: f"{n}: {m}"
        )
