// Micro-batches that are the trips of a loop.
// RUN: graph-opt %s --begin-end-overlap-inline -o %t
// RUN: FileCheck %s --implicit-check-not=graph.call --implicit-check-not=graph.apply --implicit-check-not=scf.for --implicit-check-not=scf.if < %t
// RUN: graph-opt %t --begin-end-overlap-inline | diff %t -
// RUN: mlir-opt %load_plugin %s --pass-pipeline='builtin.module(begin-end-overlap-inline)' | diff %t -
// RUN: graph-opt %s --begin-end-overlap-inline --remarks-filter=begin-end-overlap-inline -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %python %S/../Inputs/check_entries.py %s begin-end-overlap-inline

!t = tensor<3xf32>
!back = !graph.closure<(!t) -> !t>
!pair = tuple<!t, !back>

graph.func private @sin_grad(%x: !t, %dy: !t) -> !t {
  %slope = graph.cos %x : !t
  %dx = graph.mul %slope, %dy : !t
  graph.return %dx : !t
}

graph.func private @sin(%x: !t) -> (!t, !back) attributes {no_inline} {
  %y = graph.sin %x : !t
  %back = graph.partial @sin_grad(%x) : (!t) -> !back
  graph.return %y, %back : !t, !back
}

// The trips are -3, 0, 3, 6 and 9. Both ends land in the function's own block.
// REMARK-DAG: [Passed] Peel {{.*}}Function=five_trips {{.*}}first and last trips are peeled"
// CHECK-LABEL: @five_trips
// CHECK: %[[STEP:.*]] = arith.constant 3 : index
// CHECK-NEXT: %[[SECOND:.*]] = arith.constant 0 : index
// CHECK-NEXT: %[[LAST:.*]] = arith.constant 9 : index
// CHECK-NEXT: graph.sin %arg0
// CHECK-NEXT: graph.cos %arg0
// CHECK-NEXT: %[[FIRST:.*]] = graph.mul
// CHECK-NEXT: %[[REST:.*]] = scf.for %{{.*}} = %[[SECOND]] to %[[LAST]] step %[[STEP]] iter_args(%{{.*}} = %[[FIRST]])
// CHECK-NEXT: graph.call @sin({{.*}}) {graph.keep_closed}
// CHECK-NEXT: graph.apply {{.*}} {graph.keep_closed}
// CHECK-NEXT: scf.yield
// CHECK-NEXT: }
// CHECK-NEXT: graph.sin %[[REST]]
// CHECK-NEXT: graph.cos %[[REST]]
graph.func @five_trips(%x: !t) -> !t {
  %begin = arith.constant -3 : index
  %end = arith.constant 11 : index
  %step = arith.constant 3 : index
  %out = scf.for %i = %begin to %end step %step iter_args(%h = %x) -> !t {
    %y, %back = graph.call @sin(%h) : (!t) -> (!t, !back)
    %g = graph.apply %back(%y) : (!t) -> !t
    scf.yield %g : !t
  }
  graph.return %out : !t
}

// No loop is left, and a cell that serves two layers opens for both.
// CHECK-LABEL: @two_trips
// CHECK-COUNT-4: graph.sin
graph.func @two_trips(%x: !t) -> !t {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %out = scf.for %i = %c0 to %c2 step %c1 iter_args(%h = %x) -> !t : i32 {
    %y0, %b0 = graph.call @sin(%h) : (!t) -> (!t, !back)
    %y1, %b1 = graph.call @sin(%y0) : (!t) -> (!t, !back)
    %g1 = graph.apply %b1(%y1) : (!t) -> !t
    %g0 = graph.apply %b0(%g1) : (!t) -> !t
    scf.yield %g0 : !t
  }
  graph.return %out : !t
}

// REMARK-DAG: [Missed] Peel {{.*}}Function=one_trip {{.*}}fewer than two trips
// CHECK-LABEL: @one_trip
// CHECK-NEXT: arith.constant 0
// CHECK-NEXT: arith.constant 5
// CHECK-NEXT: scf.for
// CHECK-NEXT: graph.call @sin(%{{[a-z0-9]*}}) :
// CHECK-NEXT: graph.apply
graph.func @one_trip(%x: !t) -> !t {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %out = scf.for %i = %c0 to %c5 step %c5 iter_args(%h = %x) -> !t {
    %y, %back = graph.call @sin(%h) : (!t) -> (!t, !back)
    %g = graph.apply %back(%y) : (!t) -> !t
    scf.yield %g : !t
  }
  graph.return %out : !t
}

