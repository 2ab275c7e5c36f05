// Programs that have edges but cannot run: unbound prims and nested modules.

// RUN: graph-opt %s --link-custom-op --graph-verify-schedule -o %t
// RUN: %python %S/../Inputs/list_edges.py < %t | FileCheck %s --match-full-lines
// RUN: graph-opt %t --link-custom-op | diff %t -

!v = tensor<?xf32>
!n = tensor<i64>

// CHECK: @unmarked
// CHECK-NEXT: prim <- %arg0
// CHECK-NEXT: relu <- launch prim
graph.func @unmarked(%x: !v) -> !v {
  %a = graph.prim "ListDiff"(%x) : (!v) -> !v
  %b = graph.relu %a : !v
  graph.return %b : !v
}

// CHECK-NEXT: @from_values
// CHECK-NEXT: prim <- %arg0, launch abs
// CHECK-NEXT: relu <- infer prim
graph.func @from_values(%x: !v, %n: !n) -> !v {
  %k = graph.abs %n : !n
  %a = graph.prim "TopK"(%x, %k, %n) {graph.shape_from_values = array<i64: 1>} : (!v, !n, !n) -> !v
  %b = graph.relu %a : !v
  graph.return %b : !v
}

// CHECK-NEXT: @both_marks
// CHECK-NEXT: prim <- %arg0
// CHECK-NEXT: relu <- launch prim
graph.func @both_marks(%n: !n) -> !v {
  %a = graph.prim "Range"(%n) {graph.shape_from_values = array<i64: 0>, graph.shape_after_launch = true} : (!n) -> !v
  %b = graph.relu %a : !v
  graph.return %b : !v
}

// CHECK-NEXT: @whole_tuple
// CHECK-NEXT: relu <- %arg0
// CHECK-NEXT: unique <- %arg0
// CHECK-NEXT: prim <- infer relu, launch unique, %arg1
graph.func @whole_tuple(%x: !v, %rest: tuple<!v, !n>) {
  %a = graph.relu %x : !v
  %u = graph.unique %x : (!v) -> !v
  %inner = graph.make_tuple %u, %a : tuple<!v, !v>
  %all = graph.make_tuple %a, %inner, %rest : tuple<!v, tuple<!v, !v>, tuple<!v, !n>>
  graph.prim "Print"(%all) side_effects : (tuple<!v, tuple<!v, !v>, tuple<!v, !n>>) -> ()
  graph.return
}

// CHECK-NEXT: @read_after_write
// CHECK-NEXT: reshape <- %arg0, %arg1, launch prim
graph.func @read_after_write(%x: !v, %sizes: tensor<1xi64>) -> !v {
  %done = graph.prim "Assign"(%sizes) side_effects : (tensor<1xi64>) -> !n
  %later = graph.depend %sizes after(%done : !n) : tensor<1xi64>
  %y = graph.reshape %x, %later : (!v, tensor<1xi64>) -> !v
  graph.return %y : !v
}

// CHECK-NEXT: @recursive
// CHECK-NEXT: relu <- launch call
graph.func @recursive(%x: !v) -> !v {
  %a = graph.call @recursive(%x) : (!v) -> !v
  %b = graph.relu %a : !v
  graph.return %b : !v
}

// CHECK-NEXT: @nested
// CHECK-NEXT: relu <- %arg0
// CHECK-NEXT: end
module {
  graph.func @nested(%x: !v) -> !v {
    %a = graph.relu %x : !v
    graph.return %a : !v
  }
}
