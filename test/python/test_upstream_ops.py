"""Upstream's ops on our targets: they run, and what they leave undefined is caught."""

import numpy as np
import pytest
from op_batch import on_host_targets
from test_dynamic_shapes import build, draw

import graph_opt

TWO = "tensor<2xf32>"
UPSTREAM = {
    "casts a size of 3 to 2": f"%r = tensor.cast %x : !v to {TWO}",
    "cannot arrange 3 elements as 2": f"""
        %shape = arith.constant dense<2> : tensor<1xi64>
        %r = tensor.reshape %x(%shape) : (!v, tensor<1xi64>) -> {TWO}""",
    "sizes 3 and 2 along one loop": f"""
        %r = linalg.add ins(%x, %y : !v, {TWO}) outs(%y : {TWO}) -> {TWO}""",
    "gives a size of 5, but declares 4": f"""
        %0 = tensor.concat dim(0) %x, %y : (!v, {TWO}) -> tensor<4xf32>
        %r = tensor.extract_slice %0[0] [2] [1] : tensor<4xf32> to {TWO}""",
    "gives a size of 0, but declares 1": f"""
        %shape = tensor.from_elements %room, %n : tensor<2xindex>
        %0 = tensor.reshape %x(%shape) : (!v, tensor<2xindex>) -> tensor<1x?xf32>
        %1 = tensor.extract %0[%c0, %c0] : tensor<1x?xf32>
        %r = tensor.splat %1 : {TWO}""",
    "reads index 3 of a dimension of size 3": f"""
        %0 = tensor.concat dim(0) %y, %y : ({TWO}, {TWO}) -> tensor<4xf32>
        %image = tensor.extract_slice %0[0] [3] [1] : tensor<4xf32> to tensor<3xf32>
        %r = linalg.conv_1d ins(%image, %x : tensor<3xf32>, !v)
            outs(%y : {TWO}) -> {TWO}""",
    "step that is not positive": f"""
        %r = scf.for %i = %c0 to %n step %room iter_args(%a = %y) -> {TWO} {{
          %twice = arith.addf %a, %a : {TWO}
          scf.yield %twice : {TWO}
        }}""",
    "divides by zero": f"""
        %i = arith.divsi %c0, %room : index
        %0 = tensor.extract %x[%i] : !v
        %r = tensor.splat %0 : {TWO}""",
}


@pytest.mark.parametrize("complaint", UPSTREAM)
def test_sizes_and_divisors_are_checked(complaint):
    run = build(
        f"""func.func @main(%x: !v, %y: {TWO}) -> {TWO} {{
          %c0 = arith.constant 0 : index
          %c3 = arith.constant 3 : index
          %n = tensor.dim %x, %c0 : !v
          %room = arith.subi %c3, %n : index
          {UPSTREAM[complaint]}
          return %r : {TWO}
        }}""",
        "cpu",
    )
    with pytest.raises(graph_opt.Error, match=complaint):
        run(draw(3), draw(2))
    assert np.isfinite(run(draw(2), draw(2))[0]).all()


def test_the_least_integer_over_minus_one_wraps():
    run = build(
        """!s = tensor<i32>
        func.func @main(%a: !s, %b: !s) -> !s {
          %x = tensor.extract %a[] : !s
          %y = tensor.extract %b[] : !s
          %q = arith.divsi %x, %y : i32
          %r = tensor.splat %q : !s
          return %r : !s
        }""",
        "cpu",
    )
    assert run(np.int32(-(2**31)), np.int32(-1))[0] == -(2**31)
    assert run(np.int32(7), np.int32(-1))[0] == -7


@on_host_targets
def test_a_division_in_a_kernel_does_not_trap(target):
    run = build(
        """func.func @main(%a: !i, %b: !i) -> (!i, !i) {
          %q = arith.divsi %a, %b : !i
          %r = arith.remsi %a, %b : !i
          return %q, %r : !i, !i
        }""",
        target,
    )
    a = np.array([7, -(2**63), 7])
    with pytest.raises(graph_opt.Error, match=r"'arith.divsi' op divides by zero"):
        run(a, np.array([-2, -1, 0]))
    q, r = run(a, np.array([-2, -1, -1]))
    assert (q.tolist(), r.tolist()) == ([-3, -(2**63), -7], [1, 0, 0])


@on_host_targets
def test_an_assertion_in_a_kernel(target):
    run = build(
        """func.func @main(%x: !v) -> !v {
          %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
              iterator_types = ["parallel"]} outs(%x : !v) {
          ^bb0(%v: f32):
            %holds = arith.cmpf oeq, %v, %v : f32
            cf.assert %holds, "is it a number?"
            linalg.yield %v : f32
          } -> !v
          return %y : !v
        }""",
        target,
    )
    with pytest.raises(graph_opt.Error, match=r"is it a number\?"):
        run(np.array([1, np.nan], np.float32))
    np.testing.assert_array_equal(run(draw(3))[0], draw(3))


@on_host_targets
def test_a_kernel_reads_sizes_and_nothing_out_of_range(target):
    run = build(
        """#each = affine_map<(i) -> (i)>
        func.func @main(%table: !v, %back: !i, %out: !v) -> !v {
          %c0 = arith.constant 0 : index
          %y = linalg.generic {indexing_maps = [#each, #each],
              iterator_types = ["parallel"]} ins(%back : !i) outs(%out : !v) {
          ^bb0(%steps: i64, %unused: f32):
            %n = tensor.dim %table, %c0 : !v
            %k = arith.index_cast %steps : i64 to index
            %at = arith.subi %n, %k : index
            %v = tensor.extract %table[%at] : !v
            linalg.yield %v : f32
          } -> !v
          return %y : !v
        }""",
        target,
    )
    table = draw(3)
    for rows, steps in (table, 0), (table, 10**12), (table[:0], 0):
        message = f"reads index {rows.size - steps} of a dimension of size {rows.size}"
        with pytest.raises(graph_opt.Error, match=message):
            run(rows, np.array([steps]), draw(1))
    (y,) = run(table, np.array([1, 3]), draw(2))
    np.testing.assert_array_equal(y, [table[2], table[0]])


@on_host_targets
def test_softmax_splat_and_tosa_in_a_graph_function(target):
    run = build(
        """graph.func @main(%x: !m) -> (!m, !v) {
          %c0 = arith.constant 0 : index
          %t = tosa.tanh %x : (!m) -> !m
          %y = linalg.softmax dimension(1) ins(%t : !m) outs(%x : !m) -> !m
          %n = tensor.dim %x, %c0 : !m
          %two = arith.constant 2.0 : f32
          %twos = tensor.splat %two[%n] : !v
          graph.return %y, %twos : !m, !v
        }""",
        target,
    )
    x = draw(3, 5)
    y, twos = run(x)
    weights = np.exp(np.tanh(x))
    np.testing.assert_allclose(y, weights / weights.sum(1, keepdims=True), rtol=1e-5)
    assert twos.tolist() == [2, 2, 2]
