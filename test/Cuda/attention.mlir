// Attention in bf16 or f16 is one call of cuDNN each way, which reads and writes the
// heads where the linear layers have them.

// REQUIRES: cuda
// RUN: graph-opt %s --graph-optimize --convert-graph-to-cudnn | FileCheck %s --implicit-check-not=linalg.generic
// RUN: %check_on_stand_in %s --rtol=8e-3 --repeat=3
// RUN: %check_on_stand_in %s --rtol=8e-3 --entry=grouped
// RUN: sed 's/bf16/f16/g' %s > %t.mlir
// RUN: graph-opt %t.mlir --graph-optimize --convert-graph-to-cudnn | FileCheck %s
// RUN: %check_on_stand_in %t.mlir --rtol=1e-3

// What cuDNN might refuse on some GPU is written out.
// DEFINE: %{expanded} = graph-opt --convert-graph-to-cudnn | not grep cudnnAttention
// RUN: sed 's/bf16/f32/g' %s | %{expanded}
// RUN: sed 's/x16xbf16/x12xbf16/g' %s | %{expanded}
// RUN: sed 's/x64x/x?x/g' %s | %{expanded}

!rows = tensor<2x64x3x16xbf16>
!heads = tensor<2x3x64x16xbf16>
!sums = tensor<2x3x64xf32>

// CHECK-LABEL: @main
// CHECK: cudnnAttentionForward<causal = true, scale = 2.500000e-01 : f64, positions_first = [1, 1, 0, 1, 0]>
// CHECK: cudnnAttentionBackward
// CHECK-NEXT: positions_first = [0, 1, 1, 0, 1, 0, 1, 0, 0]
graph.func @main(%a: !rows, %b: !rows, %v: !heads, %dy: !heads) -> (!rows, !rows, !heads, !heads) {
  %q = graph.transpose %a [0, 2, 1, 3] : (!rows) -> !heads
  %k = graph.transpose %b [0, 2, 1, 3] : (!rows) -> !heads
  %y, %sums = graph.attention %q, %k, %v causal : (!heads, !heads, !heads) -> (!heads, !sums)
  %out = graph.transpose %y [0, 2, 1, 3] : (!heads) -> !rows
  %dq, %dk, %dv = graph.attention_grad %dy, %q, %k, %v, %y, %sums causal
      : (!heads, !heads, !heads, !heads, !heads, !sums) -> (!heads, !heads, !heads)
  %da = graph.transpose %dq [0, 2, 1, 3] : (!heads) -> !rows
  graph.return %out, %da, %dk, %dv : !rows, !rows, !heads, !heads
}

!q = tensor<1x2x3x64x16xbf16>
!k = tensor<1x2x1x70x16xbf16>
!s = tensor<1x2x3x64xf32>

// CHECK-LABEL: @grouped
// CHECK: cudnnAttentionForward<scale
// CHECK: cudnnAttentionBackward
graph.func @grouped(%q: !q, %k: !k, %v: !k, %dy: !q) -> (!q, !q, !k, !k) {
  %y, %sums = graph.attention %q, %k, %v : (!q, !k, !k) -> (!q, !s)
  %dq, %dk, %dv = graph.attention_grad %dy, %q, %k, %v, %y, %sums : (!q, !q, !k, !k, !q, !s) -> (!q, !k, !k)
  graph.return %y, %dq, %dk, %dv : !q, !q, !k, !k
}
