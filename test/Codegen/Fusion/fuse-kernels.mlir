// RUN: graph-opt %s --graph-generalize-kernels | FileCheck %s --check-prefix=GENERIC
// RUN: graph-opt %s --graph-generalize-kernels --graph-fuse-kernels | FileCheck %s --check-prefix=FUSED
// RUN: graph-opt %s --graph-generalize-kernels --graph-fuse-widenings | FileCheck %s --check-prefix=WIDE

// GENERIC-COUNT-3: linalg.generic

// Only --graph-fuse-widenings repeats a cast for each row that reads it.
// FUSED:      arith.extf
// FUSED-NEXT: linalg.yield
// FUSED:      arith.addf
// FUSED-NEXT: math.exp
// WIDE:       arith.extf
// WIDE-NEXT:  arith.addf
// WIDE-NEXT:  linalg.yield
// WIDE:       math.exp
!t = tensor<8x4xf32>
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (j)>
func.func @main(%x: !t, %bias: tensor<4xf16>) -> !t {
  %short = tensor.empty() : tensor<4xf32>
  %wide = linalg.copy ins(%bias : tensor<4xf16>) outs(%short : tensor<4xf32>) -> tensor<4xf32>
  %empty = tensor.empty() : !t
  %sum = linalg.elementwise kind=#linalg.elementwise_kind<add> indexing_maps = [#all, #row, #all]
      ins(%x, %wide : !t, tensor<4xf32>) outs(%empty : !t) -> !t
  %y = linalg.exp ins(%sum : !t) outs(%empty : !t) -> !t
  return %y : !t
}
