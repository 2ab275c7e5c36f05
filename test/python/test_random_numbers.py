"""Random numbers follow PyTorch's generator, and are a pure function of a key."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim

import graph_opt

SHAPE = 4, 500


class Drawing(nn.Module):
    """The gradient of each weight is one of the tensors that `draw` gives."""

    def __init__(self, draw, count):
        super().__init__()
        self.draw = draw
        self.weights = nn.ParameterList(torch.ones(SHAPE) for _ in range(count))

    def forward(self, x):
        pairs = zip(self.weights, self.draw(x), strict=True)
        return sum((weight * drawn).sum() for weight, drawn in pairs)


def imported(draw, count=1):
    model = Drawing(draw, count)
    return graph_opt.from_torch(model, (torch.ones(SHAPE),), None, lambda y, _: y)


def runner(module, count=1, ones=torch.ones, **options):
    """A function that gives the draws of one call, and the program."""
    run = graph_opt.compile(module, "reference", **options)
    arguments = [ones(SHAPE) for _ in range(count + 1)]
    return lambda: [torch.as_tensor(x) for x in run(*arguments)[1:]], run


def dropped(x):
    return [F.dropout(x)]


def numpy_ones(shape):
    return np.ones(shape, np.float32)


def through_compile():
    torch.compiler.reset()
    compiled = torch.compile(dropped, backend="graph_opt")
    return lambda: compiled(torch.ones(SHAPE))


def assert_unrelated(tensors):
    correlations = torch.stack([x.flatten() for x in tensors]).corrcoef()
    assert (correlations - torch.eye(len(tensors))).abs().max() < 0.12


PATHS = {
    "module": lambda: runner(imported(dropped))[0],
    "numpy": lambda: runner(imported(dropped), ones=numpy_ones)[0],
    "text": lambda: runner(graph_opt.Module.parse(str(imported(dropped))))[0],
    "ranks": lambda: runner(imported(dropped), ranks=2)[0],
    "compile": through_compile,
}


@pytest.mark.parametrize("path", PATHS)
def test_a_run_repeats_and_resumes(path):
    draw = PATHS[path]()
    torch.manual_seed(1)
    (first,), state = draw(), torch.get_rng_state()
    (second,) = draw()
    torch.manual_seed(2)
    assert_unrelated([first, second, *draw(), *draw()])

    torch.manual_seed(1)
    assert torch.equal(*draw(), first)
    restarted = PATHS[path]()
    torch.set_rng_state(state)
    assert torch.equal(*restarted(), second)


def test_ranks_draw_what_one_device_does():
    masks = []
    for path in "module", "ranks":
        torch.manual_seed(3)
        masks += PATHS[path]()()
    assert torch.equal(*masks)


def test_a_call_takes_one_key_and_only_if_it_draws():
    def state_after(draw, count):
        torch.manual_seed(0)
        runner(imported(draw, count), count)[0]()
        return torch.get_rng_state()

    one = state_after(dropped, 1)
    assert torch.equal(state_after(lambda x: dropped(x) + dropped(x), 2), one)
    untouched = torch.manual_seed(0).get_state()
    assert not torch.equal(one, untouched)
    assert torch.equal(state_after(lambda x: [x], 1), untouched)


def test_a_seed_of_its_own_parts_a_program_from_the_generator():
    draw, run = runner(imported(dropped))
    run.seed(5)
    state = torch.get_rng_state()
    first, second = draw() + draw()
    assert torch.equal(torch.get_rng_state(), state)
    run.seed(6)
    assert_unrelated([first, second, *draw(), *draw()])
    torch.manual_seed(9)
    run.seed(5)
    assert torch.equal(*draw(), first)


def test_a_draw_does_not_depend_on_the_sizes_of_earlier_ones():
    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.weight = nn.Parameter(torch.ones(50))

        def forward(self, x):
            return F.dropout(x).sum() + (self.weight * torch.rand(50)).sum()

    model = Model()
    module = graph_opt.from_torch(
        model, (torch.ones(4),), None, lambda y, _: y, dynamic_shapes=({0: Dim("n")},)
    )
    run, drawn = graph_opt.compile(module, "reference"), []
    for rows in 3, 8:
        torch.manual_seed(0)
        drawn.append(run(model.weight, torch.ones(rows))[1])
    assert torch.equal(*drawn)
    assert len(drawn[0].unique()) == 50


def test_each_seed_inside_a_forward_has_its_own_stream():
    def draw(x):
        drawn = [torch.rand(SHAPE)]
        for seed in 7, 8, 7:
            torch.manual_seed(seed)
            drawn += torch.rand(SHAPE), torch.rand(SHAPE)
        return drawn

    call, _ = runner(imported(draw, 7), 7)
    first, second = call(), call()
    assert_unrelated([*first[:5], second[0]])
    torch.testing.assert_close(first[5:], first[1:3], rtol=0, atol=0)
    torch.testing.assert_close(second[1:], first[1:], rtol=0, atol=0)


def test_a_restored_generator_repeats_its_numbers():
    def draw(x):
        with torch.random.fork_rng():
            inside = torch.rand(SHAPE)
        with torch.random.fork_rng():
            torch.manual_seed(7)
            fixed = torch.rand(SHAPE)
        return inside, fixed, torch.rand(SHAPE)

    call, _ = runner(imported(draw, 3), 3)
    (inside, fixed, after), (_, fixed_again, later) = call(), call()
    assert torch.equal(inside, after) and torch.equal(fixed, fixed_again)
    assert_unrelated([after, fixed, later])


OWN = torch.Generator()


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda x: [torch.rand(SHAPE, generator=OWN)], "Generator of its own"),
        (lambda x: [x.clone().normal_(generator=OWN)], "Generator of its own"),
        (lambda x: [torch.seed() and torch.rand(SHAPE)], r"calls torch\.seed"),
    ],
)
def test_state_that_a_step_cannot_keep_is_refused(draw, message):
    with pytest.raises(graph_opt.Error, match=message):
        imported(draw)


def test_the_default_generator_may_be_named():
    module = imported(lambda x: [torch.rand(SHAPE, generator=torch.default_generator)])
    call, _ = runner(module)
    assert_unrelated(call() + call())


def test_torch_compile_honours_seeds_and_generators():
    generator = torch.Generator()

    def draw(x):
        own = x * torch.rand(SHAPE, generator=generator)
        with torch.random.fork_rng():
            torch.manual_seed(7)
            fixed = F.dropout(x)
        return own, fixed, F.dropout(x)

    torch.compiler.reset()
    compiled = torch.compile(draw, backend="graph_opt")
    generator.manual_seed(4)
    first, second = compiled(torch.ones(SHAPE)), compiled(torch.ones(SHAPE))
    assert torch.equal(first[0], torch.rand(SHAPE, generator=generator.manual_seed(4)))
    assert torch.equal(first[1], second[1])
    assert_unrelated([*first, second[0], second[2]])
