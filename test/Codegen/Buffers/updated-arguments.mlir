// A function computes a result in the buffer of an argument that its callers
// give away.

// REQUIRES: cpu
// RUN: graph-opt %s --convert-graph-to-dnnl --graph-verify-schedule | FileCheck %s
// RUN: graph-opt %s --convert-graph-to-dnnl --remarks-filter=convert-graph-to-dnnl -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: graph-run %s --check-target=reference --entry=chain --repeat=1
// RUN: graph-run %s --check-target=reference --entry=still_needed --repeat=1

!t = tensor<2x2xf32>

// The add could also overwrite %dx, which dies there too.
// CHECK-LABEL: @step(
// CHECK-SAME:    %arg1: memref<2x2xf32> {graph_rt.updated}, %arg2: memref<2x2xf32> {graph_rt.updated}
// CHECK-NOT:     memref.copy
// CHECK:         dnnl_matmul{{.*}}beta = 1
// CHECK-NOT:     memref.copy
// CHECK:         outs(%arg2
// CHECK-NOT:     memref.copy
func.func private @step(%x: !t, %p: !t, %q: !t) -> (!t, !t) {
  %new_p = graph.matmul %x, %x acc %p : (!t, !t, !t) -> !t
  %dx = graph.matmul %x, %x transpose_a : (!t, !t) -> !t
  %new_q = graph.add %dx, %q : !t
  return %new_q, %new_p : !t, !t
}

// CHECK-LABEL: @outer(
// CHECK-SAME:    {graph_rt.updated}
// CHECK-NOT:     memref.copy
func.func private @outer(%x: !t, %p: !t, %q: !t) -> (!t, !t) {
  %r:2 = call @step(%x, %p, %q) : (!t, !t, !t) -> (!t, !t)
  return %r#0, %r#1 : !t, !t
}

// The sums start in the results' buffers, and stay there.
// CHECK-LABEL: @chain(
// CHECK-NOT:     memref.copy
// CHECK:         call @step(%arg0, %arg1, %arg2
// CHECK-NOT:     memref.copy
// CHECK:         call @outer(%arg0, %arg2, %arg1
// CHECK-NOT:     memref.copy
// CHECK:         return
func.func @chain(%x: !t) -> (!t, !t) {
  %p = graph.sin %x : !t
  %q = graph.cos %x : !t
  %a:2 = call @step(%x, %p, %q) : (!t, !t, !t) -> (!t, !t)
  %b:2 = call @outer(%x, %a#0, %a#1) : (!t, !t, !t) -> (!t, !t)
  return %b#0, %b#1 : !t, !t
}

// REMARK-DAG: Function=still_needed {{.*}}copied, because it belongs to the caller
// REMARK-DAG: Function=still_needed {{.*}}copied, because it is read again later
// REMARK-DAG: Function=still_needed {{.*}}copied, because the same op also reads it
func.func @still_needed(%x: !t, %y: !t) -> (!t, !t, !t, !t) {
  %p = graph.sin %x : !t
  %a:2 = call @step(%x, %y, %p) : (!t, !t, !t) -> (!t, !t)
  %b:2 = call @step(%a#0, %a#0, %a#1) : (!t, !t, !t) -> (!t, !t)
  return %b#0, %b#1, %p, %y : !t, !t, !t, !t
}
