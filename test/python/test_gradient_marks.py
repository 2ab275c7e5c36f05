"""What a compiled program tells of the marks that pair gradients with parameters."""

import os

import pytest

import graph_opt
from graph_opt._native import Program

STEP = """
!t = tensor<4xf32>
graph.func @main(%frozen: tuple<!t, !t>, %w: !t, %x: !t) -> (tuple<!t, !t>, !t {result})
    {function} {{
  %g = graph.mul %w, %x : !t
  graph.return %frozen, %g : tuple<!t, !t>, !t
}}
"""


@pytest.mark.parametrize("ranks", [1, 2])
def test_marks_count_tensors_and_outlive_the_cache(ranks, tmp_path):
    text = STEP.format(
        result="{graph.gradient_of = 1}", function="attributes {graph.parameters = 2}"
    )
    pipeline = f"step-parallel{{devices={ranks}}},graph-optimize"
    for is_cached in False, True:
        module = graph_opt.Module.parse(text)
        program = Program(module, "cpu", pipeline, ranks, cache=os.fsencode(tmp_path))
        assert program.from_cache == is_cached
        assert (program.gradient_of, program.parameter_count) == ([None, None, 2], 3)


def test_unmarked_program():
    module = graph_opt.Module.parse(STEP.format(result="", function=""))
    program = Program(module, "reference", "", cache=b"off")
    assert (program.gradient_of, program.parameter_count) == ([None] * 3, None)
