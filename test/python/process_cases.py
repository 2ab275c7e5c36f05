"""Data parallelism, as cases for one rank of a job under torchrun."""

import copy
import dataclasses
import os
import signal
from contextlib import nullcontext
from functools import partial

import mesh_cases
import pipeline_cases
import pytest
import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp
import torch.nn.functional as F
from eager_loop import EagerStep, adamw, distances, train, train_exactly
from mesh_cases import pictures, resnet
from process_job import (
    FOLDER,
    RANK,
    RANKS,
    TrainStep,
    assert_same_on_all,
    run_cases,
    share,
    train_shares,
)
from stock_models import STOCK, gpt2, text
from test_train_step_models import NARROW, allowances, assert_within, draw
from torch import nn
from torch.distributed.checkpoint.state_dict import get_state_dict, set_state_dict
from torch.distributed.device_mesh import init_device_mesh

import graph_opt
from graph_opt.training import shards


def stock(name, micro_batches, sharded=""):
    found = STOCK[name]
    options = {"micro_batches": int(micro_batches), "shard_optimizer": bool(sharded)}
    model, batches = draw(found.build, found.batch, 0)
    exact = train_exactly(model, batches, name in NARROW)
    dtype = torch.float32 if name in NARROW else torch.float64
    step, actual = train_shares(model, batches, dtype, **options)
    limits = allowances(found.build, found.batch) if name in NARROW else {}
    assert_within(actual, exact, lambda result: limits.get(result, 1e-9))
    assert step.compilations <= 2
    held = [*step.model.parameters()]
    held += [state["exp_avg"] for state in step.optimizer.state.values()]
    part = sum(shards.own_part(x).numel() for x in held) / sum(x.numel() for x in held)
    assert part == pytest.approx(1 / RANKS if sharded else 1, rel=0.02)
    assert ("reduce_scatter" in str(step.module)) == bool(sharded)


def sync_batch_norm(sharded=""):
    model, batches = draw(resnet, pictures, 0)
    exact = train_exactly(model, batches, False)
    model = nn.SyncBatchNorm.convert_sync_batchnorm(model).to(
        memory_format=torch.channels_last
    )
    actual = train_shares(model, batches, torch.float64, shard_optimizer=bool(sharded))
    assert_within(actual[1], exact, lambda _: 1e-9)
    with pytest.raises(graph_opt.Error, match="bn1 is a SyncBatchNorm, which takes"):
        train_shares(model, batches, torch.float64, micro_batches=2)


class LikeDdp(EagerStep):
    """Each rank has its own statistics, and its loss counts as its labels do."""

    def loss(self, **batch):
        total, kept = 0, None
        for rank in range(RANKS):
            own = share(batch, rank)
            buffers = {name: x.clone() for name, x in self.model.named_buffers()}
            if rows := len(own["labels"]):
                loss = torch.func.functional_call(self.model, buffers, (), own)
                total = total + loss * rows / len(batch["labels"])
            kept = kept or buffers
        self.model.load_state_dict(kept, strict=False)
        return total


def own_batch_norm():
    # Rank 0 always has a row.
    shapes = [(10 + n % 3, 0) for n in range(10)]
    model, batches = draw(resnet, pictures, 0, shapes)
    exact = train(LikeDdp, model, batches, torch.float64)[1]
    assert_within(train_shares(model, batches, torch.float64)[1], exact, lambda _: 1e-9)


def samples(rows, _length=0):
    x = torch.randn(rows, 3, 4)
    x[::2, 2:] = 0
    return {"x": x, "y": torch.randint(3, (rows, 3)).float()}


def penalty(model):
    return sum(p.square().sum() for p in model.parameters()) / 100


def dice(model, x, y):
    p = model(x).squeeze(-1).sigmoid()
    return 1 - 2 * (p * y).sum() / (p.sum() + y.sum() + 1)


LOSSES = {
    "mean": lambda m, x, y: F.mse_loss(m(x).squeeze(-1), y),
    "sum": lambda m, x, y: (m(x) + m.bias).sum(),
    "by_rows": lambda m, x, y: m(x).square().sum() / x.shape[0],
    "unmasked": lambda m, x, y: m(x).square().sum() / (y.numel() + 1 - (y == 0).sum()),
    "penalty": lambda m, x, y: m(x).square().mean() + penalty(m),
    "root": lambda m, x, y: m(x).square().mean().sqrt(),
    "variance": lambda m, x, y: m(x).var(),
    "largest": lambda m, x, y: m(x).amax(),
    "dice": dice,
}


