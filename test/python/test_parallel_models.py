"""ResNet-18 and the decoder, partitioned, against one device."""

import functools

import pytest
import rank_jobs
import torch
import torchvision
from decoder import Decoder, next_token_loss, token_batch
from eager_step import distance, eager_step
from partitioned import collectives, flops, partition, run, signature
from printed import one_op_a_line
from torch import nn

import graph_opt

LAYERS, WIDTH, LENGTH = 4, 32, 8
COLUMNS, ROWS = ("query", "key", "value", "up"), ("out", "down")
MEGATRON = {
    **{f"blocks.*.{layer}": ("tp", None) for layer in COLUMNS},
    **{f"blocks.*.{layer}": (None, "tp") for layer in ROWS},
}


class Case:
    """A model in f64 with a batch, and what PyTorch makes of them."""

    def __init__(self, model, x, y, loss=torch.nn.functional.cross_entropy, micro=1):
        self.model, self.arguments = model.double(), ((x,), y, loss, micro)
        self.inputs = [*model.parameters(), *model.buffers(), x, y]
        self.expected = eager_step(model, *self.arguments)
        self._text = graph_opt.from_torch(model, *self.arguments).to_text(
            locations=True
        )

    def step(self, annotations=None, **options):
        step = graph_opt.Module.parse(self._text)
        if options:
            step.shard(annotations, **options)
        return step

    def check(self, actual):
        gradients = slice(1, 1 + len(list(self.model.parameters())))
        assert distance(actual[gradients], self.expected[gradients]) < 1e-9
        torch.testing.assert_close(tuple(actual), self.expected, rtol=1e-7, atol=1e-9)

    def check_under_mpirun(self, step, folder):
        inputs = [x.detach() for x in self.inputs]
        flags = "--passes=step-parallel", "--target=reference"
        self.check(rank_jobs.run("mpi", 4, folder, str(step), inputs, *flags)[0])


@functools.cache
def resnet():
    torch.manual_seed(0)
    model = torchvision.models.resnet18(num_classes=10)
    return Case(model, torch.randn(8, 3, 32, 32).double(), torch.randint(10, (8,)))


def test_resnet_is_data_parallel_on_8_threads():
    case = resnet()
    step = case.step(devices=8)
    case.check(run(step, case.inputs, 8))

    local = partition(step)
    assert flops(local) * 8 == flops(step)
    assert {c.op for c in collectives(local)} == {"all_reduce"}
    filters = [c for c in collectives(local) if len(c.shape) == 4]
    assert len(filters) == sum(p.dim() == 4 for p in case.model.parameters())


def test_resnet_under_mpirun(tmp_path):
    resnet().check_under_mpirun(resnet().step(devices=4), tmp_path)


@functools.cache
def decoder(micro_batches=1):
    torch.manual_seed(0)
    model = Decoder(LAYERS, WIDTH)
    (tokens,), targets = token_batch(model, 8 * micro_batches, LENGTH)
    return Case(model, tokens, targets, next_token_loss, micro_batches)


@pytest.mark.parametrize(("dp", "tp", "micro_batches"), [(2, 4, 1), (4, 2, 2)])
def test_decoder_is_data_and_tensor_parallel_on_8_threads(dp, tp, micro_batches):
    case = decoder(micro_batches)
    step = case.step(MEGATRON, mesh={"dp": dp, "tp": tp})
    case.check(run(step, case.inputs, 8, *["graph-optimize"] * (micro_batches > 1)))

    local = partition(step)
    assert flops(local) <= 1.2 * flops(step) / 8
    arguments, results = signature(local)
    names = [name for name, _ in case.model.named_parameters()]
    weights = tuple(f".{layer}.weight" for layer in COLUMNS + ROWS)
    annotated = [i for i, name in enumerate(names) if name.endswith(weights)]
    assert len(annotated) == 6 * LAYERS
    for i in annotated:
        assert torch.Size(arguments[i]).numel() * tp == case.inputs[i].numel()
        assert results[1 + i] == arguments[i]

    # Whatever is not purely between the copies of the model counts. The text has
    # the ops of one micro-batch.
    moved = [c for c in collectives(local) if any(rank % tp for rank in c.group)]
    activation = 8 // dp * LENGTH * WIDTH * 8
    megatron = 4 * LAYERS * activation * 2 * (tp - 1) / tp
    assert megatron <= sum(c.received for c in moved) <= 1.1 * megatron


