// PTX is loaded once, and its kernels get the arguments that they declare.

// REQUIRES: cuda
// RUN: env STAND_IN=trace %with_stand_in graph-run %s --target=cuda --repeat=1 --outputs=%t.safetensors \
// RUN:   | grep stand-in: | FileCheck %s

// CHECK: stand-in: load
// CHECK-NEXT: launch 65 tasks
// CHECK-NEXT: launch 256 tasks
// CHECK-NEXT: launch 65 tasks
// CHECK-NEXT: launch 256 tasks
// CHECK-NOT: stand-in

graph.func @main(%x: tensor<257xf32>, %y: tensor<256x2xf32>) -> (tensor<257xf32>, tensor<256x2xf32>) {
  %0 = graph.exp %x : tensor<257xf32>
  %row = graph.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %1 = graph.add %y, %row : (tensor<256x2xf32>, tensor<2xf32>) -> tensor<256x2xf32>
  graph.return %0, %1 : tensor<257xf32>, tensor<256x2xf32>
}
