// RUN: graph-opt %s --split-input-file --step-parallel=devices=4 --mlir-print-debuginfo=false | FileCheck %s

// Padding is zeroed where it would be summed, and where a caller gets it.
// CHECK-LABEL: @rows
// CHECK: tensor<3x2xf32> {{.*}}dims = {{\[}}[0], []]
// CHECK: padding = array<i64: 2, 0>
// CHECK: %[[E:.*]] = graph.exp {{.*}} : tensor<3x2xf32>
// CHECK: %[[FILLED:.*]] = graph.select %{{.*}}, %[[E]],
// CHECK: graph.reduce_sum %[[FILLED]]
// CHECK: %[[SUM:.*]] = graph.all_reduce
// CHECK: %[[SEEN:.*]] = graph.select %{{.*}}, %[[E]],
// CHECK: graph.return %[[SUM]], %[[SEEN]]
graph.func @rows(%x: tensor<10x2xf32> {graph.batch}) -> (tensor<2xf32>, tensor<10x2xf32>) {
  %e = graph.exp %x : tensor<10x2xf32>
  %sum = graph.reduce_sum %e axes [0] : (tensor<10x2xf32>) -> tensor<2xf32>
  graph.return %sum, %e : tensor<2xf32>, tensor<10x2xf32>
}

// -----

// CHECK-LABEL: @dropped_once_whole
// CHECK: graph.all_gather {{.*}} -> tensor<12xf32>
// CHECK: graph.pad {{.*}} -> tensor<10xf32>
// CHECK: graph.cumsum
graph.func @dropped_once_whole(%x: tensor<10xf32> {graph.batch}) -> tensor<10xf32> {
  %y = graph.cumsum %x axis 0 : (tensor<10xf32>) -> tensor<10xf32>
  graph.return %y : tensor<10xf32>
}

// -----

// CHECK-LABEL: @halo
// CHECK: graph.neighbor_exchange {{.*}} axis 2 low 1 high 1 {{.*}} -> tensor<1x1x4x8xf32>
// CHECK: graph.conv2d {{.*}} pads [0, 0, 1, 1] {{.*}} -> tensor<1x1x2x8xf32>
!image = tensor<1x1x8x8xf32>
graph.func @halo(%x: !image, %w: tensor<1x1x3x3xf32>) -> !image {
  %y = graph.conv2d %x, %w pads [1, 1, 1, 1] {graph.strategy = [[1, 1, 4, 1], [1, 1, 1, 1]]}
      : (!image, tensor<1x1x3x3xf32>) -> !image
  graph.return %y : !image
}
