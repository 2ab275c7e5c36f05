// The lowerings nest in a textual pipeline, with their options.

// RUN: graph-opt %s --pass-pipeline='builtin.module(builtin.module(convert-graph-to-dnnl{plan-buffers=false},graph-plan-buffers))' | FileCheck %s
// RUN: mlir-opt %load_plugin %s --pass-pipeline='builtin.module(builtin.module(convert-graph-to-dnnl))' | FileCheck %s

// CHECK:      module {
// CHECK-NEXT:   module attributes {graph_rt.target = "cpu"}
// CHECK:          graph_rt.call dnnl_matmul<beta = 0>
!t = tensor<2x2xf32>
module {
  module {
    graph.func @main(%x: !t) -> !t {
      %y = graph.matmul %x, %x : (!t, !t) -> !t
      graph.return %y : !t
    }
  }
}
