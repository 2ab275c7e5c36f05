// A composite's expansion is its verifier.

// RUN: graph-opt %s --split-input-file --verify-diagnostics

graph.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{'graph.softmax' op axis 2 is out of range for rank 2}}
  graph.softmax %x axis 2 : (tensor<2x3xf32>) -> (tensor<2x3xf32>)
  graph.return
}

// -----

graph.func @f(%x: tensor<f32>) {
  // expected-error @+1 {{axis 0 is out of range for rank 0}}
  graph.softmax %x axis 0 : (tensor<f32>) -> (tensor<f32>)
  graph.return
}

// -----

graph.func @f(%x: tensor<4xf16>) {
  // expected-error @+1 {{result 0 is declared as 'tensor<4xf32>', but its operands give 'tensor<4xf16>'}}
  graph.softmax %x axis 0 : (tensor<4xf16>) -> (tensor<4xf32>)
  graph.return
}

// -----

graph.func @f(%x: tensor<4xf16>, %y: tensor<4xf32>) {
  // expected-error @+1 {{operands must have one element type, but have 'f16' and 'f32'}}
  graph.gelu_grad %x, %y : (tensor<4xf16>, tensor<4xf32>) -> (tensor<4xf16>)
  graph.return
}

// -----

graph.func @f(%x: tensor<4xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{'graph.squared_difference' op cannot broadcast}}
  graph.squared_difference %x, %y : (tensor<4xf32>, tensor<3xf32>) -> (tensor<4xf32>)
  graph.return
}

// -----

graph.func @f(%x: tensor<2x3xf16>, %y: tensor<3xf16>) {
  // expected-error @+1 {{result 1 is declared as 'tensor<2x1xf16>', but its operands give 'tensor<2x1xf32>'}}
  graph.layer_norm %x, %y, %y begin_norm_axis 1 : (tensor<2x3xf16>, tensor<3xf16>, tensor<3xf16>) -> (tensor<2x3xf16>, tensor<2x1xf16>, tensor<2x1xf16>)
  graph.return
}

// -----

graph.func @f(%x: tensor<2x3xf32>, %y: tensor<2xf32>) {
  // expected-error @+1 {{gamma has type 'tensor<2xf32>', but must have type 'tensor<3xf32>'}}
  graph.layer_norm %x, %y, %y begin_norm_axis 1 : (tensor<2x3xf32>, tensor<2xf32>, tensor<2xf32>) -> (tensor<2x3xf32>, tensor<2x1xf32>, tensor<2x1xf32>)
  graph.return
}

// -----

graph.func @f(%x: tensor<4x8xf32>, %y: tensor<4x6xf32>) {
  // expected-error @+1 {{contracts size 8 of a with size 6 of b}}
  graph.attention %x, %y, %y : (tensor<4x8xf32>, tensor<4x6xf32>, tensor<4x6xf32>) -> (tensor<4x6xf32>, tensor<4xf32>)
  graph.return
}

// -----

graph.func @f(%x: tensor<4x8xf32>, %y: tensor<2x4x4xi1>) {
  // expected-error @+1 {{mask has type 'tensor<2x4x4xi1>', but must have type 'tensor<4x4xi1>'}}
  graph.attention %x, %x, %x, %y causal : (tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>, tensor<2x4x4xi1>) -> (tensor<4x8xf32>, tensor<4xf32>)
  graph.return
}

// -----

graph.func @f(%x: tensor<f32>) {
  // expected-error @+1 {{axis -1 is out of range for rank 0}}
  graph.attention_grad %x, %x, %x, %x, %x, %x : (tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<f32>)
  graph.return
}

// -----

graph.func @f(%x: tensor<4x5xf32>, %y: tensor<5xi64>) {
  // expected-error @+1 {{labels has type 'tensor<5xi64>', but must have type 'tensor<4xi64>'}}
  graph.cross_entropy %x, %y : (tensor<4x5xf32>, tensor<5xi64>) -> (tensor<f32>, tensor<4x5xf32>)
  graph.return
}

// -----

graph.func @f(%x: tensor<5xf32>, %y: tensor<i64>) {
  // expected-error @+1 {{needs a batch axis and a class axis}}
  graph.cross_entropy %x, %y : (tensor<5xf32>, tensor<i64>) -> (tensor<f32>, tensor<5xf32>)
  graph.return
}

// -----

graph.func @f(%x: tensor<5xf32>, %y: tensor<2xi64>) {
  // expected-error @+1 {{table must have rank 2}}
  graph.embedding %x, %y : (tensor<5xf32>, tensor<2xi64>) -> (tensor<2xf32>)
  graph.return
}

// -----

graph.func @f(%x: tensor<2x1xf32>) {
  // expected-error @+1 {{axis 0 has size 2, but must have size 1}}
  graph.squeeze %x axis [0] : (tensor<2x1xf32>) -> (tensor<1xf32>)
  graph.return
}

// -----

graph.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{dimension 0 has no 3 elements from 2 on}}
  graph.slice %x begin [2] size [3] : (tensor<4xf32>) -> (tensor<3xf32>)
  graph.return
}

// -----

graph.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{result has a size that overflows 64 bits}}
  graph.tile %x multiples [9223372036854775807] : (tensor<4xf32>) -> (tensor<?xf32>)
  graph.return
}

// -----

graph.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{axis 1 is out of range for rank 1}}
  graph.bias_add_grad %x : (tensor<4xf32>) -> (tensor<4xf32>)
  graph.return
}

// -----

graph.func @f(%x: tensor<4xf32>, %y: tensor<2x4xf32>) {
  // expected-error @+1 {{the new state has type 'tensor<2x4xf32>', but must have type 'tensor<4xf32>'}}
  graph.assign_add %x, %y : (tensor<4xf32>, tensor<2x4xf32>) -> (tensor<4xf32>)
  graph.return
}

// -----

graph.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{keep_prob must be above 0 and at most 1}}
  graph.dropout_grad %x, %x keep_prob 0.0 : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>)
  graph.return
}

// -----

graph.func @f(%x: tensor<2x4xf32>, %y: tensor<4xf32>) {
  // expected-error @+1 {{has 1 results, but its operands give 2}}
  graph.vmap_unstack_assign %x, %y, %y : (tensor<2x4xf32>, tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>)
  graph.return
}

// -----

graph.func @f(%x: tensor<2x4x8xf32>, %seeds: tensor<2xi64>) {
  // expected-error @+1 {{rate must be at least 0, and below 1}}
  graph.dropout_attention %x, %x, %x, %seeds rate 1.0 : (tensor<2x4x8xf32>, tensor<2x4x8xf32>, tensor<2x4x8xf32>, tensor<2xi64>) -> (tensor<2x4x8xf32>, tensor<2x4xf32>)
  graph.return
}

// -----

graph.func @f(%x: tensor<2x4x8xf32>, %seeds: tensor<i64>) {
  // expected-error @+1 {{seeds has type 'tensor<i64>', but must have type 'tensor<2xi64>'}}
  graph.dropout_attention %x, %x, %x, %seeds rate 0.5 : (tensor<2x4x8xf32>, tensor<2x4x8xf32>, tensor<2x4x8xf32>, tensor<i64>) -> (tensor<2x4x8xf32>, tensor<2x4xf32>)
  graph.return
}
