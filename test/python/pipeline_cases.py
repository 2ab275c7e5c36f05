"""Pipelines, as cases under torchrun."""

import copy

import pytest
import torch
import torch.distributed.checkpoint as dcp
import torchvision
from eager_loop import EagerStep, adamw, converted, distances
from mesh_cases import MEGATRON, make_mesh, share_on
from process_job import FOLDER, RANK, assert_same_on_all
from stock_models import STOCK, Classifier, gpt2, images, text
from test_train_step_models import SHAPES, draw

import graph_opt


def small_resnet():
    layers = torchvision.models.resnet18(num_classes=10)
    return Classifier(
        torch.nn.Sequential(
            *list(layers.children())[:6], layers.avgpool, torch.nn.Flatten()
        )
    )


def assert_follows(step, eager, mesh, batches):
    for batch in (converted(batch, torch.float64) for batch in batches):
        loss = step(**share_on(mesh, batch))
        # The stock models' losses are in f32.
        torch.testing.assert_close(loss, eager(**batch), rtol=1e-5, atol=0)
    weights = step.full_state_dict()
    assert_same_on_all(weights)
    assert max(distances(weights, eager.model.state_dict()).values()) < 1e-5


def make_pair(model, mesh, make_optimizer=adamw, **options):
    model = model.double()
    whole, both = copy.deepcopy(model), {"micro_batches": 3, "clip_grad_norm": 0.5}
    step = graph_opt.TrainStep(
        model, make_optimizer(model), mesh=mesh, **both, **options
    )
    return step, EagerStep(whole, make_optimizer(whole), **both)


def piped(spelled, name, schedule, sharded=""):
    mesh, stock = make_mesh(spelled), STOCK[name]
    model, batches = draw(stock.build, stock.batch, 0, SHAPES[:4])
    options = {"shard": MEGATRON} if "tp" in spelled else {}
    step, eager = make_pair(
        model, mesh, schedule=schedule, shard_optimizer=bool(sharded), **options
    )
    assert_follows(step, eager, mesh, batches)
    assert step.compilations <= 2
    held = [x for x in model.parameters() if not x.is_meta]
    assert 0 < len(held) < len(list(model.parameters()))
    for parameter, state in step.optimizer.state.items():
        assert state["exp_avg"].is_meta == parameter.is_meta

    batch = converted(batches[0], torch.float64)
    model.eval()
    torch.testing.assert_close(
        step.evaluate(**share_on(mesh, batch)),
        EagerStep(eager.model.eval(), None).loss(**batch),
        rtol=1e-5,
        atol=0,
    )


def save_piped(spelled):
    mesh = make_mesh(spelled)
    model, batches = draw(gpt2, text, 0, SHAPES[:4])
    step, eager = make_pair(model, mesh)
    assert_follows(step, eager, mesh, batches[:2])
    dcp.save(step.state_dict(), checkpoint_id=FOLDER.parent / "piped")


def resume_piped(spelled):
    """Into a whole model, and then into the stages that have trained on."""
    mesh = make_mesh(spelled)
    model, batches = draw(gpt2, text, 0, SHAPES[:4])
    step, saved = make_pair(model, mesh, stages=["transformer.ln_f"])
    for batch in batches[:2]:
        saved(**batch)
    for _ in range(2):
        dcp.load(state := step.state_dict(), checkpoint_id=FOLDER.parent / "piped")
        step.load_state_dict(state)
        assert_follows(step, copy.deepcopy(saved), mesh, batches[2:])
    assert model.transformer.ln_f.weight.is_meta == (RANK == 0)
    assert model.lm_head.weight.is_meta == (RANK == 1)


def piped_with_another_optimizer():
    mesh = make_mesh("pp2")
    model, batches = draw(gpt2, text, 0, SHAPES[:2])
    step, eager = make_pair(
        model, mesh, lambda own: torch.optim.Adagrad(own.parameters(), eps=1e-2)
    )
    assert_follows(step, eager, mesh, batches)


