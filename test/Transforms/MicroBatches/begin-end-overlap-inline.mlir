// RUN: graph-opt %s --begin-end-overlap-inline -o %t
// RUN: FileCheck %s --implicit-check-not=graph.call --implicit-check-not=graph.apply --implicit-check-not=graph.partial --implicit-check-not=graph.make_tuple --implicit-check-not=graph.tuple_get_item < %t
// RUN: graph-opt %t --begin-end-overlap-inline | diff %t -
// RUN: mlir-opt %load_plugin %s --pass-pipeline='builtin.module(begin-end-overlap-inline)' --mlir-print-debuginfo | diff %t -
// RUN: graph-opt %s --begin-end-overlap-inline --remarks-filter=begin-end-overlap-inline -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: graph-opt %s --begin-end-overlap-inline --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=LOC
// RUN: %python %S/../Inputs/check_entries.py %s begin-end-overlap-inline

!t = tensor<3xf32>
!back = !graph.closure<(!t) -> !t>
!pair = tuple<!t, !back>

graph.func private @sin_grad(%x: !t, %dy: !t) -> !t {
  %slope = graph.cos %x : !t
  %dx = graph.mul %slope, %dy : !t
  graph.return %dx : !t
}

// CHECK-LABEL: @sin(
// CHECK: graph.partial
// CHECK: graph.make_tuple
graph.func private @sin(%x: !t) -> !pair attributes {no_inline} {
  %y = graph.sin %x : !t loc("sine")
  %back = graph.partial @sin_grad(%x) : (!t) -> !back
  %pair = graph.make_tuple %y, %back : !pair
  graph.return %pair : !pair
}

func.func private @exp_grad(%y: !t, %dy: !t) -> !t {
  %dx = graph.mul %dy, %y : !t
  return %dx : !t
}

// The first partial of this backward function is in an ordinary function.
// CHECK-LABEL: @ordinary_partial
// CHECK: graph.partial
graph.func private @ordinary_partial(%x: !t) -> !back {
  %back = graph.partial @exp_grad(%x) : (!t) -> !back
  graph.return %back : !back
}

// CHECK-LABEL: @exp(
// CHECK: graph.partial
func.func private @exp(%x: !t) -> (!t, !back) attributes {no_inline} {
  %y = graph.exp %x : !t
  %back = graph.partial @exp_grad(%y) : (!t) -> !back
  return %y, %back : !t, !back
}

// REMARK-DAG: [Passed] Open {{.*}}Function=three {{.*}}this call of @sin belongs to the first or last micro-batch
// REMARK-DAG: [Missed] Open {{.*}}Function=three {{.*}}this application of @sin_grad is neither first nor last
// LOC: graph.sin {{.*}}loc(callsite("sine" at "first"))
// CHECK-LABEL: @three
// CHECK-NEXT: graph.sin %arg0
// CHECK-NEXT: graph.call @sin(%arg1) {graph.keep_closed}
// CHECK-NEXT: graph.sin %arg2
// CHECK-NEXT: graph.tuple_get_item
// CHECK-NEXT: graph.cos %arg0
// CHECK-NEXT: graph.mul
// CHECK-NEXT: graph.apply {{.*}} {graph.keep_closed}
// CHECK-NEXT: graph.cos %arg2
graph.func @three(%a: !t, %b: !t, %c: !t, %dy: !t) -> !t {
  %0 = graph.call @sin(%a) : (!t) -> !pair loc("first")
  %1 = graph.call @sin(%b) : (!t) -> !pair
  %2 = graph.call @sin(%c) : (!t) -> !pair
  %b0 = graph.tuple_get_item %0[1] : !pair
  %b1 = graph.tuple_get_item %1[1] : !pair
  %b2 = graph.tuple_get_item %2[1] : !pair
  %g0 = graph.apply %b0(%dy) : (!t) -> !t
  %g1 = graph.apply %b1(%dy) : (!t) -> !t
  %g2 = graph.apply %b2(%dy) : (!t) -> !t
  %sum = graph.add_n %g0, %g1, %g2 : !t
  graph.return %sum : !t
}

