"""Tensor parallelism, memory limits and the meta device, as cases under torchrun."""

import copy
import functools
import re

import pytest
import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp
import torchvision
from eager_loop import EagerStep, adamw, distances, train, train_exactly
from process_job import FOLDER, RANK, RANKS, assert_same_on_all, share
from stock_models import STOCK, Classifier, gpt2, images, llama, text
from test_train_step_models import SHAPES, allowances, assert_within, draw
from torch import nn
from torch.distributed.device_mesh import init_device_mesh

import graph_opt
from graph_opt.training.shards import held_here

COLUMNS, ROWS = ("tp", None), (None, "tp")
ATTENTION = {"*.[qkv]_proj": COLUMNS, "*.o_proj": ROWS}
MEGATRON = ATTENTION | {
    "*.gate_proj": COLUMNS,
    "*.up_proj": COLUMNS,
    "*.down_proj": ROWS,
}


@functools.cache
def make_mesh(spelled):
    """From a text such as "dp2-tp2"."""
    names, sizes = zip(*((x[:2], int(x[2:])) for x in spelled.split("-")), strict=True)
    return init_device_mesh("cpu", sizes, mesh_dim_names=names)


def share_on(mesh, batch):
    if "dp" not in mesh.mesh_dim_names:
        return batch
    return share(batch, mesh.get_local_rank("dp"), mesh["dp"].size())


def train_on(mesh, model, batches, dtype, **options):
    own = (share_on(mesh, batch) for batch in batches)
    step, results = train(graph_opt.TrainStep, model, own, dtype, mesh=mesh, **options)
    assert_same_on_all(results)
    assert step.fallbacks == []
    return step, results


def share_held(step):
    held = [*step.model.parameters()]
    held += [state["exp_avg"] for state in step.optimizer.state.values()]
    return sum(held_here(x).numel() for x in held) / sum(x.numel() for x in held)


def wide_llama():
    """Its vocabulary is odd, and large enough for the logits to be chunked."""
    return llama(tie_word_embeddings=True, vocab_size=2053)


def parallel_llama(spelled, micro_batches, sharded=""):
    mesh = make_mesh(spelled)
    model, batches = draw(wide_llama, text, 0)
    options = {"micro_batches": int(micro_batches), "shard_optimizer": bool(sharded)}
    options["shard"] = MEGATRON | {"lm_head": COLUMNS}
    step, actual = train_on(mesh, model, batches, torch.float32, **options)
    assert_within(
        actual, train_exactly(model, batches), allowances(wide_llama, text).get
    )
    assert step.compilations <= 2
    parts = RANKS if sharded else mesh["tp"].size()
    assert share_held(step) == pytest.approx(1 / parts, rel=0.02)
    program = str(step.module)
    assert "graph.attention_grad" in program
    assert re.search(r"log_totals[^:]* part\b", program)
    # Only data-parallel ranks gather, and all do for the norm.
    assert sharded or program.count("all_gather") == 1


def parallel_experts(spelled):
    stock = STOCK["mixtral"]
    model, batches = draw(stock.build, stock.batch, 0, SHAPES[:3])
    shard = ATTENTION | {"*.experts.*": ("tp", None, None)}
    step, actual = train_on(
        make_mesh(spelled), model, batches, torch.float32, shard=shard
    )
    assert_within(
        actual,
        train_exactly(model, batches),
        allowances(stock.build, stock.batch, 3).get,
    )
    assert "grouped_matmul_grad" in str(step.module)
    assert str(step.module).count("all_gather") == 1


def resnet():
    network = torchvision.models.ResNet(
        torchvision.models.resnet.BasicBlock, [1, 1, 1, 1], num_classes=5
    )
    network.layer3 = network.layer4 = nn.Identity()
    network.fc = nn.Linear(128, 5)
    return Classifier(network)


def pictures(rows, length):
    return images(rows, length, size=24)


def parallel_resnet(spelled, sharded=""):
    model, batches = draw(resnet, pictures, 0)
    exact = train_exactly(model, batches, False)
    model = nn.SyncBatchNorm.convert_sync_batchnorm(model)
    shard = {"*.layer?.0.conv1": ("tp", None, None, None), "*.fc": COLUMNS}
    shard["*.layer?.0.conv2"] = None, "tp", None, None
    options = {"shard": shard, "shard_optimizer": bool(sharded)}
    step, actual = train_on(
        make_mesh(spelled), model, batches, torch.float64, **options
    )
    assert_within(actual, exact, lambda _: 1e-9)
    assert share_held(step) < 0.6


