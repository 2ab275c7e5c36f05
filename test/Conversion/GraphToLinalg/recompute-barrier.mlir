// What is computed again behind a barrier is never merged with the first time.
// RUN: graph-opt %s --canonicalize --cse | FileCheck %s --check-prefix=GRAPH
// RUN: graph-opt %s --graph-optimize --graph-convert-closures --canonicalize --cse \
// RUN:   | FileCheck %s --check-prefix=GRAPH
// RUN: graph-opt %s --convert-graph-to-linalg --inline --canonicalize --cse \
// RUN:   | FileCheck %s --check-prefix=LINALG
// RUN: graph-opt %s --convert-graph-to-reference \
// RUN:   | FileCheck %s --check-prefix=KERNELS --implicit-check-not=depend \
// RUN:       --implicit-check-not=copy --implicit-check-not=recompute
// RUN: graph-run %s --target=reference --check=convert-graph-to-linalg

// GRAPH:      graph.tanh %arg0
// GRAPH:      %[[DY:.*]] = graph.cos
// GRAPH-NEXT: %[[X:.*]] = graph.depend %arg0 after(%[[DY]] : {{.*}}) {graph.recompute}
// GRAPH-NEXT: graph.tanh %[[X]]

// LINALG:      math.tanh
// LINALG:      %[[X:.*]] = call @recompute_barrier(%arg0)
// LINALG:      ins(%[[X]] :
// LINALG:      math.tanh
// LINALG:      func.func private @recompute_barrier({{.*}} attributes {no_inline}
// LINALG-NEXT: return %arg0

// KERNELS-COUNT-2: math.tanh

!t = tensor<4xf32>
graph.func @main(%x: !t) -> !t {
  %y = graph.tanh %x : !t
  %dy = graph.cos %y : !t
  %later = graph.depend %x after(%dy : !t) {graph.recompute} : !t
  %again = graph.tanh %later : !t
  %dx = graph.mul %dy, %again : !t
  graph.return %dx : !t
}
