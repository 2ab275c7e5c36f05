"""Every op on awkward data, with its PTX executed, against PyTorch."""

import os

import pytest
import torch
from awkward import kinds_for
from awkward_cases import all_ops
from checkout import GRAPH_RUN, STAND_IN, preloading, succeed
from op_batch import FLOATS
from safetensors.torch import load_file, save_file
from test_awkward_ops import find_fault

INEXACT_MEAN = pytest.mark.xfail(
    strict=True, reason="layer norm of a constant row leaves a rounding, not 0"
)


def case(dtype, kind):
    fails = (dtype, kind) == (torch.float32, "constant")
    return pytest.param(dtype, kind, marks=[INEXACT_MEAN] * fails)


@pytest.mark.parametrize(
    "dtype, kind", [case(t, kind) for t in FLOATS for kind in kinds_for(t)], ids=str
)
def test_ops_on_the_executor(dtype, kind, tmp_path):
    ops = all_ops(kind, dtype, has_python=False)
    text, inputs = ops.spell()
    given, made = tmp_path / "in", tmp_path / "out"
    save_file({str(i): x.contiguous().clone() for i, x in enumerate(inputs)}, given)
    # All kinds of one type share their code.
    cache = tmp_path.parent / "cuda-awkward-cache"
    flags = f"--cache={cache}", f"--inputs={given}", f"--outputs={made}"
    variables = os.environ | preloading(STAND_IN)
    succeed(GRAPH_RUN, "-", "--target=cuda", *flags, input=text, env=variables)
    results = load_file(made)
    faults = [
        f"result {facts[-1]} of {op}: {fault}"
        for position, (op, *facts) in enumerate(ops.truths)
        if (fault := find_fault(op, *facts, results[str(position)]))
    ]
    assert not faults, "\n".join(faults)
