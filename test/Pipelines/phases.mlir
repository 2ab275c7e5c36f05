// RUN: graph-opt %s --convert-graph-to-cudnn | FileCheck %s

// The host checks sizes and prepares both products before the first launch. It
// waits for the device once, for the size that only the device has.
// CHECK-LABEL: func.func @main
// CHECK:         graph_rt.check {{.*}} "'graph.matmul' op contracts
// CHECK-COUNT-2: graph_rt.init cublasLtMatmul
// CHECK-COUNT-2: graph_rt.call cublasLtMatmul
// CHECK-NOT:     memref.load
// CHECK:         linalg.generic
// CHECK:         memref.load
// CHECK-NOT:     memref.load
// CHECK:         graph_rt.check {{.*}} "'graph.broadcast_to' op is given a negative size
// CHECK-NOT:     memref.load
// CHECK:         return
!m = tensor<?x?xf32>
!v = tensor<?xf32>
graph.func @main(%a: !m, %b: !m, %counts: tensor<3xi64>, %fill: tensor<f32>) -> (!m, !v) {
  %0 = graph.matmul %a, %b : (!m, !m) -> !m
  %1 = graph.matmul %0, %b transpose_b : (!m, !m) -> !m
  %shape = graph.shape %a : (!m) -> tensor<2xi64>
  %2 = graph.reshape %1, %shape : (!m, tensor<2xi64>) -> !m
  %total = graph.reduce_sum %counts axes [0] keep_dims : (tensor<3xi64>) -> tensor<1xi64>
  %3 = graph.broadcast_to %fill, %total : (tensor<f32>, tensor<1xi64>) -> !v
  graph.return %2, %3 : !m, !v
}
