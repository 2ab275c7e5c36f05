// RUN: graph-opt %s --graph-generalize-kernels --graph-introduce-combines --graph-erase-dead-ops -o %t
// RUN: FileCheck %s --check-prefixes=CHECK,APART < %t
// RUN: graph-opt %t --graph-merge-reductions | FileCheck %s --check-prefixes=CHECK,MERGED
// RUN: graph-opt %t --graph-split-reductions | FileCheck %s --check-prefixes=CHECK,SPLIT

// CHECK-LABEL: @rows
// CHECK:       graph_rt.combine addf
// APART:       linalg.generic
// MERGED-NOT:  linalg.generic
// CHECK:       math.sqrt
!r = tensor<512xf32>
func.func @rows(%x: tensor<512x64xf32>) -> !r {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !r
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !r) -> !r
  %sums = linalg.reduce { arith.addf } ins(%x : tensor<512x64xf32>) outs(%zeros : !r) dimensions = [1]
  %y = linalg.sqrt ins(%sums : !r) outs(%empty : !r) -> !r
  return %y : !r
}

// CHECK-LABEL: @long
// APART:       graph_rt.combine addf %{{[a-z0-9_]+}} : f32
// SPLIT:       graph_rt.combine addf %{{.*}} part %{{.*}} of
// SPLIT:       graph_rt.combine addf %{{[a-z0-9_]+}} : f32
!s = tensor<f32>
func.func @long(%x: tensor<1048576xf32>) -> !s {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !s
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !s) -> !s
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<1048576xf32>) outs(%zeros : !s) dimensions = [0]
  return %sum : !s
}
