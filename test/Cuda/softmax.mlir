// Softmax and its logarithm along each axis.

// REQUIRES: cuda
// RUN: graph-opt %s --convert-graph-to-cudnn | FileCheck %s
// RUN: %check_on_stand_in %s --rtol=1e-6
// RUN: sed 's/xf32/xf64/g' %s | %check_on_stand_in - --rtol=1e-12
// RUN: sed 's/xf32/xf16/g' %s | %check_on_stand_in - --rtol=2e-3

!x = tensor<2x3x5xf32>

// CHECK: cudnnSoftmaxForward<axis = 0>
// CHECK: cudnnSoftmaxForward<axis = 1, log = true>
// Along rows it is one generated kernel.
// CHECK: linalg.generic
// CHECK: graph_rt.combine maximumf
// CHECK-NOT: linalg.generic
// CHECK: graph_rt.combine addf
// CHECK-NOT: linalg.generic
// CHECK: return
graph.func @main(%x: !x) -> (!x, !x, !x) {
  %a = graph.softmax %x axis 0 : (!x) -> !x
  %b = graph.log_softmax %x axis 1 : (!x) -> !x
  %c = graph.softmax %x axis -1 : (!x) -> !x
  graph.return %a, %b, %c : !x, !x, !x
}
