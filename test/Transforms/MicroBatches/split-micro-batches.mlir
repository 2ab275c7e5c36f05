// RUN: graph-opt %s --split-input-file --split-micro-batches=count=2 | FileCheck %s

// The count comes first, and the penalty counts once. Five rows take two cells.

// CHECK-LABEL: graph.func private @cell_grad(
// CHECK:         graph.matmul {{.*}} transpose_a : (tensor<3x4xf32>, tensor<3x1xf32>)
// CHECK:       graph.func private @cell({{.*}}no_inline
// CHECK:       graph.func private @cell_{{[0-9]+}}({{.*}}tensor<2x4xf32>{{.*}}no_inline
// CHECK:       graph.func @main(%[[W:[^:]*]]: {{.*}}%[[MASK:[^:]*]]: tensor<5x1xf32>
// CHECK:         %[[COUNT:.*]] = graph.reduce_sum %[[MASK]]
// CHECK:         %[[FIRST:.*]]:2 = graph.call @cell({{.*}}%[[COUNT]]) {graph.micro = 0
// CHECK:         %[[G0:.*]] = graph.apply %[[FIRST]]#1() {graph.micro = 0
// CHECK:         %[[LAST:.*]]:2 = graph.call @cell_{{.*}}%[[COUNT]]) {graph.micro = 1
// CHECK:         %[[G1:.*]] = graph.apply %[[LAST]]#1() {graph.micro = 1
// CHECK-DAG:     %[[SUM:.*]] = graph.add_n %[[FIRST]]#0, %[[LAST]]#0
// CHECK-DAG:     %[[G:.*]] = graph.add_n %[[G0]], %[[G1]]
// CHECK:         graph.div %[[SUM]], %[[COUNT]]
// CHECK:         graph.add %[[G]], %[[W]]
graph.func @main(%w: tensor<4x1xf32>, %x: tensor<5x4xf32> {graph.batch},
                 %mask: tensor<5x1xf32> {graph.batch}) -> (tensor<f32>, tensor<4x1xf32>) {
  %y = graph.matmul %x, %w : (tensor<5x4xf32>, tensor<4x1xf32>) -> tensor<5x1xf32>
  %kept = graph.mul %y, %mask : tensor<5x1xf32>
  %sum = graph.reduce_sum %kept axes [0, 1] : (tensor<5x1xf32>) -> tensor<f32>
  %count = graph.reduce_sum %mask axes [0, 1] : (tensor<5x1xf32>) -> tensor<f32>
  %loss = graph.div %sum, %count : tensor<f32>
  %dy = graph.div %kept, %count : (tensor<5x1xf32>, tensor<f32>) -> tensor<5x1xf32>
  %dw = graph.matmul %x, %dy transpose_a : (tensor<5x4xf32>, tensor<5x1xf32>) -> tensor<4x1xf32>
  %decayed = graph.add %dw, %w : tensor<4x1xf32>
  graph.return %loss, %decayed : tensor<f32>, tensor<4x1xf32>
}

// -----

// The gradient needs the total, which a round of its own gives. Half-precision
// addends meet in f32, and the accumulator is added once.

// CHECK-LABEL: graph.func private @cell_sums(
// CHECK:       graph.func @main(%[[W:[^:]*]]:
// CHECK-COUNT-2: graph.call @cell_sums(
// CHECK:         %[[WIDE:.*]] = graph.add_n {{.*}} : tensor<f32>
// CHECK:         %[[TOTAL:.*]] = graph.cast %[[WIDE]] : (tensor<f32>) -> tensor<bf16>
// CHECK-COUNT-2: graph.call @cell({{.*}}%[[TOTAL]])
// CHECK:         %[[SUM:.*]] = graph.add_n {{.*}} : tensor<4x1xf32>
// CHECK:         %[[G:.*]] = graph.cast %[[SUM]]
// CHECK:         graph.add %[[W]], %[[G]]
graph.func @main(%w: tensor<4x1xbf16>, %x: tensor<6x4xbf16> {graph.batch})
    -> (tensor<bf16>, tensor<4x1xbf16>) {
  %y = graph.matmul %x, %w : (tensor<6x4xbf16>, tensor<4x1xbf16>) -> tensor<6x1xbf16>
  %squares = graph.mul %y, %y : tensor<6x1xbf16>
  %sum = graph.reduce_sum %squares axes [0, 1] : (tensor<6x1xbf16>) -> tensor<bf16>
  %loss = graph.sqrt %sum : tensor<bf16>
  %dy = graph.div %y, %loss : (tensor<6x1xbf16>, tensor<bf16>) -> tensor<6x1xbf16>
  %dw = graph.matmul %x, %dy acc %w transpose_a
      : (tensor<6x4xbf16>, tensor<6x1xbf16>, tensor<4x1xbf16>) -> tensor<4x1xbf16>
  graph.return %loss, %dw : tensor<bf16>, tensor<4x1xbf16>
}
