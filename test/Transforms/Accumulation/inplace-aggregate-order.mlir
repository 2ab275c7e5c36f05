// A cover's other readers run before it is overwritten.
// RUN: graph-opt %s --cudnn-inplace-aggregate -o %t
// RUN: FileCheck %s --implicit-check-not=graph.add < %t
// RUN: graph-opt %t --cudnn-inplace-aggregate | diff %t -
// RUN: mlir-opt %load_plugin %s --pass-pipeline='builtin.module(cudnn-inplace-aggregate)' | diff %t -
// RUN: graph-opt %s --cudnn-inplace-aggregate --remarks-filter=cudnn-inplace-aggregate -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: graph-opt %s --cudnn-inplace-aggregate=mark-only -o %t.marks
// RUN: graph-opt %t.marks --cudnn-inplace-aggregate=mark-only | diff %t.marks -
// RUN: %python %S/../Inputs/check_entries.py %s cudnn-inplace-aggregate 'cudnn-inplace-aggregate{mark-only=true}'

!t = tensor<2x2xf32>

// CHECK-LABEL: @reader_is_hoisted
// CHECK-NEXT: %[[V:.*]] = graph.sin
// CHECK-NEXT: graph.cos
// CHECK-NEXT: graph.mul %[[V]]
// CHECK-NEXT: graph.matmul {{.*}} acc %[[V]]
// CHECK-NEXT: graph.tanh
graph.func @reader_is_hoisted(%a: !t) -> (!t, !t) {
  %v = graph.sin %a : !t
  %p = graph.matmul %a, %a : (!t, !t) -> !t
  %sum = graph.add %v, %p : !t
  %user = graph.tanh %sum : !t
  %c = graph.cos %a : !t
  %reader = graph.mul %v, %c : !t
  graph.return %user, %reader : !t, !t
}

// REMARK: [Missed] Group {{.*}}Function=reader_needs_the_sum {{.*}}cannot run first
// CHECK-LABEL: @reader_needs_the_sum
// CHECK-NOT: acc %
// CHECK: graph.add
graph.func @reader_needs_the_sum(%a: !t) -> !t {
  %v = graph.sin %a : !t
  %p = graph.matmul %a, %a : (!t, !t) -> !t
  %sum = graph.add %v, %p : !t
  %reader = graph.mul %v, %sum : !t
  graph.return %reader : !t
}

// CHECK-LABEL: @producer_reads_the_cover
// CHECK-NOT: acc %
// CHECK: graph.add
graph.func @producer_reads_the_cover(%a: !t) -> !t {
  %v = graph.sin %a : !t
  %p = graph.matmul %v, %a : (!t, !t) -> !t
  %sum = graph.add %v, %p : !t
  graph.return %sum : !t
}

// CHECK-LABEL: @read_through_views
// CHECK: graph.reshape
// CHECK-NEXT: graph.depend
// CHECK-NEXT: graph.cos
// CHECK-NEXT: graph.matmul {{.*}} acc
graph.func @read_through_views(%a: !t) -> (!t, tensor<4xf32>) {
  %v = graph.sin %a : !t
  %shape = graph.constant dense<4> : tensor<1xi64>
  %flat = graph.reshape %v, %shape : (!t, tensor<1xi64>) -> tensor<4xf32>
  %view = graph.depend %flat after(%a : !t) : tensor<4xf32>
  %p = graph.matmul %a, %a : (!t, !t) -> !t
  %sum = graph.add %v, %p : !t
  %reader = graph.cos %view : tensor<4xf32>
  graph.return %sum, %reader : !t, tensor<4xf32>
}

graph.func private @pair(%a: !t) -> tuple<!t, !t> {
  %0 = graph.sin %a : !t
  %1 = graph.cos %a : !t
  %pair = graph.make_tuple %0, %1 : tuple<!t, !t>
  graph.return %pair : tuple<!t, !t>
}

// A second tuple_get_item of the element is a reader; one of another is not.
// CHECK-LABEL: @taken_twice
// CHECK: graph.tuple_get_item %{{.*}}[1]
// CHECK-NEXT: graph.tuple_get_item %{{.*}}[1]
// CHECK-NEXT: graph.tanh
// CHECK-NEXT: graph.matmul {{.*}} acc
// CHECK-NEXT: graph.tuple_get_item %{{.*}}[0]
graph.func @taken_twice(%a: !t) -> (!t, !t) {
  %pair = graph.call @pair(%a) : (!t) -> tuple<!t, !t>
  %v = graph.tuple_get_item %pair[1] : tuple<!t, !t>
  %p = graph.matmul %a, %a : (!t, !t) -> !t
  %sum = graph.add %v, %p : !t
  %again = graph.tuple_get_item %pair[1] : tuple<!t, !t>
  %reader = graph.tanh %again : !t
  %other = graph.tuple_get_item %pair[0] : tuple<!t, !t>
  %user = graph.mul %other, %sum : !t
  graph.return %user, %reader : !t, !t
}

graph.func private @scale(%a: !t, %b: !t) -> !t {
  %0 = graph.mul %a, %b : !t
  graph.return %0 : !t
}

