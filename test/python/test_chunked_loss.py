"""Language models whose output layer and loss run in chunks, against eager PyTorch."""

import copy
import math
import re

import pytest
import torch
import torch.nn.functional as F
from eager_step import distance, eager_step, run_step
from op_batch import on_host_targets
from partitioned import collectives, partition
from partitioned import run as run_on_ranks
from test_volumes import run_on_stand_in
from torch import nn
from torch.export import Dim

import graph_opt

CLASSES = 37
CHUNKS = "chunk-cross-entropy{rows=4 min-logits=0}"
JOINED = "= graph.linear_cross_entropy "
DYNAMIC = ({0: Dim("rows"), 1: Dim("length")},)


class Model(nn.Module):
    def __init__(self, head="tied", classes=CLASSES, width=6, autocast=False):
        super().__init__()
        self.embedding = nn.Embedding(classes, width, padding_idx=0)
        self.hidden = nn.Linear(width, width)
        self.head = nn.Linear(width, classes, bias=head in ("bias", "frozen"))
        self.head.requires_grad_(head != "frozen")
        if head == "tied":
            self.head.weight = self.embedding.weight
        elif head == "classes_last":
            self.head.weight = nn.Parameter(torch.randn(width, classes))
        self.kind, self.autocast = head, autocast

    def forward(self, tokens):
        with torch.autocast("cpu", torch.bfloat16, self.autocast):
            x = self.hidden(self.embedding(tokens)).tanh()
            return x @ self.head.weight if self.kind == "classes_last" else self.head(x)


def flat(logits, labels, **options):
    return F.cross_entropy(logits.flatten(0, 1), labels.flatten(), **options)


def causal(logits, labels):
    """As transformers spells it."""
    logits = logits.to(torch.promote_types(logits.dtype, torch.float32))
    labels = F.pad(labels, (0, 1), value=-100)[..., 1:].contiguous()
    return F.cross_entropy(logits.view(-1, logits.shape[-1]), labels.view(-1))


def shifted(logits, labels):
    return flat(logits[:, :-1], labels[:, 1:])


def weighted_rows(logits, labels):
    weights = (labels.flatten() % 3).to(logits.dtype)
    return (flat(logits, labels, reduction="none") * weights).sum() / weights.sum()


def weighted_classes(logits, labels):
    return flat(logits, labels, weight=(torch.arange(CLASSES) % 5).to(logits.dtype))


LOSSES = {
    "causal": causal,
    "shifted": shifted,
    "sum": lambda z, y: flat(z, y, reduction="sum") / (y >= 0).sum(),
    "scaled": lambda z, y: flat(z * 0.5 / 3, y.clamp(min=2), ignore_index=2) * 7,
    "weighted rows": weighted_rows,
    "weighted classes": weighted_classes,
}


def draw_batch(rows=3, length=5, classes=CLASSES):
    """Each row has more padding than the one before."""
    tokens = torch.randint(1, classes, (rows, length))
    is_padding = torch.arange(length) >= length - torch.arange(rows)[:, None]
    return (tokens.masked_fill(is_padding, 0),), tokens.masked_fill(is_padding, -100)


def make_case(head="tied", dtype=torch.float64, rows=3, **options):
    torch.manual_seed(0)
    return Model(head, **options).to(dtype), *draw_batch(rows)


def import_chunked(model, inputs, labels, loss_fn=causal, ops=1, **options):
    module = graph_opt.from_torch(model, inputs, labels, loss_fn, **options)
    module.run_passes(CHUNKS)
    assert str(module).count(JOINED) == ops
    return module


def check(module, model, inputs, labels, loss_fn=causal, target="cpu"):
    actual = run_step(module, model, inputs, labels, target, optimize=True)
    expected = eager_step(model, inputs, labels, loss_fn)
    torch.testing.assert_close(actual, expected, rtol=1e-10, atol=1e-11)


@pytest.mark.parametrize("head", ["tied", "bias", "frozen", "classes_last"])
@on_host_targets
def test_heads(head, target):
    case = make_case(head)
    check(import_chunked(*case), *case, target=target)


@pytest.mark.parametrize("name", LOSSES)
@pytest.mark.parametrize("micro_batches", [1, 4])
def test_losses(name, micro_batches):
    case = (*make_case("bias", rows=4), LOSSES[name])
    module = import_chunked(*case)
    module.run_passes(f"split-micro-batches{{count={micro_batches}}}")
    check(module, *case)


@pytest.mark.parametrize("micro_batches", [1, 2])
def test_a_slope_that_needs_the_loss_takes_a_second_product(micro_batches):
    case = (*make_case(), lambda z, y: causal(z, y).sqrt())
    module = import_chunked(*case, ops=2)
    module.run_passes(f"split-micro-batches{{count={micro_batches}}}")
    check(module, *case)


@pytest.mark.parametrize(
    "loss_fn",
    [
        lambda z, y: flat(z, y, label_smoothing=0.1),
        lambda z, y: flat(z, y) + z.logsumexp(-1).square().mean(),
        lambda z, y: flat(30 * (z / 30).tanh(), y),
    ],
    ids=["smoothing", "z-loss", "soft cap"],
)
def test_other_uses_of_the_logits_stay_whole(loss_fn):
    case = (*make_case(), loss_fn)
    check(import_chunked(*case, ops=0), *case)


