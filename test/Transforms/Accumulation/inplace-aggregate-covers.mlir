// Which addend covers, and what stays.
// RUN: graph-opt %s --cudnn-inplace-aggregate -o %t
// RUN: FileCheck %s --implicit-check-not=graph.add < %t
// RUN: graph-opt %t --cudnn-inplace-aggregate | diff %t -
// RUN: mlir-opt %load_plugin %s --pass-pipeline='builtin.module(cudnn-inplace-aggregate)' | diff %t -
// RUN: graph-opt %s --cudnn-inplace-aggregate --remarks-filter=cudnn-inplace-aggregate -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: graph-opt %s --cudnn-inplace-aggregate=mark-only -o %t.marks
// RUN: graph-opt %t.marks --cudnn-inplace-aggregate=mark-only | diff %t.marks -
// RUN: %python %S/../Inputs/check_entries.py %s cudnn-inplace-aggregate

!t = tensor<2x2xf32>

// REMARK: [Passed] Group {{.*}}Function=argument_covers {{.*}}an argument covers
// CHECK-LABEL: @argument_covers
// CHECK-NEXT: graph.matmul %arg0, %arg1 acc %arg0
graph.func @argument_covers(%a: !t, %b: !t) -> !t {
  %p = graph.matmul %a, %b : (!t, !t) -> !t
  %sum = graph.add %p, %a : !t
  graph.return %sum : !t
}

// CHECK-LABEL: @several_terms
// CHECK-NEXT: graph.sin
// CHECK-NEXT: graph.cos
// CHECK-NEXT: %[[REST:.*]] = graph.add_n {{.*}}, %arg1 {graph.inplace_algo = "cover"
// CHECK-NEXT: %[[P:.*]] = graph.matmul %arg0, %arg1 acc %[[REST]]
// CHECK-NEXT: graph.matmul %arg1, %arg0 acc %[[P]]
graph.func @several_terms(%a: !t, %b: !t) -> !t {
  %p = graph.matmul %a, %b : (!t, !t) -> !t
  %s = graph.sin %a : !t
  %0 = graph.add %p, %s : !t
  %c = graph.cos %a : !t
  %q = graph.matmul %b, %a : (!t, !t) -> !t
  %1 = graph.add_n %c, %q, %b : !t
  %sum = graph.add %0, %1 : !t
  graph.return %sum : !t
}

// CHECK-LABEL: @added_twice
// CHECK: %[[REST:.*]] = graph.add %[[P:.*]], %[[P]]
// CHECK-NEXT: graph.matmul %arg1, %arg0 acc %[[REST]]
graph.func @added_twice(%a: !t, %b: !t) -> !t {
  %p = graph.matmul %a, %b : (!t, !t) -> !t
  %q = graph.matmul %b, %a : (!t, !t) -> !t
  %sum = graph.add_n %p, %q, %p : !t
  graph.return %sum : !t
}

// CHECK-LABEL: @chain_joins_at_its_head
// CHECK-NEXT: %[[S:.*]] = graph.sin
// CHECK-NEXT: %[[P:.*]] = graph.matmul %arg0, %arg1 acc %[[S]]
// CHECK-NEXT: graph.matmul %arg1, %arg0 acc %[[P]]
graph.func @chain_joins_at_its_head(%a: !t, %b: !t) -> !t {
  %p = graph.matmul %a, %b : (!t, !t) -> !t
  %q = graph.matmul %b, %a acc %p : (!t, !t, !t) -> !t
  %s = graph.sin %a : !t
  %sum = graph.add %q, %s : !t
  graph.return %sum : !t
}

// CHECK-LABEL: @chains_with_covers
// CHECK: graph.add
graph.func @chains_with_covers(%a: !t, %b: !t) -> !t {
  %p = graph.matmul %a, %b acc %a : (!t, !t, !t) -> !t
  %q = graph.matmul %b, %a acc %b : (!t, !t, !t) -> !t
  %sum = graph.add %p, %q : !t
  graph.return %sum : !t
}

// A cast, transpose or depend hides its producer, but can cover.
// CHECK-LABEL: @hidden_producers
// CHECK: %[[CAST:.*]] = graph.cast
// CHECK-NEXT: graph.matmul {{.*}} acc %[[CAST]]
// CHECK: graph.transpose
// CHECK: graph.depend
// CHECK-NEXT: graph.add
graph.func @hidden_producers(%a: !t, %d: tensor<2x2xf64>) -> (!t, !t) {
  %wide = graph.matmul %d, %d : (tensor<2x2xf64>, tensor<2x2xf64>) -> tensor<2x2xf64>
  %cast = graph.cast %wide : (tensor<2x2xf64>) -> !t
  %p = graph.matmul %a, %a : (!t, !t) -> !t
  %0 = graph.add %cast, %p : !t
  %q = graph.matmul %a, %0 : (!t, !t) -> !t
  %turned = graph.transpose %q [1, 0] : (!t) -> !t
  %r = graph.matmul %0, %a : (!t, !t) -> !t
  %later = graph.depend %r after(%q : !t) : !t
  %1 = graph.add %turned, %later : !t
  graph.return %0, %1 : !t, !t
}

