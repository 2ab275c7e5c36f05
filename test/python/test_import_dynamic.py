"""from_torch(dynamic_shapes=): one compiled step against PyTorch at many sizes."""

import pytest
import torch
import torch.nn.functional as F
from eager_step import eager_step
from torch import nn
from torch.export import Dim

import graph_opt
from graph_opt import import_command

BATCH, LENGTH = Dim("batch"), Dim("length")
BOTH = ({0: BATCH, 1: LENGTH},)


class Scaled(nn.Module):
    """Applies a function to its input times a parameter."""

    def __init__(self, function=lambda x: x):
        super().__init__()
        self.function = function
        self.scale = nn.Parameter(torch.linspace(0.5, 2, 4, dtype=torch.float64))

    def forward(self, x):
        return self.function(x * self.scale)


def draw(*shape):
    return torch.randn(shape, dtype=torch.float64)


def wavy_sum(y, _target):
    """Tells the positions of the elements apart."""
    return (y.flatten() * torch.arange(y.numel(), dtype=y.dtype)).sin().sum()


class Step:
    def __init__(
        self, model, x, target, shapes, loss_fn=wavy_sum, parts=1, on="reference"
    ):
        torch.manual_seed(0)
        self.model, self.loss_fn, self.parts = model, loss_fn, parts
        self.module = graph_opt.from_torch(model, (x,), target, loss_fn, parts, shapes)
        self.run = graph_opt.compile(self.module, on)

    def __call__(self, *tensors):
        return self.run(*self.model.parameters(), *self.model.buffers(), *tensors)

    def check(self, x, target=None):
        actual = self(x) if target is None else self(x, target)
        target = x if target is None else target
        expected = eager_step(self.model, (x,), target, self.loss_fn, self.parts)
        torch.testing.assert_close(
            actual, expected, rtol=1e-9, atol=1e-10, equal_nan=True
        )


def written_in_part(x):
    x = x.clone()
    x[:, 1::2] *= 3
    return x