@pytest.mark.parametrize(
    "name, micro_batches",
    [("causal", 1), ("shifted", 1), ("weighted rows", 1), ("causal", 3)],
)
def test_any_count_of_rows(name, micro_batches):
    model, inputs, labels = make_case()
    module = import_chunked(model, inputs, labels, LOSSES[name], dynamic_shapes=DYNAMIC)
    module.run_passes(f"split-micro-batches{{count={micro_batches}}}")
    run = graph_opt.compile(module, "cpu")
    for shape in (3, 5), (1, 3), (0, 4), (2, 4), (7, 9):
        inputs, labels = draw_batch(*shape)
        torch.testing.assert_close(
            run(*model.parameters(), *inputs, labels),
            eager_step(model, inputs, labels, LOSSES[name]),
            equal_nan=True,
        )


@on_host_targets
def test_awkward_batches(target):
    model, (tokens,), labels = make_case("bias", torch.float32)
    run = graph_opt.compile(import_chunked(model, (tokens,), labels, flat), target)

    def compare(model, labels):
        actual = run(*model.parameters(), tokens, labels)
        expected = eager_step(model, (tokens,), labels, flat)
        torch.testing.assert_close(actual, expected, equal_nan=True)
        return actual

    compare(model, torch.full_like(labels, -100))
    compare(model, labels.masked_fill(torch.arange(5) != 2, -100))
    with torch.no_grad():
        low, spoiled = copy.deepcopy(model), copy.deepcopy(model)
        low.head.bias[0] = -math.inf
        spoiled.embedding.weight[0] = math.nan
    assert all(x.isfinite().all() for x in compare(low, labels))
    # Only ignored rows read the NaN, and it reaches the gradients all the same.
    loss, *_, dw, _ = compare(spoiled, labels)
    assert loss.isfinite() and dw.isnan().all()

    labels[2, 1] = CLASSES
    with pytest.raises(graph_opt.Error, match=r"^head: .* label 37 is out of range"):
        run(*model.parameters(), tokens, labels)


@pytest.mark.parametrize("head", ["tied", "bias"])
def test_autocast_is_as_near_to_f64_as_eager(head):
    model, inputs, labels = make_case(head, torch.float32, width=16, autocast=True)
    module = import_chunked(model, inputs, labels)
    exact = eager_step(copy.deepcopy(model).double(), inputs, labels, causal)
    eager = eager_step(model, inputs, labels, causal)
    actual = run_step(module, model, inputs, labels, "cpu", optimize=True)
    for ours, theirs, truth in zip(actual, eager, exact, strict=True):
        assert distance([ours], [truth]) < 3 * distance([theirs], [truth])


@pytest.mark.parametrize("dynamic_shapes", [None, DYNAMIC], ids=["static", "dynamic"])
def test_on_the_cuda_stand_in(dynamic_shapes, tmp_path):
    model, inputs, labels = make_case("bias", torch.float32)
    module = import_chunked(model, inputs, labels, dynamic_shapes=dynamic_shapes)
    arguments = [x.detach() for x in (*model.parameters(), *inputs, labels)]
    actual = run_on_stand_in(str(module), arguments, "cuda", tmp_path)
    expected = eager_step(model, inputs, labels, causal)
    torch.testing.assert_close([actual[str(n)] for n in range(len(actual))], expected)


@pytest.mark.parametrize("micro_batches", [1, 4])
def test_memory_holds_one_chunk_and_one_gradient(micro_batches):
    torch.manual_seed(0)
    # Wide enough that the products' scratch, which depends on the processor, is small.
    classes, width = 4096, 256
    model, batch = Model("tied", classes, width), draw_batch(4, 1024, classes)
    module = graph_opt.from_torch(model, *batch, causal, micro_batches)
    run = graph_opt.compile(module, "cpu")
    actual = run(*model.parameters(), *batch[0], batch[1])
    for pair in zip(actual, eager_step(model, *batch, causal), strict=True):
        assert distance(*([x] for x in pair)) < 1e-5
    chunk, activation = 512 * classes * 4, 4096 // micro_batches * width * 4
    assert run.peak_bytes < chunk + 4 * activation + classes * width * 4 // 2


@pytest.mark.parametrize("annotation", [("tp", None), ((1, 1), (2, 1))], ids=str)
def test_the_classes_still_split_among_ranks(annotation):
    torch.manual_seed(0)
    model, batch = Model("untied", 64).double(), draw_batch(4, 5, 64)
    module = import_chunked(model, *batch)
    module.run_passes("split-micro-batches")
    module.shard({"head": annotation}, mesh={"tp": 2})
    actual = run_on_ranks(module, [*model.parameters(), *batch[0], batch[1]], 2)
    torch.testing.assert_close(actual, eager_step(model, *batch, causal))
    parts = partition(module)
    # The op stays whole, on each rank's half of the classes.
    assert re.search(r"linear_cross_entropy[^:]* part\b[^>]*>[^)]*<32x6x", str(parts))
    assert not [each for each in collectives(parts) if each.shape == [10, 32]]
