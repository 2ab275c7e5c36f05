// RUN: graph-opt %s --graph-channels-last -o %t
// RUN: FileCheck %s --implicit-check-not=graph.transpose < %t
// RUN: graph-opt %t --graph-channels-last | diff %t -
// RUN: graph-opt %s --graph-channels-last --remarks-filter=graph-channels-last -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %python %S/../Inputs/check_entries.py %s graph-channels-last

!x = tensor<2x3x4x5xf32>
!w = tensor<3x3x1x1xf32>

// REMARK-DAG: [Passed] Edge {{.*}}Function=forward {{.*}}BytesMoved=36{{.*}}the callers now transpose argument 1
// CHECK-LABEL: @forward
// CHECK-NEXT: graph.conv2d %arg0, %arg1 format NHWC
func.func private @forward(%x: !x, %w: !w) -> (!x, !x, !w) {
  %a = graph.conv2d %x, %w : (!x, !w) -> !x
  %y = graph.relu %a : !x
  return %y, %x, %w : !x, !x, !w
}

// CHECK-LABEL: @backward
func.func private @backward(%y: !x, %x: !x, %w: !w) -> !w {
  %d = graph.conv2d %y, %w : (!x, !w) -> !x
  %sizes = graph.constant dense<[3, 3, 1, 1]> : tensor<4xi64>
  %dw = graph.conv2d_backprop_filter %d, %x, %sizes : (!x, !x, tensor<4xi64>) -> !w
  return %dw : !w
}

// Residuals pass from call to call, and the weights are transposed once.
// CHECK-LABEL: @main
// CHECK-NEXT: %[[X0:.*]] = graph.transpose %arg0
// CHECK-NEXT: %[[W:.*]] = graph.transpose %arg2
// CHECK-NEXT: %[[F:.*]]:3 = call @forward(%[[X0]], %[[W]])
// CHECK-NEXT: call @backward(%[[F]]#0, %[[F]]#1, %[[F]]#2)
// CHECK-NEXT: %[[X1:.*]] = graph.transpose %arg1
// CHECK-NEXT: call @forward(%[[X1]], %[[W]])
// CHECK-NEXT: graph.depend
// CHECK-NEXT: call @backward
// CHECK-NEXT: graph.add
// CHECK-NEXT: graph.transpose
// CHECK-NEXT: return
func.func @main(%x0: !x, %x1: !x, %w: !w) -> !w {
  %f:3 = call @forward(%x0, %w) : (!x, !w) -> (!x, !x, !w)
  %g0 = call @backward(%f#0, %f#1, %f#2) : (!x, !x, !w) -> !w
  %h:3 = call @forward(%x1, %w) : (!x, !w) -> (!x, !x, !w)
  %y = graph.depend %h#0 after(%g0 : !w) : !x
  %g1 = call @backward(%y, %h#1, %h#2) : (!x, !x, !w) -> !w
  %sum = graph.add %g0, %g1 : !w
  return %sum : !w
}

// Functions that others can reach keep their types.
// CHECK-LABEL: @captured(%arg0: tensor<2x3x4x5xf32>) -> tensor<2x3x4x5xf32>
// CHECK-COUNT-2: graph.transpose
graph.func private @captured(%x: !x) -> !x {
  %y = graph.max_pool %x kernel [1, 1] : (!x) -> !x
  graph.return %y : !x
}

// CHECK-LABEL: @exported(%arg0: tensor<2x3x4x5xf32>) -> tensor<2x3x4x5xf32>
// CHECK-COUNT-2: graph.transpose
graph.func @exported(%x: !x) -> !x {
  %y = graph.max_pool %x kernel [1, 1] : (!x) -> !x
  graph.return %y : !x
}

// CHECK-LABEL: @recursive(%arg0: tensor<2x3x4x5xf32>) -> tensor<2x3x4x5xf32>
// CHECK-COUNT-2: graph.transpose
graph.func private @recursive(%x: !x) -> !x {
  %y = graph.max_pool %x kernel [1, 1] : (!x) -> !x
  %z = graph.call @recursive(%y) : (!x) -> !x
  graph.return %z : !x
}

// CHECK-LABEL: @others
graph.func @others(%x: !x) -> !x {
  %0 = graph.call @captured(%x) : (!x) -> !x
  %closure = graph.partial @captured(%0) : (!x) -> !graph.closure<() -> !x>
  %1 = graph.apply %closure() : () -> !x
  %2 = graph.call @exported(%1) : (!x) -> !x
  graph.return %2 : !x
}