def bad_pipelines():
    model, batches = draw(gpt2, text, 0, SHAPES[:1])
    for options, message in [
        ({"stages": 3}, "3 stages do not divide among 2 ranks"),
        ({"stages": "all"}, "a count or a list"),
        ({"stages": ["head"]}, 'cannot begin at "head"'),
        ({"schedule": "fast"}, "no schedule 'fast'"),
        ({"shard": {"lm_head": ("pp", None)}}, "hold whole layers"),
    ]:
        with pytest.raises(graph_opt.Error, match=message):
            make_pair(model, make_mesh("pp2"), **options)[0](**batches[0])
    with pytest.raises(graph_opt.Error, match="need a mesh with several ranks"):
        make_pair(model, make_mesh("dp2"), stages=2)
    step, _ = make_pair(model, make_mesh("pp2"))
    with pytest.raises(graph_opt.Error, match="differ only in pp"):
        step(**batches[0] | {"input_ids": batches[0]["input_ids"] * RANK})


def piped_with_options(kind):
    """Against the same step in one process, since these change the rounding."""
    options = {
        "float16": {"autocast": torch.float16},
        "limit": {"memory_limit": 1 << 20},
    }.get(kind, {})
    if kind == "resnet":
        model, batches = draw(small_resnet, images, 0, [(6, 0)] * 3)
        model = model.to(memory_format=torch.channels_last)
    else:
        model, batches = draw(lambda: gpt2(dropout=0.2), text, 0, SHAPES[:3])
    if kind == "checkpointed":
        model.gradient_checkpointing_enable()
    results = []
    for mesh in make_mesh("pp2"), None:
        own = copy.deepcopy(model)
        optimizer = torch.optim.SGD(own.parameters(), lr=1e-2, momentum=0.9)
        step = graph_opt.TrainStep(
            own, optimizer, micro_batches=2, mesh=mesh, **options
        )
        torch.manual_seed(1)
        losses = torch.stack([step(**batch) for batch in batches])
        results.append({"losses": losses, **step.full_state_dict()})
    limit = 1e-2 if kind == "float16" else 1e-4
    assert max(distances(*results).values()) < limit


class Scaled(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = torch.nn.Linear(4, 4), torch.nn.Linear(4, 4)
        self.scale = torch.nn.Parameter(torch.tensor(2.0))

    def forward(self, x):
        return (self.second(self.first(x).tanh()) * self.scale).square().mean()


def life_after_the_cut():
    torch.manual_seed(0)
    mesh, batch = make_mesh("pp2"), {"x": torch.randn(6, 4).double()}

    def fused(model):
        return torch.optim.Adam(model.parameters(), fused=True)

    step, eager = make_pair(Scaled(), mesh, fused, stages=["second"])
    plain = copy.deepcopy(eager)
    whole = graph_opt.TrainStep(plain.model, plain.optimizer, clip_grad_norm=0.5)
    eager(**batch), whole(**batch)
    # Before the cut, and after it.
    for _ in range(2):
        step.load_state_dict(copy.deepcopy(whole.state_dict()))
        assert_follows(step, copy.deepcopy(eager), mesh, [batch])

    trained = step.full_state_dict()
    with pytest.raises(graph_opt.Error, match="a pipeline has cut this model"):
        graph_opt.TrainStep(step.model, fused(step.model), mesh=mesh)
    with pytest.raises(graph_opt.Error, match="x is on the meta device"):
        step(x=batch["x"].to("meta"))
    with pytest.raises(graph_opt.Error, match="must be saved by all ranks"):
        whole.load_state_dict(step.state_dict())
    step.optimizer.register_step_pre_hook(lambda *_: None)
    with pytest.raises(graph_opt.Error, match=r"hook before Adam\.step would see only"):
        step(**batch)
    step.model.register_state_dict_post_hook(
        lambda _, state, *__: state.update({k: -x for k, x in state.items()})
    )
    negated = {name: -x for name, x in trained.items()}
    torch.testing.assert_close(step.full_state_dict(), negated, rtol=0, atol=0)
