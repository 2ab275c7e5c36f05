// The exact edges into each infer. The listing also checks infer -> init -> launch.

// DEFINE: %{edges} = %python %S/../Inputs/list_edges.py | FileCheck %s --match-full-lines
// RUN: graph-opt %s --link-custom-op --graph-verify-schedule -o %t
// RUN: cat %t | %{edges}
// RUN: graph-opt %t --canonicalize --cse --inline --graph-verify-schedule | %{edges}
// RUN: graph-opt %t --link-custom-op | diff %t -
// RUN: mlir-opt %load_plugin %s --pass-pipeline='builtin.module(link-custom-op)' | diff %t -
// RUN: graph-opt %s -o %t.plain
// RUN: graph-opt %t --graph-unlink | diff %t.plain -
// RUN: %python %S/../Inputs/check_entries.py %s link-custom-op

!v = tensor<?xf32>
!m = tensor<?x?xf32>
!s = tensor<4xf32>
!one = tensor<1xi64>
!two = tensor<2xi64>

// CHECK: @static
graph.func @static(%x: !s) -> !s {
  %y = graph.relu %x : !s
  graph.return %y : !s
}

// CHECK-NEXT: @chain
// CHECK-NEXT: relu <- %arg0
// CHECK-NEXT: mul <- infer relu
// CHECK-NEXT: add <- infer mul, %arg1
graph.func @chain(%x: !v, %y: !v) -> !v {
  %a = graph.relu %x : !v
  %b = graph.mul %a, %a : !v
  %c = graph.add %b, %y : !v
  graph.return %c : !v
}

// CHECK-NEXT: @static_operands
// CHECK-NEXT: add_n <- %arg0
func.func @static_operands(%x: !v, %k: tensor<f32>) -> !v {
  %a = graph.tanh %k : tensor<f32>
  %b = graph.add_n %x, %a, %k : (!v, tensor<f32>, tensor<f32>) -> !v
  return %b : !v
}

// The phases of these two differ only in their id.
// CHECK-NEXT: @twins
// CHECK-NEXT: reduce_sum <- %arg0
// CHECK-NEXT: reduce_sum <- %arg0
graph.func @twins(%x: !m) -> (!v, !v) {
  %a = graph.reduce_sum %x axes [0] : (!m) -> !v
  %b = graph.reduce_sum %x axes [1] : (!m) -> !v
  graph.return %a, %b : !v, !v
}

// CHECK-NEXT: @after_launch
// CHECK-NEXT: unique <- nothing
// CHECK-NEXT: gather <- launch unique
// CHECK-NEXT: non_zero <- infer gather
// CHECK-NEXT: neg <- launch non_zero
// CHECK-NEXT: masked_select <- %arg1, %arg2
// CHECK-NEXT: relu <- launch masked_select
graph.func @after_launch(%x: !s, %y: !v, %mask: tensor<?xi1>) -> (tensor<?x1xi64>, !v) {
  %u:2 = graph.unique %x : (!s) -> (!v, tensor<4xi64>)
  %g = graph.gather %u#0, %u#1 axis 0 : (!v, tensor<4xi64>) -> !s
  %p = graph.non_zero %g : (!s) -> tensor<?x1xi64>
  %n = graph.neg %p : tensor<?x1xi64>
  %m = graph.masked_select %y, %mask : (!v, tensor<?xi1>) -> !v
  %r = graph.relu %m : !v
  graph.return %n, %r : tensor<?x1xi64>, !v
}

// A static reduction that only gives a size stays, ahead of the infer.
// CHECK-NEXT: @static_producer
// CHECK-NEXT: reshape <- launch reduce_sum
graph.func @static_producer(%x: !s) -> !v {
  %ones = graph.constant dense<1> : tensor<4xi64>
  %n = graph.reduce_sum %ones axes [0] keep_dims : (tensor<4xi64>) -> !one
  %y = graph.reshape %x, %n : (!s, !one) -> !v
  graph.return %y : !v
}

