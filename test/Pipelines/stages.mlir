// Every stage of every lowering leaves valid IR, which parses again.

// DEFINE: %{stages} = --verify-each --mlir-print-ir-after-all -o /dev/null 2>&1 | %python %S/Inputs/reparse_stages.py | FileCheck %s --match-full-lines
// RUN: graph-opt %s --convert-graph-to-dnnl %{stages} --check-prefixes=CHECK,CPU
// RUN: graph-opt %s --convert-graph-to-cudnn %{stages} --check-prefixes=CHECK,CUDA
// RUN: graph-opt %s --convert-graph-to-reference %{stages} --check-prefix=CHECK

// What is printed is all that one stage hands to the next.
// RUN: graph-opt %s --convert-graph-to-reference -o %t
// RUN: graph-opt %s --expand-composites='inline target=reference' --graph-convert-closures --graph-legalize-upstream --graph-infer-sizes \
// RUN: | graph-opt --graph-call-collectives | graph-opt --graph-call-libraries=target=reference \
// RUN: | graph-opt --graph-lower-to-kernels=target=reference \
// RUN: | graph-opt --graph-generalize-kernels --graph-erase-dead-ops --graph-hoist-phases --graph-order-updates --graph-bufferize \
// RUN: | graph-opt --graph-place-buffers | sed -E 's/(line|column) = [0-9]+//g' > %t.steps
// RUN: sed -E 's/(line|column) = [0-9]+//g' %t | diff - %t.steps

// CHECK: graph-lower-tosa
// CHECK-NEXT: graph-loop-over-chunks
// CHECK-NEXT: graph-loop-over-steps
// CHECK-NEXT: expand-composites
// CHECK-NEXT: graph-convert-closures
// CHECK-NEXT: convert-elementwise-to-linalg
// CPU-NEXT: graph-channels-last
// CUDA-NEXT: graph-finish-channels-last
// CHECK-NEXT: graph-erase-barriers
// CHECK-NEXT: graph-legalize-upstream
// CUDA-NEXT: graph-call-fused-attention
// CHECK-NEXT: graph-call-python
// CHECK-NEXT: graph-infer-sizes
// CHECK-NEXT: graph-call-collectives
// CHECK-NEXT: graph-call-libraries
// CHECK-NEXT: graph-lower-to-kernels
// CHECK-NEXT: graph-generalize-kernels
// CUDA-NEXT: graph-fuse-widenings
// CUDA-NEXT: graph-merge-updates
// CUDA-NEXT: graph-fuse-kernels
// CPU-NEXT: graph-fuse-widenings
// CPU-NEXT: graph-merge-updates
// CPU-NEXT: graph-fuse-kernels
// CHECK-NEXT: graph-erase-dead-ops
// CPU-NEXT: graph-recompute-kernels
// CHECK-NEXT: graph-hoist-phases
// CUDA-NEXT: graph-introduce-combines
// CUDA-NEXT: graph-erase-dead-ops
// CUDA-NEXT: graph-merge-reductions
// CUDA-NEXT: graph-split-reductions
// CUDA-NEXT: graph-merge-reductions
// CUDA-NEXT: graph-erase-dead-ops
// CHECK-NEXT: graph-order-updates
// CHECK-NEXT: graph-bufferize
// CUDA-NEXT: graph-pad-products
// CHECK-NEXT: graph-place-buffers

!x = tensor<?x4x6x6xf32>
!w = tensor<4x4x1x1xf32>
!m = tensor<?x144xf32>
!s = tensor<?x72xf32>
!n = tensor<2xi64>
graph.func @main(%x: !x, %w: !w) -> (!s, tensor<?x2xi64>) {
  %y = graph.conv2d %x, %w : (!x, !w) -> !x
  %r = graph.relu %y : !x
  %sizes = graph.constant dense<[-1, 144]> : !n
  %m = graph.reshape %r, %sizes : (!x, !n) -> !m
  %p = graph.softmax %m axis 1 : (!m) -> !m
  %started = graph.all_reduce start %p groups [[0, 1]] : (!m) -> !m
  %sum = graph.wait %started : !m
  %begin = graph.constant dense<0> : !n
  %end = graph.shape %sum : (!m) -> !n
  %steps = graph.constant dense<[1, 2]> : !n
  %s = graph.strided_slice %sum, %begin, %end, %steps : (!m, !n, !n, !n) -> !s
  %where = graph.non_zero %s : (!s) -> tensor<?x2xi64>
  graph.return %s, %where : !s, tensor<?x2xi64>
}
