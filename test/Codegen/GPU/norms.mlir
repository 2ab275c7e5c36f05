// A norm along rows is one kernel, as is the gradient of its input.

// RUN: graph-opt %s --graph-optimize --convert-graph-to-cudnn | FileCheck %s

!x = tensor<64x96xf32>
!g = tensor<96xf32>
!s = tensor<64x1xf32>

// CHECK-LABEL: @rms_norm
// CHECK: linalg.generic
// CHECK-NOT: linalg.generic
func.func @rms_norm(%x: !x, %gain: !g) -> !x {
  %squares = graph.mul %x, %x : !x
  %mean = graph.reduce_mean %squares axes [1] keep_dims : (!x) -> !s
  %inverse = graph.rsqrt %mean : !s
  %normal = graph.mul %x, %inverse : (!x, !s) -> !x
  %y = graph.mul %normal, %gain : (!x, !g) -> !x
  return %y : !x
}

// CHECK-LABEL: @layer_norm(
// CHECK: linalg.generic
// CHECK-NOT: linalg.generic
func.func @layer_norm(%x: !x, %gain: !g, %bias: !g) -> (!x, !s, !s) {
  %y:3 = graph.layer_norm %x, %gain, %bias begin_norm_axis 1 : (!x, !g, !g) -> (!x, !s, !s)
  return %y#0, %y#1, %y#2 : !x, !s, !s
}

// CHECK-LABEL: @layer_norm_grad
// CHECK: linalg.generic
// CHECK-NOT: linalg.generic
func.func @layer_norm_grad(%dy: !x, %x: !x, %gain: !g, %mean: !s, %inverse: !s) -> !x {
  %d:3 = graph.layer_norm_grad %dy, %x, %gain, %mean, %inverse begin_norm_axis 1
      : (!x, !x, !g, !s, !s) -> (!x, !g, !g)
  return %d#0 : !x
}
