// REQUIRES: cuda
// RUN: graph-opt %s --graph-call-fused-attention | FileCheck %s

// The call reads q as it was before the transpose. f32 is left alone.
// CHECK: graph_rt.call cudnnAttentionForward<causal = true, scale = 2.500000e-01 : f64, positions_first = [1, 0, 0, 0, 0]> ins(%arg0, %arg1, %arg1 :
// CHECK: graph.attention %arg2
!h = tensor<1x2x64x16xbf16>
!f = tensor<1x2x64x16xf32>
!l = tensor<1x2x64xf32>
func.func @main(%rows: tensor<1x64x2x16xbf16>, %k: !h, %f: !f) -> (!h, !f) {
  %q = graph.transpose %rows [0, 2, 1, 3] : (tensor<1x64x2x16xbf16>) -> !h
  %y:2 = graph.attention %q, %k, %k causal : (!h, !h, !h) -> (!h, !l)
  %z:2 = graph.attention %f, %f, %f : (!f, !f, !f) -> (!f, !l)
  return %y#0, %z#0 : !h, !f
}
