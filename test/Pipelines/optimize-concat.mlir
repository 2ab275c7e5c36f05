// RUN: graph-opt %s --graph-optimize | FileCheck %s

// CHECK-LABEL: @main
// CHECK-NEXT: graph.return %arg1
graph.func @main(%a: tensor<2xf32>, %b: tensor<3xf32>) -> tensor<3xf32> {
  %both = graph.concat %a, %b axis 0 : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  %begin = graph.constant dense<2> : tensor<1xi64>
  %end = graph.constant dense<5> : tensor<1xi64>
  %step = graph.constant dense<1> : tensor<1xi64>
  %second = graph.strided_slice %both, %begin, %end, %step : (tensor<5xf32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<3xf32>
  graph.return %second : tensor<3xf32>
}
