// RUN: graph-opt %s --overlap-collectives=keep-order --delegate-collectives --mlir-print-debuginfo=false | FileCheck %s

// The second is ready first, but starts second.
// CHECK: graph.matmul
// CHECK: graph.prim "StartCollective"({{.*}}kind = "all_reduce"
// CHECK: graph.prim "StartCollective"(%arg1) {{.*}}kind = "all_gather"
// CHECK: graph.matmul
// CHECK-DAG: graph.prim "WaitCollective"()
// CHECK-DAG: graph.prim "WaitDynamicCollective"(%arg1)
!m = tensor<1024x1024xf32>
graph.func @main(%x: !m, %rows: tensor<?xf32>) -> (!m, tensor<?xf32>, !m) {
  %p = graph.matmul %x, %x : (!m, !m) -> !m
  %q = graph.matmul %p, %x : (!m, !m) -> !m
  %sum = graph.all_reduce %p groups [[0, 1]] : (!m) -> !m
  %all = graph.all_gather %rows groups [[0, 1]] : (tensor<?xf32>) -> tensor<?xf32>
  graph.return %sum, %all, %q : !m, tensor<?xf32>, !m
}
