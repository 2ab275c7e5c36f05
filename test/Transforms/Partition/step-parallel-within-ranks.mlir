// RUN: graph-opt %s --step-parallel="within-ranks devices=3" --mlir-print-debuginfo=false | FileCheck %s

// CHECK: module attributes {graph.devices = 6
// CHECK: %arg0: tensor<4x2xf32> {graph.layout = {dims = {{\[}}[], [1]], mesh = array<i64: 2, 3>
// CHECK: %arg1: tensor<?x4xf32> {graph.layout = {dims = {{\[}}[0], []], mesh = array<i64: 2, 3>
// CHECK: %[[RANK:.*]] = graph.rank
// CHECK: %[[THREE:.*]] = graph.constant dense<3>
// CHECK: %[[OUTER:.*]] = graph.div %[[RANK]], %[[THREE]]
// CHECK: %[[DW:.*]] = graph.all_reduce %{{.*}} groups {{\[}}[0, 3], [1, 4], [2, 5]] : (tensor<4x2xf32>)
// CHECK: graph.return %[[OUTER]], %[[DW]]
!w = tensor<4x6xf32>
!x = tensor<?x4xf32>
module attributes {graph.devices = 2, graph.mesh = [["tp", 3]]} {
  graph.func @main(%w: !w {graph.sharding = ["None", "tp"]},
                   %x: !x {graph.layout = {mesh = array<i64: 2>, dims = [[0], []]}})
      -> (tensor<i64>, !w {graph.gradient_of = 0}) {
    %rank = graph.rank : tensor<i64>
    %y = graph.matmul %x, %w : (!x, !w) -> tensor<?x6xf32>
    %own = graph.matmul %x, %y transpose_a : (!x, tensor<?x6xf32>) -> !w
    %dw = graph.all_reduce %own groups [[0, 1]] : (!w) -> !w
    graph.return %rank, %dw : tensor<i64>, !w
  }
}