// Each call gets its own cell's body, and each application its own backward.
// CHECK-LABEL: @two_cells
// CHECK-NEXT: graph.sin %arg0
// CHECK-NEXT: %[[Y:.*]] = graph.exp
// CHECK-NEXT: graph.mul %arg1, %[[Y]]
// CHECK-NEXT: graph.cos %arg0
func.func @two_cells(%x: !t, %dy: !t) -> !t {
  %0 = graph.call @sin(%x) : (!t) -> !pair
  %h = graph.tuple_get_item %0[0] : !pair
  %b0 = graph.tuple_get_item %0[1] : !pair
  %y, %b1 = call @exp(%h) : (!t) -> (!t, !back)
  %dh = graph.apply %b1(%dy) : (!t) -> !t
  %dx = graph.apply %b0(%dh) : (!t) -> !t
  return %dx : !t
}

// Stacked layers go backward in reverse order.
// CHECK-LABEL: @reversed
// CHECK-NEXT: %[[A:.*]] = graph.exp %arg0
// CHECK-NEXT: %[[B:.*]] = graph.exp %[[A]]
// CHECK-NEXT: %[[DA:.*]] = graph.mul %arg1, %[[B]]
// CHECK-NEXT: graph.mul %[[DA]], %[[A]]
graph.func @reversed(%x: !t, %dy: !t) -> !t {
  %a, %b0 = graph.call @exp(%x) : (!t) -> (!t, !back)
  %b, %b1 = graph.call @exp(%a) : (!t) -> (!t, !back)
  %da = graph.apply %b1(%dy) : (!t) -> !t
  %dx = graph.apply %b0(%da) : (!t) -> !t
  graph.return %dx : !t
}

// The middle call opens too: it made the last closure that is applied.
// CHECK-LABEL: @trailing_call
// CHECK-COUNT-3: graph.exp
graph.func @trailing_call(%a: !t, %b: !t, %c: !t) -> (!t, !t, !t) {
  %y0, %b0 = graph.call @exp(%a) : (!t) -> (!t, !back)
  %y1, %b1 = graph.call @exp(%b) : (!t) -> (!t, !back)
  %g0 = graph.apply %b0(%y0) : (!t) -> !t
  %g1 = graph.apply %b1(%y1) : (!t) -> !t
  %y2, %b2 = graph.call @exp(%c) : (!t) -> (!t, !back)
  graph.return %g0, %g1, %y2 : !t, !t, !t
}

// CHECK-LABEL: @own_partial
// CHECK-NEXT: %[[OWN:.*]] = graph.partial @exp_grad(%arg2)
// CHECK-NEXT: %[[A:.*]] = graph.exp %arg0
// CHECK-NEXT: %[[B:.*]] = graph.exp %arg1
// CHECK-NEXT: %[[G:.*]] = graph.apply %[[OWN]](%arg0) :
// CHECK-NEXT: %[[H:.*]] = graph.mul %[[G]], %[[A]]
// CHECK-NEXT: graph.mul %[[H]], %[[B]]
graph.func @own_partial(%a: !t, %b: !t, %c: !t) -> !t {
  %own = graph.partial @exp_grad(%c) : (!t) -> !back
  %y0, %b0 = graph.call @exp(%a) : (!t) -> (!t, !back)
  %y1, %b1 = graph.call @exp(%b) : (!t) -> (!t, !back)
  %0 = graph.apply %own(%a) : (!t) -> !t
  %1 = graph.apply %b0(%0) : (!t) -> !t
  %2 = graph.apply %b1(%1) : (!t) -> !t
  graph.return %2 : !t
}

