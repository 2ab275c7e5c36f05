// RUN: graph-opt %s --accumulate-scatters | FileCheck %s
// RUN: graph-run %s --check=accumulate-scatters

!t = tensor<4x2xf32>
!u = tensor<3x2xf32>
!i = tensor<3xi64>

// CHECK-LABEL: @main(
// CHECK-NOT: dense<0.0
// CHECK: %[[SUM:.+]] = graph.add %arg0, %arg1
// CHECK-NEXT: %[[FIRST:.+]] = graph.scatter_add %[[SUM]], %{{.+}}, %arg2
// CHECK-NEXT: %[[SECOND:.+]] = graph.scatter_add %[[FIRST]], %{{.+}}, %arg3
// CHECK-NEXT: graph.return %[[SECOND]]
graph.func @main(%earlier: !t, %dw: !t, %u: !u, %v: !u) -> !t {
  %tokens = graph.constant dense<[3, 0, 3]> : !i
  %zeros = graph.constant dense<0.0> : !t
  %0 = graph.scatter_add %zeros, %tokens, %u axis 0 : (!t, !i, !u) -> !t
  %1 = graph.scatter_add %zeros, %tokens, %v axis 0 : (!t, !i, !u) -> !t
  %tied = graph.add_n %1, %dw, %0 : (!t, !t, !t) -> !t
  %sum = graph.add %earlier, %tied : !t
  graph.return %sum : !t
}

// CHECK-LABEL: @read_again(
// CHECK: %[[ROWS:.+]] = graph.scatter_add %arg0
// CHECK: graph.add %arg1, %[[ROWS]]
graph.func @read_again(%table: !t, %dw: !t, %tokens: !i, %u: !u) -> (!t, !t) {
  %rows = graph.scatter_add %table, %tokens, %u axis 0 : (!t, !i, !u) -> !t
  %sum = graph.add %dw, %rows : !t
  graph.return %sum, %rows : !t, !t
}

// CHECK-LABEL: @term_comes_later(
// CHECK: graph.scatter_add %arg0
// CHECK: graph.add
graph.func @term_comes_later(%table: !t, %tokens: !i, %u: !u) -> !t {
  %rows = graph.scatter_add %table, %tokens, %u axis 0 : (!t, !i, !u) -> !t
  %dw = graph.neg %table : !t
  %sum = graph.add %dw, %rows : !t
  graph.return %sum : !t
}

// CHECK-LABEL: @half(
// CHECK: graph.scatter_add %arg0
// CHECK: graph.add
graph.func @half(%table: tensor<4xbf16>, %dw: tensor<4xbf16>, %tokens: !i, %u: tensor<3xbf16>) -> tensor<4xbf16> {
  %rows = graph.scatter_add %table, %tokens, %u axis 0 : (tensor<4xbf16>, !i, tensor<3xbf16>) -> tensor<4xbf16>
  %sum = graph.add %dw, %rows : tensor<4xbf16>
  graph.return %sum : tensor<4xbf16>
}
