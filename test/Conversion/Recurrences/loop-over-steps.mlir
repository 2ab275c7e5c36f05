// RUN: graph-opt %s --split-input-file --graph-loop-over-steps --verify-diagnostics | FileCheck %s

// Only the state and the one sequence that is read are carried.
// CHECK-LABEL: @forward(
// CHECK:       %[[STEPS:.*]] = tensor.dim
// CHECK:       :2 = scf.for {{.*}} to %[[STEPS]]
// CHECK-NOT:   arith.subi
// CHECK:       graph.gather {{.*}} axis 0
// CHECK:       graph.matmul {{.*}} transpose_b
// CHECK:       graph.tanh
// CHECK:       graph.scatter_add {{.*}} axis 0
// CHECK-NEXT:  scf.yield
!ys = tensor<?x2x3xf32>
!h = tensor<2x3xf32>
graph.func @forward(%driven: !ys, %w: tensor<3x3xf32>, %h: !h) -> !ys {
  %y, %gates, %earlier, %last = graph.recurrence %driven, %w, %h cell tanh
      : (!ys, tensor<3x3xf32>, !h) -> (!ys, !ys, !ys, !h)
  graph.return %y : !ys
}

// -----

// CHECK-LABEL: @backward(
// CHECK:       scf.for
// CHECK:       arith.subi
// CHECK:       graph.gather {{.*}} axis 1
// CHECK:       graph.relu_grad
!ys = tensor<2x5x3xf32>
!h = tensor<2x3xf32>
graph.func @backward(%ys: !ys, %w: tensor<3x3xf32>, %h: !h) -> (!ys, !h) {
  %ddriven, %dh = graph.recurrence_grad %ys, %w, %ys, %ys, %h cell relu batch_first
      : (!ys, tensor<3x3xf32>, !ys, !ys, !h) -> (!ys, !h)
  graph.return %ddriven, %dh : !ys, !h
}

// -----

!ys = tensor<5x2x3xf32>
!h = tensor<2x3xf32>
graph.func @wrong_weight(%ys: !ys, %w: tensor<3x3xf32>, %h: !h) {
  // expected-error @+1 {{w must have 3 times as many rows as columns for cell gru}}
  %r:4 = graph.recurrence %ys, %w, %h cell gru : (!ys, tensor<3x3xf32>, !h) -> (!ys, !ys, !ys, !h)
  graph.return
}
