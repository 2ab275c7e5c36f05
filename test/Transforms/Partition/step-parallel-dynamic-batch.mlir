// Without a mark, a dynamic batch is found by the ops that read it.
// RUN: graph-opt %s --split-input-file --step-parallel=devices=2 --verify-diagnostics | FileCheck %s --implicit-check-not=all_ --implicit-check-not=local_slice
// RUN: sed '/^\/\/ -----/,$d' %s | graph-run - --check='step-parallel{devices=2}' --dynamic-size=6

// CHECK: @main(%arg0: tensor<4x6xf32>, %arg1: tensor<?x4xf32> {graph.layout = {dims = {{\[}}[0], []], {{.*}}, %arg2: tensor<?x6xf32> {graph.layout = {dims = {{\[}}[0], []]
graph.func @main(%w: tensor<4x6xf32>, %x: tensor<?x4xf32>, %target: tensor<?x6xf32>) -> tensor<?x6xf32> {
  %h = graph.relu %x : tensor<?x4xf32>
  %y = graph.matmul %h, %w : (tensor<?x4xf32>, tensor<4x6xf32>) -> tensor<?x6xf32>
  %error = graph.sub %y, %target : tensor<?x6xf32>
  graph.return %error : tensor<?x6xf32>
}

// -----

// A table's rows are dynamic too, but they are not the batch.
// CHECK: @lookup(%arg0: tensor<?x4xf32>, %arg1: tensor<4x6xf32>, %arg2: tensor<?xi64> {graph.layout
graph.func @lookup(%table: tensor<?x4xf32>, %w: tensor<4x6xf32>, %ids: tensor<?xi64>) -> tensor<?x6xf32> {
  %x = graph.gather %table, %ids axis 0 : (tensor<?x4xf32>, tensor<?xi64>) -> tensor<?x4xf32>
  %y = graph.matmul %x, %w : (tensor<?x4xf32>, tensor<4x6xf32>) -> tensor<?x6xf32>
  graph.return %y : tensor<?x6xf32>
}

// -----

// CHECK: @pointwise(%arg0: tensor<6xf32>, %arg1: tensor<?x6xf32> {graph.layout = {dims = {{\[}}[0], []]
graph.func @pointwise(%w: tensor<6xf32>, %x: tensor<?x6xf32>) -> tensor<?x6xf32> {
  %y = graph.mul %x, %w : (tensor<?x6xf32>, tensor<6xf32>) -> tensor<?x6xf32>
  graph.return %y : tensor<?x6xf32>
}
