// RUN: graph-opt %s --cancel-sorts | FileCheck %s
// RUN: graph-opt %s --cancel-sorts --cancel-sorts | FileCheck %s

!x = tensor<6x4xf32>
!t = tensor<3x4xf32>
!w = tensor<2x4x4xf32>
!i = tensor<6xi64>
!v = tensor<6xf32>
!s = tensor<i64>

// Each of 3 tokens goes to 2 experts.
// CHECK-LABEL: @experts
// CHECK-NOT: argsort
// CHECK: graph.broadcast_to {{.*}} -> tensor<3x2x4xf32>
// CHECK: %[[ROWS:.*]] = graph.reshape {{.*}} -> tensor<6x4xf32>
// CHECK: %[[Y:.*]] = graph.grouped_matmul %[[ROWS]], %arg1, %arg2
// CHECK: graph.grouped_matmul_grad %[[ROWS]], %[[Y]], %arg2
// CHECK: graph.reduce_sum %{{.*}} axes [1]
// CHECK-NOT: scatter
// CHECK: graph.return
graph.func @experts(%x: !t, %w: !w, %experts: !i) -> (!t, !w) {
  %two = graph.constant dense<2> : !s
  %order = graph.argsort %experts axis 0 : (!i) -> !i
  %tokens = graph.div %order, %two : (!i, !s) -> !i
  %rows = graph.gather %x, %tokens axis 0 : (!t, !i) -> !x
  %groups = graph.gather_elements %experts, %order axis 0 : (!i, !i) -> !i
  %y = graph.grouped_matmul %rows, %w, %groups : (!x, !w, !i) -> !x
  %dw = graph.grouped_matmul_grad %rows, %y, %groups count 2 : (!x, !x, !i) -> !w
  %back = graph.scatter_add %x, %tokens, %y axis 0 : (!t, !i, !x) -> !t
  graph.return %back, %dw : !t, !w
}

// CHECK-LABEL: @returned
// CHECK: graph.argsort
graph.func @returned(%x: !v) -> !v {
  %order = graph.argsort %x axis 0 : (!v) -> !i
  %y = graph.gather %x, %order axis 0 : (!v, !i) -> !v
  graph.return %y : !v
}

// CHECK-LABEL: @meets_unsorted_rows
// CHECK: graph.argsort
graph.func @meets_unsorted_rows(%x: !v) -> tensor<f32> {
  %order = graph.argsort %x axis 0 : (!v) -> !i
  %y = graph.gather %x, %order axis 0 : (!v, !i) -> !v
  %z = graph.mul %y, %x : !v
  %sum = graph.reduce_sum %z axes [0] : (!v) -> tensor<f32>
  graph.return %sum : tensor<f32>
}

// CHECK-LABEL: @running_sum
// CHECK: graph.argsort
graph.func @running_sum(%x: !v) -> !v {
  %order = graph.argsort %x axis 0 : (!v) -> !i
  %y = graph.gather %x, %order axis 0 : (!v, !i) -> !v
  %z = graph.cumsum %y axis 0 : (!v) -> !v
  %back = graph.scatter_elements %x, %order, %z axis 0 : (!v, !i, !v) -> !v
  graph.return %back : !v
}

// CHECK-LABEL: @last_update_wins
// CHECK: graph.argsort
graph.func @last_update_wins(%x: !v) -> !v {
  %two = graph.constant dense<2> : !s
  %order = graph.argsort %x axis 0 : (!v) -> !i
  %y = graph.gather %x, %order axis 0 : (!v, !i) -> !v
  %places = graph.div %order, %two : (!i, !s) -> !i
  %back = graph.scatter_elements %x, %places, %y axis 0 : (!v, !i, !v) -> !v
  graph.return %back : !v
}

// CHECK-LABEL: @sorted_table
// CHECK: graph.argsort
graph.func @sorted_table(%x: !v) -> tensor<f32> {
  %order = graph.argsort %x axis 0 : (!v) -> !i
  %y = graph.gather %x, %order axis 0 : (!v, !i) -> !v
  %z = graph.gather %y, %order axis 0 : (!v, !i) -> !v
  %sum = graph.reduce_sum %z axes [0] : (!v) -> tensor<f32>
  graph.return %sum : tensor<f32>
}
