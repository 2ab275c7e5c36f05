// RUN: graph-opt %s --graph-pad-products | FileCheck %s
// RUN: sed 's/graph_rt.buffers/graph_rt.target/' %s | not graph-opt --graph-pad-products 2>&1 | FileCheck %s --check-prefix=LATE

// LATE: error: run --graph-bufferize first

// The argument is copied into a larger buffer. The allocation just grows.
// CHECK: %[[C:.*]] = memref.alloc() : memref<512x2056xbf16>
// CHECK: %[[B:.*]] = memref.alloc() : memref<512x2056xbf16>
// CHECK: linalg.generic {{.*}} ins(%arg1 :
// CHECK: graph_rt.call cublasLtMatmul<beta = 0> ins(%arg0, %[[B]] : {{.*}}) outs(%[[C]] :
!a = memref<512x512xbf16>
!b = memref<512x2051xbf16>
module attributes {graph_rt.buffers = "cuda"} {
  func.func @main(%a: !a, %b: !b) {
    %c = memref.alloc() : !b
    graph_rt.call cublasLtMatmul<beta = 0> ins(%a, %b : !a, !b) outs(%c : !b)
    return
  }
}