// REMARK-DAG: [Passed] Peel {{.*}}Function=dynamic {{.*}}peeled whenever it runs twice
// CHECK-LABEL: @dynamic
// CHECK: scf.if
// CHECK: graph.sin
// CHECK: graph.cos
// CHECK: scf.for
// CHECK-NEXT: graph.call {{.*}} {graph.keep_closed}
// CHECK-NEXT: graph.apply {{.*}} {graph.keep_closed}
// CHECK: graph.sin
// CHECK: graph.cos
// CHECK: } else {
// CHECK-NEXT: scf.for %{{.*}} = %arg1 to %arg2 step %arg3
// CHECK-NEXT: graph.call {{.*}} {graph.keep_closed}
// CHECK-NEXT: graph.apply {{.*}} {graph.keep_closed}
func.func private @dynamic(%x: !t, %begin: index, %end: index, %step: index) {
  scf.for %i = %begin to %end step %step {
    %y, %back = graph.call @sin(%x) : (!t) -> (!t, !back)
    %g = graph.apply %back(%y) : (!t) -> !t
    graph.prim "Print"(%g) side_effects : (!t) -> ()
  }
  return
}

// The collectives around the loop join it in both branches, and its bound goes first.
// CHECK-LABEL: @communicates
// CHECK-NEXT: graph.neg
// CHECK: tensor.extract
// CHECK: %[[RESULTS:.*]]:2 = scf.if
// CHECK-NEXT: %[[WHOLE:.*]] = graph.all_reduce
// CHECK: graph.sin %[[WHOLE]]
// CHECK: scf.for
// CHECK-NEXT: graph.call
// CHECK-NEXT: graph.apply
// CHECK: graph.sin
// CHECK: %[[SUM:.*]] = graph.all_reduce
// CHECK-NEXT: scf.yield %[[WHOLE]], %[[SUM]]
// CHECK-NEXT: } else {
// CHECK-NEXT: graph.all_reduce
// CHECK-NEXT: scf.for
// CHECK-NEXT: graph.call
// CHECK-NEXT: graph.apply
// CHECK: graph.all_reduce
// CHECK: graph.sub %[[RESULTS]]#0, %[[RESULTS]]#1
func.func private @communicates(%x: !t, %count: tensor<i64>) -> !t {
  %part = graph.neg %x : !t
  %whole = graph.all_reduce %part groups [[0, 1]] : (!t) -> !t
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %end = tensor.extract %count[] : tensor<i64>
  %out = scf.for %i = %c0 to %end step %c1 iter_args(%h = %whole) -> !t : i64 {
    %y, %back = graph.call @sin(%h) : (!t) -> (!t, !back)
    %g = graph.apply %back(%y) : (!t) -> !t
    scf.yield %g : !t
  }
  %sum = graph.all_reduce %out groups [[0, 1]] : (!t) -> !t
  %next = graph.sub %whole, %sum : !t
  return %next : !t
}

// Each trip runs one micro-batch forward and the one before it backward.
// CHECK-LABEL: @carried_closure
// CHECK: graph.sin %arg0
// CHECK: graph.cos %arg0
// CHECK: scf.for
// CHECK: graph.call {{.*}} {graph.keep_closed}
// CHECK: graph.apply
// CHECK: scf.yield
// CHECK: %[[X:.*]] = graph.tuple_get_item %{{.*}}[0]
// CHECK: graph.sin %[[X]]
// CHECK: graph.apply
// CHECK: graph.cos %[[X]]
graph.func @carried_closure(%x: !t) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %y0, %b0 = graph.call @sin(%x) : (!t) -> (!t, !back)
  %start = graph.make_tuple %y0, %b0 : !pair
  %end, %sum = scf.for %i = %c0 to %c4 step %c1 iter_args(%pair = %start, %total = %x) -> (!pair, !t) {
    %h = graph.tuple_get_item %pair[0] : !pair
    %previous = graph.tuple_get_item %pair[1] : !pair
    %y, %back = graph.call @sin(%h) : (!t) -> (!t, !back)
    %g = graph.apply %previous(%total) : (!t) -> !t
    %next = graph.make_tuple %y, %back : !pair
    scf.yield %next, %g : !pair, !t
  }
  %last = graph.tuple_get_item %end[1] : !pair
  %g = graph.apply %last(%sum) : (!t) -> !t
  graph.return %g : !t
}

