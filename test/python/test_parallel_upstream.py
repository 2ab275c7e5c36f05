"""linalg and tosa ops are split as their maps allow."""

import numpy as np
import pytest
from partitioned import collectives, partition, run

import graph_opt

LINALG = """
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !m
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !m) -> !m
  %p = linalg.matmul ins(%x, %w : !m, !m) outs(%zeros : !m) -> !m
  %q = linalg.matmul ins(%x, %w : !m, !m) outs(%p : !m) -> !m
  %e = math.tanh %q : !m
  %wide = tensor.expand_shape %e [[0, 1], [2]] output_shape [4, 2, 8]
      : !m into tensor<4x2x8xf32>
  %flat = tensor.collapse_shape %wide [[0, 1], [2]] : tensor<4x2x8xf32> into !m
  %y = linalg.transpose ins(%flat : !m) outs(%empty : !m) permutation = [1, 0]
"""
# Neither a maximum nor a loop whose index is read can be split.
COUNTED = """
  %empty = tensor.empty() : tensor<8xf32>
  %low = arith.constant -9.0 : f32
  %init = linalg.fill ins(%low : f32) outs(%empty : tensor<8xf32>) -> tensor<8xf32>
  %top = linalg.reduce { arith.maximumf } ins(%x : !m)
      outs(%init : tensor<8xf32>) dimensions = [1]
  %y = linalg.generic {iterator_types = ["parallel", "parallel"],
      indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>]}
      ins(%top : tensor<8xf32>) outs(%w : !m) {
    ^bb0(%a: f32, %b: f32):
      %i = linalg.index 0 : index
      %n = arith.index_cast %i : index to i32
      %f = arith.sitofp %n : i32 to f32
      %s = arith.mulf %a, %f : f32
      %t = arith.addf %s, %b : f32
      linalg.yield %t : f32
  } -> !m
"""
TOSA = """
  %s = tosa.const_shape {values = dense<[1, 8, 8]> : tensor<3xindex>}
      : () -> !tosa.shape<3>
  %back = tosa.const_shape {values = dense<[8, 8]> : tensor<2xindex>}
      : () -> !tosa.shape<2>
  %zp = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %a = tosa.reshape %x, %s : (!m, !tosa.shape<3>) -> !b
  %b = tosa.reshape %w, %s : (!m, !tosa.shape<3>) -> !b
  %p = tosa.matmul %a, %b, %zp, %zp : (!b, !b, tensor<1xf32>, tensor<1xf32>) -> !b
  %q = tosa.reshape %p, %back : (!b, !tosa.shape<2>) -> !m
  %h = tosa.sigmoid %q : (!m) -> !m
  %sum = tosa.reduce_sum %h {axis = 0 : i32} : (!m) -> tensor<1x8xf32>
  %m = tosa.mul %h, %sum, %shift : (!m, tensor<1x8xf32>, tensor<1xi8>) -> !m
  %y = tosa.transpose %m {perms = array<i32: 1, 0>} : (!m) -> !m
"""


@pytest.mark.parametrize(
    "body", [LINALG, COUNTED, TOSA], ids=["linalg", "counted", "tosa"]
)
def test_the_result_is_that_of_one_device(body):
    whole = graph_opt.Module.parse(f"""
      !m = tensor<8x8xf32>
      !b = tensor<1x8x8xf32>
      module attributes {{graph.mesh = [["a", 2], ["b", 2]]}} {{
        func.func @main(%x: !m {{graph.sharding = ["a", "b"]}},
                        %w: !m {{graph.sharding = ["b", "None"]}}) -> !m {{
          {body}
          return %y : !m
      }} }}""")
    inputs = np.random.default_rng(0).integers(-4, 5, (2, 8, 8)).astype("f") / 4
    local = partition(whole, "devices=4")
    np.testing.assert_allclose(run(local, inputs, 4), run(whole, inputs, 1), 1e-6)
    assert body == COUNTED or {c.op for c in collectives(local)} == {"all_reduce"}


def test_a_dynamic_batch_is_not_gathered_for_its_size():
    whole = graph_opt.Module.parse("""
      !m = tensor<?x3xf32>
      func.func @main(%x: !m {graph.batch}) -> !m {
        %first = arith.constant 0 : index
        %rows = tensor.dim %x, %first : !m
        %empty = tensor.empty(%rows) : !m
        %y = linalg.exp ins(%x : !m) outs(%empty : !m) -> !m
        return %y : !m
      }""")
    x, local = np.arange(12, dtype="f").reshape(4, 3), partition(whole, "devices=2")
    np.testing.assert_allclose(run(local, [x], 2)[0], np.exp(x), 1e-6)
    assert collectives(local) == []
