// RUN: graph-opt %s --graph-erase-barriers=mark | FileCheck %s --check-prefixes=MARKED,ERASED
// RUN: graph-opt %s --graph-erase-barriers | FileCheck %s --check-prefix=ERASED --implicit-check-not=graph_rt
// RUN: graph-opt %s --graph-barriers-to-calls | FileCheck %s --check-prefix=CALLS

// MARKED: module attributes {graph_rt.checkpoints}
// ERASED: return %arg0
// CALLS:  call @recompute_barrier(%arg0)
// CALLS:  func.func private @recompute_barrier{{.*}}no_inline
!t = tensor<4xf32>
func.func @main(%x: !t, %dy: !t) -> !t {
  %again = "graph.depend"(%x, %dy) {graph.recompute} : (!t, !t) -> !t
  return %again : !t
}
