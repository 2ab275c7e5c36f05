"""Results that are written over their arguments, all together or not at all."""

import re

import numpy as np
import pytest
import torch
from op_batch import on_host_targets
from printed import one_op_a_line
from resource_caps import spare_memory, without_sanitizer
from torch import nn
from updated_steps import Twins, convolutional, images

import graph_opt
from graph_opt.training.update import Update


def build(text, target="cpu"):
    return graph_opt.compile(graph_opt.Module.parse(text), target)


# A swap, a read across the write, a new value that another op reads, one value for
# two arguments, an old value among the results, a constant, and no change.
ENTANGLED = """
!t = tensor<20x20xf32>
graph.func @main(%a: !t, %b: !t, %c: !t, %d: !t, %e: !t, %f: !t, %g: !t, %h: !t)
    -> (!t {graph.updates = 0}, !t {graph.updates = 1}, !t {graph.updates = 2},
        !t {graph.updates = 3}, !t {graph.updates = 4}, !t {graph.updates = 5},
        !t {graph.updates = 6}, !t {graph.updates = 7}, !t, !t) {
  %turned = graph.transpose %c [1, 0] : (!t) -> !t
  %c1 = graph.add %c, %turned : !t
  %d1 = graph.mul %d, %f : !t
  %product = graph.matmul %d1, %d : (!t, !t) -> !t
  %f1 = graph.add %e, %h : !t
  %two = graph.constant dense<2.0> : !t
  graph.return %b, %a, %c1, %d1, %d1, %f1, %two, %h, %product, %g
    : !t, !t, !t, !t, !t, !t, !t, !t, !t, !t
}"""


def check_entangled(target):
    run = build(ENTANGLED, target)
    given = list(np.random.default_rng(0).integers(-9, 9, (8, 20, 20)).astype("f4"))
    a, b, c, d, e, f, g, h = old = [x.copy() for x in given]
    new = [b, a, c + c.T, d * f, d * f, e + h, np.full_like(g, 2), h]
    np.testing.assert_array_equal(run(*given), [*new, d * f @ d, g])
    np.testing.assert_array_equal(given, old)
    given[2] = np.asfortranarray(given[2])
    np.testing.assert_array_equal(run.in_place(*given), [d * f @ d, g])
    np.testing.assert_array_equal(given, new)


@on_host_targets
def test_updates_that_get_in_each_others_way(target):
    check_entangled(target)


def test_arguments_that_cannot_be_written_are_refused():
    run, given = build(ENTANGLED), list(torch.ones(8, 20, 20))
    fixed = np.ones((20, 20), "f4")
    fixed.flags.writeable = False
    for first, message in [
        (given[3], "inputs 0 and 3 share memory"),
        (fixed, "input 0 is updated, so it must be a writable"),
        (torch.ones(20).expand(20, 20), "input 0 is updated, so it must be a writable"),
    ]:
        with pytest.raises(graph_opt.Error, match=message):
            run.in_place(first, *given[1:])
    with pytest.raises(graph_opt.Error):
        run.in_place(*given[:3])
    assert all((x == 1).all() for x in given)


def after_an_update(lines, result="tensor<f32>"):
    """A program that could update its first argument before all else."""
    return f"""
    !w = tensor<100xf32>
    !v = tensor<?xf32>
    !m = tensor<?x?xf32>
    graph.func @main(%w: !w, %x: !v, %y: !v) -> (!w {{graph.updates = 0}}, {result}) {{
      %new = graph.add %w, %w : !w
      {lines}
      graph.return %new, %z : !w, {result}
    }}"""


OUTER = """
  %down = graph.constant dense<[-1, 1]> : tensor<2xi64>
  %column = graph.reshape {x}, %down : (!v, tensor<2xi64>) -> tensor<?x1xf32>
  %outer = graph.matmul %column, %column transpose_b
      : (tensor<?x1xf32>, tensor<?x1xf32>) -> !m
"""
TOTAL = "%z = graph.reduce_sum %outer axes [0, 1] : (!m) -> tensor<f32>"
# The host must read the count of distinct elements, so nothing can be rehearsed.
DISTINCT = "%u = graph.unique %x : (!v) -> !v"