// The application that stays closed needs no closure any more.
// CHECK-LABEL: @applied_twice
// CHECK-NEXT: %[[A:.*]] = graph.exp %arg0
// CHECK-NEXT: %[[B:.*]] = graph.exp %arg1
// CHECK-NEXT: %[[G:.*]] = graph.mul %arg1, %[[A]]
// CHECK-NEXT: %[[H:.*]] = graph.call @exp_grad(%[[A]], %[[G]]) {graph.keep_closed}
// CHECK-NEXT: graph.mul %[[H]], %[[B]]
graph.func @applied_twice(%a: !t, %b: !t) -> !t {
  %y0, %b0 = graph.call @exp(%a) : (!t) -> (!t, !back)
  %y1, %b1 = graph.call @exp(%b) : (!t) -> (!t, !back)
  %0 = graph.apply %b0(%b) : (!t) -> !t
  %1 = graph.apply %b0(%0) : (!t) -> !t
  %2 = graph.apply %b1(%1) : (!t) -> !t
  graph.return %2 : !t
}

// Edges on and to tuples and closures pass to what those hold.
// CHECK-LABEL: @through_depend
// CHECK-NEXT: %[[Y0:.*]] = graph.sin %arg0
// CHECK-NEXT: %[[B:.*]] = graph.depend %arg1 after(%[[Y0]], %arg0 :
// CHECK-NEXT: %[[Y1:.*]] = graph.sin %[[B]]
// CHECK-NEXT: graph.cos %arg0
// CHECK-NEXT: %[[G0:.*]] = graph.mul
// CHECK-NEXT: %[[DY:.*]] = graph.depend %[[Y1]] after(%[[G0]] :
// CHECK-NEXT: %[[X:.*]] = graph.depend %[[B]] after(%[[G0]] :
// CHECK-NEXT: %[[LATER:.*]] = graph.depend %[[DY]] after(%[[G0]] :
// CHECK-NEXT: %[[SLOPE:.*]] = graph.cos %[[X]]
// CHECK-NEXT: graph.mul %[[SLOPE]], %[[LATER]]
graph.func @through_depend(%a: !t, %b: !t) -> !t {
  %0 = graph.call @sin(%a) : (!t) -> !pair
  %next = graph.depend %b after(%0 : !pair) : !t
  %1 = graph.call @sin(%next) : (!t) -> !pair
  %both = graph.make_tuple %1, %0 : tuple<!pair, !pair>
  %first = graph.tuple_get_item %both[1] : tuple<!pair, !pair>
  %b0 = graph.tuple_get_item %first[1] : !pair
  %g0 = graph.apply %b0(%a) : (!t) -> !t
  %later = graph.depend %both after(%g0 : !t) : tuple<!pair, !pair>
  %second = graph.tuple_get_item %later[0] : tuple<!pair, !pair>
  %y1 = graph.tuple_get_item %second[0] : !pair
  %b1 = graph.tuple_get_item %second[1] : !pair
  %g1 = graph.apply %b1(%y1) : (!t) -> !t
  graph.return %g1 : !t
}

// One cell serves two layers. An application inherits its call's label.
// CHECK-LABEL: @labelled
// CHECK-NEXT: graph.call @exp(%arg1) {graph.keep_closed, graph.micro = 5 : i64}
// CHECK-NEXT: graph.call @exp({{.*}}) {graph.keep_closed, graph.micro = 5 : i64}
// CHECK-COUNT-4: graph.exp
// CHECK-COUNT-2: graph.apply {{.*}} {graph.keep_closed}
// CHECK-COUNT-4: graph.mul
graph.func @labelled(%a: !t, %b: !t, %c: !t) -> (!t, !t, !t) {
  %h1, %p1 = graph.call @exp(%b) {graph.micro = 5} : (!t) -> (!t, !back)
  %y1, %q1 = graph.call @exp(%h1) {graph.micro = 5} : (!t) -> (!t, !back)
  %h0, %p0 = graph.call @exp(%a) {graph.micro = 2} : (!t) -> (!t, !back)
  %y0, %q0 = graph.call @exp(%h0) {graph.micro = 2} : (!t) -> (!t, !back)
  %h2, %p2 = graph.call @exp(%c) {graph.micro = 7} : (!t) -> (!t, !back)
  %y2, %q2 = graph.call @exp(%h2) {graph.micro = 7} : (!t) -> (!t, !back)
  %d1 = graph.apply %q1(%b) : (!t) -> !t
  %g1 = graph.apply %p1(%d1) : (!t) -> !t
  %d0 = graph.apply %q0(%a) : (!t) -> !t
  %g0 = graph.apply %p0(%d0) : (!t) -> !t
  %d2 = graph.apply %q2(%c) {graph.micro = 7} : (!t) -> !t
  %g2 = graph.apply %p2(%d2) {graph.micro = 7} : (!t) -> !t
  graph.return %g0, %g1, %g2 : !t, !t, !t
}

