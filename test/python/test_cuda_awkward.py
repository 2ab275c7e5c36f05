"""Every op on awkward data, with its PTX executed, against PyTorch."""

import os

import pytest
from awkward import kinds_for
from awkward_cases import all_ops
from checkout import GRAPH_RUN, STAND_IN, preloading, succeed
from op_batch import FLOATS
from safetensors.torch import load_file, save_file
from test_awkward_ops import find_fault


@pytest.mark.parametrize(
    "dtype, kind", [(t, kind) for t in FLOATS for kind in kinds_for(t)], ids=str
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