@without_sanitizer
@pytest.mark.parametrize(
    "text, count, message",
    [
        (after_an_update(OUTER.format(x="%x") + TOTAL), 20000, "intermediate"),
        (after_an_update(DISTINCT + OUTER.format(x="%u") + TOTAL), 20000, "intermed"),
        (
            after_an_update(OUTER.format(x="%x") + "%z = graph.neg %outer : !m", "!m"),
            5000,
            "cannot allocate output 1",
        ),
    ],
    ids=["rehearsed", "unpredictable", "result"],
)
def test_a_lack_of_memory_changes_nothing(text, count, message):
    run, w = build(text), np.ones(100, "f4")
    small, large = np.arange(3, dtype="f4"), np.arange(count, dtype="f4")
    run.in_place(w, small, small)
    with spare_memory(250 << 20), pytest.raises(graph_opt.Error, match=message):
        # Room for the values, but not for the result beside them.
        ballast = np.empty(90 << 20, "i1")
        run.in_place(w, large, large)
    del ballast
    assert (w == 2).all()
    assert abs(run.in_place(w, small, small)[0].sum()) == 9 and (w == 4).all()


@on_host_targets
def test_sizes_that_do_not_fit_change_nothing(target):
    run = build(after_an_update("%z = graph.add %x, %y : !v", "!v"), target)
    w, x = np.ones(100, "f4"), np.ones(3, "f4")
    with pytest.raises(graph_opt.Error, match=r"graph\.add"):
        run.in_place(w, x, x[:2])
    assert (w == 1).all()
    assert run.in_place(w, x, x)[0].tolist() == [2] * 3 and (w == 2).all()


def test_a_primitive_runs_once_and_before_any_write(own_primitives):
    w, seen = torch.ones(100), []

    @graph_opt.primitive("Picky")
    class Picky:
        def __call__(self, x):
            seen.append(w[0].item())
            if x.sum() < 0:
                raise ValueError("negative")
            return x.sum()

    run = build(after_an_update('%z = graph.prim "Picky"(%x) : (!v) -> tensor<f32>'))
    with pytest.raises(ValueError, match="negative"):
        run.in_place(w, -torch.ones(2), torch.ones(2))
    run.in_place(w, torch.ones(2), torch.ones(2))
    assert seen == [1, 1] and (w == 2).all()


def deep_model(layers, width):
    torch.manual_seed(0)
    pairs = ((nn.Linear(width, width), nn.Tanh()) for _ in range(layers))
    return nn.Sequential(nn.Embedding(width, width), *sum(pairs, ()))


def adamw(model):
    return torch.optim.AdamW(model.parameters(), eps=1e-3)


@pytest.mark.parametrize("shapes", [None, ({0: torch.export.Dim("rows")},)])
def test_gradients_do_not_all_live_at_once(shapes):
    # Wide enough that oneDNN's scratch, which depends on the processor, is small.
    twins = Twins(deep_model(8, 512), adamw, dynamic_shapes=shapes)
    for _ in range(2):
        twins.step(*torch.randint(512, (2, 4)), rtol=1e-4)
    assert twins.program.peak_bytes < 3 * twins.model[1].weight.nbytes


@pytest.mark.parametrize("clip", [None, 1.0])
def test_one_kernel_updates_a_filter_and_its_state(clip):
    model, (x, labels) = convolutional(torch.float32), images(torch.float32)
    update = Update(adamw(model), list(model.parameters()), clip)
    module = update.attach(graph_opt.from_torch(model, (x,), labels)).module
    module.run_passes("graph-optimize,convert-graph-to-dnnl")
    text = one_op_a_line(module)
    assert "memref.copy" not in text
    kernels = re.findall(r"linalg.generic.*? ins\((.*?)\) outs\((.*?) :", text)
    updates = [inputs for inputs, outputs in kernels if outputs.count("%") == 3]
    assert sum("6x3x3xf32" in inputs for inputs in updates) == 1
    # Nothing else writes a tensor of the last filter's own shape.
    assert len(re.findall(r"outs\([^)]*memref<3x6x3x3xf32>", text)) == 1