// CHECK-LABEL: @captured
// CHECK-NOT: acc %
// CHECK: graph.add
graph.func @captured(%a: !t) -> !t {
  %v = graph.sin %a : !t
  %closure = graph.partial @scale(%v) : (!t) -> !graph.closure<(!t) -> !t>
  %p = graph.matmul %a, %a : (!t, !t) -> !t
  %sum = graph.add %v, %p : !t
  %reader = graph.apply %closure(%sum) : (!t) -> !t
  graph.return %reader : !t
}

// REMARK: [Missed] Group {{.*}}Function=one_cover_for_two {{.*}}another group overwrites
// CHECK-LABEL: @one_cover_for_two
// CHECK-NEXT: %[[V:.*]] = graph.sin
// CHECK-NEXT: graph.matmul %arg1, %arg0 :
// CHECK-NEXT: graph.add %[[V]]
// CHECK-NEXT: graph.matmul %arg0, %arg1 acc %[[V]]
graph.func @one_cover_for_two(%a: !t, %b: !t) -> (!t, !t) {
  %v = graph.sin %a : !t
  %p = graph.matmul %a, %b : (!t, !t) -> !t
  %0 = graph.add %v, %p : !t
  %q = graph.matmul %b, %a : (!t, !t) -> !t
  %1 = graph.add %v, %q : !t
  graph.return %0, %1 : !t, !t
}

// Each producer reads the other's cover, so only one can go last.
// CHECK-LABEL: @crossed_groups
// CHECK: %[[U:.*]] = graph.sin
// CHECK-NEXT: %[[V:.*]] = graph.cos
// CHECK-NEXT: %[[Q:.*]] = graph.matmul %[[U]], %arg0 :
// CHECK-NEXT: graph.matmul %[[V]], %arg0 acc %[[U]]
// CHECK-NEXT: graph.add %[[V]], %[[Q]]
graph.func @crossed_groups(%a: !t) -> (!t, !t) {
  %u = graph.sin %a : !t
  %v = graph.cos %a : !t
  %p = graph.matmul %v, %a : (!t, !t) -> !t
  %q = graph.matmul %u, %a : (!t, !t) -> !t
  %0 = graph.add %u, %p : !t
  %1 = graph.add %v, %q : !t
  graph.return %0, %1 : !t, !t
}

// A sum that covers for the next one continues its group.
// CHECK-LABEL: @residual_chain
// CHECK: %[[V:.*]] = graph.sin {{.*}} graph.inplace_group = [[GROUP:[0-9]+]]
// CHECK: %[[S:.*]] = graph.matmul {{.*}} acc %[[V]] {{.*}}"accumulation", graph.inplace_group = [[GROUP]] :
// CHECK: graph.matmul {{.*}} acc %[[S]] {{.*}}"accumulation", graph.inplace_group = [[GROUP]] :
graph.func @residual_chain(%a: !t) -> !t {
  %v = graph.sin %a : !t
  %h0 = graph.tanh %v : !t
  %p0 = graph.matmul %h0, %a : (!t, !t) -> !t
  %s0 = graph.add %v, %p0 : !t
  %h1 = graph.tanh %s0 : !t
  %p1 = graph.matmul %h1, %a : (!t, !t) -> !t
  %s1 = graph.add %s0, %p1 : !t
  graph.return %s1 : !t
}

// CHECK-LABEL: @effects_keep_their_order
// CHECK: graph.prim "First"
// CHECK-NEXT: memref.store
// CHECK-NEXT: graph.prim "Reader"
// CHECK-NEXT: graph.matmul {{.*}} acc
func.func private @effects_keep_their_order(%a: !t, %f: f32, %cell: memref<f32>) -> !t {
  %v = graph.sin %a : !t
  %p = graph.matmul %a, %a : (!t, !t) -> !t
  %sum = graph.add %v, %p : !t
  graph.prim "First"() side_effects : () -> ()
  memref.store %f, %cell[] : memref<f32>
  graph.prim "Reader"(%v) side_effects : (!t) -> ()
  return %sum : !t
}

// Only the order of the effects ties the reader to the sum.
// CHECK-LABEL: @effects_forbid
// CHECK-NOT: acc %
// CHECK: graph.add
graph.func private @effects_forbid(%a: !t) {
  %v = graph.sin %a : !t
  %p = graph.matmul %a, %a : (!t, !t) -> !t
  %sum = graph.add %v, %p : !t
  graph.prim "Print"(%sum) side_effects : (!t) -> ()
  graph.prim "Print"(%v) side_effects : (!t) -> ()
  graph.return
}

// CHECK-LABEL: @reader_in_a_region
// CHECK: scf.if
// CHECK: graph.matmul {{.*}} acc
func.func private @reader_in_a_region(%a: !t, %flag: i1) -> (!t, !t) {
  %v = graph.sin %a : !t
  %p = graph.matmul %a, %a : (!t, !t) -> !t
  %sum = graph.add %v, %p : !t
  %either = scf.if %flag -> !t {
    %reader = graph.cos %v : !t
    scf.yield %reader : !t
  } else {
    scf.yield %a : !t
  }
  return %sum, %either : !t, !t
}