FUNCTIONS = {
    "views": lambda x: x.transpose(0, 1).reshape(-1, 2).repeat(1, 2).flip(0),
    "slices": lambda x: torch.cat([x[:, 1:], x[:, :-1], x[:, -3::2], x[:, :2]], 1),
    "halves": lambda x: x[:, : x.shape[1] // 2].sum(1) - x[:, x.shape[1] // 2 :].sum(1),
    "update": written_in_part,
    "numbers": lambda x: x * x.shape[0] / (x.shape[1] + 1) + x.shape[1] % 3,
    "floats": lambda x: x * (1 / (x.shape[1] + 1)) * (x.shape[0] + 1) ** -0.5,
    "creation": lambda x: (x @ x.mT + torch.ones(x.shape[1], x.shape[1])).tril(),
    "norms": lambda x: F.gelu(F.layer_norm(x, [4])).softmax(-1),
    "padding": lambda x: F.pad(x, (0, 1, 2, 0), value=2),
    "subscripts": lambda x: x[:, torch.arange(x.shape[1]) * -1, torch.tensor([2])],
    "along an axis": lambda x: x.scatter_add(1, (x * 0).long(), x.cumsum(1)),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_ops_at_any_size(name):
    step = Step(Scaled(FUNCTIONS[name]), draw(3, 7, 4), None, BOTH)
    for batch, length in [(3, 7), (5, 4), (1, 1), (2, 1), (1, 2), (0, 3), (2, 0)]:
        step.check(draw(batch, length, 4))


def test_roll():
    step = Step(Scaled(lambda x: x.roll(3, 1)), draw(3, 7, 4), None, BOTH)
    for batch, length in [(3, 7), (2, 2), (1, 1), (0, 3)]:
        step.check(draw(batch, length, 4))


def test_layers_on_images():
    model = nn.Sequential(
        nn.Conv2d(2, 3, 3, 2, 1),
        nn.MaxPool2d(3, 2, 1, ceil_mode=False),
        nn.ConvTranspose2d(3, 2, 3, 2),
        nn.MaxPool2d(3, 2, ceil_mode=True),
        nn.AvgPool2d(3, 2, 1),
        nn.Flatten(),
    ).double()
    shapes = {"input": (BATCH, None, Dim("height"), Dim.AUTO)}
    step = Step(model, draw(2, 2, 30, 33), None, shapes)
    for batch, height, width in [(2, 30, 33), (1, 1, 1), (3, 12, 19), (0, 8, 8)]:
        step.check(draw(batch, 2, height, width))


def classifier():
    return nn.Sequential(nn.Linear(4, 6), nn.ReLU(), nn.Linear(6, 3)).double()


def labelled(rows):
    return draw(rows, 4), torch.randint(3, (rows,))


@pytest.mark.parametrize("example", [1, 3])
@pytest.mark.parametrize("dim", [BATCH, Dim.DYNAMIC])
def test_the_target_follows_the_batch(dim, example):
    step = Step(classifier(), *labelled(example), ({0: dim},), F.cross_entropy)
    for rows in (0, 1, 3, 8):
        step.check(*labelled(rows))
    with pytest.raises(graph_opt.Error, match="tensor<3xi64> and tensor<2xi64>"):
        step(draw(2, 4), torch.zeros(3, dtype=torch.int64))


@pytest.mark.parametrize(
    "shapes", [BOTH, BOTH * 2, {"x": BOTH[0], "target": [Dim.AUTO] * 3}], ids=str
)
def test_the_targets_other_dimensions(shapes):
    step = Step(Scaled(), draw(3, 4, 4), draw(3, 4, 4), shapes, F.mse_loss)
    assert str(step.module).count('graph.dims = ["batch", "length", ""]') == 2
    step.check(draw(2, 5, 4), draw(2, 5, 4))


@pytest.mark.parametrize("target", ["reference", "cpu"])
def test_micro_batches(target):
    model = nn.Sequential(nn.Linear(4, 6), nn.BatchNorm1d(6), nn.Linear(6, 3)).double()
    shapes = ({0: BATCH},)
    step = Step(model, *labelled(6), shapes, F.cross_entropy, 3, target)
    for rows in (6, 7, 15):
        step.check(*labelled(rows))


def test_a_backward_function_gets_sizes_that_no_residual_has():
    model = Scaled()
    model.forward = lambda x: (model.scale + x).mean(1) * x.shape[1]
    step, x = Step(model, draw(4, 3, 4), None, BOTH, parts=2), draw(6, 5, 4)
    assert "tensor<0x?xi8>" in str(step.module)
    _, gradient = step(x)
    loss = wavy_sum(model(x), None)
    torch.testing.assert_close(gradient, *torch.autograd.grad(loss, model.scale))


def test_dropout_draws_for_every_element():
    model = Scaled(lambda x: F.dropout(x) * F.dropout(x))
    step = Step(
        model, draw(4, 3, 4), None, BOTH, lambda y, _: (y != 0).double().mean(), 2
    )
    assert 0.22 < step(draw(20, 100, 4))[0] < 0.28


@pytest.mark.parametrize(
    "function, good, bad, condition",
    [
        (lambda x: x if x.shape[1] > 4 else -x, 5, 4, "length > 4"),
        (lambda x: -x if x.shape[1] == 1 else x, 0, 1, r"Ne\(length, 1\)"),
        (lambda x: x if x.numel() else -x, 1, 0, "Ne"),
        (lambda x: x if x.shape[1] % 2 else -x, 1, 2, r"Ne\(.*Mod\(length, 2\)"),
        (lambda x: x if x.shape[1] / 2 > 1.7 else -x, 4, 3, r".* > 1\.7"),
        (lambda x: x.squeeze().sum(1), 2, 1, r"Ne\(length, 1\)"),
    ],
)
def test_what_tracing_assumed_is_checked(function, good, bad, condition):
    step = Step(Scaled(function), draw(3, 7, 4), None, BOTH)
    step.check(draw(2, good, 4))
    with pytest.raises(graph_opt.Error, match=f"traced for {condition}"):
        step(draw(2, bad, 4))


def test_batch_norm_of_nothing_keeps_its_statistics():
    model = nn.Sequential(nn.Linear(4, 3), nn.BatchNorm1d(3)).double()
    step = Step(model, draw(3, 4), None, ({0: BATCH},))
    for rows in (5, 0):
        step.check(draw(rows, 4))


def test_a_minimum_settles_the_sign_of_an_index():
    model = Scaled(
        lambda x: x[:, x.shape[1] - 1] * F.adaptive_avg_pool1d(x.mT, 1)[..., 0]
    )
    step = Step(model, draw(3, 7, 4), None, ({0: BATCH, 1: Dim("length", min=1)},))
    for length in (1, 5):
        step.check(draw(2, length, 4))


def test_an_index_past_the_end_is_an_error():
    step = Step(Scaled(lambda x: x[:, -2]), draw(3, 7, 4), None, BOTH)
    step.check(draw(2, 2, 4))
    with pytest.raises(graph_opt.Error, match=r"Scaled|traced for"):
        step(draw(2, 1, 4))


def test_ranges_and_derived_dims_are_checked():
    half = Dim("half", min=2, max=5)
    step = Step(Scaled(), draw(3, 7, 4), None, ({0: half, 1: 2 * half + 1},))
    step.check(draw(5, 11, 4))
    for shape in [(1, 3), (6, 13), (4, 8)]:
        with pytest.raises(graph_opt.Error, match=r"traced for .*half"):
            step(draw(*shape, 4))


def test_a_static_import_has_no_symbols():
    texts = {
        str(graph_opt.from_torch(classifier(), *labelled(3), dynamic_shapes=shapes))
        for shapes in (None, (None,), ((Dim.STATIC, 4),), {"input": {1: Dim.AUTO}})
    }
    assert len(texts) == 1 and "?" not in texts.pop()


@pytest.mark.parametrize(
    "function, shapes, message",
    [
        (torch.sin, ({2: LENGTH},), "fixes length at 4"),
        (lambda x: x * int(x.shape[0]), BOTH, "fixes batch at 3"),
        (lambda x: F.adaptive_avg_pool1d(x.mT, 2), BOTH, "pool2d_backward.*dynamic"),
        (torch.sin, ({0: BATCH, 1: BATCH},), r"batch is 3, but inputs\[0\].shape\[1\]"),
        (torch.sin, ({0: Dim("n", max=2)},), "outside its range"),
        (torch.sin, ({3: BATCH},), "some of its 3 dimensions"),
        (torch.sin, ({0: "batch"},), "gives it 'batch'"),
        (torch.sin, {"y": None}, "names 'y'; expected 'x', 'target'"),
        (torch.sin, BATCH, "must be a dict"),
    ],
)
def test_refusals(function, shapes, message):
    with pytest.raises(graph_opt.Error, match=message):
        Step(Scaled(function), draw(3, 7, 4), None, shapes)


def example():
    return classifier(), *labelled(3)


def test_graph_import(capfd):
    assert import_command.main([f"{__name__}:example", "--dynamic", "0"]) == 0
    run = graph_opt.compile(graph_opt.Module.parse(capfd.readouterr().out))
    model, (x, y) = classifier(), labelled(5)
    actual = run(*model.parameters(), x, y)
    torch.testing.assert_close(actual, eager_step(model, (x,), y))
    assert import_command.main([f"{__name__}:example", "--dynamic", "0,2"]) == 1
    assert "no input has a dimension 2" in capfd.readouterr().err
