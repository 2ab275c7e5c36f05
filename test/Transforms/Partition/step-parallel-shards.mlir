// RUN: graph-opt %s --split-input-file --step-parallel | FileCheck %s
// RUN: graph-opt %s --split-input-file --step-parallel --remarks-filter=step-parallel -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: graph-opt %s --split-input-file --step-parallel='shard-optimizer shard-threshold=100000000' | FileCheck %s --check-prefix=WHOLE
// RUN: not graph-opt %s --split-input-file --step-parallel='shard-size=3' 2>&1 | FileCheck %s --check-prefix=ODD
// RUN: not graph-opt %s --split-input-file --step-parallel='shard-threshold=-5' 2>&1 | FileCheck %s --check-prefix=NEGATIVE

// WHOLE-NOT: {{all_gather|reduce_scatter}}
// ODD: error: the shard size 3 must divide the 4 devices
// NEGATIVE: error: shard-threshold must not be negative, but is -5

// 64 KiB is enough, and one column less is not.
// CHECK-LABEL: @threshold
// CHECK-SAME: %[[W:[^:]*]]: tensor<32x128xf32> {graph.layout = {dims = {{\[}}[0], []], mesh = array<i64: 4>}}, %{{.*}}: tensor<128x127xf32>,
// CHECK-SAME: -> (tensor<32x128xf32> {graph.layout = {dims = {{\[}}[0], []], mesh = array<i64: 4>}}, tensor<128x127xf32>)
// CHECK: graph.all_gather %[[W]] groups {{\[}}[0, 1, 2, 3]] {graph.fusion = 3 : i64}
// CHECK-NOT: all_gather
// CHECK: graph.reduce_scatter %{{.*}} groups {{\[}}[0, 1, 2, 3]] {graph.fusion = 3 : i64}
// CHECK-NEXT: graph.all_reduce %{{.*}} groups {{\[}}[0, 1, 2, 3]] {graph.fusion = 4 : i64}
// REMARK-DAG: BytesSaved=49152{{.*}}[-, -] to [4@1, -]
// REMARK-DAG: its 65024 bytes are below the threshold of 65536
module attributes {graph.devices = 4, graph.shard_optimizer = true} {
  graph.func @threshold(%w: tensor<128x128xf32> {graph.fusion = 3}, %v: tensor<128x127xf32> {graph.fusion = 4}, %x: tensor<8x128xf32> {graph.batch})
      -> (tensor<128x128xf32>, tensor<128x127xf32>) {
    %h = graph.matmul %x, %w : (tensor<8x128xf32>, tensor<128x128xf32>) -> tensor<8x128xf32>
    %g = graph.matmul %h, %w transpose_b : (tensor<8x128xf32>, tensor<128x128xf32>) -> tensor<8x128xf32>
    %y = graph.matmul %h, %v : (tensor<8x128xf32>, tensor<128x127xf32>) -> tensor<8x127xf32>
    %dw = graph.matmul %x, %g transpose_a : (tensor<8x128xf32>, tensor<8x128xf32>) -> tensor<128x128xf32>
    %dv = graph.matmul %h, %y transpose_a : (tensor<8x128xf32>, tensor<8x127xf32>) -> tensor<128x127xf32>
    graph.return %dw, %dv : tensor<128x128xf32>, tensor<128x127xf32>
  }
}

// -----

// The replicas are ranks 0 to 3 of 8. MindSpore would reduce over [0, 4].
// CHECK-LABEL: @partial
// CHECK: graph.all_gather %arg0 groups {{\[}}[0, 1], [2, 3], [4, 5], [6, 7]]
// CHECK: %[[SHARD:.*]] = graph.reduce_scatter %{{.*}} groups {{\[}}[0, 1], [2, 3], [4, 5], [6, 7]]
// CHECK-NEXT: graph.all_reduce %[[SHARD]] groups {{\[}}[0, 2], [1, 3], [4, 6], [5, 7]] : (tensor<4x4xf32>)
module attributes {graph.devices = 8, graph.mesh = [["tp", 2], ["dp", 4]],
                   graph.shard_optimizer = true, graph.shard_threshold = 0, graph.shard_size = 2} {
  graph.func @partial(%w: tensor<8x8xf32> {graph.sharding = ["None", "tp"]}, %x: tensor<16x8xf32> {graph.batch}) -> tensor<8x8xf32> {
    %y = graph.matmul %x, %w : (tensor<16x8xf32>, tensor<8x8xf32>) -> tensor<16x8xf32>
    %dw = graph.matmul %x, %y transpose_a : (tensor<16x8xf32>, tensor<16x8xf32>) -> tensor<8x8xf32>
    graph.return %dw : tensor<8x8xf32>
  }
}

// -----