// CHECK-LABEL: @outer_grad
// CHECK: graph.apply %arg0(%arg1) :
graph.func private @outer_grad(%inner: !back, %dy: !t) -> !t {
  %dx = graph.apply %inner(%dy) : (!t) -> !t
  graph.return %dx : !t
}

// A lazy cell is never changed itself.
// CHECK-LABEL: @outer(
// CHECK-NEXT: graph.call @exp(%arg0) :
// CHECK-NEXT: graph.partial
graph.func private @outer(%x: !t) -> !back attributes {no_inline} {
  %y, %inner = graph.call @exp(%x) : (!t) -> (!t, !back)
  %back = graph.partial @outer_grad(%inner) : (!back) -> !back
  graph.return %back : !back
}

// CHECK-LABEL: @exposes_calls
// CHECK-COUNT-2: graph.call @exp({{.*}}) {graph.keep_closed}
// CHECK-COUNT-2: graph.apply {{.*}} {graph.keep_closed}
graph.func @exposes_calls(%a: !t, %b: !t) -> !t {
  %b0 = graph.call @outer(%a) : (!t) -> !back
  %b1 = graph.call @outer(%b) : (!t) -> !back
  %0 = graph.apply %b0(%a) : (!t) -> !t
  %1 = graph.apply %b1(%0) : (!t) -> !t
  graph.return %1 : !t
}

// CHECK-LABEL: @wrapper(
// CHECK-NEXT: graph.call
graph.func private @wrapper(%x: !t) -> !pair attributes {no_inline} {
  %pair = graph.call @sin(%x) : (!t) -> !pair
  graph.return %pair : !pair
}

// CHECK-LABEL: @made_further_down
// CHECK-COUNT-2: graph.sin
// CHECK: graph.cos %arg1
// CHECK: graph.cos %arg0
graph.func @made_further_down(%a: !t, %b: !t) -> !t {
  %0 = graph.call @wrapper(%a) : (!t) -> !pair
  %1 = graph.call @wrapper(%b) : (!t) -> !pair
  %b0 = graph.tuple_get_item %0[1] : !pair
  %b1 = graph.tuple_get_item %1[1] : !pair
  %g1 = graph.apply %b1(%a) : (!t) -> !t
  %g0 = graph.apply %b0(%g1) : (!t) -> !t
  graph.return %g0 : !t
}

// CHECK-LABEL: @in_a_loop
// CHECK: %[[A:.*]] = graph.exp %arg0
// CHECK-NEXT: scf.for
// CHECK-NEXT: graph.tanh
// CHECK-NEXT: %[[B:.*]] = graph.exp
// CHECK-NEXT: graph.mul %{{.*}}, %[[B]]
// CHECK-NEXT: graph.mul %{{.*}}, %[[A]]
func.func private @in_a_loop(%x: !t) -> !t {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %y0, %b0 = call @exp(%x) : (!t) -> (!t, !back)
  %out = scf.for %i = %zero to %two step %one iter_args(%h = %x) -> !t {
    %bounded = graph.tanh %h : !t
    %y1, %b1 = func.call @exp(%bounded) : (!t) -> (!t, !back)
    %0 = graph.apply %b1(%h) : (!t) -> !t
    %1 = graph.apply %b0(%0) : (!t) -> !t
    scf.yield %1 : !t
  }
  return %out : !t
}

// The calls are in a function below the root.
// CHECK-LABEL: @root
// CHECK-NEXT: graph.call @in_a_loop(%arg0) :
graph.func @root(%x: !t) -> !t {
  %y = graph.call @in_a_loop(%x) : (!t) -> !t
  graph.return %y : !t
}
