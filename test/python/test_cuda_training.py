"""TrainStep on the cuda target, whose PTX the stand-in executes."""

import os
import re
import sys

import pytest
import torch
from checkout import BUILD, GRAPH_RUN, ROOT, SANITIZED, STAND_IN, preloading, succeed
from eager_loop import train, train_exactly
from resnet import Bottleneck
from stand_in_link import link_stand_in
from stock_models import Classifier, gpt2, images, llama, text
from test_in_place import adamw, check_entangled, deep_model
from test_train_step_models import SHAPES, allowances, assert_within, draw
from torch import nn
from updated_steps import Twins

import graph_opt

pytestmark = pytest.mark.skipif(SANITIZED, reason="ASan refuses RTLD_DEEPBIND")


def resnet():
    stem = nn.Conv2d(3, 4, 3, 1, 1, bias=False), nn.BatchNorm2d(4), nn.ReLU()
    blocks = nn.MaxPool2d(3, 2, 1), Bottleneck(4, 2, 1), Bottleneck(8, 4, 2)
    head = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(16, 5)
    return Classifier(nn.Sequential(*stem, *blocks, *head))


def check_resnet():
    model, batches = draw(resnet, images, 0, SHAPES[:3])
    options = {"micro_batches": 2}
    exact = train_exactly(model, batches, False, **options)
    step, actual = train(
        graph_opt.TrainStep, model, batches, torch.float64, target="cuda", **options
    )
    assert_within(actual, exact, lambda _: 1e-9)
    assert not step.fallbacks


def check_llama():
    model, batches = draw(llama, text, 0, SHAPES[:3])
    exact = train_exactly(model, batches)
    step, actual = train(
        graph_opt.TrainStep, model, batches, torch.float32, target="cuda"
    )
    assert_within(actual, exact, allowances(llama, text, 3).get)
    assert not step.fallbacks and step.compilations == 2


def check_failures():
    check_entangled("cuda")
    twins = Twins(deep_model(3, 4).double(), adamw, clip=0.01, target="cuda")
    tokens, labels = torch.randint(4, (2, 3))
    for _ in range(2):
        with pytest.raises(graph_opt.Error, match="4 is out of range"):
            twins.compiled_step(tokens, torch.tensor([0, 4, 1]))
        twins.assert_alike()
        twins.step(tokens, labels)


def check_replay():
    """Each replay has a new rate and new masks, which the cpu target has too."""
    runs = []
    for target in "cpu", "cuda":
        model, (batch,) = draw(lambda: gpt2(dropout=0.2).double(), text, 0, SHAPES[:1])
        optimizer = adamw(model)
        scheduler = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.5)
        step = graph_opt.TrainStep(model, optimizer, clip_grad_norm=1, target=target)
        losses = []
        for _ in range(5):
            print("step", flush=True)
            losses.append(step(**batch))
            scheduler.step()
        runs.append((losses, model.state_dict()))
    torch.testing.assert_close(*runs, rtol=1e-5, atol=1e-7)


@pytest.fixture(scope="module")
def on_stand_in(tmp_path_factory):
    library = link_stand_in(BUILD, tmp_path_factory.mktemp("link"), BUILD / "lib")
    folders = [
        str(ROOT / name) for name in ("python", "test/python", "test/Cuda/bundle")
    ]
    variables = {"STAND_IN": "trace", "PYTHONPATH": os.pathsep.join(folders)}
    script = (
        "import ctypes, os, sys, torch; ctypes.CDLL(sys.argv[1], os.RTLD_DEEPBIND)\n"
        f"import {__name__} as checks\n"
        "for name in sys.argv[2:]: getattr(checks, name)()"
    )

    def run(*checks):
        names = (check.__name__ for check in checks)
        command = [sys.executable, "-c", script, library, *names]
        return succeed(*command, env=os.environ | variables)

    return run


def test_steps_with_the_optimizer_match_pytorch(on_stand_in):
    assert "stand-in: " in on_stand_in(check_resnet, check_llama, check_failures)


def test_a_step_with_dropout_replays_as_one_graph(on_stand_in):
    last = on_stand_in(check_replay).split("step\n")[-1]
    assert re.findall("stand-in: (capture|replay)", last) == ["replay"]


def test_launches_do_not_grow_with_the_tensors_to_update():
    def count_launches(layers, options):
        tokens = torch.zeros(3).long()
        step = graph_opt.from_torch(deep_model(layers, 8), (tokens,), tokens)
        passes = f"--passes={options}graph-optimize"
        variables = os.environ | preloading(STAND_IN) | {"STAND_IN": "trace"}
        flags = [passes, "--target=cuda"]
        printed = succeed(GRAPH_RUN, "-", *flags, input=str(step), env=variables)
        return printed.count("stand-in: launch")

    attach = "attach-optimizer{groups=adam clip},"
    few, many = (count_launches(n, attach) - count_launches(n, "") for n in (2, 20))
    assert 0 < many <= few + 2
