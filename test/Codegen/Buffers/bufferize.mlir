// RUN: graph-opt %s --graph-bufferize | FileCheck %s
// RUN: graph-opt %s --graph-bufferize --graph-place-buffers | FileCheck %s --check-prefix=PLACED
// RUN: sed 's/= "cpu"/= "reference"/' %s | graph-opt --graph-bufferize --graph-place-buffers | FileCheck %s --check-prefix=FREED
// RUN: not graph-opt %s --graph-place-buffers 2>&1 | FileCheck %s --check-prefix=EARLY

// EARLY: error: run --graph-bufferize first

// CHECK:      module attributes {graph_rt.buffers =
// CHECK:      %[[Y:arg1]]: memref<4x4xf32> {graph_rt.result})
// CHECK-NEXT: %[[A:.*]] = memref.alloc()
// CHECK-NEXT: graph_rt.call {{.*}} outs(%[[A]] :
// CHECK-NEXT: graph_rt.call {{.*}} outs(%[[Y]] :
// CHECK-NEXT: return

// PLACED: module attributes {graph_rt.target =
// PLACED: %[[FRAME:arg2]]: memref<{{.*}}xi8> {graph_rt.frame})
// PLACED: memref.view %[[FRAME]]

// FREED: %[[A:.*]] = memref.alloc()
// FREED: memref.dealloc %[[A]]
!t = tensor<4x4xf32>
module attributes {graph_rt.kernels = "cpu"} {
  func.func @main(%x: !t) -> !t {
    %e = tensor.empty() : !t
    %a = graph_rt.call dnnl_matmul<beta = 0> ins(%x, %x : !t, !t) outs(%e : !t) -> !t
    %y = graph_rt.call dnnl_matmul<beta = 0> ins(%a, %x : !t, !t) outs(%e : !t) -> !t
    return %y : !t
  }
}