// REMARK: [Missed] Group {{.*}}Function=broadcast {{.*}}the addends broadcast
// CHECK-LABEL: @broadcast
// CHECK-NOT: acc %
// CHECK: graph.add
graph.func @broadcast(%a: !t, %row: tensor<1x2xf32>) -> !t {
  %p = graph.matmul %a, %a : (!t, !t) -> !t
  %q = graph.matmul %row, %a : (tensor<1x2xf32>, !t) -> tensor<1x2xf32>
  %sum = graph.add %p, %q : (!t, tensor<1x2xf32>) -> !t
  graph.return %sum : !t
}

// The producers still share a buffer.
// REMARK: [Missed] Group {{.*}}Function=cover_is_returned {{.*}}outlives the block
// CHECK-LABEL: @cover_is_returned
// CHECK: graph.matmul {{.*}}"cover"
// CHECK-NEXT: graph.matmul {{.*}} acc
// CHECK-NEXT: graph.add
graph.func @cover_is_returned(%a: !t, %b: !t) -> (!t, !t) {
  %s = graph.sin %a : !t
  %p = graph.matmul %a, %b : (!t, !t) -> !t
  %q = graph.matmul %b, %a : (!t, !t) -> !t
  %sum = graph.add_n %s, %p, %q : !t
  graph.return %sum, %s : !t, !t
}

// A producer outside the loop must not run in it.
// CHECK-LABEL: @loop
// CHECK: %[[OUTER:.*]] = graph.matmul %arg0, %arg0 :
// CHECK: scf.for {{.*}} iter_args(%[[SUM:.*]] = %arg0)
// CHECK-NEXT: %[[P:.*]] = graph.matmul %arg0, %arg1 acc %[[OUTER]]
// CHECK-NEXT: graph.tanh
// CHECK-NEXT: graph.matmul {{.*}} acc %[[SUM]]
func.func @loop(%a: !t, %b: !t) -> !t {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %three = arith.constant 3 : index
  %outer = graph.matmul %a, %a : (!t, !t) -> !t
  %total = scf.for %i = %zero to %three step %one iter_args(%sum = %a) -> !t {
    %p = graph.matmul %a, %b : (!t, !t) -> !t
    %0 = graph.add %outer, %p : !t
    %1 = graph.tanh %0 : !t
    %q = graph.matmul %1, %b : (!t, !t) -> !t
    %next = graph.add %sum, %q : !t
    scf.yield %next : !t
  }
  return %total : !t
}

// CHECK-LABEL: @closed_backward
// CHECK: graph.matmul {{.*}} acc
graph.func private @closed_backward(%a: !t, %b: !t) -> !t attributes {no_inline} {
  %p = graph.matmul %a, %b : (!t, !t) -> !t
  %q = graph.matmul %b, %a : (!t, !t) -> !t
  %sum = graph.add %p, %q : !t
  graph.return %sum : !t
}

// CHECK-LABEL: @waits_for_one_call
// CHECK-NEXT: %[[G:.*]] = graph.call
// CHECK-NEXT: graph.matmul {{.*}} acc %[[G]]
graph.func @waits_for_one_call(%a: !t, %b: !t) -> !t {
  %p = graph.matmul %a, %a : (!t, !t) -> !t
  %g = graph.call @closed_backward(%a, %b) : (!t, !t) -> !t
  %sum = graph.add %p, %g : !t
  graph.return %sum : !t
}

// The first micro-batch's gradient is not held back.
// CHECK-LABEL: @micro_batches
// CHECK-NEXT: %[[FIRST:.*]] = graph.matmul %arg0, %arg0 :
// CHECK-COUNT-2: graph.call
// CHECK-NEXT: %[[REST:.*]] = graph.add_n {{.*}}%[[FIRST]]
// CHECK-NEXT: graph.matmul %arg1, %arg1 acc %[[REST]]
graph.func @micro_batches(%a: !t, %b: !t) -> !t {
  %g0 = graph.matmul %a, %a : (!t, !t) -> !t
  %g1 = graph.call @closed_backward(%a, %b) : (!t, !t) -> !t
  %g2 = graph.call @closed_backward(%b, %b) : (!t, !t) -> !t
  %g3 = graph.matmul %b, %b : (!t, !t) -> !t
  %sum = graph.add_n %g0, %g1, %g2, %g3 : !t
  graph.return %sum : !t
}

// A running sum stays one, so that the gradients are not all alive at once.
// REMARK: [Missed] Group {{.*}}Function=running_sum {{.*}}alive across a call
// CHECK-LABEL: @running_sum
// CHECK-NEXT: graph.matmul %arg0, %arg0 :
// CHECK-NEXT: graph.call
// CHECK-NEXT: graph.add
// CHECK-NEXT: graph.call
// CHECK-NEXT: %[[REST:.*]] = graph.add
// CHECK-NEXT: graph.matmul %arg1, %arg1 acc %[[REST]]
graph.func @running_sum(%a: !t, %b: !t) -> !t {
  %g0 = graph.matmul %a, %a : (!t, !t) -> !t
  %g1 = graph.call @closed_backward(%a, %b) {graph.keep_closed} : (!t, !t) -> !t
  %s1 = graph.add %g0, %g1 : !t
  %g2 = graph.call @closed_backward(%b, %b) {graph.keep_closed} : (!t, !t) -> !t
  %s2 = graph.add %s1, %g2 : !t
  %g3 = graph.matmul %b, %b : (!t, !t) -> !t
  %s3 = graph.add %s2, %g3 : !t
  graph.return %s3 : !t
}
