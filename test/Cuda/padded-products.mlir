// A large half-precision product gets rows of whole vectors. The logits live in
// a wider buffer, so they are never copied; the weights are.

// REQUIRES: cuda
// RUN: graph-opt %s --convert-graph-to-cudnn --graph-verify-schedule | FileCheck %s
// RUN: sed 's/bf16/f32/g' %s | graph-opt --convert-graph-to-cudnn | not grep 2056

!x = tensor<512x256xbf16>
!w = tensor<2049x256xbf16>
!y = tensor<512x2049xbf16>

// CHECK: %[[LOGITS:.*]] = memref.view {{.*}} to memref<512x2056xbf16>
// CHECK: %[[BOX:.*]] = memref.subview %[[LOGITS]][0, 0] [512, 2049]
// CHECK: ins(%arg1 : memref<2049x256xbf16>)
// CHECK: cublasLtMatmul{{.*}} memref<2056x256xbf16>) outs(%[[LOGITS]] :
// CHECK: ins(%[[BOX]] : {{.*}} outs(%[[BOX]] :
// The padding of the summed axis is cleared in both factors.
// CHECK: memref.subview %[[LOGITS]][0, 2049] [512, 7]
// CHECK: memref.subview %{{.*}}[2049, 0] [7, 256]
// CHECK: cublasLtMatmul{{.*}} ins(%[[LOGITS]],
graph.func @main(%x: !x, %w: !w) -> !x {
  %y = graph.matmul %x, %w transpose_b : (!x, !w) -> !y
  %z = graph.tanh %y : !y
  %dx = graph.matmul %z, %w : (!y, !w) -> !x
  graph.return %dx : !x
}
