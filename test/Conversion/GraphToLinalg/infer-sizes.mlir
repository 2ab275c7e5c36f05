// RUN: graph-opt %s --graph-infer-sizes | FileCheck %s
// RUN: graph-opt %s --graph-infer-sizes | graph-opt --graph-lower-to-kernels=target=cuda | FileCheck %s --check-prefix=KERNELS --implicit-check-not=graph_rt.sizes
// RUN: graph-opt %s --graph-infer-sizes --graph-lower-to-linalg | FileCheck %s --check-prefix=LINALG --implicit-check-not=graph_rt
// RUN: not graph-opt %s --graph-lower-to-kernels 2>&1 | FileCheck %s --check-prefix=EARLY

// EARLY: error: 'graph.relu' op lacks a graph_rt.sizes; run --graph-infer-sizes first

// Equal sizes are one value.
// CHECK:      %[[ROWS:.*]] = tensor.dim %arg0, %c0
// CHECK:      %[[R:.*]] = graph.relu
// CHECK:      graph_rt.check {{.*}} "'graph.matmul' op contracts
// CHECK:      %[[Y:.*]] = graph.matmul
// CHECK:      graph_rt.sizes %arg0 [%[[ROWS]], %[[TERMS:.*]]] :
// CHECK-NEXT: graph_rt.sizes %[[R]] [%[[ROWS]], %[[TERMS]]] :
// CHECK-NEXT: graph_rt.sizes %[[Y]] [%[[ROWS]], 2] :

// KERNELS: module attributes {graph_rt.kernels = "cuda"}
// KERNELS: %[[ROWS:.*]] = tensor.dim %arg0, %c0
// KERNELS: graph_rt.check
// KERNELS: tensor.empty(%[[ROWS]]) : tensor<?x2xf32>
// KERNELS: linalg.generic

// LINALG: cf.assert {{.*}} "'graph.matmul' op contracts
// LINALG: linalg.generic
func.func @dynamic(%x: tensor<?x?xf32>, %w: tensor<4x2xf32>) -> tensor<?x2xf32> {
  %r = graph.relu %x : tensor<?x?xf32>
  %y = graph.matmul %r, %w : (tensor<?x?xf32>, tensor<4x2xf32>) -> tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}

// CHECK-LABEL: @slice
// CHECK: graph_rt.sizes %{{.*}} [3] positions [1, 2] : tensor<3xf32>
!n = tensor<1xi64>
func.func @slice(%x: tensor<8xf32>) -> tensor<3xf32> {
  %begin = graph.constant dense<1> : !n
  %end = graph.constant dense<7> : !n
  %step = graph.constant dense<2> : !n
  %y = graph.strided_slice %x, %begin, %end, %step : (tensor<8xf32>, !n, !n, !n) -> tensor<3xf32>
  return %y : tensor<3xf32>
}
