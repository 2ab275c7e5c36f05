// RUN: graph-opt %s --split-input-file --graph-convert-closures --verify-diagnostics | FileCheck %s

// A closed cell stays a call. It returns only the capture that it computed.
// CHECK-LABEL: func.func private @cell
// CHECK-SAME:    -> tensor<4xf32> attributes {no_inline}
// CHECK-LABEL: func.func @main
// CHECK-NEXT:    %[[SAVED:.*]] = call @cell(%arg0)
// CHECK-NEXT:    %[[DX:.*]] = call @back(%arg0, %[[SAVED]], %[[SAVED]])
// CHECK-NEXT:    return %[[DX]]
!t = tensor<4xf32>
!back = !graph.closure<(!t) -> !t>
graph.func private @back(%x: !t, %y: !t, %dy: !t) -> !t {
  %0 = graph.add_n %x, %y, %dy : !t
  graph.return %0 : !t
}
graph.func private @cell(%x: !t) -> tuple<!t, !back> attributes {no_inline} {
  %y = graph.exp %x : !t
  %back = graph.partial @back(%x, %y) : (!t, !t) -> !back
  %pair = graph.make_tuple %y, %back : tuple<!t, !back>
  graph.return %pair : tuple<!t, !back>
}
graph.func @main(%x: !t) -> !t {
  %pair = graph.call @cell(%x) : (!t) -> tuple<!t, !back>
  %y = graph.tuple_get_item %pair[0] : tuple<!t, !back>
  %back = graph.tuple_get_item %pair[1] : tuple<!t, !back>
  %dx = graph.apply %back(%y) : (!t) -> !t
  graph.return %dx : !t
}

// -----

!f = !graph.closure<() -> ()>
// expected-error @below {{a closure that can capture one of its own target}}
graph.func private @twice(%inner: !f) {
  graph.return
}
graph.func private @nothing() {
  graph.return
}
graph.func @main() {
  %0 = graph.partial @nothing() : () -> !f
  %1 = graph.partial @twice(%0) : (!f) -> !f
  %2 = graph.partial @twice(%1) : (!f) -> !f
  graph.apply %2() : () -> ()
  graph.return
}

// -----

graph.func @main(%unknown: !graph.closure<() -> ()>) {
  // expected-error @below {{no graph.partial of this module makes its closure}}
  graph.apply %unknown() : () -> ()
  graph.return
}
