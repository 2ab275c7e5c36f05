"""graph-run --profile. Times vary, so only the work behind the bounds is checked."""

import json

import pytest
from checkout import GRAPH_RUN, attempt, succeed

PROGRAM = r"""
!x = tensor<2x10x10x8xf32>
!w = tensor<16x3x3x8xf32>
!y = tensor<2x8x8x16xf32>
!q = tensor<2x3x64x16xf32>
!a = tensor<32x48xbf16>
!c = tensor<48x48xbf16>
graph.func @main(%x: !x, %w: !w, %q: !q, %a: !a, %c: !c) -> (!w, !q, !c) {
  %y = graph.conv2d %x, %w format NHWC : (!x, !w) -> !y loc("conv")
  %z = graph.relu %y : !y loc("act")
  %sizes = graph.constant dense<[16, 3, 3, 8]> : tensor<4xi64>
  %dw = graph.conv2d_backprop_filter %z, %x, %sizes format NHWC
      : (!y, !x, tensor<4xi64>) -> !w loc("conv (backward)")
  %o, %l = graph.attention %q, %q, %q causal
      : (!q, !q, !q) -> (!q, tensor<2x3x64xf32>) loc("attention")
  %p = graph.matmul %a, %a transpose_a : (!a, !a) -> !c loc("product")
  %s = graph.mul %p, %c : !c loc("scale\FF")
  graph.return %dw, %o, %s : !w, !q, !c
}"""


def profile(text, path, *flags):
    printed = succeed(
        GRAPH_RUN, "-", f"--profile={path}", *flags, input=text, errors="replace"
    )
    return printed, json.loads(path.read_text())


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    return profile(PROGRAM, tmp_path_factory.mktemp("profile") / "profile.json")


def test_bounds_count_arithmetic_and_what_fusion_would_leave(measured):
    _, file = measured
    work = [
        (
            row["layer"],
            round(row["arithmetic"] * file["peaks"][row["tensors"].split("x")[-1]]),
            round(row["traffic"] * file["bandwidth"]),
        )
        for row in file["rows"]
    ]
    x, w, y, q = 4 * 1600, 4 * 1152, 4 * 2048, 4 * 6144
    convolution = "conv", 2 * 2048 * 72, x + w + y
    assert work == [
        convolution,
        ("act", 0, 0),
        convolution,
        ("attention", 2 * 2 * 6 * 64 * 64 * 16 // 2, 2 * q + 4 * 384),
        ("product", 2 * 48 * 48 * 32, 2 * (32 + 48) * 48),
        # The product's result is free, but not the argument or the result.
        ("scale\ufffd", 0, 2 * 2 * 48 * 48),
    ]
    for row in file["rows"]:
        assert row["bound"] == max(row["arithmetic"], row["traffic"])
        assert row["calls"] == 1 and row["seconds"] > 0 and row["unbounded"] == 0


def test_tables_sum_by_op_and_by_layer_with_the_largest_loss_first(measured):
    printed, file = measured
    heading, *tables = printed.split("\n\n")
    assert "of the roofline" in heading
    for table, key in zip(tables, ["op", "layer"], strict=True):
        lines = [line for line in table.splitlines()[1:] if line.startswith(" ")]
        rows = [line.split(maxsplit=4) for line in lines]
        losses = [float(row[0]) for row in rows]
        assert losses == sorted(losses, reverse=True)
        assert {row[4] for row in rows} == {row[key] for row in file["rows"]}
        for _, milliseconds, _, calls, name in rows:
            own = [row["seconds"] for row in file["rows"] if row[key] == name]
            assert int(calls) == len(own)
            assert float(milliseconds) == pytest.approx(1e3 * sum(own), abs=1e-3)


def test_collectives_and_dynamic_shapes_have_no_bound(tmp_path):
    text = """
    !t = tensor<?x4xf32>
    module attributes {graph.devices = 2} {
      graph.func @main(%x: !t, %v: tensor<4xf32>) -> (!t, tensor<4xf32>) {
        %y = graph.relu %x : !t
        %s = graph.all_reduce %v groups [[0, 1]] : (tensor<4xf32>) -> tensor<4xf32>
        graph.return %y, %s : !t, tensor<4xf32>
      }
    }"""
    printed, file = profile(text, tmp_path / "profile.json")
    assert "have no bound" in printed and "roofline" not in printed
    assert [row["op"] for row in file["rows"]] == ["graph.relu", "graph.all_reduce"]
    assert all(row["unbounded"] == row["seconds"] for row in file["rows"])


@pytest.mark.parametrize("flag", ["--simulate", "--check=cse"])
def test_modes_that_cannot_profile_say_so(flag):
    done = attempt(GRAPH_RUN, "-", "--profile", flag, input=PROGRAM)
    assert done.returncode == 1 and "--profile does not go with" in done.stderr
