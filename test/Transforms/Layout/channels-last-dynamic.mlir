// RUN: graph-opt %s --graph-channels-last -o %t
// RUN: FileCheck %s --implicit-check-not=graph.transpose < %t
// RUN: graph-opt %t --graph-channels-last | diff %t -
// RUN: %if cpu %{ graph-run %s --dynamic-size=5 --check=graph-channels-last %}

!x = tensor<?x3x?x4xf32>
!w = tensor<3x3x1x1xf32>
!list = tensor<4xi64>

// Reading a shape keeps neither an argument nor a result in NCHW.
// CHECK-LABEL: @cell
// CHECK-SAME: tensor<?x?x4x3xf32> {graph.dims = ["n", "h", "", ""]}
// CHECK: graph.shape %arg0
// CHECK: %[[Y:.*]] = graph.conv2d %arg0, %arg1 format NHWC
// CHECK: graph.shape %[[Y]]
graph.func private @cell(%x: !x {graph.dims = ["n", "", "h", ""]}, %w: !w) -> (!x, !list, !list) {
  %before = graph.shape %x : (!x) -> !list
  %y = graph.conv2d %x, %w : (!x, !w) -> !x
  %after = graph.shape %y : (!x) -> !list
  graph.return %y, %before, %after : !x, !list, !list
}

// CHECK-LABEL: @main
// CHECK-COUNT-3: graph.transpose
graph.func @main(%x: !x, %w: !w) -> (!x, !list, !list) {
  %0:3 = graph.call @cell(%x, %w) : (!x, !w) -> (!x, !list, !list)
  graph.return %0#0, %0#1, %0#2 : !x, !list, !list
}
