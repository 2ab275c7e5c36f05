// RUN: graph-opt %s --split-micro-batches='count=1 ranks=2' -o %t.mlir
// RUN: graph-opt %t.mlir --shard-weights=dims=1,0 | FileCheck %s
// RUN: graph-opt %t.mlir --shard-weights=dims=1,-1 --attach-optimizer='groups=momentum clip' | FileCheck %s --check-prefix=UPDATE
// RUN: graph-run %s --target=reference --dynamic-size=6 --check='split-micro-batches{count=2 ranks=2},shard-weights{dims=1,0}'
// RUN: not graph-opt %t.mlir --shard-weights=dims=0 2>&1 | FileCheck %s --check-prefix=UNEVEN
// RUN: not graph-opt %t.mlir --shard-weights=dims=-1,-1,0 2>&1 | FileCheck %s --check-prefix=DYNAMIC
// RUN: not graph-opt %t.mlir --shard-weights=dims=1 --shard-weights=dims=1 2>&1 | FileCheck %s --check-prefix=TWICE
// RUN: not graph-opt %t.mlir --shard-weights=dims=1,0,0,0 2>&1 | FileCheck %s --check-prefix=LONG
// RUN: not graph-opt %s --shard-weights=dims=1 2>&1 | FileCheck %s --check-prefix=ALONE
// UNEVEN: argument 0 cannot be sharded: dimension 0 (size 3) does not divide into 2 parts
// DYNAMIC: argument 2 cannot be sharded: 'tensor<?x3xf32>' is not static
// TWICE: it has a layout or an update already
// LONG: dims has 4 entries, for 3 arguments
// ALONE: sharding needs a device count

// A sum that is only returned is scattered. One with a penalty is cut afterwards.

// CHECK: graph.func @main(
// CHECK:     %[[W:[^:]*]]: tensor<3x2xf32> {graph.layout
// CHECK:     %[[B:[^:]*]]: tensor<2xf32> {graph.layout
// CHECK:   graph.all_gather %[[W]] {{.*}} axis 1 {{.*}} -> tensor<3x4xf32>
// CHECK:   graph.all_gather %[[B]]
// CHECK:   %[[DW:.*]] = graph.reduce_scatter {{.*}} axis 1 {{.*}} -> tensor<3x2xf32>
// CHECK:   %[[DB:.*]] = graph.local_slice
// CHECK:   graph.return %{{.*}}, %[[DW]], %[[DB]]

// UPDATE: %[[DW:.*]] = graph.reduce_scatter
// UPDATE: graph.global_norm %[[DW]]
// UPDATE: %[[EACH:.*]] = graph.all_gather {{.*}} -> tensor<2xf32>
// UPDATE: graph.global_norm %{{.*}}, %[[EACH]]
// UPDATE: graph.sgd_momentum_step {{.*}}tensor<3x2xf32>
graph.func @main(%w: tensor<3x4xf32>, %b: tensor<4xf32>, %x: tensor<?x3xf32> {graph.batch})
    -> (tensor<f32>, tensor<3x4xf32> {graph.gradient_of = 0}, tensor<4xf32> {graph.gradient_of = 1}) {
  %product = graph.matmul %x, %w : (tensor<?x3xf32>, tensor<3x4xf32>) -> tensor<?x4xf32>
  %y = graph.add %product, %b : (tensor<?x4xf32>, tensor<4xf32>) -> tensor<?x4xf32>
  %loss = graph.reduce_sum %y axes [0, 1] : (tensor<?x4xf32>) -> tensor<f32>
  %dw = graph.matmul %x, %y transpose_a : (tensor<?x3xf32>, tensor<?x4xf32>) -> tensor<3x4xf32>
  %sum = graph.reduce_sum %y axes [0] : (tensor<?x4xf32>) -> tensor<4xf32>
  %db = graph.add %sum, %b : tensor<4xf32>
  graph.return %loss, %dw, %db : tensor<f32>, tensor<3x4xf32>, tensor<4xf32>
}
