// The layout stops at a tensor with more dimensions than a list of sizes holds.

// RUN: graph-opt %s --graph-channels-last | FileCheck %s

!x = tensor<2x3x4x4xf32>
!wide = tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x2x3x4x4xf32>

// CHECK: %[[POOLED:.*]] = graph.max_pool {{.*}} format NHWC
// CHECK: %[[BACK:.*]] = graph.transpose %[[POOLED]] [0, 3, 1, 2]
// CHECK: graph.add %[[BACK]], %arg1
graph.func @main(%x: !x, %b: !wide) -> !wide {
  %p = graph.max_pool %x kernel [1, 1] : (!x) -> !x
  %y = graph.add %p, %b : (!x, !wide) -> !wide
  graph.return %y : !wide
}
