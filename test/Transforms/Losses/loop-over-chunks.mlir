// RUN: graph-opt %s --graph-loop-over-chunks | FileCheck %s --implicit-check-not=7x5xf32
// RUN: graph-opt %s --graph-loop-over-chunks=skip-ignored | FileCheck %s --check-prefix=SKIP
// RUN: graph-run %s --check=expand-composites
// RUN: graph-opt %s --convert-graph-to-dnnl --graph-verify-schedule | FileCheck %s --check-prefix=BUFFERS

!x = tensor<7x3xf32>
!w = tensor<5x3xf32>
!rows = tensor<7xf32>

// Seven rows make three chunks of three, which add to the sum that is ready.
// CHECK-LABEL: @main(
// CHECK: %[[SUM:.+]] = graph.neg
// CHECK: %[[FIRST:.+]] = graph.matmul {{.*}} acc %[[SUM]] transpose_a : (tensor<3x5xf32>,
// CHECK: %[[LOOP:.+]]:3 = scf.for {{.*}}, %[[DW:[a-z0-9]+]] = %[[FIRST]])
// CHECK: graph.matmul {{.*}} acc %[[DW]] transpose_a
// CHECK: graph.return %[[LOOP]]#0, %[[LOOP]]#1, %[[LOOP]]#2

// SKIP: %[[COUNT:.+]] = tensor.extract
// SKIP: %[[END:.+]] = arith.index_cast %[[COUNT]]
// SKIP: scf.for %{{.+}} = %{{.+}} to %[[END]] step

// BUFFERS-NOT: memref.copy
// BUFFERS: dnnl_matmul<beta = 1, transpose_a = true> {{.*}} outs(%[[DW:arg[0-9]+]] :
// BUFFERS: scf.for
// BUFFERS: dnnl_matmul<beta = 1, transpose_a = true> {{.*}} outs(%[[DW]] :
// BUFFERS-NOT: memref.copy
graph.func @main(%x: !x, %w: !w, %slopes: !rows) -> (!rows, !x, !w) {
  %labels = graph.constant dense<[4, -100, 0, 2, -100, -100, 1]> : tensor<7xi32>
  %sum = graph.neg %w : !w
  %losses, %d:2 = graph.linear_cross_entropy %x, %w, %labels slopes %slopes chunk 3 x_grad w_grad
      : (!x, !w, tensor<7xi32>, !rows) -> (!rows, !x, !w)
  %total = graph.add %d#1, %sum : !w
  graph.return %losses, %d#0, %total : !rows, !x, !w
}
