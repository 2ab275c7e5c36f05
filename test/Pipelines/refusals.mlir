// RUN: graph-opt %s --split-input-file --convert-graph-to-dnnl --verify-diagnostics
// RUN: graph-opt %s --split-input-file --convert-graph-to-cudnn --verify-diagnostics
// RUN: graph-opt %s --split-input-file --convert-graph-to-reference --verify-diagnostics

// expected-error @below {{cannot lower a call of @outside, which has no body}}
graph.func private @outside()
graph.func @main() {
  graph.call @outside() : () -> ()
  graph.return
}

// -----

// expected-error @below {{past the limit of 2^40 elements}}
graph.func @main(%x: tensor<2097152x2097152xf32>) {
  graph.return
}

// -----

func.func @main(%x: tensor<4xf32>, %at: index) -> tensor<2xf32> {
  // expected-error @below {{'tensor.extract_slice' op cannot be lowered for this target}}
  %0 = tensor.extract_slice %x[%at] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// expected-error @below {{the elements of 'tensor<4xi48>' do not take a power of two of bytes}}
func.func @main(%x: tensor<4xi48>) -> tensor<4xi48> {
  return %x : tensor<4xi48>
}