def shared_dropout():
    """Tensor-parallel peers draw the first one's numbers, as one process would."""
    model, batches = draw(functools.partial(gpt2, 0.3), text, 0, [(4, 8)] * 2)
    shard = {"*.c_fc": ROWS, "*.mlp.c_proj": COLUMNS}
    torch.manual_seed(0)
    exact = train(graph_opt.TrainStep, model, batches, torch.float64)[1]
    torch.manual_seed(RANK)
    actual = train_on(
        make_mesh(f"tp{RANKS}"), model, batches, torch.float64, shard=shard
    )
    # Its loss is in f32.
    assert_within(actual[1], exact, lambda _: 1e-5)


def bad_annotations():
    def make(shard):
        model = nn.Sequential(nn.Linear(4, 3))
        optimizer = torch.optim.RMSprop(model.parameters(), foreach=True)
        mesh = make_mesh(f"tp{RANKS}")
        return graph_opt.TrainStep(
            model, optimizer, lambda m, x: m(x).sum(), mesh=mesh, shard=shard
        )

    for shard, message in [
        ({"1": COLUMNS}, "shard names '1', but no parameter"),
        ({"0": ("tp",)}, "is for 1 dimensions, but 0.weight has 2"),
        ({"0": ("dp", None)}, "names 'dp', which the mesh does not have"),
        ({"0": ("tp", "tp")}, "each axis a dimension of its own"),
        ({"0": ROWS if RANK else COLUMNS}, "the ranks differ in shard"),
    ]:
        with pytest.raises(graph_opt.Error, match=message):
            make(shard)
    uneven = make({"0": COLUMNS})
    with pytest.raises(graph_opt.Error, match=r"differ only in tp.* same batch"):
        uneven(torch.full((2, 4), float(RANK)))

    # An optimizer's own step works on uneven parts, and so does a strategy.
    for step in uneven, make({"0": ((1, RANKS), (1, RANKS))}):
        model = nn.Sequential(nn.Linear(4, 3))
        model.load_state_dict(step.full_state_dict())
        eager = EagerStep(
            model,
            torch.optim.RMSprop(model.parameters(), foreach=True),
            lambda m, x: m(x).sum(),
        )
        x = torch.arange(8.0).view(2, 4)
        torch.testing.assert_close([step(x), step(x)], [eager(x), eager(x)])
        torch.testing.assert_close(step.full_state_dict(), model.state_dict())


def deep_llama():
    return llama(
        num_hidden_layers=6,
        hidden_size=64,
        intermediate_size=256,
        tie_word_embeddings=True,
    )


def brief_weights(spelled, micro_batches):
    mesh, shapes = make_mesh(spelled), [(6, 4)] * 3
    model, batches = draw(deep_llama, text, 0, shapes)
    options = {"micro_batches": int(micro_batches), "shard_optimizer": True}
    options["shard"] = MEGATRON if "tp" in spelled else None
    with pytest.raises(graph_opt.Error, match="the least that can be") as refusal:
        train_on(mesh, model, batches, torch.float32, memory_limit=0, **options)
    least = int(re.findall(r"\d+", str(refusal.value))[-1])
    free, expected = train_on(mesh, model, batches, torch.float32, **options)
    # Ranks with fewer rows have needed less.
    sizes = torch.tensor([least, free.peak_bytes])
    dist.all_reduce(sizes, dist.ReduceOp.MAX)
    least, most = sizes.tolist()
    assert least < 0.6 * most
    counts = []
    for limit in least, (least + most) // 2:
        step, actual = train_on(
            mesh, model, batches, torch.float32, memory_limit=limit, **options
        )
        assert step.peak_bytes <= limit
        assert_within(actual, expected, lambda _: 1e-4)
        counts.append(str(step.module).count("graph.brief"))
    assert counts[0] > counts[1] > 0, (counts, least, most)


def tied_gpt2():
    return gpt2(vocab_size=2053).double()


UNEVEN = {"*.wte": COLUMNS, "*.c_fc": ROWS, "*.mlp.c_proj": COLUMNS}


def save_parallel(spelled):
    mesh = make_mesh(spelled)
    model, batches = draw(tied_gpt2, text, 0, SHAPES[:4])
    step = graph_opt.TrainStep(
        model, adamw(model), mesh=mesh, shard=UNEVEN, shard_optimizer=True
    )
    for batch in batches[:2]:
        step(**share_on(mesh, batch))
    dcp.save(step.state_dict(), checkpoint_id=FOLDER.parent / "parallel")


