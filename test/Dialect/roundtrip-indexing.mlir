// Ops that pick elements survive the custom form, the generic form and bytecode.
// RUN: graph-opt %s | graph-opt | FileCheck %s
// RUN: graph-opt %s --mlir-print-op-generic | graph-opt | FileCheck %s
// RUN: graph-opt %s --emit-bytecode | graph-opt | FileCheck %s

// CHECK-LABEL: @by_index(
graph.func @by_index(%x: tensor<2x3xf32>, %at: tensor<4xi32>, %updates: tensor<2x4xf32>) {
  // CHECK-NEXT: graph.gather %arg0, %arg1 axis -1 : (
  %0 = graph.gather %x, %at axis -1 : (tensor<2x3xf32>, tensor<4xi32>) -> tensor<2x4xf32>
  // CHECK-NEXT: graph.scatter_add %arg0, %arg1, %arg2 axis 1 : (
  %1 = graph.scatter_add %x, %at, %updates axis 1 : (tensor<2x3xf32>, tensor<4xi32>, tensor<2x4xf32>) -> tensor<2x3xf32>
  graph.return
}

// CHECK-LABEL: @along_an_axis(
graph.func @along_an_axis(%x: tensor<2x3xf32>, %at: tensor<2x4xi32>, %size: tensor<i64>) {
  // CHECK-NEXT: graph.check_index %arg1, %arg2 "column" from_end except -100 : (
  %0 = graph.check_index %at, %size "column" from_end except -100 : (tensor<2x4xi32>, tensor<i64>) -> tensor<2x4xi32>
  // CHECK-NEXT: graph.gather_elements %arg0, %0 axis 1 : (
  %1 = graph.gather_elements %x, %0 axis 1 : (tensor<2x3xf32>, tensor<2x4xi32>) -> tensor<2x4xf32>
  // CHECK-NEXT: graph.scatter_elements %arg0, %0, %1 axis -1 add : (
  %2 = graph.scatter_elements %x, %0, %1 axis -1 add : (tensor<2x3xf32>, tensor<2x4xi32>, tensor<2x4xf32>) -> tensor<2x3xf32>
  // CHECK-NEXT: graph.cumsum %arg0 axis 0 : (
  %3 = graph.cumsum %x axis 0 : (tensor<2x3xf32>) -> tensor<2x3xf32>
  graph.return
}

// CHECK-LABEL: @by_value(
graph.func @by_value(%x: tensor<2x3xf32>, %mask: tensor<3xi1>) {
  // CHECK-NEXT: graph.unique %arg0 : (tensor<2x3xf32>) -> tensor<?xf32>
  %0 = graph.unique %x : (tensor<2x3xf32>) -> tensor<?xf32>
  // CHECK-NEXT: graph.unique %arg0 first_seen : (
  %1:2 = graph.unique %x first_seen : (tensor<2x3xf32>) -> (tensor<?xf32>, tensor<2x3xi64>)
  // CHECK-NEXT: graph.non_zero %arg0 : (tensor<2x3xf32>) -> tensor<?x2xi64>
  %2 = graph.non_zero %x : (tensor<2x3xf32>) -> tensor<?x2xi64>
  // CHECK-NEXT: graph.masked_select %arg0, %arg1 : (
  %3 = graph.masked_select %x, %mask : (tensor<2x3xf32>, tensor<3xi1>) -> tensor<?xf32>
  // CHECK-NEXT: graph.shape %arg0 : (tensor<2x3xf32>) -> tensor<2xi64>
  %4 = graph.shape %x : (tensor<2x3xf32>) -> tensor<2xi64>
  graph.return
}