def loss(name, micro_batches, sharded=""):
    model, batches = draw(partial(nn.Linear, 4, 1), samples, 0)
    exact = train_exactly(model, batches, False, loss_fn=LOSSES[name])
    options = {"loss_fn": LOSSES[name], "micro_batches": int(micro_batches)}
    options["shard_optimizer"] = bool(sharded)
    actual = train_shares(model, batches, torch.float64, **options)[1]
    assert_within(actual, exact, lambda _: 1e-9)


def contrast(model, x, y):
    scores = model(x).flatten(1)
    return (scores @ scores.T).square().mean()


def coupled(micro_batches):
    count = int(micro_batches)

    def in_parts(model, **batch):
        parts = [
            x for r in range(RANKS) for x in share(batch, r)["x"].tensor_split(count)
        ]
        return torch.stack([contrast(model, x, None) for x in parts if len(x)]).mean()

    model, batches = draw(partial(nn.Linear, 4, 1), samples, 0)
    options = {"loss_fn": contrast, "micro_batches": count}
    with pytest.raises(graph_opt.Error, match=r"couples the samples.*ranks cannot"):
        train_shares(model, batches, torch.float64, **options)
    actual = train_shares(model, batches, torch.float64, micro_loss="mean", **options)
    exact = train_exactly(model, batches, False, loss_fn=in_parts)
    assert_within(actual[1], exact, lambda _: 1e-9)


def linear_step(loss_fn=LOSSES["mean"], width=1, lr=0.1, **options):
    model = nn.Linear(4, width)
    return TrainStep(model, torch.optim.SGD(model.parameters(), lr), loss_fn, **options)


def first_weights():
    torch.manual_seed(0)
    expected = nn.Linear(4, 1).state_dict()
    torch.manual_seed(RANK)
    torch.testing.assert_close(
        linear_step().model.state_dict(), expected, rtol=0, atol=0
    )


def further_results():
    def scored(model, x, y):
        scores = model(x).squeeze(-1)
        return F.mse_loss(scores, y), scores, (y > 0).sum()

    step = linear_step(scored)
    torch.manual_seed(0)
    batch = samples(10)
    whole, own = scored(step.model, **batch), scored(step.model, **share(batch))
    for call in step.evaluate, step:
        torch.testing.assert_close(call(**share(batch)), (whole[0], own[1], whole[2]))


def other_optimizer():
    model, batches = draw(partial(nn.Linear, 4, 1), samples, 0)
    models = [copy.deepcopy(model) for _ in range(2)]
    kinds = partial(TrainStep, shard_optimizer=True), EagerStep
    own, eager = (
        kind(m, torch.optim.RMSprop(m.parameters()), LOSSES["mean"], clip_grad_norm=1)
        for kind, m in zip(kinds, models, strict=True)
    )
    for batch in batches:
        torch.testing.assert_close(own(**share(batch)), eager(**batch))
    torch.testing.assert_close(own.full_state_dict(), models[1].state_dict())
    torch.testing.assert_close(own.evaluate(**share(batch)), eager.loss(**batch))


class Tally(nn.Linear):
    def __init__(self):
        super().__init__(4, 1)
        self.register_buffer("seen", torch.tensor(0))
        self.register_buffer("level", torch.tensor(0.0))

    def forward(self, x, y):
        self.seen += y.numel()
        self.level.lerp_(x.mean(), 0.1)
        return super().forward(x).square().mean()


def buffers():
    model, batches = draw(Tally, samples, 0)
    actual = train_shares(model, batches, torch.float64)[1]
    assert_within(actual, train_exactly(model, batches, False), lambda _: 1e-9)
    # Only the last rank has a row.
    actual = train_shares(model, batches[-1:], torch.float64, micro_loss="mean")[1]
    assert_within(actual, train_exactly(model, batches[-1:], False), lambda _: 1e-9)


def without_rows():
    def scaled(model, x, y, z):
        return (model(x) * z).square().mean() + (model.weight - anchor).square().sum()

    anchor, step = torch.full((4,), float(RANK)), linear_step(scaled)
    batch = samples(2 + RANK)
    for z in torch.tensor(float(RANK)), torch.ones(7 + RANK):
        with pytest.raises(graph_opt.Error, match="z does not have the batch's rows"):
            step(**batch, z=z)
    assert_same_on_all(step(**batch, z=torch.tensor(2.0)))
    assert_same_on_all(step.model.state_dict())
    length = 7 + RANK
    assert_same_on_all(step(torch.ones(2, length, 4), 0, torch.ones(length, 1)))


