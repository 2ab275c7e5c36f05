// What differs for volumes. invalid-window.mlir has the rules that they share.
// RUN: graph-opt %s --split-input-file --verify-diagnostics

graph.func @rank(%x: tensor<1x4x8x8xf32>, %w: tensor<4x4x2x3x3xf32>) {
  // expected-error @below {{operand #0 must be rank-5 tensor}}
  %0 = graph.conv3d %x, %w : (tensor<1x4x8x8xf32>, tensor<4x4x2x3x3xf32>) -> tensor<1x4x2x6x6xf32>
  graph.return
}

// -----

graph.func @format(%x: tensor<1x4x3x8x8xf32>, %w: tensor<4x4x2x3x3xf32>) {
  // expected-error @below {{one of NCDHW, NDHWC}}
  %0 = graph.conv3d %x, %w format NHWC : (tensor<1x4x3x8x8xf32>, tensor<4x4x2x3x3xf32>) -> tensor<1x4x2x6x6xf32>
  graph.return
}

// -----

graph.func @strides(%x: tensor<1x4x3x8x8xf32>, %w: tensor<4x4x2x3x3xf32>) {
  // expected-error @below {{strides must hold 3 numbers}}
  %0 = graph.conv3d %x, %w strides [1, 1] : (tensor<1x4x3x8x8xf32>, tensor<4x4x2x3x3xf32>) -> tensor<1x4x2x6x6xf32>
  graph.return
}

// -----

graph.func @pads(%x: tensor<1x4x3x8x8xf32>, %w: tensor<4x4x2x3x3xf32>) {
  // expected-error @below {{pads must hold 6 numbers}}
  %0 = graph.conv3d %x, %w pads [0, 0, 0, 0] : (tensor<1x4x3x8x8xf32>, tensor<4x4x2x3x3xf32>) -> tensor<1x4x2x6x6xf32>
  graph.return
}

// -----

graph.func @depth(%x: tensor<1x4x3x8x8xf32>, %w: tensor<4x4x2x3x3xf32>) {
  // expected-error @below {{window depth 4 exceeds the padded image depth 3}}
  %0 = graph.conv3d %x, %w dilations [3, 1, 1] : (tensor<1x4x3x8x8xf32>, tensor<4x4x2x3x3xf32>) -> tensor<1x4x2x6x6xf32>
  graph.return
}

// -----

graph.func @result(%x: tensor<1x4x3x8x8xf32>, %w: tensor<4x4x2x3x3xf32>) {
  // expected-error @below {{its operands give 'tensor<1x4x1x6x6xf32>'}}
  %0 = graph.conv3d %x, %w strides [2, 1, 1] : (tensor<1x4x3x8x8xf32>, tensor<4x4x2x3x3xf32>) -> tensor<1x4x2x6x6xf32>
  graph.return
}

// -----

graph.func @sizes(%dy: tensor<1x4x2x6x6xf32>, %w: tensor<4x4x2x3x3xf32>, %sizes: tensor<4xi64>) {
  // expected-error @below {{sizes must hold 5 numbers}}
  %0 = graph.conv3d_backprop_input %dy, %w, %sizes : (tensor<1x4x2x6x6xf32>, tensor<4x4x2x3x3xf32>, tensor<4xi64>) -> tensor<1x4x3x8x8xf32>
  graph.return
}
