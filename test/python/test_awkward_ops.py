"""Every op of the dialect on awkward data, against PyTorch, element by element."""

import functools
import itertools
import re

import numpy as np
import pytest
import test_collectives as collectives
import torch
from awkward import KINDS, kinds_for, source
from awkward_cases import all_ops
from checkout import ROOT
from op_batch import FLOATS, on_host_targets
from torch.testing import assert_close

import graph_opt

# Where infinities meet in these, equal formulas differ between inf and NaN.
OF_MANY_TERMS = re.compile(
    "adam_step|sgd_|batch_norm|conv[23]d|layer_norm|(dropout_)?attention_grad|"
    "cross_entropy_grad|recurrence|"
    'prim "(Adam|Lamb|LayerNorm|SigmoidCrossEntropyWithLogits)'
)


def find_fault(op, operands, truth, index, actual):
    value = truth.values[index]
    if OF_MANY_TERMS.match(op):
        is_lost = ~actual.isfinite() & ~value.isfinite()
        if op.startswith("batch_norm_with"):  # Its ReLU makes 0 of -inf.
            is_lost |= (actual == 0) & value.isnan() & operands[1].isinf()
        actual = actual.where(~is_lost, value.to(actual.dtype))
    floor = 0
    if "LogSoftmaxGrad" in op:  # The sum of dy cancels against dy itself.
        floor = operands[1].double().abs().sum(1, True)
    elif "attention" in op:  # A weight that is subnormal in f32 counts as 0.
        floor = 1e-25
    return truth.find_fault(index, actual, floor)


@functools.cache
def compile_once(text, target):
    return graph_opt.compile(
        graph_opt.Module.parse(text), target=target, optimize=False
    )


def check(ops):
    text, inputs = ops.spell()
    faults = []
    for target in ("reference", "cpu"):
        results = compile_once(text, target)(*inputs)
        for (op, *case), actual in zip(ops.truths, results, strict=True):
            if fault := find_fault(op, *case, actual):
                faults.append(f"{target}: result {case[-1]} of {op}: {fault}")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    "dtype, kind", [(t, kind) for t in FLOATS for kind in kinds_for(t)], ids=str
)
def test_ops(dtype, kind):
    check(all_ops(kind, dtype))


@pytest.mark.parametrize("size, kind", [(0, "normal"), (1, "normal"), (1, "nan")])
def test_ops_on_empty_tensors_and_single_elements(size, kind):
    check(all_ops(kind, torch.float32, size))


# Results whose sizes depend on the data, and the ops that only hand values on.
FOUND_AND_PASSED = """
!x = tensor<?x?xf32>
!v = tensor<?xf32>
!c = !graph.closure<() -> !x>
graph.func private @same(%x: !x) -> !x {
  graph.return %x : !x
}
graph.func @main(%x: !x, %mask: tensor<?x?xi1>) -> (!v, tensor<?x2xi64>, !v, !x) {
  %distinct = graph.unique %x : (!x) -> !v
  %places = graph.non_zero %x : (!x) -> tensor<?x2xi64>
  %chosen = graph.masked_select %x, %mask : (!x, tensor<?x?xi1>) -> !v
  %called = graph.call @same(%x) : (!x) -> !x
  %closure = graph.partial @same(%called) : (!x) -> !c
  %applied = graph.apply %closure() : () -> !x
  %tuple = graph.make_tuple %applied : tuple<!x>
  %item = graph.tuple_get_item %tuple[0] : tuple<!x>
  %late = graph.depend %item after(%chosen : !v) : !x
  graph.return %distinct, %places, %chosen, %late : !v, tensor<?x2xi64>, !v, !x
}
"""


@on_host_targets
def test_ops_that_find_or_pass_on_elements(target):
    run = compile_once(FOUND_AND_PASSED, target)
    for kind, shape in itertools.product(KINDS, [(5, 37), (0, 3), (1, 1)]):
        x = source(kind, torch.float32)(*shape)
        distinct = torch.from_numpy(np.unique(x))
        expected = distinct, x.nonzero(), x[~(x < 0)], x
        assert_close(run(x, ~(x < 0)), expected, rtol=0, atol=0, equal_nan=True)


class AwkwardRanks(collectives.Batch):
    """Each draw is of the next kind."""

    def __init__(self):
        super().__init__()
        self.sources = itertools.cycle(source(kind, torch.float64) for kind in KINDS)

    def draw(self, shape, element):
        return self.give(next(self.sources)(collectives.RANKS, *shape).numpy(), element)


def all_collectives():
    batch, groups = AwkwardRanks(), collectives.GROUPS[1]
    halo = functools.partial(collectives.halo, axis=0, low=1, high=2, periodic=False)
    # A round has an odd number of draws, so that each op meets each kind.
    for _ in KINDS:
        collectives.add_along_axis(batch, groups, 1)
        for reduction in collectives.COMBINERS:
            collectives.add_reductions(batch, groups, reduction, 1, element="bf16")
        batch.add("neighbor_exchange", groups, "axis 0 low 1 high 2", halo)
        collectives.add_unequal_all_to_all(batch, groups, 0)
        collectives.add_permute(batch, [[0, 1], [1, 2]])
        batch.add("all_reduce", groups, "", lambda xs, _: sum(xs), shape=(1,))
    collectives.add_along_axis(batch, groups, 1, shape=(0, 4))
    batch.start_most()
    swaps = [[0, 1], [1, 0], [2, 3], [3, 2]]
    for _ in KINDS:
        x, kind, blocks = batch.draw((3, 2), "f32")
        y, _ = batch.expect(blocks[[1, 0, 3, 2]], "f32")
        batch.lines += [
            f"graph.send {x} groups {swaps} : {kind}",
            f"{y} = graph.receive groups {swaps} : {kind}",
        ]
    return batch


@pytest.mark.filterwarnings("ignore:invalid value")
@on_host_targets
def test_collectives(target, tmp_path):
    all_collectives().check(target, tmp_path)


# These read no tensor's elements.
WITHOUT_DATA = {
    *("constant", "iota", "shape", "infer", "init"),
    *("next_seed", "random_uniform", "rank"),
}


@pytest.mark.filterwarnings("ignore:invalid value")
def test_every_op_has_a_case():
    # scripts/lint checks that this page is what the definitions give.
    manual = (ROOT / "docs/reference/ops.md").read_text()
    registered = set(re.findall(r"^### `graph\.(\w+)`", manual, re.MULTILINE))
    assert len(registered) > 100
    text, _ = all_ops("normal", torch.float32).spell()
    module = graph_opt.Module.parse(text)
    # This spells each prim as its op, and expands none.
    module.run_passes("expand-composites{ops=relu}")
    texts = [text, str(module), FOUND_AND_PASSED, *all_collectives().lines]
    tested = set(re.findall(r"graph\.(\w+)", "\n".join(texts)))
    assert registered - tested - WITHOUT_DATA == set()
