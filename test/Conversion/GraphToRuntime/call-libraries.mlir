// RUN: graph-opt %s --graph-infer-sizes --graph-call-libraries | FileCheck %s --check-prefixes=CHECK,CPU
// RUN: graph-opt %s --graph-infer-sizes --graph-call-libraries=target=cuda | FileCheck %s --check-prefixes=CHECK,CUDA
// RUN: graph-opt %s --graph-infer-sizes --graph-call-libraries=target=reference | FileCheck %s --implicit-check-not=graph_rt.call
// RUN: graph-opt %s --graph-infer-sizes --graph-call-products | FileCheck %s --check-prefix=PRODUCTS --implicit-check-not=graph_rt.init

// CHECK-LABEL: @accumulates
// CPU:      graph_rt.init dnnl_matmul<beta = 1, transpose_b = true>
// CPU:      graph_rt.call dnnl_matmul<beta = 1, transpose_b = true> {{.*}} outs(%arg2 :
// CUDA:     graph_rt.call cublasLtMatmul<beta = 1, transpose_b = true> {{.*}} outs(%arg2 :
// PRODUCTS: graph_rt.call dnnl_matmul<beta = 1, transpose_b = true>
!d = tensor<?x4xf32>
!t = tensor<4x4xf32>
func.func @accumulates(%a: !d, %b: !t, %c: !d) -> !d {
  %y = graph.matmul %a, %b acc %c transpose_b : (!d, !t, !d) -> !d
  return %y : !d
}

// Both libraries read the halves, and take the bias and the rounding.
// CHECK-LABEL: @epilogue
// CPU:       %[[Y:.*]] = graph_rt.call dnnl_matmul<beta = 0> ins(%arg0, %arg0, %arg1 : {{.*}} -> tensor<4x4xbf16>
// CPU-NEXT:  return %[[Y]]
// CUDA:      %[[Y:.*]] = graph_rt.call cublasLtMatmul<beta = 0> ins(%arg0, %arg0, %arg1 : {{.*}} -> tensor<4x4xbf16>
// CUDA-NEXT: return %[[Y]]
!h = tensor<4x4xbf16>
func.func @epilogue(%a: !h, %bias: tensor<4xbf16>) -> !h {
  %wide = graph.cast %a : (!h) -> !t
  %row = graph.cast %bias : (tensor<4xbf16>) -> tensor<4xf32>
  %product = graph.matmul %wide, %wide : (!t, !t) -> !t
  %sum = graph.add %product, %row : (!t, tensor<4xf32>) -> !t
  %y = graph.cast %sum : (!t) -> !h
  return %y : !h
}

// CHECK-LABEL: @integers
// CHECK:    graph.matmul
// CHECK:    graph_rt.produce non_zero
// PRODUCTS: graph.non_zero
!i = tensor<4x4xi32>
func.func @integers(%a: !i) -> tensor<?x2xi64> {
  %y = graph.matmul %a, %a : (!i, !i) -> !i
  %where = graph.non_zero %y : (!i) -> tensor<?x2xi64>
  return %where : tensor<?x2xi64>
}
