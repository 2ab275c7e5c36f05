// Composites from a user's library.

// RUN: rm -rf %t.d && split-file %s %t.d
// RUN: graph-opt %t.d/main.mlir --expand-composites='library=%t.d/library.mlir dump-dir=%t.d/dump' -o %t
// RUN: FileCheck %s --implicit-check-not=private < %t
// RUN: graph-opt %t --expand-composites=library=%t.d/library.mlir | diff %t -
// RUN: ls %t.d/dump | FileCheck %s --check-prefix=FILES
// RUN: graph-opt %t.d/main.mlir --expand-composites=library=%t.d/library.mlir --remarks-filter-missed=expand-composites -o /dev/null 2>&1 | FileCheck %s --check-prefix=WHY
// RUN: graph-opt %t.d/main.mlir --expand-composites='library=%t.d/library.mlir inline=true' --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=LOC

// CHECK-LABEL: @main
// CHECK-NEXT: graph.call @fourth_0
// CHECK-NEXT: graph.call @fourth_0
// CHECK-NEXT: graph.call @___a_b_0
// CHECK-NEXT: graph.prim "../a b"(%arg0) attrs {sign = 1 : i64}
// CHECK-NEXT: graph.call @sigmoid_0
// CHECK-NEXT: graph.prim "Fourth"(%arg1)
// CHECK-NEXT: graph.prim "Partly"
// CHECK-NEXT: graph.prim "Sum"
// CHECK: private @fourth_0(%arg0: tensor<4xf32>) -> tensor<4xf32>
// CHECK-NEXT: graph.mul {{.*}} : tensor<4xf32>
// CHECK: graph.mul
// CHECK: private @___a_b_0
// CHECK-NEXT: graph.neg
// CHECK: private @sigmoid_0
// CHECK-NEXT: graph.relu

// FILES-DAG: {{^}}___a_b_0.mlir
// FILES-DAG: {{^}}fourth_0.mlir

// WHY-COUNT-2: no function of the library fits
// WHY: Partly {{.*}}'Softmax' in its body: {{.*}}axis 3 is out of range
// WHY: Sum {{.*}}cannot broadcast

// LOC: graph.neg {{.*}} loc(callsite("{{.*}}library.mlir":{{.*}} at "{{.*}}main.mlir":

// RUN: not graph-opt %t.d/main.mlir --expand-composites=library=%t.d/recursive.mlir 2>&1 | FileCheck %s --check-prefix=RECURSIVE
// RECURSIVE: recursive.mlir:{{.*}} error: recursive composite: 'Fourth' uses 'helper' uses 'Fourth'
// RUN: not graph-opt %t.d/main.mlir --expand-composites=library=%t.d/declaration.mlir 2>&1 | FileCheck %s --check-prefix=DECLARATION
// DECLARATION: error: 'graph.func' op of a library must have a body of one block
// RUN: not graph-opt %t.d/main.mlir --expand-composites=library=%t.d/closure.mlir 2>&1 | FileCheck %s --check-prefix=CLOSURE
// CLOSURE: error: 'graph.partial' op in a library may name a function only to call it
// RUN: not graph-opt %t.d/main.mlir --expand-composites=library=%t.d/absent.mlir 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: error: cannot read the library of composites: {{.*}}absent.mlir

// Each level uses the next twice.
// RUN: %python %S/Inputs/nested_library.py 40 > %t.d/doubling.mlir
// RUN: graph-opt %t.d/main.mlir --expand-composites=library=%t.d/doubling.mlir --remarks-filter-missed=expand-composites -o /dev/null 2>&1 | FileCheck %s --check-prefix=LARGE
// LARGE: it has more than 100000 ops
// RUN: %python %S/Inputs/nested_library.py 1000 > %t.d/deep.mlir
// RUN: not graph-opt %t.d/main.mlir --expand-composites=library=%t.d/deep.mlir 2>&1 | FileCheck %s --check-prefix=DEEP
// DEEP: error: composites are nested more than 64 deep

//--- main.mlir
!t = tensor<4xf32>
graph.func @main(%x: !t, %i: tensor<4xi32>, %y: tensor<3xf32>) {
  %0 = graph.prim "Fourth"(%x) : (!t) -> !t
  %1 = graph.prim "Fourth"(%0) : (!t) -> !t
  %2 = graph.prim "../a b"(%x) attrs {sign = -1} : (!t) -> !t
  %3 = graph.prim "../a b"(%x) attrs {sign = 1} : (!t) -> !t
  %4 = graph.sigmoid %x : (!t) -> !t
  %5 = graph.prim "Fourth"(%i) : (tensor<4xi32>) -> tensor<4xi32>
  %6 = graph.prim "Partly"(%x) : (!t) -> !t
  %7 = graph.prim "Sum"(%x, %y) : (!t, tensor<3xf32>) -> !t
  graph.return
}

//--- library.mlir
!v = tensor<?xf32>
graph.func @Fourth(%x: !v) -> !v {
  %a = graph.prim "Square"(%x) : (!v) -> !v
  %b = graph.call @helper(%a) : (!v) -> !v
  graph.return %b : !v
}
func.func private @helper(%x: !v) -> !v {
  %y = graph.square %x : (!v) -> !v
  return %y : !v
}
graph.func @negative(%x: !v) -> !v attributes {composite = "../a b", attrs = {sign = -1}} {
  %y = graph.neg %x : !v
  graph.return %y : !v
}
graph.func @sigmoid(%x: !v) -> !v {
  %y = graph.relu %x : !v
  graph.return %y : !v
}
graph.func @Partly(%x: !v) -> !v {
  %a = graph.square %x : (!v) -> !v
  %b = graph.prim "Softmax"(%a) attrs {axis = 3} : (!v) -> !v
  graph.return %b : !v
}
graph.func @Sum(%x: !v, %y: !v) -> !v {
  %z = graph.add %x, %y : !v
  graph.return %z : !v
}

//--- recursive.mlir
!v = tensor<?xf32>
graph.func @Fourth(%x: !v) -> !v {
  %y = graph.call @helper(%x) : (!v) -> !v
  graph.return %y : !v
}
graph.func private @helper(%x: !v) -> !v {
  %y = graph.prim "Fourth"(%x) : (!v) -> !v
  graph.return %y : !v
}

//--- declaration.mlir
graph.func private @Fourth(tensor<4xf32>) -> tensor<4xf32>

//--- closure.mlir
graph.func @f() {
  %c = graph.partial @f() : () -> !graph.closure<() -> ()>
  graph.return
}
