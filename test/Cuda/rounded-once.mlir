// A half-precision product that is rounded after its bias is spelled in f32, but
// the libraries get the half operands. Rounding the product first would give 0.

// REQUIRES: cuda
// RUN: graph-opt %s --convert-graph-to-cudnn | FileCheck %s
// RUN: %check_on_stand_in %s --rtol=0

// CHECK: cublasLtMatmul{{.*}}memref<1x2xbf16>, memref<1x2xbf16>{{.*}}memref<1x1x
// CHECK: cudnnConvolutionForward{{.*}}beta = 1{{.*}}memref<1x1x1x1xbf16>
!c = tensor<3xf32>
!image = tensor<2x3x4xbf16>
graph.func @main(%z: !image, %c: !c) -> (tensor<1x1xbf16>, tensor<1x1x1x1xbf16>, !image) {
  %bias = graph.constant dense<[-256.0]> : tensor<1xbf16>
  %wide_bias = graph.cast %bias : (tensor<1xbf16>) -> tensor<1xf32>

  %a = graph.constant dense<[[16.0, 1.0]]> : tensor<1x2xbf16>
  %wide_a = graph.cast %a : (tensor<1x2xbf16>) -> tensor<1x2xf32>
  %0 = graph.matmul %wide_a, %wide_a transpose_b : (tensor<1x2xf32>, tensor<1x2xf32>) -> tensor<1x1xf32>
  %1 = graph.add %0, %wide_bias : (tensor<1x1xf32>, tensor<1xf32>) -> tensor<1x1xf32>
  %linear = graph.cast %1 : (tensor<1x1xf32>) -> tensor<1x1xbf16>

  %x = graph.constant dense<[[[[16.0, 1.0]]]]> : tensor<1x1x1x2xbf16>
  %wide_x = graph.cast %x : (tensor<1x1x1x2xbf16>) -> tensor<1x1x1x2xf32>
  %2 = graph.conv2d %wide_x, %wide_x : (tensor<1x1x1x2xf32>, tensor<1x1x1x2xf32>) -> tensor<1x1x1x1xf32>
  %3 = graph.add %2, %wide_bias : (tensor<1x1x1x1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>
  %convolved = graph.cast %3 : (tensor<1x1x1x1xf32>) -> tensor<1x1x1x1xbf16>

  %norm:5 = graph.batch_norm_with_add_and_activation %z, %c, %c, %c, %c plus %z
      : (!image, !c, !c, !c, !c, !image) -> (!image, !c, !c, !c, !c)
  graph.return %linear, %convolved, %norm#0 : tensor<1x1xbf16>, tensor<1x1x1x1xbf16>, !image
}
