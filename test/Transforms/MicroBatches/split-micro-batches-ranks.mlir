// RUN: graph-opt %s --split-input-file --split-micro-batches='count=1 ranks=2' --verify-diagnostics | FileCheck %s
// RUN: sed '/^\/\/ -----/,$d' %s > %t.mlir
// RUN: graph-run %t.mlir --target=reference --dynamic-size=6 --check='split-micro-batches{count=1 ranks=3}'
// RUN: graph-run %t.mlir --target=reference --dynamic-size=6 --check='split-micro-batches{count=2 ranks=2}'
// RUN: not graph-opt %t.mlir --split-micro-batches=ranks=0 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: not graph-opt %t.mlir --split-micro-batches=ranks=2 --split-micro-batches=ranks=2 2>&1 | FileCheck %s --check-prefix=TWICE
// NONE: ranks must be from 1 to
// TWICE: is marked 'graph.devices' already

// The count is all ranks'. The gradient is reduced after its transpose, and
// before the penalty, which counts once.

// CHECK:       module attributes {graph.devices = 2
// CHECK:       graph.func @main(%[[W:[^:]*]]: {{.*}}graph.layout = {dims = {{\[}}[0], []], mesh = array<i64: 2>}
// CHECK:         graph.all_reduce {{.*}} -> tensor<1xi64>
// CHECK-NOT:     graph.all_reduce
// CHECK:         %[[ADDEND:.*]] = graph.transpose
// CHECK:         %[[G:.*]] = graph.all_reduce %[[ADDEND]] groups {{\[}}[0, 1]]
// CHECK:         graph.add %[[G]], %[[W]]
// CHECK:         graph.all_reduce {{.*}} -> tensor<f32>
// CHECK-NOT:     graph.all_reduce
graph.func @main(%w: tensor<4x2xf32>, %x: tensor<?x4xf32> {graph.batch})
    -> (tensor<f32>, tensor<4x2xf32>, tensor<?x2xf32>) {
  %y = graph.matmul %x, %w : (tensor<?x4xf32>, tensor<4x2xf32>) -> tensor<?x2xf32>
  %loss = graph.reduce_mean %y axes [0, 1] : (tensor<?x2xf32>) -> tensor<f32>
  %turned = graph.matmul %y, %x transpose_a : (tensor<?x2xf32>, tensor<?x4xf32>) -> tensor<2x4xf32>
  %dw = graph.transpose %turned [1, 0] : (tensor<2x4xf32>) -> tensor<4x2xf32>
  %decayed = graph.add %dw, %w : tensor<4x2xf32>
  graph.return %loss, %decayed, %y : tensor<f32>, tensor<4x2xf32>, tensor<?x2xf32>
}

// -----

// CHECK:       graph.func @main(
// CHECK:         %[[MAX:.*]] = graph.all_reduce {{.*}} reduction max
// CHECK-NEXT:    graph.return %[[MAX]]
graph.func @main(%x: tensor<?xf32> {graph.batch}) -> tensor<f32> {
  %largest = graph.reduce_max %x axes [0] : (tensor<?xf32>) -> tensor<f32>
  graph.return %largest : tensor<f32>
}

// -----

graph.func @main(%w: tensor<4xf32>, %x: tensor<?x4xf32> {graph.batch}) -> tensor<f32> {
  %y = graph.mul %x, %w : (tensor<?x4xf32>, tensor<4xf32>) -> tensor<?x4xf32>
  // expected-error @below {{'graph.matmul' couples the samples of the batch, so ranks cannot}}
  %pairs = graph.matmul %y, %y transpose_b : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x?xf32>
  %loss = graph.reduce_sum %pairs axes [0, 1] : (tensor<?x?xf32>) -> tensor<f32>
  graph.return %loss : tensor<f32>
}

// -----

// expected-error @below {{ranks need a dynamic count of rows, but the step fixes it at 6}}
module {
  graph.func @main(%x: tensor<6xf32> {graph.batch}) -> tensor<f32> {
    %loss = graph.reduce_sum %x axes [0] : (tensor<6xf32>) -> tensor<f32>
    graph.return %loss : tensor<f32>
  }
}
