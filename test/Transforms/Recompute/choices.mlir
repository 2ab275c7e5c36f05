// RUN: graph-opt %s --split-input-file --recompute=memory-limit=50000 --verify-diagnostics > %t
// RUN: FileCheck %s < %t
// The copies survive CSE, and a second run adds none.
// RUN: graph-opt %t --split-input-file --cse --recompute=memory-limit=50000 2> /dev/null | FileCheck %s
// RUN: graph-opt %s --split-input-file --recompute=memory-limit=50000 --remarks-filter=recompute -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK
// RUN: graph-opt %s --split-input-file --recompute | FileCheck %s --check-prefix=FREE
// RUN: not graph-opt %s --split-input-file --recompute=memory-limit=-2 2>&1 | FileCheck %s --check-prefix=BAD

// FREE-NOT: graph.recompute
// BAD: memory-limit is -2; it must be a number of bytes

// The limit holds three of these.
!t = tensor<64x64xf32>

// CHECK-LABEL: @cheapest_first
// CHECK-SAME:    (%[[X:[^:]*]]:
// CHECK:         graph.tanh %[[X]]
// CHECK-COUNT-4: graph.matmul
// CHECK:         %[[LATE:.*]] = graph.depend %[[X]] after({{.*}}) {graph.recompute}
// CHECK-NEXT:    %[[AGAIN:.*]] = graph.tanh %[[LATE]]
// CHECK-NEXT:    graph.matmul %[[AGAIN]]
// CHECK-NEXT:    graph.return
// REMARK: BytesSaved=16384, Reason="the result of 'graph.tanh' is computed again
graph.func @cheapest_first(%x: !t, %w: !t) -> !t {
  %cheap = graph.tanh %x : !t
  %dear = graph.matmul %cheap, %w : (!t, !t) -> !t
  %a = graph.matmul %dear, %w : (!t, !t) -> !t
  %b = graph.matmul %a, %w : (!t, !t) -> !t
  %c = graph.matmul %b, %dear : (!t, !t) -> !t
  %y = graph.matmul %cheap, %c : (!t, !t) -> !t
  graph.return %y : !t
}

// -----

!t = tensor<64x64xf32>

// The seed is drawn once, and the numbers are drawn from it twice.
// CHECK-LABEL: @random
// CHECK:         %[[SEED:.*]] = graph.next_seed
// CHECK:         graph.random_uniform %[[SEED]]
// CHECK-NOT:     graph.next_seed
// CHECK:         %[[LATE:.*]] = graph.depend %[[SEED]] after
// CHECK-NEXT:    graph.random_uniform %[[LATE]]
graph.func @random(%w: !t) -> !t {
  %seed = graph.next_seed : tensor<i64>
  %zero = graph.constant dense<0> : tensor<i64>
  %sizes = graph.constant dense<64> : tensor<2xi64>
  %noise = graph.random_uniform %seed, %zero, %sizes : (tensor<i64>, tensor<i64>, tensor<2xi64>) -> !t
  %dear = graph.matmul %noise, %w : (!t, !t) -> !t
  %a = graph.matmul %dear, %w : (!t, !t) -> !t
  %b = graph.matmul %a, %w : (!t, !t) -> !t
  %c = graph.matmul %b, %dear : (!t, !t) -> !t
  %y = graph.matmul %noise, %c : (!t, !t) -> !t
  graph.return %y : !t
}

// -----

!t = tensor<16x256xf32>
!c = tensor<256xf32>
!w = tensor<256x256xf32>

// The fused op is repeated whole, and only the first gives the new statistics.
// CHECK-LABEL: @statistics
// CHECK:         %[[FIRST:[^:]*]], %{{.*}}, %{{.*}}, %[[MEAN:.*]], %[[VARIANCE:.*]] = graph.batch_norm_with_add_and_activation
// CHECK:         graph.recompute
// CHECK-NEXT:    graph.batch_norm_with_add_and_activation
// CHECK:         graph.return %{{.*}}, %[[MEAN]], %[[VARIANCE]]
graph.func @statistics(%x: !t, %v: !c, %w: !w) -> (!w, !c, !c) {
  %n:5 = graph.batch_norm_with_add_and_activation %x, %v, %v, %v, %v : (!t, !c, !c, !c, !c) -> (!t, !c, !c, !c, !c)
  %dear = graph.matmul %n#0, %w : (!t, !w) -> !t
  %a = graph.matmul %dear, %w : (!t, !w) -> !t
  %b = graph.matmul %a, %w : (!t, !w) -> !t
  %c = graph.mul %b, %dear : !t
  %y = graph.matmul %n#0, %c transpose_a : (!t, !t) -> !w
  graph.return %y, %n#3, %n#4 : !w, !c, !c
}

// -----

!t = tensor<64x64xf32>

// CHECK-LABEL: @effects
// CHECK-NOT:     graph.recompute
// expected-warning @below {{down to 65536 bytes, which is past the memory limit of 50000}}
module {
  graph.func @effects(%x: !t, %w: !t) -> !t {
    %read = graph.prim "Read"(%x) side_effects : (!t) -> !t
    %sum = graph.all_reduce %read groups [[0, 1]] : (!t) -> !t
    %a = graph.matmul %sum, %w : (!t, !t) -> !t
    %b = graph.matmul %a, %w : (!t, !t) -> !t
    %c = graph.matmul %b, %sum : (!t, !t) -> !t
    %y = graph.matmul %read, %c : (!t, !t) -> !t
    graph.return %y : !t
  }
}

// -----

!t = tensor<64x64xf32>

// Neither the scatter nor the squares take a buffer, so three tensors are held.
// CHECK-LABEL: @in_place_and_fused
// CHECK-NOT:     graph.recompute
graph.func @in_place_and_fused(%x: !t, %i: tensor<64xi64>) -> (tensor<f32>, !t) {
  %a = graph.matmul %x, %x : (!t, !t) -> !t
  %b = graph.matmul %a, %x : (!t, !t) -> !t
  %c = graph.matmul %b, %x : (!t, !t) -> !t
  %d = graph.scatter_add %c, %i, %x axis 0 : (!t, tensor<64xi64>, !t) -> !t
  %squares = graph.mul %d, %d : !t
  %total = graph.reduce_sum %squares axes [0, 1] : (!t) -> tensor<f32>
  %y = graph.add_n %a, %b, %d : (!t, !t, !t) -> !t
  graph.return %total, %y : tensor<f32>, !t
}
