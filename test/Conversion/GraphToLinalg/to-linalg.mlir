// With only the plugin, upstream's own passes take the result to a program.
// RUN: mlir-opt %load_plugin %s --pass-pipeline='builtin.module(convert-graph-to-linalg)' > %t.linalg
// RUN: mlir-opt %t.linalg --one-shot-bufferize=bufferize-function-boundaries %to_llvm | %runner | FileCheck %s

func.func private @printMemrefF32(tensor<*xf32>)

!image = tensor<1x1x3x3xf32>
!filter = tensor<1x1x2x2xf32>
graph.func private @add_at(%rows: tensor<?xf32>, %at: tensor<?xi64>) -> tensor<?xf32> {
  %picked = graph.gather %rows, %at axis 0 : (tensor<?xf32>, tensor<?xi64>) -> tensor<?xf32>
  %sum = graph.scatter_add %rows, %at, %picked axis 0 : (tensor<?xf32>, tensor<?xi64>, tensor<?xf32>) -> tensor<?xf32>
  graph.return %sum : tensor<?xf32>
}

graph.func private @along(%x: tensor<?xf32>, %at: tensor<?xi64>) -> tensor<?xf32> {
  %sums = graph.cumsum %x axis 0 : (tensor<?xf32>) -> tensor<?xf32>
  %picked = graph.gather_elements %x, %at axis 0 : (tensor<?xf32>, tensor<?xi64>) -> tensor<?xf32>
  %y = graph.scatter_elements %sums, %at, %picked axis 0 : (tensor<?xf32>, tensor<?xi64>, tensor<?xf32>) -> tensor<?xf32>
  graph.return %y : tensor<?xf32>
}

func.func @main() {
  %x = graph.constant dense<[[[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]]]]> : !image
  %w = graph.constant dense<[[[[1.0, 0.0], [0.0, 2.0]]]]> : !filter
  %y = graph.conv2d %x, %w : (!image, !filter) -> !filter
  %shape = graph.constant dense<4> : tensor<1xi64>
  %flat = graph.reshape %y, %shape : (!filter, tensor<1xi64>) -> tensor<?xf32>
  %at = graph.constant dense<[3, 0, 3]> : tensor<3xi64>
  %open = tensor.cast %at : tensor<3xi64> to tensor<?xi64>
  %sum = graph.call @add_at(%flat, %open) : (tensor<?xf32>, tensor<?xi64>) -> tensor<?xf32>
  %any = tensor.cast %sum : tensor<?xf32> to tensor<*xf32>
  // The convolution gives 11, 14, 20 and 23.
  // CHECK: [22, 14, 20, 69]
  call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
  %along = graph.call @along(%flat, %open) : (tensor<?xf32>, tensor<?xi64>) -> tensor<?xf32>
  %other = tensor.cast %along : tensor<?xf32> to tensor<*xf32>
  // CHECK: [11, 25, 45, 23]
  call @printMemrefF32(%other) : (tensor<*xf32>) -> ()
  return
}
