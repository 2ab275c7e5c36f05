// RUN: graph-opt %s --bind-python-prims=registry=%S/Inputs/registry.json --verify-diagnostics --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s
// RUN: graph-opt %s --bind-python-prims=registry=%S/Inputs/registry.json --remarks-filter=bind-python-prims 2>&1 >/dev/null | FileCheck %s --check-prefix=REMARK
// RUN: graph-opt %s --bind-python-prims | FileCheck %s --check-prefix=EMPTY

// EMPTY-NOT: graph.bound
// EMPTY: "Unregistered"(%{{.*}}) {graph.bound}
// EMPTY-NOT: graph.bound

!t = tensor<4xf32>

// CHECK-LABEL: @survives
// CHECK-NEXT: graph.prim "Scale"(%arg0) attrs {extra = "x", factor = 2.000000e+00 : f64} {graph.bound, note = 1 : i64} : (tensor<4xf32>) -> tensor<?xf16> loc("here")
// CHECK-NEXT: graph.prim "Log"(%arg0) side_effects {graph.bound}
// CHECK-NEXT: graph.relu %arg0 :
// CHECK-NEXT: graph.prim "Unregistered"(%arg0) {graph.bound}
// CHECK-NEXT: graph.prim "Unknown"(%arg0) :
// REMARK-DAG: [Passed] Bind {{.*}}Scale is bound to Python
// REMARK-DAG: [Missed] Bind {{.*}}Unknown{{.*}} is not registered in Python
graph.func @survives(%x: !t) {
  %0 = graph.prim "Scale"(%x) attrs {factor = 2.0, extra = "x"} {note = 1} : (!t) -> tensor<?xf16> loc("here")
  graph.prim "Log"(%x) : (!t) -> ()
  %1 = graph.relu %x : !t
  %2 = graph.prim "Unregistered"(%x) {graph.bound} : (!t) -> !t
  %3 = graph.prim "Unknown"(%x) : (!t) -> !t
  graph.return
}

// CHECK-LABEL: @misused
// CHECK-NOT: graph.bound
graph.func @misused(%x: !t, %n: i32) {
  // expected-warning @+1 {{primitive "Scale" is not bound: it lacks the required attribute 'factor'}}
  %0 = graph.prim "Scale"(%x) : (!t) -> !t
  // expected-warning @+1 {{lacks the required attributes 'low', 'high'}}
  %1 = graph.prim "Clip"(%x) attrs {lo = 1} : (!t) -> !t
  // expected-warning @+1 {{i32 is not a tensor of the dialect}}
  %2 = graph.prim "Plain"(%n) : (i32) -> !t
  // expected-warning @+1 {{its attribute "map" has no Python form}}
  %3 = graph.prim "Plain"(%x) attrs {a = 1, map = [affine_map<(i) -> (i)>]} : (!t) -> !t
  // expected-warning @+1 {{its attribute "text" holds text that is not UTF-8}}
  %4 = graph.prim "Plain"(%x) attrs {text = "\FF"} : (!t) -> !t
  // expected-warning @+1 {{past the limit of 65536 elements}}
  %5 = graph.prim "Plain"(%x) attrs {table = dense<0> : tensor<1000000x1000000xi8>} : (!t) -> !t
  graph.return
}

// CHECK-LABEL: @reaches
// CHECK: graph.call @recursive
// CHECK: graph.partial @captured
func.func @reaches(%x: !t, %c: i1) {
  %0 = graph.call @recursive(%x, %c) : (!t, i1) -> !t
  %1 = graph.call @recursive(%0, %c) : (!t, i1) -> !t
  %2 = graph.partial @captured(%1) : (!t) -> !graph.closure<() -> !t>
  return
}

// Called three times, and warned about once.
// CHECK-LABEL: private @recursive
// CHECK: scf.if
// CHECK-NEXT: graph.prim "Plain"(%arg0) {graph.bound}
graph.func private @recursive(%x: !t, %c: i1) -> !t {
  %y = scf.if %c -> !t {
    %0 = graph.prim "Plain"(%x) : (!t) -> !t
    %1 = graph.call @recursive(%0, %c) : (!t, i1) -> !t
    scf.yield %1 : !t
  } else {
    // expected-warning @+1 {{'factor'}}
    %0 = graph.prim "Scale"(%x) : (!t) -> !t
    scf.yield %0 : !t
  }
  graph.return %y : !t
}

// CHECK-LABEL: private @captured
// CHECK-NEXT: {graph.bound}
graph.func private @captured(%x: !t) -> !t {
  %0 = graph.prim "Plain"(%x) : (!t) -> !t
  graph.return %0 : !t
}

// CHECK-LABEL: @unreachable
// CHECK-NOT: graph.bound
graph.func private @unreachable(%x: !t) -> !t {
  %0 = graph.prim "Plain"(%x) : (!t) -> !t
  graph.return %0 : !t
}

// CHECK-LABEL: module @nested
// CHECK: {graph.bound}
module @nested {
  graph.func @inner(%x: !t) -> !t {
    %0 = graph.prim "Plain"(%x) : (!t) -> !t
    graph.return %0 : !t
  }
}
