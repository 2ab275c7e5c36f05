// RUN: graph-opt %s --split-input-file --verify-diagnostics

graph.func @f(%x: tensor<2x4x3xf32>, %w: tensor<5x3xf32>, %y: tensor<2xi64>) {
  // expected-error @+1 {{x and w must be matrices}}
  %0 = graph.linear_cross_entropy %x, %w, %y chunk 2 : (tensor<2x4x3xf32>, tensor<5x3xf32>, tensor<2xi64>) -> tensor<2xf32>
  graph.return
}

// -----

graph.func @f(%x: tensor<2x3xbf16>, %w: tensor<5x3xf32>, %y: tensor<2xi64>) {
  // expected-error @+1 {{x and w must have one element type}}
  %0 = graph.linear_cross_entropy %x, %w, %y chunk 2 : (tensor<2x3xbf16>, tensor<5x3xf32>, tensor<2xi64>) -> tensor<2xf32>
  graph.return
}

// -----

graph.func @f(%x: tensor<2x3xf32>, %w: tensor<5x3xf32>, %y: tensor<2xi64>) {
  // expected-error @+1 {{needs slopes if it gives a gradient, and none otherwise}}
  %0:2 = graph.linear_cross_entropy %x, %w, %y chunk 2 x_grad : (tensor<2x3xf32>, tensor<5x3xf32>, tensor<2xi64>) -> (tensor<2xf32>, tensor<2x3xf32>)
  graph.return
}

// -----

graph.func @f(%x: tensor<2x3xf32>, %w: tensor<5x3xf32>, %y: tensor<3xi64>) {
  // expected-error @+1 {{labels has type 'tensor<3xi64>', but must have type 'tensor<2xi64>'}}
  %0 = graph.linear_cross_entropy %x, %w, %y chunk 2 : (tensor<2x3xf32>, tensor<5x3xf32>, tensor<3xi64>) -> tensor<2xf32>
  graph.return
}

// -----

graph.func @f(%x: tensor<2x3xf32>, %w: tensor<5x3xf32>, %y: tensor<2xi64>, %b: tensor<1xf32>) {
  // expected-error @+1 {{bias has type 'tensor<1xf32>', but must have type 'tensor<5xf32>'}}
  %0 = graph.linear_cross_entropy %x, %w, %y bias %b chunk 2 : (tensor<2x3xf32>, tensor<5x3xf32>, tensor<2xi64>, tensor<1xf32>) -> tensor<2xf32>
  graph.return
}