def test_gradients_are_reduced_once_after_the_last_micro_batch():
    case = decoder(2)
    local = partition(case.step(devices=8))
    assert {c.function for c in collectives(local)} == {"main"}
    gradients = [c for c in collectives(local) if c.op == "all_reduce" and c.shape]
    assert len(gradients) == len(list(case.model.parameters()))
    text = one_op_a_line(local).split("@main")[1]
    early = text[: text.rindex("graph.apply")].splitlines()
    # Only the count of words comes first, for the mean.
    assert all(x.endswith("tensor<i64>") for x in early if "graph.all_reduce" in x)


def test_decoder_under_mpirun(tmp_path):
    step = decoder().step(MEGATRON, mesh={"dp": 2, "tp": 2})
    decoder().check_under_mpirun(step, tmp_path)


def test_decoder_with_a_split_vocabulary():
    case = decoder()
    step = case.step({**MEGATRON, "tokens": ("tp", None)}, mesh={"dp": 2, "tp": 4})
    case.check(run(step, case.inputs, 8))
    assert {c.op for c in collectives(partition(step))} == {"all_reduce"}


@pytest.mark.parametrize(("rows", "micro_batches"), [(10, 1), (10, 2), (7, 2), (2, 1)])
def test_a_batch_that_does_not_divide(rows, micro_batches):
    torch.manual_seed(0)
    stem = nn.Conv2d(3, 4, 3, bias=False), nn.BatchNorm2d(4), nn.ReLU(), nn.MaxPool2d(2)
    model = nn.Sequential(*stem, nn.Flatten(), nn.Linear(16, 5))
    # The mean dwarfs the variance.
    x, y = torch.randn(rows, 3, 6, 6).double() + 1e3, torch.randint(5, (rows,))
    y[0] = -100 if micro_batches == 1 else y[0]
    case = Case(model, x, y, micro=micro_batches)
    step = case.step(devices=4)
    case.check(run(step, case.inputs, 4))
    assert flops(partition(step)) <= flops(step) / 2


