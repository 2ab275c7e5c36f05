// RUN: graph-opt %s --split-input-file --verify-diagnostics

graph.func @f(%x: tensor<4x3xf32>) {
  // expected-error @+1 {{count 4 exceeds the size 3 of the axis}}
  %0 = graph.argsort %x axis 1 count 4 : (tensor<4x3xf32>) -> tensor<4x4xi64>
  graph.return
}

// -----

graph.func @f(%x: tensor<4x3xf32>) {
  // expected-error @+1 {{axis 2}}
  %0 = graph.argsort %x axis 2 : (tensor<4x3xf32>) -> tensor<4x3xi64>
  graph.return
}

// -----

graph.func @f(%x: tensor<4x3xf32>, %w: tensor<2x3x5xf32>, %g: tensor<2xi64>) {
  // expected-error @+1 {{has 2 groups for 4 rows; it needs one for each}}
  %0 = graph.grouped_matmul %x, %w, %g : (tensor<4x3xf32>, tensor<2x3x5xf32>, tensor<2xi64>) -> tensor<4x5xf32>
  graph.return
}

// -----

graph.func @f(%x: tensor<4x3xf32>, %w: tensor<2x3x5xf32>, %g: tensor<4xi64>) {
  // expected-error @+1 {{contracts size 3 of a with size 5 of b}}
  %0 = graph.grouped_matmul %x, %w, %g transpose_b : (tensor<4x3xf32>, tensor<2x3x5xf32>, tensor<4xi64>) -> tensor<4x3xf32>
  graph.return
}

// -----

graph.func @f(%x: tensor<4x3xf32>, %w: tensor<2x3x5xf16>, %g: tensor<4xi64>) {
  // expected-error @+1 {{element type}}
  %0 = graph.grouped_matmul %x, %w, %g : (tensor<4x3xf32>, tensor<2x3x5xf16>, tensor<4xi64>) -> tensor<4x5xf32>
  graph.return
}

// -----

graph.func @f(%x: tensor<4x3xf32>, %dy: tensor<6x5xf32>, %g: tensor<4xi64>) {
  // expected-error @+1 {{contracts 4 rows of a with 6 of b}}
  %0 = graph.grouped_matmul_grad %x, %dy, %g count 2 : (tensor<4x3xf32>, tensor<6x5xf32>, tensor<4xi64>) -> tensor<2x3x5xf32>
  graph.return
}

// -----

graph.func @f(%x: tensor<4xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{cannot broadcast}}
  %0 = graph.fmod %x, %y : (tensor<4xf32>, tensor<3xf32>) -> tensor<4xf32>
  graph.return
}
