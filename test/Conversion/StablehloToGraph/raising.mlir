// RUN: graph-opt %s --import-stablehlo | FileCheck %s --implicit-check-not=stablehlo.convolution
// RUN: graph-run %s --entry=gradients --check=graph-optimize --check-target=reference

!x = tensor<2x8x8x3xf32>
!w = tensor<3x3x3x4xf32>
!y = tensor<2x4x4x4xf32>

// The forward op's trailing pad is lost, and none is needed.
// CHECK-LABEL: @gradients
// CHECK: graph.conv2d_backprop_input %arg2, {{.*}} strides [2, 2] pads [1, 0, 1, 0] format NHWC
// CHECK: graph.conv2d_backprop_filter {{.*}} strides [2, 2] pads [1, 0, 1, 0] format NHWC
func.func @gradients(%x: !x, %w: !w, %dy: !y) -> (!x, !w) {
  %r = "stablehlo.reverse"(%w) <{dimensions = array<i64: 0, 1>}> : (!w) -> !w
  %dx = "stablehlo.convolution"(%dy, %r) <{
      dimension_numbers = #stablehlo.conv<[b, 0, 1, f]x[0, 1, o, i]->[b, 0, 1, f]>,
      lhs_dilation = array<i64: 2, 2>,
      padding = dense<[[1, 2], [1, 2]]> : tensor<2x2xi64>}> : (!y, !w) -> !x
  %dw = "stablehlo.convolution"(%x, %dy) <{
      dimension_numbers = #stablehlo.conv<[f, 0, 1, b]x[i, 0, 1, o]->[0, 1, b, f]>,
      rhs_dilation = array<i64: 2, 2>,
      padding = dense<[[1, 0], [1, 0]]> : tensor<2x2xi64>}> : (!x, !y) -> !w
  return %dx, %dw : !x, !w
}

// CHECK-LABEL: @embedding
// CHECK: graph.gather %arg0, {{.*}} axis 0
func.func @embedding(%table: tensor<9x4xf32>, %at: tensor<5x1xi32>) -> tensor<5x4xf32> {
  %rows = "stablehlo.gather"(%table, %at) <{slice_sizes = array<i64: 1, 4>,
      dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0],
                                            start_index_map = [0], index_vector_dim = 1>}>
      : (tensor<9x4xf32>, tensor<5x1xi32>) -> tensor<5x4xf32>
  return %rows : tensor<5x4xf32>
}

// CHECK-LABEL: @donates(%arg0: tensor<2xi32>, %arg1: tensor<2xi32>) -> (tensor<2xi32> {graph.updates = 0 : i64})
// CHECK-SAME:  stablehlo.unsigned_arguments = array<i64: 0, 1>
// CHECK:       graph.depend %arg0 {graph.recompute}
// CHECK:       arith.maxui
!u = tensor<2xui32>
func.func @donates(%x: !u {tf.aliasing_output = 0 : i32}, %z: !u) -> !u {
  %late = "stablehlo.optimization_barrier"(%x) : (!u) -> !u
  %y = "stablehlo.maximum"(%z, %late) : (!u, !u) -> !u
  return %y : !u
}
