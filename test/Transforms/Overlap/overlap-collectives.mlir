// RUN: graph-opt %s --split-input-file --overlap-collectives -o %t
// RUN: FileCheck %s < %t
// RUN: graph-opt %t --split-input-file --overlap-collectives --graph-verify-schedule | diff - %t
// RUN: mlir-opt %s %load_plugin --split-input-file --pass-pipeline='builtin.module(overlap-collectives)' | FileCheck %s

!t = tensor<256x256xf32>
!half = tensor<128x256xf32>

// CHECK-LABEL: @reductions_start_when_ready
// CHECK:      %[[DY:.*]] = graph.matmul %arg0, %arg1
// CHECK-NEXT: %[[DW:.*]] = graph.matmul %arg0, %[[DY]] transpose_a
// CHECK-NEXT: %[[FLIGHT:.*]] = graph.all_reduce start %[[DW]]
// CHECK-NEXT: %[[DX:.*]] = graph.matmul %[[DY]], %arg1 transpose_b
// CHECK-NEXT: %[[SUM:.*]] = graph.wait %[[FLIGHT]]
// CHECK-NEXT: graph.return %[[DX]], %[[SUM]]
graph.func @reductions_start_when_ready(%x: !t, %w: !t) -> (!t, !t) {
  %dy = graph.matmul %x, %w : (!t, !t) -> !t
  %dx = graph.matmul %dy, %w transpose_b : (!t, !t) -> !t
  %dw = graph.matmul %x, %dy transpose_a : (!t, !t) -> !t
  %sum = graph.all_reduce %dw groups [[0, 1]] : (!t) -> !t
  graph.return %dx, %sum : !t, !t
}

// The transposes go with their waits.
// CHECK-LABEL: @gathers_start_in_the_order_of_need
// CHECK:      %[[A:.*]] = graph.all_gather start %arg1
// CHECK-NEXT: %[[B:.*]] = graph.all_gather start %arg2
// CHECK-NEXT: graph.wait %[[A]]
// CHECK-NEXT: graph.matmul
// CHECK-NEXT: graph.wait %[[B]]
// CHECK-NEXT: graph.transpose
// CHECK-NEXT: graph.matmul
graph.func @gathers_start_in_the_order_of_need(%x: !t, %a: !half, %b: !half) -> !t {
  %second = graph.all_gather %b groups [[0, 1]] : (!half) -> !t
  %turned = graph.transpose %second [1, 0] : (!t) -> !t
  %first = graph.all_gather %a groups [[0, 1]] : (!half) -> !t
  %h = graph.matmul %x, %first : (!t, !t) -> !t
  %y = graph.matmul %h, %turned : (!t, !t) -> !t
  graph.return %y : !t
}

// CHECK-LABEL: @later_work_fills_a_stall
// CHECK:      graph.all_reduce start
// CHECK-NEXT: graph.matmul %arg1, %arg1
// CHECK-NEXT: graph.wait
graph.func @later_work_fills_a_stall(%x: !t, %w: !t) -> (!t, !t) {
  %sum = graph.all_reduce %x groups [[0, 1]] : (!t) -> !t
  %y = graph.matmul %sum, %w : (!t, !t) -> !t
  %z = graph.matmul %w, %w : (!t, !t) -> !t
  graph.return %y, %z : !t, !t
}

// CHECK-LABEL: @nothing_to_hide_behind
// CHECK-NOT: start
// CHECK-NOT: graph.wait
// CHECK: graph.return
graph.func @nothing_to_hide_behind(%x: !t, %w: !t) -> !t {
  %h = graph.matmul %x, %w : (!t, !t) -> !t
  %sum = graph.all_reduce %h groups [[0, 1]] : (!t) -> !t
  %y = graph.matmul %sum, %w : (!t, !t) -> !t
  graph.return %y : !t
}

// CHECK-LABEL: @side_effects_keep_their_place
// CHECK:      graph.matmul
// CHECK-NEXT: graph.prim "Print"(%0)
// CHECK-NEXT: graph.all_reduce start
// CHECK-NEXT: graph.matmul
// CHECK-NEXT: graph.wait
// CHECK-NEXT: graph.prim "Print"(%arg0)
graph.func @side_effects_keep_their_place(%x: !t) -> (!t, !t) {
  %h = graph.matmul %x, %x : (!t, !t) -> !t
  graph.prim "Print"(%h) side_effects : (!t) -> ()
  %sum = graph.all_reduce %x groups [[0, 1]] : (!t) -> !t
  graph.prim "Print"(%x) side_effects : (!t) -> ()
  %y = graph.matmul %h, %x : (!t, !t) -> !t
  graph.return %sum, %y : !t, !t
}

// CHECK-LABEL: @depend_edges_hold
// CHECK:      graph.matmul
// CHECK-NEXT: graph.depend
// CHECK-NEXT: graph.all_reduce start
// CHECK-NEXT: graph.matmul
graph.func @depend_edges_hold(%x: !t) -> (!t, !t) {
  %h = graph.matmul %x, %x : (!t, !t) -> !t
  %y = graph.matmul %h, %x : (!t, !t) -> !t
  %later = graph.depend %x after(%h : !t) : !t
  %sum = graph.all_reduce %later groups [[0, 1]] : (!t) -> !t
  graph.return %sum, %y : !t, !t
}

