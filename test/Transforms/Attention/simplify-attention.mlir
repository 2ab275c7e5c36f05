// RUN: graph-opt %s --simplify-attention | FileCheck %s
// RUN: graph-opt %s --simplify-attention -o %t
// RUN: graph-opt %t --simplify-attention | diff %t -
// RUN: graph-opt %s --simplify-attention --remarks-filter=simplify-attention -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK

// test/python/test_attention.py runs such programs before and after the pass.

!q = tensor<2x4x8xf32>
!l = tensor<2x4xf32>
!at = tensor<4x4xi64>
!square = tensor<4x4xi1>
!row = tensor<2x1x4xi1>
!mask = tensor<2x4x4xi1>
!bias = tensor<2x4x4xf32>
!f = tensor<f32>

// CHECK-LABEL: @padded_and_causal
// CHECK-NEXT: graph.attention %arg0, %arg0, %arg0, %arg1 causal
// CHECK-NEXT: graph.return
// REMARK: the mask is causal
graph.func @padded_and_causal(%q: !q, %unpadded: !row) -> !q {
  %queries = graph.iota axis 0 : !at
  %keys = graph.iota axis 1 : !at
  %past = graph.compare le %keys, %queries : (!at, !at) -> !square
  %mask = graph.logical_and %past, %unpadded : (!square, !row) -> !mask
  %zero = graph.constant dense<0.0> : !f
  %hidden = graph.constant dense<0xFF800000> : !f
  %bias = graph.select %mask, %zero, %hidden : (!mask, !f, !f) -> !bias
  %y, %l = graph.attention %q, %q, %q, %bias : (!q, !q, !q, !bias) -> (!q, !l)
  graph.return %y : !q
}

// CHECK-LABEL: @finite
// CHECK: %[[BIAS:.*]] = graph.select
// CHECK-NEXT: graph.attention %arg0, %arg0, %arg0, %[[BIAS]] :
// REMARK: it hides later keys by a finite number
graph.func @finite(%q: !q, %unpadded: !row) -> !q {
  %queries = graph.iota axis 0 : !at
  %keys = graph.iota axis 1 : !at
  %past = graph.compare le %keys, %queries : (!at, !at) -> !square
  %mask = graph.logical_and %past, %unpadded : (!square, !row) -> !mask
  %zero = graph.constant dense<0.0> : !f
  %least = graph.constant dense<-3.4e38> : !f
  %bias = graph.select %mask, %zero, %least : (!mask, !f, !f) -> !bias
  %y, %l = graph.attention %q, %q, %q, %bias : (!q, !q, !q, !bias) -> (!q, !l)
  graph.return %y : !q
}

// CHECK-LABEL: @keeps_order
// CHECK: %[[LATE:.*]] = graph.depend %arg0 after(%arg1 :
// CHECK-NEXT: graph.attention %[[LATE]], %arg0, %arg0 causal
graph.func @keeps_order(%q: !q, %gradient: !f) -> !q {
  %queries = graph.iota axis 0 : !at
  %keys = graph.iota axis 1 : !at
  %late = graph.depend %keys after(%gradient : !f) : !at
  %past = graph.compare ge %queries, %late : (!at, !at) -> !square
  %y, %l = graph.attention %q, %q, %q, %past : (!q, !q, !q, !square) -> (!q, !l)
  graph.return %y : !q
}

!dq = tensor<?x8xf32>
!dat = tensor<?x?xi64>
!dmask = tensor<?x?xi1>

// A size of 1 would broadcast.
// CHECK-LABEL: @other_sizes
// CHECK: %[[PAST:.*]] = graph.compare
// CHECK-NEXT: graph.attention %arg0, %arg0, %arg0, %[[PAST]] :
graph.func @other_sizes(%q: !dq, %sizes: tensor<2xi64>) -> !dq {
  %queries = graph.iota(%sizes : tensor<2xi64>) axis 0 : !dat
  %keys = graph.iota(%sizes : tensor<2xi64>) axis 1 : !dat
  %past = graph.compare le %keys, %queries : (!dat, !dat) -> !dmask
  %y, %l = graph.attention %q, %q, %q, %past : (!dq, !dq, !dq, !dmask) -> (!dq, tensor<?xf32>)
  graph.return %y : !dq
}

!once = tensor<2x1x4x8xf32>
!copies = tensor<2x3x4x8xf32>
!heads = tensor<6x4x8xf32>
!logs = tensor<6x4xf32>

// CHECK-LABEL: @repeated_heads
// CHECK: graph.attention %{{.*}}, %arg1, %arg1 :
// CHECK: %[[DK:[a-z0-9_]+]], %{{[a-z0-9_]+}} = graph.attention_grad
// CHECK-SAME: -> (tensor<2x3x4x8xf32>, tensor<2x1x4x8xf32>, tensor<2x1x4x8xf32>)
// CHECK-NOT: graph.reduce_sum
// CHECK: graph.attention_grad
// CHECK-SAME: -> (tensor<6x4x8xf32>, tensor<6x4x8xf32>, tensor<6x4x8xf32>)
// CHECK: graph.return %[[DK]],
// REMARK: 3 heads share their keys and values
// REMARK: the gradient of each copy is needed
graph.func @repeated_heads(%q: !heads, %once: !once, %dy: !heads) -> (!once, !heads) {
  %split = graph.constant dense<[2, 3, 4, 8]> : tensor<4xi64>
  %merged = graph.constant dense<[6, 4, 8]> : tensor<3xi64>
  %copies = graph.broadcast_to %once, %split : (!once, tensor<4xi64>) -> !copies
  %k = graph.reshape %copies, %merged : (!copies, tensor<3xi64>) -> !heads
  %y, %l = graph.attention %q, %k, %k : (!heads, !heads, !heads) -> (!heads, !logs)
  %d:3 = graph.attention_grad %dy, %q, %k, %k, %y, %l
      : (!heads, !heads, !heads, !heads, !heads, !logs) -> (!heads, !heads, !heads)
  %each = graph.reshape %d#1, %split : (!heads, tensor<4xi64>) -> !copies
  %dk = graph.reduce_sum %each axes [1] keep_dims : (!copies) -> !once
  %e:3 = graph.attention_grad %q, %q, %k, %k, %y, %l
      : (!heads, !heads, !heads, !heads, !heads, !logs) -> (!heads, !heads, !heads)
  graph.return %dk, %e#1 : !once, !heads
}
