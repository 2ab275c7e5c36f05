// Shared bodies, inlining, and the options that choose ops.

// RUN: graph-opt %s --expand-composites -o %t
// RUN: FileCheck %s --implicit-check-not=graph.prim --implicit-check-not=graph.func < %t
// RUN: graph-opt %t --expand-composites | diff %t -
// RUN: mlir-opt %load_plugin %s --pass-pipeline='builtin.module(expand-composites)' --mlir-print-debuginfo | diff %t -
// RUN: graph-opt %s --expand-composites=inline=true | FileCheck %s --check-prefix=INLINE --implicit-check-not=graph.call
// RUN: graph-opt %s --expand-composites=inline=true --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=LOC
// RUN: graph-opt %s --expand-composites=ops=SiLU | FileCheck %s --check-prefixes=LEFT,NESTED
// RUN: graph-opt %s --expand-composites=skip=graph.softmax,sigmoid | FileCheck %s --check-prefixes=LEFT,SKIP
// RUN: graph-opt %s --expand-composites=target=cpu | FileCheck %s --check-prefix=CPU
// RUN: graph-opt %s --expand-composites=target=cuda | FileCheck %s --check-prefix=CUDA
// RUN: graph-opt %s --convert-graph-to-dnnl | FileCheck %s --check-prefix=DNNL
// RUN: graph-opt %s --expand-composites=target=cpu --remarks-filter=expand-composites -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: graph-run %s --target=reference --check=expand-composites
// RUN: graph-run %s --target=reference --check=graph-optimize

// RUN: not graph-opt %s --expand-composites=ops=sotfmax 2>&1 | FileCheck %s --check-prefix=TYPO
// TYPO: error: no op or composite is named 'sotfmax'
// RUN: not graph-opt %s --expand-composites=target=tpu 2>&1 | FileCheck %s --check-prefix=TARGET
// TARGET: error: target must be cpu, cuda or reference, but is 'tpu'

// RUN: rm -rf %t.d && graph-opt %s --expand-composites=dump-dir=%t.d/new | diff %t -
// RUN: ls %t.d/new | tr '\n' ' ' | FileCheck %s --check-prefix=FILES
// FILES: {{^}}silu_0.mlir softmax_1.mlir softmax_2.mlir softmax_3.mlir {{$}}
// RUN: graph-run %t.d/new/silu_0.mlir --entry=silu_0 --target=reference
// RUN: not graph-opt %s --expand-composites=dump-dir=%t/file 2>&1 | FileCheck %s --check-prefix=UNWRITABLE
// UNWRITABLE: error: cannot write '{{.*}}softmax_1.mlir'

!t = tensor<2x3xf32>
!h = tensor<2x3xf16>

// The name that the first body would get is taken.
// CHECK: func.func @softmax_0
// CHECK:   graph.call @softmax_1(%arg0)
func.func @softmax_0(%x: !t) -> !t {
  %y = graph.softmax %x axis -1 : (!t) -> !t
  return %y : !t
}

// CHECK: graph.func @main
// CHECK:   graph.call @softmax_1(%arg0) {graph.strategy = {{\[\[}}2, 1]], note = "kept"}
// CHECK:   graph.call @softmax_2(
// CHECK:   graph.call @softmax_3(%arg1)
// CHECK:   scf.if
// CHECK:     graph.call @silu_0(
graph.func @main(%x: !t, %h: !h) -> (!t, !h) {
  %a = graph.prim "Softmax"(%x) attrs {axis = [-1]} {graph.strategy = [[2, 1]], note = "kept"} : (!t) -> !t loc("first")
  %b = graph.softmax %a axis 0 : (!t) -> !t loc("second")
  %c = graph.softmax %h axis -1 : (!h) -> !h
  %true = arith.constant true
  %d = scf.if %true -> !t {
    %s = graph.prim "SiLU"(%b) : (!t) -> !t
    scf.yield %s : !t
  } else {
    scf.yield %b : !t
  }
  graph.return %d, %c : !t, !h
}

// CHECK: graph.func private @softmax_1
// CHECK: graph.func private @softmax_2
// CHECK: graph.func private @softmax_3
// CHECK-NEXT: graph.cast %arg0 : (tensor<2x3xf16>) -> tensor<2x3xf32>
// CHECK:      graph.reduce_sum {{.*}} -> tensor<2x1xf32>
// CHECK:      graph.cast {{.*}} -> tensor<2x3xf16>
// CHECK: graph.func private @silu_0
// CHECK-NOT: graph.sigmoid

// INLINE-LABEL: @main
// INLINE-NEXT: graph.reduce_max %arg0 {{.*}} {graph.strategy = {{\[\[}}2, 1]]}
// INLINE:      graph.div {{.*}} {note = "kept"}

// LOC-LABEL: @main
// LOC-COUNT-5: loc("first")
// LOC-COUNT-5: loc("second")

// LEFT-COUNT-4: graph.softmax
// LEFT: graph.func private @silu_0
// SKIP-NEXT: graph.sigmoid
// NESTED-NOT: graph.sigmoid

// cuDNN takes the outer axes.
// CUDA-NOT: graph.softmax {{.*}} axis -1
// CUDA: graph.softmax {{.*}} axis 0
// CUDA-NOT: graph.softmax {{.*}} axis -1

// oneDNN takes f32 along the last axis. The lowering calls it for the same ops.
// CPU-COUNT-2: graph.softmax {{.*}} axis -1 {{.*}}xf32>
// CPU-NOT: graph.softmax
// DNNL-COUNT-2: dnnl_softmax_forward<axis = 1>
// DNNL-NOT: dnnl_softmax_forward

// REMARK-DAG: [Missed] softmax {{.*}}the target has a kernel for it
// REMARK-DAG: [Passed] SiLU {{.*}}it is graph.silu
// REMARK-DAG: [Passed] silu {{.*}}expanded as silu_0