// The accumulation could fill the stall, but only by way of a copy.
// CHECK-LABEL: @readers_stay_ahead_of_an_accumulation
// CHECK:      %[[COVER:.*]] = graph.matmul
// CHECK:      graph.wait
// CHECK-NEXT: graph.mul %[[COVER]]
// CHECK-NEXT: acc %[[COVER]]
graph.func @readers_stay_ahead_of_an_accumulation(%x: !t) -> (!t, !t) {
  %sum = graph.all_reduce %x groups [[0, 1]] : (!t) -> !t
  %cover = graph.matmul %x, %x : (!t, !t) -> !t
  %reader = graph.mul %cover, %sum : (!t, !t) -> !t
  %total = graph.matmul %x, %x acc %cover transpose_a : (!t, !t, !t) -> !t
  graph.return %reader, %total : !t, !t
}

// The mask could fill the stall too. Drawing the seed ends no flight.
// CHECK-LABEL: @masks_stay_with_their_micro_batch
// CHECK:      graph.all_gather start
// CHECK:      graph.next_seed
// CHECK-NEXT: graph.relu
// CHECK-NEXT: graph.wait
// CHECK-NEXT: graph.matmul
// CHECK-NEXT: graph.random_uniform
graph.func @masks_stay_with_their_micro_batch(%x: !t, %shard: !half, %offset: tensor<i64>) -> !t {
  %sizes = graph.constant dense<256> : tensor<2xi64>
  %w = graph.all_gather %shard groups [[0, 1]] : (!half) -> !t
  %seed = graph.next_seed : tensor<i64>
  %h = graph.relu %x : !t
  %y = graph.matmul %h, %w : (!t, !t) -> !t
  %mask = graph.random_uniform %seed, %offset, %sizes : (tensor<i64>, tensor<i64>, tensor<2xi64>) -> !t
  %dropped = graph.mul %y, %mask : (!t, !t) -> !t
  graph.return %dropped : !t
}

// Statistics are needed at once, so they pass the gradient in the queue.
// CHECK-LABEL: @small_collectives_block
// CHECK:      graph.all_reduce start %arg0
// CHECK:      graph.all_reduce %
// CHECK:      graph.matmul
// CHECK-NEXT: graph.wait
graph.func @small_collectives_block(%dw: !t, %a: !t) -> (!t, !t) {
  %x = graph.relu %a : !t
  %local = graph.reduce_sum %x axes [0] : (!t) -> tensor<256xf32>
  %statistics = graph.all_reduce %local groups [[0, 1]] : (tensor<256xf32>) -> tensor<256xf32>
  %centred = graph.sub %x, %statistics : (!t, tensor<256xf32>) -> !t
  %y = graph.matmul %centred, %x : (!t, !t) -> !t
  %sum = graph.all_reduce %dw groups [[0, 1]] : (!t) -> !t
  graph.return %y, %sum : !t, !t
}

// -----

!t = tensor<256x256xf32>

// CHECK-LABEL: @only_on_rank_0
// CHECK-NOT: start
graph.func private @only_on_rank_0(%x: !t) -> (!t, !t) attributes {no_inline} {
  %y = graph.matmul %x, %x : (!t, !t) -> !t
  %sum = graph.all_reduce %x groups [[0, 1]] : (!t) -> !t
  graph.return %y, %sum : !t, !t
}

// CHECK-LABEL: @branches_on_the_rank_stay
// CHECK-NOT: start
// CHECK: graph.return
graph.func @branches_on_the_rank_stay(%x: !t) -> (!t, !t, !t) {
  %rank = graph.rank : tensor<i64>
  %number = tensor.extract %rank[] : tensor<i64>
  %zero = arith.constant 0 : i64
  %is_first = arith.cmpi eq, %number, %zero : i64
  %r:2 = scf.if %is_first -> (!t, !t) {
    %c:2 = graph.call @only_on_rank_0(%x) : (!t) -> (!t, !t)
    scf.yield %c#0, %c#1 : !t, !t
  } else {
    %y = graph.matmul %x, %x transpose_a : (!t, !t) -> !t
    %sum = graph.all_reduce %x groups [[0, 1]] : (!t) -> !t
    scf.yield %y, %sum : !t, !t
  }
  %last = graph.all_reduce %x groups [[0, 1]] reduction max : (!t) -> !t
  graph.return %r#0, %r#1, %last : !t, !t, !t
}

// CHECK-LABEL: @loops_are_scheduled_inside
// CHECK:      scf.for
// CHECK-NEXT: graph.all_reduce start
// CHECK-NEXT: graph.matmul
// CHECK-NEXT: graph.wait
// CHECK-NEXT: scf.yield
graph.func @loops_are_scheduled_inside(%x: !t, %count: index) -> (!t, !t) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %r:2 = scf.for %i = %zero to %count step %one iter_args(%a = %x, %b = %x) -> (!t, !t) {
    %y = graph.matmul %a, %a : (!t, !t) -> !t
    %sum = graph.all_reduce %b groups [[0, 1]] : (!t) -> !t
    scf.yield %y, %sum : !t, !t
  }
  graph.return %r#0, %r#1 : !t, !t
}