@pytest.mark.parametrize("vocabulary", [50257, 3])
def test_an_uneven_vocabulary_keeps_attention_and_the_loss_fused(vocabulary):
    torch.manual_seed(0)
    model = Decoder(1, 8, vocabulary=vocabulary)
    (tokens,), targets = token_batch(model, 3, 9)
    targets[0, :2] = torch.tensor([-100, vocabulary - 1])
    case = Case(model, tokens, targets, next_token_loss)
    layouts = {**MEGATRON, "tokens": ("tp", None)}
    step = case.step(
        layouts, mesh={"dp": 2, "tp": 4}, shard_optimizer=True, shard_threshold=0
    )
    step.run_passes("chunk-cross-entropy{rows=8 min-logits=0}")
    compiled = graph_opt.compile(step, ranks=8)
    case.check(compiled(*case.inputs))
    local = partition(step)
    assert signature(local)[0][0] == [-(-vocabulary // 4), 4]
    assert "graph.attention_grad" in str(local) and "log_totals" in str(local)
    for bad in [tokens + vocabulary, targets], [tokens, targets.clamp(min=vocabulary)]:
        with pytest.raises(graph_opt.Error, match="out of range"):
            compiled(*case.inputs[:-2], *bad)


def test_attention_that_is_split_by_position_is_expanded():
    case = decoder()
    step = case.step({"inputs[0]": (None, "sp")}, mesh={"sp": 4})
    case.check(run(step, case.inputs, 4))
    assert "graph.attention" not in str(partition(step))


def test_sequence_parallelism():
    case = decoder(2)
    step = case.step(MEGATRON, mesh={"dp": 2, "tp": 4}, sequence_parallel=True)
    case.check(run(step, case.inputs, 8, "graph-optimize"))
    in_cells = [c for c in collectives(partition(step)) if c.function != "main"]
    assert sum(c.op == "reduce_scatter" for c in in_cells) == 4 * LAYERS
    assert {c.op for c in in_cells} == {"reduce_scatter", "all_gather"}
    # Each layer's backward pass gathers its two inputs again.
    assert sum(c.op == "all_gather" for c in in_cells) <= 6 * LAYERS


@pytest.mark.parametrize(
    "layer",
    [
        nn.Conv2d(2, 2, 3, padding=1),
        nn.Conv2d(2, 2, 7, 2, 3),
        nn.Conv2d(2, 2, (1, 3), 2, (0, 2), dilation=2, groups=2),
        nn.ConvTranspose2d(2, 2, 4, 2, 1),
        nn.MaxPool2d(3, 2, 1),
        nn.AvgPool2d(3, 1, 1),
        nn.AvgPool2d(3, 2, 1, count_include_pad=False),
    ],
    ids=str,
)
def test_images_split_in_height_and_width(layer):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Conv2d(2, 2, 1), layer)
    # A border of zeros would win a maximum, and the flat patch has ties.
    nn.init.constant_(model[0].bias, -9)
    x = torch.randn(2, 2, 16, 24).double()
    x[:, :, 2:10, 9:15] = 0
    case = Case(model, x, torch.randn_like(model.double()(x)), nn.functional.mse_loss)
    step = case.step({"inputs[0]": (None, None, "h", "w")}, mesh={"h": 4, "w": 2})
    case.check(run(step, case.inputs, 8, "graph-optimize", way="cpu"))
    local = partition(step)
    assert flops(local) * 8 == flops(step)
    assert "neighbor_exchange" in str(local)
    assert {c.op for c in collectives(local)} == {"all_reduce"}


@pytest.mark.parametrize("rows", [8, 9])
def test_own_statistics_but_for_a_sync_batch_norm(rows):
    torch.manual_seed(0)
    layers = nn.Linear(3, 4), nn.BatchNorm1d(4), nn.Tanh(), nn.SyncBatchNorm(4)
    model = nn.Sequential(*layers, nn.Linear(4, 3)).double()
    x, y = torch.randn(rows, 3).double(), torch.randint(3, (rows,))
    case = Case(model, x, y)
    actual = run(case.step(devices=4, own_statistics=True), case.inputs, 4)

    # With 9 rows, the last rank has none.
    first, *others = model[0](x).split(-(-rows // 4))
    parts = [
        model[1](first),
        *(
            nn.functional.batch_norm(h, None, None, *model[1].parameters(), True)
            for h in others
        ),
    ]
    loss = nn.functional.cross_entropy(model[2:](torch.cat(parts)), y)
    expected = (
        loss,
        *torch.autograd.grad(loss, list(model.parameters())),
        *model.buffers(),
    )
    torch.testing.assert_close(actual, expected, rtol=1e-9, atol=1e-12)


@pytest.mark.filterwarnings("ignore:.*repeat the work of others")
def test_shards_over_axes_that_do_not_nest_in_the_batchs():
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(4, 6), nn.Tanh(), nn.Linear(6, 4))
    case = Case(model, torch.randn(3, 4).double(), torch.randint(4, (3,)), micro=2)
    options = {
        "mesh": {"dp": 2, "tp": 3},
        "shard_optimizer": True,
        "shard_threshold": 0,
    }
    case.check(run(case.step({"0": ("tp", None)}, **options), case.inputs, 6))
