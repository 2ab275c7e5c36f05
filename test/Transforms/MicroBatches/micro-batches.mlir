// Inlining and aggregation together.
// RUN: graph-opt %s --begin-end-overlap-inline --cudnn-inplace-aggregate | FileCheck %s
// RUN: graph-run %s --target=reference --passes=begin-end-overlap-inline,cudnn-inplace-aggregate --print | FileCheck %s --check-prefix=SUM
// RUN: graph-run %s --target=reference --passes=begin-end-overlap-inline,cudnn-inplace-aggregate --repeat=2 --print | FileCheck %s --check-prefix=SUM

!t = tensor<1x1xf32>
!back = !graph.closure<(!t) -> !t>

graph.func private @grad(%x: !t, %dy: !t) -> !t {
  %dw = graph.matmul %x, %dy transpose_a : (!t, !t) -> !t
  graph.return %dw : !t
}

graph.func private @cell(%x: !t) -> !back attributes {no_inline} {
  %back = graph.partial @grad(%x) : (!t) -> !back
  graph.return %back : !back
}

// The gradients are 1, 2 and 4, also in a step that follows others.
// SUM: result 0: tensor<1x1xf32> = {{\[\[}}7]]
// CHECK-LABEL: @main
// CHECK: graph.matmul
// CHECK-NEXT: graph.call
// CHECK-NEXT: graph.apply
// CHECK-NEXT: %[[REST:.*]] = graph.add
// CHECK-NEXT: graph.matmul {{.*}} acc %[[REST]]
graph.func @main() -> !t {
  %one = graph.constant dense<1.0> : !t
  %two = graph.constant dense<2.0> : !t
  %four = graph.constant dense<4.0> : !t
  %b0 = graph.call @cell(%one) : (!t) -> !back
  %g0 = graph.apply %b0(%one) : (!t) -> !t
  %b1 = graph.call @cell(%two) : (!t) -> !back
  %g1 = graph.apply %b1(%one) : (!t) -> !t
  %b2 = graph.call @cell(%four) : (!t) -> !back
  %g2 = graph.apply %b2(%one) : (!t) -> !t
  %sum = graph.add_n %g0, %g1, %g2 : !t
  graph.return %sum : !t
}

graph.func private @layers(%x: !t) -> !back attributes {no_inline} {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %y = scf.for %i = %zero to %two step %one iter_args(%h = %x) -> !t {
    %w = graph.prim "AllGather"(%x) side_effects : (!t) -> !t
    %next = graph.matmul %h, %w : (!t, !t) -> !t
    scf.yield %next : !t
  }
  %back = graph.partial @grad(%y) : (!t) -> !back
  graph.return %back : !back
}

// Loops that communicate keep their order, whether or not they are opened.
// CHECK-LABEL: @one_loop
// CHECK-NEXT: graph.call @layers(%arg0) :
graph.func private @one_loop(%a: !t) -> !t {
  %b0 = graph.call @layers(%a) : (!t) -> !back
  %g0 = graph.apply %b0(%a) : (!t) -> !t
  graph.return %g0 : !t
}

// CHECK-LABEL: @two_loops
// CHECK: graph.prim "AllGather"(%arg0)
// CHECK: graph.prim "AllGather"(%arg1)
// CHECK: graph.matmul {{.*}}"cover"
// CHECK-NEXT: graph.matmul {{.*}} acc
graph.func private @two_loops(%a: !t, %b: !t) -> !t {
  %b0 = graph.call @layers(%a) : (!t) -> !back
  %b1 = graph.call @layers(%b) : (!t) -> !back
  %g1 = graph.apply %b1(%a) : (!t) -> !t
  %g0 = graph.apply %b0(%a) : (!t) -> !t
  %sum = graph.add %g0, %g1 : !t
  graph.return %sum : !t
}

// CHECK-LABEL: @three_loops
// CHECK: graph.prim "AllGather"(%arg0)
// CHECK: graph.call @layers(%arg1) {graph.keep_closed}
// CHECK: graph.prim "AllGather"(%arg2)
graph.func private @three_loops(%a: !t, %b: !t, %c: !t) -> !t {
  %b0 = graph.call @layers(%a) : (!t) -> !back
  %g0 = graph.apply %b0(%a) : (!t) -> !t
  %b1 = graph.call @layers(%b) : (!t) -> !back
  %g1 = graph.apply %b1(%a) : (!t) -> !t
  %b2 = graph.call @layers(%c) : (!t) -> !back
  %g2 = graph.apply %b2(%a) : (!t) -> !t
  %sum = graph.add_n %g0, %g1, %g2 : !t
  graph.return %sum : !t
}
