// RUN: graph-opt %s | graph-opt | FileCheck %s
// RUN: graph-opt %s --mlir-print-op-generic | graph-opt | FileCheck %s

!x = tensor<?x4xf32>
!y = tensor<?x5xf32>
!w = tensor<3x4x5xf32>
!g = tensor<?xi64>

// CHECK-LABEL: @routing
graph.func @routing(%x: !x, %w: !w, %groups: !g) -> (tensor<?x2xi64>, !g, !w, !w, !x) {
  // CHECK: graph.argsort %arg0 axis -1 descending count 2
  %best = graph.argsort %x axis -1 descending count 2 : (!x) -> tensor<?x2xi64>
  // CHECK: graph.argsort %arg2 axis 0 :
  %order = graph.argsort %groups axis 0 : (!g) -> !g
  // CHECK: %[[Y:.*]] = graph.grouped_matmul %arg0, %arg1, %arg2 :
  %y = graph.grouped_matmul %x, %w, %groups : (!x, !w, !g) -> !y
  // CHECK: graph.grouped_matmul %[[Y]], %arg1, %arg2 transpose_b
  %dx = graph.grouped_matmul %y, %w, %groups transpose_b : (!y, !w, !g) -> !x
  // CHECK: graph.grouped_matmul_grad %arg0, %[[Y]], %arg2 count 3
  %dw = graph.grouped_matmul_grad %x, %y, %groups count 3 : (!x, !y, !g) -> !w
  // CHECK: graph.grouped_matmul_grad %arg0, %[[Y]], %arg2 acc %arg1 count 3
  %sum = graph.grouped_matmul_grad %x, %y, %groups acc %w count 3 : (!x, !y, !g, !w) -> !w
  // CHECK: %[[ANGLE:.*]] = graph.atan2 %{{.*}}, %arg0
  %angle = graph.atan2 %dx, %x : (!x, !x) -> !x
  // CHECK: graph.fmod %[[ANGLE]], %arg0
  %rest = graph.fmod %angle, %x : (!x, !x) -> !x
  graph.return %best, %order, %dw, %sum, %rest : tensor<?x2xi64>, !g, !w, !w, !x
}
