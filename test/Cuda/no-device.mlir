// With the real libraries and no device, running says so, and compiling works.
// The variable hides the GPUs of a machine that has some.

// REQUIRES: cuda
// RUN: rm -f %t.so %t.safetensors
// RUN: env CUDA_VISIBLE_DEVICES=-1 not graph-run %s --target=cuda --outputs=%t.safetensors 2>&1 | FileCheck %s
// RUN: not test -e %t.safetensors
// RUN: env CUDA_VISIBLE_DEVICES=-1 graph-run %s --target=cuda --emit-library=%t.so
// RUN: ldd -r %t.so 2>&1 | FileCheck %s --check-prefix=LINK --implicit-check-not=libcuda.so \
// RUN:   --implicit-check-not=LLVM --implicit-check-not=undefined --implicit-check-not='not found'

// CHECK: error: {{.*}}no CUDA device is available ({{.+}}); the cpu target needs none

// LINK-DAG: libgraph_runtime_cuda.so
// LINK-DAG: libcudnn.so.9
// LINK-DAG: libcublasLt.so.13

graph.func @main(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = graph.matmul %x, %x : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = graph.relu %0 : tensor<2x2xf32>
  graph.return %1 : tensor<2x2xf32>
}
