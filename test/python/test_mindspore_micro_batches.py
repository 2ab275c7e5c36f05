"""A MindIR file of one micro-batch, against MindSpore on the whole batch."""

import numpy as np
import pytest
from mindspore_exports import Export

import graph_opt


def assert_gives(module, call):
    actual = graph_opt.compile(module)(*module.weights, *call.inputs)
    for ours, theirs in zip(actual, call.outputs, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(
    "name", ["ignoring", "summing", "masking", "criticizing", "adding"]
)
def test_the_loss_is_the_whole_batchs(mindspore_folder, name):
    step = Export(mindspore_folder, f"{name}_step")
    assert_gives(step.load(micro_batches=3), step.calls[1])


def test_a_number_that_may_count_the_rows_is_refused(mindspore_folder):
    step = Export(mindspore_folder, "dividing_step")
    with pytest.raises(graph_opt.Error, match=r"'graph.div' divides a sum .* by 4"):
        step.load(micro_batches=3)
    assert_gives(step.load(micro_batches=3, micro_loss="mean"), step.calls[1])
