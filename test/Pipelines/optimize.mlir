// RUN: graph-opt %s --graph-optimize -o %t
// RUN: FileCheck %s --implicit-check-not=graph.transpose --implicit-check-not=@helper < %t
// RUN: mlir-opt %load_plugin %s --pass-pipeline='builtin.module(graph-optimize)' | diff %t -
// RUN: graph-opt %t --graph-optimize | FileCheck %s --implicit-check-not=graph.transpose
// RUN: %python %S/../Transforms/Inputs/check_entries.py %s graph-optimize

!x = tensor<1x2x3x3xf32>
!w = tensor<2x2x1x1xf32>
!back = !graph.closure<(!x) -> !w>

graph.func private @grad(%x: !x, %dy: !x) -> !w {
  %sizes = graph.constant dense<[2, 2, 1, 1]> : tensor<4xi64>
  %dw = graph.conv2d_backprop_filter %dy, %x, %sizes : (!x, !x, tensor<4xi64>) -> !w
  graph.return %dw : !w
}

graph.func private @cell(%x: !x, %w: !w) -> (!x, !back) attributes {no_inline} {
  %y = graph.conv2d %x, %w : (!x, !w) -> !x
  %back = graph.partial @grad(%x) : (!x) -> !back
  graph.return %y, %back : !x, !back
}

graph.func private @helper(%x: !x, %w: !w) -> !w {
  %y, %back = graph.call @cell(%x, %w) : (!x, !w) -> (!x, !back)
  %dw = graph.apply %back(%y) : (!x) -> !w
  graph.return %dw : !w
}

// CHECK-NOT: @cell
// CHECK-LABEL: @main
// CHECK-COUNT-2: graph.transpose %arg
// CHECK: %[[FIRST:.*]] = graph.conv2d_backprop_filter {{.*}} format NHWC
// CHECK: graph.transpose %arg1
// CHECK: %[[SUM:.*]] = graph.conv2d_backprop_filter {{.*}} acc %[[FIRST]] format NHWC
// CHECK-NEXT: graph.transpose %[[SUM]]
graph.func @main(%x0: !x, %x1: !x, %w: !w) -> !w {
  %g0 = graph.call @helper(%x0, %w) : (!x, !w) -> !w
  %g1 = graph.call @helper(%x1, %w) : (!x, !w) -> !w
  %sum = graph.add %g0, %g1 : !w
  graph.return %sum : !w
}