def resume_from_meta(spelled):
    mesh = make_mesh(spelled)
    whole, batches = draw(tied_gpt2, text, 0, SHAPES[:4])
    eager = EagerStep(whole, adamw(whole))
    for batch in batches:
        eager(**batch)
    with torch.device("meta"):
        model = tied_gpt2()
        model.register_buffer("unsaved", torch.ones(3), persistent=False)
    options = {"shard": UNEVEN} if "tp" in spelled else {"shard_optimizer": True}
    step = graph_opt.TrainStep(model, adamw(model), mesh=mesh, **options)
    assert model.lm_head.weight is model.transformer.wte.weight
    with pytest.raises(
        graph_opt.Error, match=r"wte\.weight .* no value yet; call load"
    ):
        step(**batches[0])
    dcp.load(state := step.state_dict(), checkpoint_id=FOLDER.parent / "parallel")
    step.load_state_dict(state)
    with pytest.raises(graph_opt.Error, match=r"unsaved .* no checkpoint has it"):
        step(**batches[0])
    model.unsaved = torch.full((3,), float(RANK))
    for batch in batches[2:]:
        step(**share_on(mesh, batch))
    assert model.unsaved.tolist() == [0, 0, 0]
    # Its loss is in f32.
    assert max(distances(step.full_state_dict(), whole.state_dict()).values()) < 1e-5


def only_the_first_has_weights():
    torch.manual_seed(0)
    first = tied_gpt2()
    model = copy.deepcopy(first).to("meta" if RANK else "cpu")
    model.tie_weights()
    step = graph_opt.TrainStep(
        model, adamw(model), mesh=make_mesh(f"tp{RANKS}"), shard=UNEVEN
    )
    torch.testing.assert_close(
        step.full_state_dict(), first.state_dict(), rtol=0, atol=0
    )


def state_from_the_constructor():
    def make(device):
        torch.manual_seed(0)
        model = nn.Sequential(nn.Linear(4, 6)).to(device)
        return (
            model,
            torch.optim.Adagrad(model.parameters(), 0.1),
            lambda m, x: m(x).sin().sum(),
        )

    x, options = (
        torch.ones(2, 4),
        {"mesh": make_mesh(f"tp{RANKS}"), "shard": {"0": COLUMNS}},
    )
    step = graph_opt.TrainStep(*make("meta" if RANK else "cpu"), **options)
    eager = EagerStep(*make("cpu"))
    torch.testing.assert_close(
        [step(x) for _ in range(3)], [eager(x) for _ in range(3)]
    )
    with pytest.raises(graph_opt.Error, match="is split already"):
        graph_opt.TrainStep(
            step.model, step.optimizer, **options | {"shard": {"0": ROWS}}
        )
    with pytest.raises(graph_opt.Error, match="is a DTensor, but no shard over"):
        graph_opt.TrainStep(step.model, step.optimizer)

    step = graph_opt.TrainStep(*make("meta"), mesh=options["mesh"])
    step.model.double()
    with pytest.raises(graph_opt.Error, match=r"0\.weight has started on the meta"):
        step(x.double())
    step.model.load_state_dict(eager.model.state_dict())
    with pytest.raises(graph_opt.Error, match=r"sum of 0\.weight has started"):
        step(x.double())


def on_stand_in(spelled):
    model, batches = draw(llama, text, 0, SHAPES[:3])
    options = {"shard": MEGATRON} if "tp" in spelled else {"shard_optimizer": True}
    actual = train_on(
        make_mesh(spelled), model, batches, torch.float32, target="cuda", **options
    )[1]
    assert_within(actual, train_exactly(model, batches), allowances(llama, text, 3).get)


def fault_on_stand_in():
    """A GPU runs on after a bad label, so its flag must reach the other rank."""
    model = nn.Linear(4, 3)
    step = graph_opt.TrainStep(
        model,
        torch.optim.SGD(model.parameters(), 0.1),
        lambda m, x, y: nn.functional.cross_entropy(m(x), y),
        mesh=make_mesh("dp2"),
        target="cuda",
    )
    x, before = torch.ones(2, 4), copy.deepcopy(model.state_dict())
    with pytest.raises(graph_opt.Error, match=r"(?s)rank 1: .*7 is out of range"):
        step(x, torch.tensor([0, 7 * RANK]))
    torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)
