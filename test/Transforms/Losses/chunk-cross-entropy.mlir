// DEFINE: %{pass} = --chunk-cross-entropy='rows=2 min-logits=10'
// RUN: graph-opt %s %{pass} | FileCheck %s --implicit-check-not=graph.matmul
// RUN: graph-opt %s %{pass} --remarks-filter=chunk-cross-entropy -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: graph-run %s --check='chunk-cross-entropy{rows=2 min-logits=10}'
// RUN: not graph-opt %s --chunk-cross-entropy=rows=0 2>&1 | FileCheck %s --check-prefix=OPTION

// OPTION: error: rows must be positive and min-logits not negative, but they are 0 and

!x = tensor<6x3xf32>
!w = tensor<5x3xf32>
!b = tensor<5xf32>
!s = tensor<f32>
!z = tensor<6x5xf32>
!rows = tensor<4x5xf32>
!y = tensor<4xi64>
!hx = tensor<6x3xbf16>
!hw = tensor<5x3xbf16>
!hz = tensor<6x5xbf16>
!two = tensor<2xi64>
!three = tensor<3xi64>

// The slice moves to x, and the pad to its gradient. The slope moves up.
// CHECK-LABEL: @main(
// CHECK: %[[BATCH:.+]] = graph.reshape %arg0, {{.*}} -> tensor<2x3x3xf32>
// CHECK: %[[KEPT:.+]] = graph.strided_slice %[[BATCH]]
// CHECK: %[[ROWS:.+]] = graph.reshape %[[KEPT]]
// CHECK: %[[SLOPE:.+]] = graph.neg %arg3
// CHECK: %[[SLOPES:.+]] = graph.div %[[SLOPE]]
// CHECK: %[[LOSSES:.+]], %[[D:.+]]:3 = graph.linear_cross_entropy %[[ROWS]], %arg1, %{{.+}} bias %arg2 slopes %[[SLOPES]] chunk 2 scale 2.500000e-01 x_grad w_grad bias_grad
// CHECK: graph.reduce_sum %[[LOSSES]]
// CHECK: graph.pad {{.*}} -> tensor<2x3x3xf32>
// CHECK: %[[DW:.+]] = graph.transpose %[[D]]#1 [1, 0]
// CHECK: graph.transpose %[[DW]] [1, 0]
// REMARK: the logits exist for at most 2 rows at a time
graph.func @main(%x: !x, %w: !w, %b: !b, %factor: !s) -> (!s, !x, !w, !b) {
  %labels = graph.constant dense<[4, -100, 0, 2]> : !y
  %four = graph.constant dense<4.0> : !s
  %batched = graph.constant dense<[2, 3, 5]> : !three
  %shorter = graph.constant dense<[2, 2, 5]> : !three
  %flat = graph.constant dense<[-1, 5]> : !two
  %zeros = graph.constant dense<0> : !three
  %ones = graph.constant dense<1> : !three
  %high = graph.constant dense<[0, 1, 0]> : !three
  %0 = graph.matmul %x, %w transpose_b : (!x, !w) -> !z
  %1 = graph.add %0, %b : (!z, !b) -> !z
  %2 = graph.div %1, %four : (!z, !s) -> !z
  %3 = graph.reshape %2, %batched : (!z, !three) -> tensor<2x3x5xf32>
  %4 = graph.strided_slice %3, %zeros, %shorter, %ones
      : (tensor<2x3x5xf32>, !three, !three, !three) -> tensor<2x2x5xf32>
  %5 = graph.reshape %4, %flat : (tensor<2x2x5xf32>, !two) -> !rows
  %loss, %logs = graph.cross_entropy %5, %labels : (!rows, !y) -> (!s, !rows)
  %slope = graph.neg %factor : !s
  %6 = graph.cross_entropy_grad %slope, %logs, %labels : (!s, !rows, !y) -> !rows
  %7 = graph.reshape %6, %shorter : (!rows, !three) -> tensor<2x2x5xf32>
  %8 = graph.pad %7, %zeros, %high : (tensor<2x2x5xf32>, !three, !three) -> tensor<2x3x5xf32>
  %9 = graph.reshape %8, %flat : (tensor<2x3x5xf32>, !two) -> !z
  %dz = graph.div %9, %four : (!z, !s) -> !z
  %dx = graph.matmul %dz, %w : (!z, !w) -> !x
  %columns = graph.matmul %x, %dz transpose_a : (!x, !z) -> tensor<3x5xf32>
  %dw = graph.transpose %columns [1, 0] : (tensor<3x5xf32>) -> !w
  %db = graph.reduce_sum %dz axes [0] : (!z) -> !b
  graph.return %loss, %dx, %dw, %db : !s, !x, !w, !b
}

// CHECK-LABEL: @slope_from_loss(
// CHECK: graph.linear_cross_entropy %arg0, %arg1, %arg2 chunk 2 :
// CHECK: %[[SLOPE:.+]] = graph.exp
// CHECK: graph.linear_cross_entropy %arg0, %arg1, %arg2 slopes %[[SLOPE]] chunk 2 x_grad :
// REMARK: and are computed twice, since the loss's slope comes only after the loss
graph.func @slope_from_loss(%x: !x, %w: !w, %labels: tensor<6xi64>) -> (!s, !x) {
  %z = graph.matmul %x, %w transpose_b : (!x, !w) -> !z
  %loss, %logs = graph.cross_entropy %z, %labels reduction sum : (!z, tensor<6xi64>) -> (!s, !z)
  %slope = graph.exp %loss : !s
  %dz = graph.cross_entropy_grad %slope, %logs, %labels reduction sum : (!s, !z, tensor<6xi64>) -> !z
  %dx = graph.matmul %dz, %w : (!z, !w) -> !x
  graph.return %slope, %dx : !s, !x
}

// The weight's gradient is not rounded to bf16 on its way to f32.
// CHECK-LABEL: @autocast(
// CHECK: %{{.+}}, %[[DW:.+]] = graph.linear_cross_entropy %arg0, %arg1
// CHECK: graph.return %{{.+}}, %[[DW]] :
graph.func @autocast(%x: !hx, %w: !hw, %labels: tensor<6xi64>, %slope: !s) -> (!s, !w) {
  %half = graph.matmul %x, %w transpose_b : (!hx, !hw) -> !hz
  %z = graph.cast %half : (!hz) -> !z
  %loss, %logs = graph.cross_entropy %z, %labels : (!z, tensor<6xi64>) -> (!s, !z)
  %dz = graph.cross_entropy_grad %slope, %logs, %labels : (!s, !z, tensor<6xi64>) -> !z
  %dhalf = graph.cast %dz : (!z) -> !hz
  %rounded = graph.matmul %dhalf, %x transpose_a : (!hz, !hx) -> !hw
  %dw = graph.cast %rounded : (!hw) -> !w
  graph.return %loss, %dw : !s, !w
}
