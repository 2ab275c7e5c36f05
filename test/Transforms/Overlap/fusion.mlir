// RUN: graph-opt %s --overlap-collectives | FileCheck %s
// RUN: graph-run %s --target=reference --check=overlap-collectives --rtol=0

!t = tensor<128x128xf32>
!mask = tensor<128x128xi1>

// The product hides the collective. The mask could too, but is part of the select.
// CHECK:      graph.all_reduce start
// CHECK-NEXT: graph.matmul %arg1, %arg1
// CHECK-NEXT: graph.wait
// CHECK-NEXT: graph.matmul
// CHECK-NEXT: graph.compare
// CHECK-NEXT: graph.select
graph.func @main(%x: !t, %w: !t) -> (!t, !t) {
  %sum = graph.all_reduce %x groups [[0, 1]] : (!t) -> !t
  %dy = graph.matmul %sum, %w : (!t, !t) -> !t
  %mask = graph.compare gt %x, %w : (!t, !t) -> !mask
  %dx = graph.select %mask, %dy, %w : (!mask, !t, !t) -> !t
  %other = graph.matmul %w, %w : (!t, !t) -> !t
  graph.return %dx, %other : !t, !t
}