// The launch edge replaces the infer edge of the same pair.
// CHECK-NEXT: @shape_and_value
// CHECK-NEXT: cast <- %arg0
// CHECK-NEXT: reduce_sum <- infer cast
// CHECK-NEXT: broadcast_to <- launch reduce_sum
graph.func @shape_and_value(%x: tensor<?xi1>) -> tensor<?xi64> {
  %a = graph.cast %x : (tensor<?xi1>) -> tensor<?xi64>
  %n = graph.reduce_sum %a axes [0] keep_dims : (tensor<?xi64>) -> !one
  %y = graph.broadcast_to %n, %n : (!one, !one) -> tensor<?xi64>
  graph.return %y : tensor<?xi64>
}

// CHECK-NEXT: @slice_bounds
// CHECK-NEXT: strided_slice <- %arg0, %arg1, launch abs
graph.func @slice_bounds(%x: !v, %begin: !one, %n: !one) -> !v {
  %step = graph.constant dense<1> : !one
  %end = graph.abs %n : !one
  %y = graph.strided_slice %x, %begin, %end, %step : (!v, !one, !one, !one) -> !v
  graph.return %y : !v
}

// CHECK-NEXT: @shape_of
// CHECK-NEXT: relu <- %arg0
// CHECK-NEXT: reshape <- %arg1, infer relu
graph.func @shape_of(%x: !m, %y: !m) -> !m {
  %a = graph.relu %x : !m
  %sizes = graph.shape %a : (!m) -> !two
  %b = graph.reshape %y, %sizes : (!m, !two) -> !m
  graph.return %b : !m
}

// CHECK-NEXT: @arithmetic_on_shapes
// CHECK-NEXT: relu <- %arg0
// CHECK-NEXT: unique <- %arg1
// CHECK-NEXT: broadcast_to <- infer relu, launch unique
graph.func @arithmetic_on_shapes(%x: !m, %y: !v, %k: tensor<f32>) -> !m {
  %c1 = graph.constant dense<1> : !one
  %c2 = graph.constant dense<2> : !one
  %a = graph.relu %x : !m
  %u = graph.unique %y : (!v) -> !v
  %sa = graph.shape %a : (!m) -> !two
  %su = graph.shape %u : (!v) -> !one
  %width = graph.strided_slice %sa, %c1, %c2, %c1 : (!two, !one, !one, !one) -> !one
  %twice = graph.mul %width, %c2 : !one
  %sizes = graph.concat %twice, %su axis 0 : (!one, !one) -> !two
  %b = graph.broadcast_to %k, %sizes : (tensor<f32>, !two) -> !m
  graph.return %b : !m
}

// CHECK-NEXT: @tuples
// CHECK-NEXT: relu <- %arg0
// CHECK-NEXT: unique <- %arg1
// CHECK-NEXT: tanh <- infer relu
graph.func @tuples(%x: !v, %y: !v) -> (!v, !v) {
  %a = graph.relu %x : !v
  %u = graph.unique %y : (!v) -> !v
  %inner = graph.make_tuple %u, %a : tuple<!v, !v>
  %outer = graph.make_tuple %inner : tuple<tuple<!v, !v>>
  %later = graph.depend %outer after(%u : !v) : tuple<tuple<!v, !v>>
  %pair = graph.tuple_get_item %later[0] : tuple<tuple<!v, !v>>
  %b = graph.tuple_get_item %pair[1] : tuple<!v, !v>
  %c = graph.tanh %b : !v
  graph.return %c, %u : !v, !v
}

// A value that infer reads waits for what it is ordered after; a shape does not.
// CHECK-NEXT: @ordered_value
// CHECK-NEXT: reshape <- %arg0, launch tanh
graph.func @ordered_value(%x: !v, %k: !s) -> !m {
  %write = graph.tanh %k : !s
  %other = graph.sin %k : !s
  %c = graph.constant dense<[2, -1]> : !two
  %sizes = graph.depend %c after(%write : !s) : !two
  %later = graph.depend %x after(%other : !s) : !v
  %y = graph.reshape %later, %sizes : (!v, !two) -> !m
  graph.return %y : !m
}

// CHECK-NEXT: @regions
// CHECK-NEXT: relu <- %arg0
// CHECK-NEXT: add <- %arg2, infer relu
// CHECK-NEXT: tanh <- launch for
graph.func @regions(%x: !v) -> !v {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %a = graph.relu %x : !v
  %sum = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %x) -> !v {
    %next = graph.add %acc, %a : !v
    scf.yield %next : !v
  }
  %y = graph.tanh %sum : !v
  graph.return %y : !v
}
// CHECK-NEXT: end
