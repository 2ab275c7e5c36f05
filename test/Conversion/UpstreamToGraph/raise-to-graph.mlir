// test/python/test_raise.py compares the numbers, on these forms and more.
// RUN: graph-opt %s --raise-to-graph | FileCheck %s
// RUN: graph-opt %s --raise-to-graph --raise-to-graph | FileCheck %s
// RUN: graph-opt %s --raise-to-graph --remarks-filter=raise-to-graph -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK

!m = tensor<4x4xf32>

// CHECK-LABEL: @init_becomes_add
// CHECK-NEXT: %0 = graph.matmul %arg0, %arg1 transpose_b
// CHECK-NEXT: %1 = graph.add %0, %arg2
// CHECK-NEXT: return %1
// REMARK: linalg.matmul enters the dialect
func.func @init_becomes_add(%a: !m, %b: !m, %c: !m) -> !m {
  %0 = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>,
      affine_map<(m, n, k) -> (m, n)>] ins(%a, %b : !m, !m) outs(%c : !m) -> !m
  return %0 : !m
}

// CHECK-LABEL: @padding_folds
// CHECK-NEXT: %0 = graph.conv2d %arg0, %arg1 strides [2, 1] pads [1, 2, 0, 1] format NHWC
// CHECK-NEXT: return %0
func.func @padding_folds(%x: tensor<1x4x4x2xf32>, %w: tensor<3x3x3x2xf32>) -> tensor<1x3x3x3xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 1, 0, 0] high[0, 2, 1, 0] {
  ^bb0(%n: index, %h: index, %v: index, %c: index):
    tensor.yield %zero : f32
  } : tensor<1x4x4x2xf32> to tensor<1x7x5x2xf32>
  %init = arith.constant dense<0.0> : tensor<1x3x3x3xf32>
  %y = linalg.conv_2d_nhwc_fhwc {strides = dense<[2, 1]> : tensor<2xi64>}
      ins(%padded, %w : tensor<1x7x5x2xf32>, tensor<3x3x3x2xf32>) outs(%init : tensor<1x3x3x3xf32>) -> tensor<1x3x3x3xf32>
  return %y : tensor<1x3x3x3xf32>
}

// CHECK-LABEL: @widening
// CHECK-COUNT-2: graph.cast {{.*}} -> tensor<4x4xf32>
// CHECK: graph.matmul {{.*}} -> tensor<4x4xf32>
func.func @widening(%half: tensor<4x4xbf16>, %c: !m) -> !m {
  %y = linalg.matmul ins(%half, %half : tensor<4x4xbf16>, tensor<4x4xbf16>) outs(%c : !m) -> !m
  return %y : !m
}

// CHECK-LABEL: @these_stay
// CHECK-NOT: graph.
// REMARK: linalg.matmul stays, because its tensors are not all of one float type
// REMARK: linalg.conv_1d stays, because its window stops short of the image's end
// REMARK: linalg.conv_3d stays, because it is no convolution of one or two dimensions
// REMARK-NOT: stays
func.func @these_stay(%bytes: tensor<4x4xi8>, %c: !m, %row: tensor<9xf32>, %short: tensor<2xf32>,
                      %cube: tensor<1x1x1xf32>, %buffer: memref<4x4xf32>) -> (!m, tensor<2xf32>, tensor<1x1x1xf32>, !m) {
  %0 = linalg.matmul ins(%bytes, %bytes : tensor<4x4xi8>, tensor<4x4xi8>) outs(%c : !m) -> !m
  %1 = linalg.conv_1d ins(%row, %short : tensor<9xf32>, tensor<2xf32>) outs(%short : tensor<2xf32>) -> tensor<2xf32>
  %2 = linalg.conv_3d ins(%cube, %cube : tensor<1x1x1xf32>, tensor<1x1x1xf32>) outs(%cube : tensor<1x1x1xf32>) -> tensor<1x1x1xf32>
  %3 = linalg.mul ins(%c, %c : !m, !m) outs(%c : !m) -> !m
  linalg.matmul ins(%buffer, %buffer : memref<4x4xf32>, memref<4x4xf32>) outs(%buffer : memref<4x4xf32>)
  return %0, %1, %2, %3 : !m, tensor<2xf32>, tensor<1x1x1xf32>, !m
}