def coupled_data():
    for weigh in (lambda y: (y[:, None] == y[None]).sum(1), lambda y: y.cumsum(0)):
        step = linear_step(lambda m, x, y, w=weigh: (m(x).squeeze(-1) * w(y)).sum())
        with pytest.raises(graph_opt.Error, match="couples the samples"):
            step(**samples(2))


def mixup():
    def mixed(model, x, y):
        return model(x * 0.75 + x.flip(0) * 0.25).square().sum()

    step = linear_step(mixed)
    torch.manual_seed(0)
    batch = samples(10)
    expected = sum(mixed(step.model, **share(batch, rank)) for rank in range(RANKS))
    torch.testing.assert_close(step(**share(batch)), expected)


def bad_loads():
    step = linear_step(shard_optimizer=True)
    if RANK == 0:
        torch.save(step.state_dict(), FOLDER / "shards.pt")
    dist.barrier()
    state = torch.load(FOLDER / "shards.pt", weights_only=False)
    with (
        pytest.raises(graph_opt.Error, match="another rank") if RANK else nullcontext()
    ):
        step.load_state_dict(state)
    with pytest.raises(graph_opt.Error, match="how often load_state_dict was called"):
        step(**samples(2))

    scheduled = linear_step()
    torch.optim.lr_scheduler.LinearLR(scheduled.optimizer)
    dcp.save(scheduled.state_dict(), checkpoint_id=FOLDER / "scheduled")
    dcp.load(state := step.state_dict(), checkpoint_id=FOLDER / "scheduled")
    with pytest.raises(graph_opt.Error, match=r"initial_lr.* has not been read"):
        step.load_state_dict(state)


def autocast():
    model, batches = draw(gpt2, text, 0, [(6, 9), (6, 12), (3, 7)])
    exact, options = train_exactly(model, batches), {"autocast": torch.float16}
    _, actual = train_shares(
        model, batches, torch.float32, shard_optimizer=True, **options
    )
    assert_within(actual, exact, allowances(gpt2, text, 3, **options).get)


def dropout():
    def dropped(model, x, y):
        kept = F.dropout(x)
        return model(kept).square().mean(), kept

    step = linear_step(dropped)
    torch.manual_seed(0)
    masks = [None] * RANKS
    dist.all_gather_object(masks, step(torch.ones(8, 3, 4), 0)[1].tolist())
    assert len(set(map(str, masks))) == RANKS
    assert_same_on_all(step.model.state_dict())


def resumable(kind, **options):
    model, batches = draw(gpt2, text, 0)
    model.register_parameter("unused", nn.Parameter(torch.ones(8)))
    return kind(model.double(), adamw(model), **options), batches


def save():
    step, batches = resumable(TrainStep, shard_optimizer=True)
    for batch in batches[:5]:
        step(**share(batch))
    dcp.save(step.state_dict(), checkpoint_id=FOLDER.parent / "checkpoint")


def resume(into):
    whole, batches = resumable(EagerStep)
    for batch in batches:
        whole(**batch)
    load = partial(dcp.load, checkpoint_id=FOLDER.parent / "checkpoint")
    if into == "plain":
        step = resumable(EagerStep)[0]
        model, optimizer = get_state_dict(step.model, step.optimizer)
        load(state := {"model": model, "optimizer": optimizer})
        set_state_dict(
            step.model,
            step.optimizer,
            model_state_dict=state["model"],
            optim_state_dict=state["optimizer"],
        )
    else:
        step = resumable(TrainStep, shard_optimizer=into == "sharded")[0]
        load(state := step.state_dict())
        step.load_state_dict(state)
        assert step.model.unused not in step.optimizer.state
    for batch in batches[5:]:
        step(**batch if into == "plain" else share(batch))
    weights = {name: shards.whole(x) for name, x in step.model.state_dict().items()}
    # Its loss is in f32.
    assert max(distances(weights, whole.model.state_dict()).values()) < 1e-5


def bad_data():
    model, (batch,) = draw(gpt2, text, 0, [(10, 8)])
    step = TrainStep(model, adamw(model), micro_batches=2)
    step(**share(batch))
    before = copy.deepcopy(
        (model.state_dict(), step.state_dict()["optimizer"]["state"])
    )
    for name in "input_ids", "labels":
        bad = copy.deepcopy(batch)
        bad[name][-1, 1] = 1000
        with pytest.raises(graph_opt.Error, match=f"(?s)rank {RANKS - 1}: .*1000"):
            step(**share(bad))
        state = step.state_dict()
        after = state["model"], state["optimizer"]["state"]
        torch.testing.assert_close(after, before, rtol=0, atol=0)
    assert_same_on_all(step(**share(batch)))


