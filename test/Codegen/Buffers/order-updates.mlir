// An update waits for the last check of data, and then for nothing else.

// REQUIRES: cpu, cuda
// RUN: graph-opt %s --convert-graph-to-dnnl --mlir-print-ir-after=graph-order-updates -o /dev/null 2>&1 | FileCheck %s
// RUN: graph-opt %s --convert-graph-to-cudnn --mlir-print-ir-after=graph-order-updates -o /dev/null 2>&1 | FileCheck %s --check-prefix=GPU
// RUN: graph-opt %s --convert-graph-to-dnnl --graph-verify-schedule | FileCheck %s --check-prefix=BUFFERS

// The weight and its state share a kernel, which precedes the second product.
// CHECK:      graph_rt.rehearsed
// CHECK:      %[[DW:.*]] = graph_rt.call dnnl_matmul
// CHECK:      'graph.gather' op index
// CHECK:      :2 = linalg.generic {{.*}}%[[DW]]
// CHECK:      graph_rt.call dnnl_matmul

// GPU: 'graph.gather' op index
// GPU: graph_rt.no_fault
// GPU: :2 = linalg.generic

// BUFFERS-NOT: memref.copy

!t = tensor<32x32xf32>
graph.func @main(%w: !t, %state: !t, %x: !t, %i: tensor<32xi64>)
    -> (!t {graph.updates = 0}, !t {graph.updates = 1}, !t) {
  %dw = graph.matmul %x, %w : (!t, !t) -> !t
  %rows = graph.gather %x, %i axis 0 : (!t, tensor<32xi64>) -> !t
  %y = graph.matmul %rows, %x : (!t, !t) -> !t
  %speed = graph.add %state, %dw : !t
  %new = graph.sub %w, %speed : !t
  graph.return %new, %speed, %y : !t, !t, !t
}