// The outer loop runs whole steps, and the inner one their micro-batches.
// CHECK-LABEL: @steps
// CHECK: scf.for
// CHECK-COUNT-2: graph.sin
graph.func @steps(%x: !t) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %out = scf.for %step = %c0 to %c2 step %c1 iter_args(%w = %x) -> !t {
    %sum = scf.for %i = %c0 to %c2 step %c1 iter_args(%h = %w) -> !t {
      %y, %back = graph.call @sin(%h) : (!t) -> (!t, !back)
      %g = graph.apply %back(%y) : (!t) -> !t
      scf.yield %g : !t
    }
    %next = graph.sub %w, %sum : !t
    scf.yield %next : !t
  }
  graph.return %out : !t
}

// The inner loop runs over layers, so each micro-batch keeps one.
// REMARK-DAG: [Missed] Peel {{.*}}Function=layers_inside {{.*}}it lies inside a micro-batch
// CHECK-LABEL: @layers_inside
// CHECK: scf.for
// CHECK-NEXT: graph.sin
// CHECK: scf.for
// CHECK-NEXT: graph.sin
graph.func @layers_inside(%x: !t) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %out = scf.for %micro = %c0 to %c2 step %c1 iter_args(%h = %x) -> !t {
    %deep = scf.for %layer = %c0 to %c3 step %c1 iter_args(%in = %h) -> !t {
      %y, %back = graph.call @sin(%in) : (!t) -> (!t, !back)
      %g = graph.apply %back(%y) : (!t) -> !t
      scf.yield %g : !t
    }
    %y, %back = graph.call @sin(%deep) : (!t) -> (!t, !back)
    %g = graph.apply %back(%y) : (!t) -> !t
    scf.yield %g : !t
  }
  graph.return %out : !t
}

// REMARK-DAG: [Missed] Peel {{.*}}Function=labelled_layers {{.*}}its trips share a micro-batch
// CHECK-LABEL: @labelled_layers
// CHECK: scf.for
// CHECK-NEXT: graph.call @sin({{.*}}) {graph.micro = 0 : i64}
// CHECK-NEXT: graph.apply
graph.func @labelled_layers(%x: !t) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %out = scf.for %i = %c0 to %c3 step %c1 iter_args(%h = %x) -> !t {
    %y, %back = graph.call @sin(%h) {graph.micro = 0} : (!t) -> (!t, !back)
    %g = graph.apply %back(%y) : (!t) -> !t
    scf.yield %g : !t
  }
  graph.return %out : !t
}

// REMARK-DAG: [Missed] Peel {{.*}}Function=forward_layers {{.*}}applies none of the closures
// CHECK-LABEL: @forward_layers
// CHECK: scf.for
// CHECK-NEXT: graph.call @sin(%{{[a-z0-9]*}}) :
graph.func @forward_layers(%x: !t) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %out = scf.for %i = %c0 to %c3 step %c1 iter_args(%h = %x) -> !t {
    %y, %back = graph.call @sin(%h) : (!t) -> (!t, !back)
    scf.yield %y : !t
  }
  graph.return %out : !t
}

// A backward function that recomputes each layer is part of a micro-batch.
// CHECK-LABEL: @recompute(
// CHECK: scf.for
// CHECK-NEXT: graph.call @sin(%{{[a-z0-9]*}}) :
// CHECK-NEXT: graph.apply
graph.func private @recompute(%x: !t, %dy: !t) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %out = scf.for %i = %c0 to %c3 step %c1 iter_args(%slope = %dy) -> !t {
    %y, %back = graph.call @sin(%x) : (!t) -> (!t, !back)
    %g = graph.apply %back(%slope) : (!t) -> !t
    scf.yield %g : !t
  }
  graph.return %out : !t
}

graph.func private @checkpointed(%x: !t) -> !back attributes {no_inline} {
  %back = graph.partial @recompute(%x) : (!t) -> !back
  graph.return %back : !back
}
