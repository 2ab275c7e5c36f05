// bind=true binds all the prims of a body, or leaves the op as it was.

// RUN: rm -rf %t.d && split-file %s %t.d
// RUN: graph-opt %t.d/main.mlir --expand-composites='bind=true registry=%t.d/registry.json library=%t.d/library.mlir' -o %t --remarks-filter-missed=expand-composites 2>&1 | FileCheck %s --check-prefix=WHY
// RUN: FileCheck %s --implicit-check-not=private --implicit-check-not=graph.bound < %t
// RUN: graph-opt %t.d/main.mlir --bind-python-prims=registry=%t.d/registry.json | FileCheck %s --check-prefix=NATIVE

// CHECK-LABEL: @main
// CHECK-NEXT: graph.call @whole_0
// CHECK-NEXT: graph.prim "Half"(%arg0) :
// CHECK-NEXT: graph.prim "Known"(%arg0) {graph.bound}
// CHECK-NEXT: graph.relu
// CHECK-NEXT: graph.prim "ReLU"(%arg0) side_effects {graph.bound}
// CHECK-NEXT: graph.dropout
// CHECK: private @whole_0
// CHECK-NEXT: graph.prim "Known"(%arg0) {graph.bound}
// CHECK-NEXT: graph.mul

// WHY: Half {{.*}}Missing{{.*}} is not registered
// WHY: dropout {{.*}}DropoutGenMask{{.*}} is not registered

// NATIVE: graph.prim "ReLU"(%arg0) :
// NATIVE: graph.prim "ReLU"(%arg0) side_effects {graph.bound}

//--- registry.json
{"Known": {"required": [], "side_effects": false},
 "ReLU": {"required": [], "side_effects": false}}

//--- main.mlir
!t = tensor<4xf32>
graph.func @main(%x: !t) {
  %0 = graph.prim "Whole"(%x) : (!t) -> !t
  %1 = graph.prim "Half"(%x) : (!t) -> !t
  %2 = graph.prim "Known"(%x) : (!t) -> !t
  %3 = graph.prim "ReLU"(%x) : (!t) -> !t
  %4 = graph.prim "ReLU"(%x) side_effects : (!t) -> !t
  %5:2 = graph.dropout %x : (!t) -> (!t, !t)
  graph.return
}

//--- library.mlir
!t = tensor<4xf32>
graph.func @Whole(%x: !t) -> !t {
  %a = graph.prim "Known"(%x) : (!t) -> !t
  %b = graph.prim "Square"(%a) : (!t) -> !t
  graph.return %b : !t
}
graph.func @Half(%x: !t) -> !t {
  %a = graph.prim "Known"(%x) : (!t) -> !t
  %b = graph.prim "Missing"(%a) : (!t) -> !t
  graph.return %b : !t
}