// CHECK-LABEL: @strided_replicas
// CHECK: graph.all_gather %arg0 groups {{\[}}[0, 8], [1, 9],
// CHECK: graph.reduce_scatter %{{.*}} groups {{\[}}[0, 8], [1, 9],
// CHECK-NEXT: graph.all_reduce %{{.*}} groups {{\[}}[0, 16], [1, 17],
module attributes {graph.devices = 32, graph.mesh = [["dp", 4], ["tp", 8]],
                   graph.shard_optimizer = true, graph.shard_threshold = 0, graph.shard_size = 2} {
  graph.func @strided_replicas(%w: tensor<8x8xf32> {graph.sharding = ["None", "tp"]}, %x: tensor<16x8xf32> {graph.batch}) -> tensor<8x8xf32> {
    %y = graph.matmul %x, %w : (tensor<16x8xf32>, tensor<8x8xf32>) -> tensor<16x8xf32>
    %dw = graph.matmul %x, %y transpose_a : (tensor<16x8xf32>, tensor<16x8xf32>) -> tensor<8x8xf32>
    graph.return %dw : tensor<8x8xf32>
  }
}

// -----

module attributes {graph.devices = 8, graph.shard_optimizer = true, graph.shard_threshold = 0} {
  // CHECK-LABEL: @second_dimension
  // CHECK: graph.all_gather %arg0 groups {{.*}} axis 1 : (tensor<6x1xf32>) -> tensor<6x8xf32>
  // CHECK: graph.reduce_scatter %{{.*}} axis 1 : (tensor<6x8xf32>) -> tensor<6x1xf32>
  graph.func @second_dimension(%w: tensor<6x8xf32>, %x: tensor<16x6xf32> {graph.batch}) -> tensor<6x8xf32> {
    %y = graph.matmul %x, %w : (tensor<16x6xf32>, tensor<6x8xf32>) -> tensor<16x8xf32>
    %dw = graph.matmul %x, %y transpose_a : (tensor<16x6xf32>, tensor<16x8xf32>) -> tensor<6x8xf32>
    graph.return %dw : tensor<6x8xf32>
  }

  // Two dimensions take four of the eight replicas, in one collective.
  // CHECK-LABEL: @two_dimensions
  // CHECK-SAME: tensor<3x5xf32> {graph.layout = {dims = {{\[}}[1], [2]], mesh = array<i64: 2, 2, 2>}}
  // CHECK: graph.all_gather %arg0 groups {{\[}}[0, 1, 2, 3], [4, 5, 6, 7]] : (tensor<3x5xf32>) -> tensor<12x5xf32>
  // CHECK-NOT: all_gather
  // CHECK: graph.reduce_scatter %{{.*}} groups {{\[}}[0, 1, 2, 3], [4, 5, 6, 7]] : (tensor<12x5xf32>) -> tensor<3x5xf32>
  // CHECK-NEXT: graph.all_reduce %{{.*}} groups {{\[}}[0, 4], [1, 5], [2, 6], [3, 7]]
  // REMARK: its 60 elements on 8 replicas split into 4 shards, not 8
  graph.func @two_dimensions(%w: tensor<6x10xf32>, %x: tensor<16x6xf32> {graph.batch}) -> tensor<6x10xf32> {
    %y = graph.matmul %x, %w : (tensor<16x6xf32>, tensor<6x10xf32>) -> tensor<16x10xf32>
    %dw = graph.matmul %x, %y transpose_a : (tensor<16x6xf32>, tensor<16x10xf32>) -> tensor<6x10xf32>
    graph.return %dw : tensor<6x10xf32>
  }

  // The update works on shards, so the momentum is never gathered.
  // CHECK-LABEL: @update
  // CHECK: graph.all_gather %arg0
  // CHECK-NOT: all_{{gather|reduce}}
  // CHECK: %[[DW:.*]] = graph.reduce_scatter
  // CHECK-NEXT: %[[M:.*]] = graph.add %arg1, %[[DW]] : tensor<1x8xf32>
  // CHECK-NEXT: %[[W:.*]] = graph.sub %arg0, %[[M]] : tensor<1x8xf32>
  // CHECK-NEXT: graph.return %[[W]], %[[M]]
  graph.func @update(%w: tensor<8x8xf32>, %m: tensor<8x8xf32>, %x: tensor<16x8xf32> {graph.batch}) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
    %y = graph.matmul %x, %w : (tensor<16x8xf32>, tensor<8x8xf32>) -> tensor<16x8xf32>
    %dw = graph.matmul %x, %y transpose_a : (tensor<16x8xf32>, tensor<16x8xf32>) -> tensor<8x8xf32>
    %m1 = graph.add %m, %dw : tensor<8x8xf32>
    %w1 = graph.sub %w, %m1 : tensor<8x8xf32>
    graph.return %w1, %m1 : tensor<8x8xf32>, tensor<8x8xf32>
  }

  // CHECK-LABEL: @public_cell
  // CHECK-NOT: all_gather
  // CHECK: graph.return
  // REMARK: the function may run several times a step
  graph.func @public_cell(%w: tensor<8x8xf32>, %x: tensor<16x8xf32> {graph.batch}) -> tensor<16x8xf32> attributes {no_inline} {
    %y = graph.matmul %x, %w : (tensor<16x8xf32>, tensor<8x8xf32>) -> tensor<16x8xf32>
    graph.return %y : tensor<16x8xf32>
  }
}
