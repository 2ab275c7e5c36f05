// RUN: graph-opt %s --graph-generalize-kernels --graph-recompute-kernels --remarks-filter=graph-recompute-kernels 2>%t | FileCheck %s --implicit-check-not=graph_rt.checkpoints
// RUN: FileCheck %s --check-prefix=REMARK < %t
// RUN: sed 's/attributes {graph_rt.checkpoints}//' %s | graph-opt --graph-generalize-kernels --graph-recompute-kernels | FileCheck %s --check-prefix=KEPT

// REMARK: BytesSaved=65536{{.*}}computed again for its late readers
// CHECK:         math.absf
// CHECK-COUNT-3: graph_rt.call
// CHECK:         math.absf
// CHECK:         graph_rt.call

// Without checkpoints the pause is too short.
// KEPT:     math.absf
// KEPT-NOT: math.absf
!t = tensor<128x128xf32>
module attributes {graph_rt.checkpoints} {
  func.func @main(%x: !t) -> !t {
    %e = tensor.empty() : !t
    %a = linalg.abs ins(%x : !t) outs(%e : !t) -> !t
    %b = graph_rt.call dnnl_matmul<beta = 0> ins(%a, %x : !t, !t) outs(%e : !t) -> !t
    %c = graph_rt.call dnnl_matmul<beta = 0> ins(%b, %x : !t, !t) outs(%e : !t) -> !t
    %d = graph_rt.call dnnl_matmul<beta = 0> ins(%c, %x : !t, !t) outs(%e : !t) -> !t
    %y = graph_rt.call dnnl_matmul<beta = 0> ins(%d, %a : !t, !t) outs(%e : !t) -> !t
    return %y : !t
  }
}