def disagreements():
    def refused(message):
        return pytest.raises(graph_opt.Error, match=message)

    is_odd, batch = RANK == 1, samples(2)
    with refused(r"differ in weight: .*\[1, 4\] on rank 0, but .*\[2, 4\] on rank 1"):
        linear_step(width=1 + is_odd)
    with refused("differ in micro_batches: 1 on rank 0, but 2 on rank 1"):
        linear_step(micro_batches=1 + is_odd)
    with refused("differ in lr of group 0: 0.1 on rank 0, but 0.2 on rank 1"):
        linear_step(lr=0.2 if is_odd else 0.1)(**batch)
    with refused("ranks 0 and 1 have traced different steps"):
        linear_step(LOSSES["root" if is_odd else "mean"])(**batch)
    with refused("the step fixes it"):
        linear_step(lambda m, x, y: m(x).sum() / int(x.shape[0]))(**batch)
    other = init_device_mesh("cpu", (RANKS // 2, 2), mesh_dim_names=("dp", "ep"))
    with refused("must have all its ranks in dimensions named.*'ep': 2"):
        linear_step(mesh=other)
    step = linear_step()
    with refused("what they do: training on rank 0, but evaluating on rank 1"):
        (step.evaluate if is_odd else step)(**batch)
    with refused("x needs a gradient"):
        step(**batch | {"x": batch["x"].requires_grad_(is_odd) * 1})
    assert_same_on_all(step(**samples(2)))


def lone_compilation():
    step = linear_step()
    step(**samples(2))
    step(**samples(5))
    if RANK == 1:
        step.model.register_forward_hook(lambda *_: None)
    assert_same_on_all(step(**samples(2)))


def torn_update():
    def hook(*_):
        if RANK == 1 and failing:
            raise ValueError("no disk")

    step, failing = linear_step(), True
    state = copy.deepcopy(step.state_dict())
    step.optimizer.register_step_pre_hook(hook)
    with pytest.raises(graph_opt.Error, match=r"rank 1: ValueError.*no disk"):
        step(**samples(2))
    failing = False
    for call in [partial(step, **samples(2))] + [step.state_dict] * (RANK != 1):
        with pytest.raises(graph_opt.Error, match="not all ranks have finished"):
            call()
    step.load_state_dict(state)
    step(**samples(2))
    assert_same_on_all(step.model.state_dict())


@torch.library.custom_op("cases::last_rank_dies", mutates_args=())
def last_rank_dies(x: torch.Tensor) -> torch.Tensor:
    if RANK == RANKS - 1 and x.isnan().any():
        os.kill(os.getpid(), signal.SIGKILL)
    return x.clone()


last_rank_dies.register_fake(torch.empty_like)


def departure(how):
    def risky(model, x, y):
        return model(last_rank_dies(x)).square().mean()

    step = linear_step(risky, micro_loss="mean")
    batch = samples(2)
    step(**batch)
    before = copy.deepcopy(step.model.state_dict())
    if RANK == RANKS - 1 and how == "left":
        return
    batch["x"][0] = torch.nan
    for _ in range(2):
        with pytest.raises(graph_opt.Error, match=f"rank {RANKS - 1} has {how}"):
            step(**batch)
    torch.testing.assert_close(step.state_dict()["model"], before, rtol=0, atol=0)


def dies_saving():
    """The last rank is killed once it has written half of a second checkpoint."""

    class Dying(dcp.FileSystemWriter):
        def write_data(self, plan, planner):
            if RANK == RANKS - 1:
                half = dataclasses.replace(plan, items=plan.items[::2])
                super().write_data(half, planner).wait()
                os.kill(os.getpid(), signal.SIGKILL)
            return super().write_data(plan, planner)

    step, batches = resumable(TrainStep, shard_optimizer=True)
    step(**share(batches[0]))
    dcp.save(step.state_dict(), checkpoint_id=FOLDER / "first")
    torch.save(step.full_state_dict(), FOLDER / f"first-{RANK}.pt")
    step(**share(batches[0]))
    with pytest.raises((RuntimeError, dcp.CheckpointException)):
        dcp.save(step.state_dict(), storage_writer=Dying(FOLDER / "second"))


if __name__ == "__main__":
    run_cases(vars(mesh_cases) | vars(pipeline_cases) | globals())
