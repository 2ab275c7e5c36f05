"""--graph-verify-schedule on right programs that are made wrong in one place."""

import re

import pytest
from checkout import ROOT
from printed import one_op_a_line
from random_graphs import sums_program

import graph_opt

TRANSFORMS = ROOT / "test" / "Transforms" / "DynamicShapes"
VERIFY = "graph-verify-schedule"
INFER = re.compile(r"(graph\.infer .* id \d+) after\((.*?) : (.*)\)( : tensor<.*>)")


def after(text, pipeline):
    module = graph_opt.Module.parse(text)
    module.run_passes(pipeline)
    return one_op_a_line(module)


def complaint(text):
    """Empty if the verifier accepts the program."""
    module = graph_opt.Module.parse(text)
    try:
        module.run_passes(VERIFY)
    except graph_opt.Error as error:
        assert "note:" in str(error)
        return str(error)
    return ""


def splice(text, match, replacement):
    return text[: match.start()] + replacement + text[match.end() :]


def without_each_edge(text):
    """Yields the function, the kernel, the edge's position and the program."""
    for infer in INFER.finditer(text):
        head, values, types, tail = infer.groups()
        types = re.findall(r"tensor<[^>]*>|tuple<(?:tensor<[^>]*>|, )*>", types)
        edges = list(zip(values.split(", "), types, strict=True))
        function = re.findall(r"func (?:private )?@(\w+)", text[: infer.start()])[-1]
        kernel = re.search(r"\"graph\.(\w+)", head).group(1)
        for i in range(len(edges)):
            rest = zip(*edges[:i], *edges[i + 1 :], strict=True)
            listed = " : ".join(", ".join(part) for part in rest)
            line = head + (f" after({listed})" if listed else "") + tail
            yield function, kernel, i, splice(text, infer, line)


# Each file, with the edges that its programs can do without.
@pytest.mark.parametrize(
    ("name", "spare"),
    [
        # The producer's result is static.
        ("link-custom-op", [("after_launch", "non_zero", 0)]),
        # The call implies the shape that its argument holds.
        ("link-custom-op-calls", [("ordered_in_callee", "reshape", 1)]),
        # The write implies the parameter that it takes.
        ("link-custom-op-prims", [("read_after_write", "reshape", 1)]),
    ],
)
def test_each_needed_edge_is_missed(name, spare):
    text = after((TRANSFORMS / f"{name}.mlir").read_text(), "link-custom-op")
    assert not complaint(text)

    accepted = []
    for function, kernel, position, wrong in without_each_edge(text):
        if message := complaint(wrong):
            assert f"'graph.infer' op of 'graph.{kernel}' needs" in message
        else:
            accepted.append((function, kernel, position))
    assert accepted == spare

    launches = list(re.finditer(r" after\(%\w+ : tensor<i1>\)", text))
    assert len(launches) == text.count("graph.init")
    for edge in launches:
        assert "without its 'graph.init'" in complaint(splice(text, edge, ""))


CHAIN = """
!m = tensor<4x4xf32>
graph.func @main(%x: !m, %w: !m) -> !m {
  %a = graph.matmul %x, %w : (!m, !m) -> !m
  %b = graph.matmul %a, %w : (!m, !m) -> !m
  %c = graph.matmul %b, %w : (!m, !m) -> !m
  %d = graph.matmul %c, %b acc %a : (!m, !m, !m) -> !m
  %y = graph.matmul %d, %w : (!m, !m) -> !m
  graph.return %y : !m
}
"""
LIBRARY_TARGETS = ["convert-graph-to-dnnl", "convert-graph-to-cudnn"]


@pytest.mark.parametrize("lowering", LIBRARY_TARGETS)
def test_each_move_onto_a_live_buffer_is_found(lowering):
    text = after(CHAIN, lowering)
    assert not complaint(text)
    offsets = list(re.finditer(r"(?<=arith\.constant )\d+(?= : index)", text))
    assert len({offset.group() for offset in offsets}) == len(offsets) == 3
    for moved in offsets:
        for other in offsets:
            if other is not moved:
                assert "were reused" in complaint(splice(text, moved, other.group()))


@pytest.mark.parametrize("lowering", LIBRARY_TARGETS)
def test_each_dropped_cover_is_found(lowering):
    covers = 0
    for seed in range(3):
        text = after(sums_program(seed, "f32"), f"cudnn-inplace-aggregate,{lowering}")
        for beta in re.finditer("beta = 0", text):
            assert "never covered" in complaint(splice(text, beta, "beta = 1"))
            covers += 1
    assert covers >= 5


def test_each_early_free_is_found():
    lines = after(CHAIN, "convert-graph-to-reference").splitlines()
    frees = [i for i, line in enumerate(lines) if "memref.dealloc" in line]
    assert len(frees) >= 3
    for i in frees:
        reader = max(j for j in range(i) if "linalg.generic" in lines[j])
        wrong = [*lines[:reader], lines[i], *lines[reader:i], *lines[i + 1 :]]
        assert "that was freed" in complaint("\n".join(wrong))
