// RUN: graph-opt %s --graph-inline | FileCheck %s
// RUN: graph-opt %s --graph-inline --graph-inline | FileCheck %s
// RUN: graph-opt %s --graph-inline --remarks-filter=graph-inline -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: graph-run %s --target=reference --check=graph-inline

!t = tensor<4xf32>
!f = !graph.closure<(!t) -> !t>

// CHECK-NOT: @scale
// CHECK-NOT: @twice
graph.func private @scale(%by: !t, %x: !t) -> !t {
  %0 = graph.mul %by, %x : !t
  graph.return %0 : !t
}

func.func private @twice(%f: !f, %x: !t) -> !t {
  %0 = graph.apply %f(%x) : (!t) -> !t
  %1 = graph.apply %f(%0) : (!t) -> !t
  return %1 : !t
}

// A lazy cell stays, but the calls in it open.
// CHECK-LABEL: @cell(
// CHECK-NEXT: graph.mul %arg0, %arg0
graph.func private @cell(%x: !t) -> !t attributes {no_inline} {
  %0 = graph.call @scale(%x, %x) : (!t, !t) -> !t
  graph.return %0 : !t
}

// CHECK-LABEL: @kept(
func.func private @kept(%x: !t) -> !t {
  %0 = graph.exp %x : !t
  return %0 : !t
}

// Mutual recursion is not unrolled.
// REMARK-COUNT-2: the function is recursive
// CHECK-LABEL: @even(
// CHECK-NEXT: call @odd
// CHECK-NEXT: call @odd
// CHECK-NEXT: return
func.func @even(%x: !t) -> !t {
  %0 = call @odd(%x) : (!t) -> !t
  %1 = call @odd(%0) : (!t) -> !t
  return %1 : !t
}
func.func @odd(%x: !t) -> !t {
  %0 = call @even(%x) : (!t) -> !t
  %1 = call @even(%0) : (!t) -> !t
  return %1 : !t
}

// CHECK-LABEL: @main(
// CHECK-NEXT: %0 = graph.mul %arg1, %arg0
// CHECK-NEXT: %1 = graph.mul %arg1, %0
// CHECK-NEXT: %2 = graph.call @cell(%1)
// CHECK-NEXT: %3 = func.call @kept(%2)
// CHECK-NEXT: graph.return %3
graph.func @main(%x: !t, %by: !t) -> !t {
  %f = graph.partial @scale(%by) : (!t) -> !f
  %0 = func.call @twice(%f, %x) : (!f, !t) -> !t
  %1 = graph.call @cell(%0) : (!t) -> !t
  %2 = func.call @kept(%1) {graph.keep_closed} : (!t) -> !t
  graph.return %2 : !t
}
