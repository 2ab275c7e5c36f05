// Producers are found through calls and closures, and edges survive inlining.

// DEFINE: %{list} = %python %S/../Inputs/list_edges.py
// RUN: graph-opt %s --link-custom-op --graph-verify-schedule -o %t
// RUN: %{list} < %t | FileCheck %s --match-full-lines
// RUN: graph-opt %t --link-custom-op | diff %t -
// RUN: graph-opt %t --inline --canonicalize --cse --graph-verify-schedule -o %t.inlined
// RUN: %{list} < %t.inlined | FileCheck %s --match-full-lines --check-prefix=INLINED
// RUN: graph-opt %t.inlined --link-custom-op | %{list} | FileCheck %s --match-full-lines --check-prefix=AGAIN
// RUN: %python %S/../Inputs/check_entries.py %s link-custom-op link-custom-op,inline,canonicalize,cse

!v = tensor<?xf32>
!one = tensor<1xi64>
!back = !graph.closure<(!v) -> (!v, !v)>

// CHECK: @calls
// CHECK-NEXT: relu <- %arg0
// CHECK-NEXT: sin <- infer relu
// CHECK-NEXT: cos <- launch call
// INLINED: @calls
// INLINED-NEXT: relu <- %arg0
// INLINED-NEXT: sin <- infer relu
// INLINED-NEXT: cos <- launch make_tuple
// INLINED-NEXT: tanh <- launch relu
// AGAIN: @calls
// AGAIN-NEXT: relu <- %arg0
// AGAIN-NEXT: tanh <- infer relu
// AGAIN-NEXT: sin <- infer relu
// AGAIN-NEXT: cos <- infer tanh
graph.func @calls(%x: !v) -> (!v, !v) {
  %a = graph.relu %x : !v
  %pair = graph.call @both(%a) : (!v) -> tuple<!v, !v>
  %given = graph.tuple_get_item %pair[0] : tuple<!v, !v>
  %made = graph.tuple_get_item %pair[1] : tuple<!v, !v>
  %b = graph.sin %given : !v
  %c = graph.cos %made : !v
  graph.return %b, %c : !v, !v
}

// CHECK-NEXT: @closures
// CHECK-NEXT: relu <- %arg0
// CHECK-NEXT: neg <- %arg0
// CHECK-NEXT: sin <- infer neg
// CHECK-NEXT: cos <- infer relu
// INLINED-NEXT: @closures
graph.func @closures(%x: !v) -> (!v, !v) {
  %a = graph.relu %x : !v
  %b = graph.neg %x : !v
  %back = graph.call @capture(%a) : (!v) -> !back
  %r:2 = graph.apply %back(%b) : (!v) -> (!v, !v)
  %c = graph.sin %r#0 : !v
  %d = graph.cos %r#1 : !v
  graph.return %c, %d : !v, !v
}

// The callee orders the value, so its reader waits for the call.
// CHECK-NEXT: @ordered_in_callee
// CHECK-NEXT: reshape <- %arg1, %arg0, launch call
graph.func @ordered_in_callee(%x: !v, %y: !v) -> !v {
  %sizes = graph.shape %x : (!v) -> !one
  %later = func.call @order(%sizes) : (!one) -> !one
  %z = graph.reshape %y, %later : (!v, !one) -> !v
  graph.return %z : !v
}

// CHECK-NEXT: @both
// CHECK-NEXT: tanh <- %arg0
graph.func private @both(%x: !v) -> tuple<!v, !v> {
  %y = graph.tanh %x : !v
  %pair = graph.make_tuple %x, %y : tuple<!v, !v>
  graph.return %pair : tuple<!v, !v>
}

// CHECK-NEXT: @capture
graph.func private @capture(%x: !v) -> !back {
  %back = graph.partial @swap(%x) : (!v) -> !back
  graph.return %back : !back
}

// CHECK-NEXT: @swap
graph.func private @swap(%a: !v, %b: !v) -> (!v, !v) {
  graph.return %b, %a : !v, !v
}

// CHECK-NEXT: @order
// CHECK-NEXT: end
func.func private @order(%sizes: !one) -> !one {
  %write = graph.abs %sizes : !one
  %later = graph.depend %sizes after(%write : !one) : !one
  return %later : !one
}
