// RUN: graph-opt %s --split-input-file --split-micro-batches=count=2 --verify-diagnostics

graph.func @main(%w: tensor<4xf32>, %x: tensor<6x4xf32> {graph.batch}) -> tensor<f32> {
  %y = graph.mul %x, %w : (tensor<6x4xf32>, tensor<4xf32>) -> tensor<6x4xf32>
  // expected-error @below {{'graph.matmul' couples the samples of the batch}}
  %pairs = graph.matmul %y, %y transpose_b : (tensor<6x4xf32>, tensor<6x4xf32>) -> tensor<6x6xf32>
  %loss = graph.reduce_sum %pairs axes [0, 1] : (tensor<6x6xf32>) -> tensor<f32>
  graph.return %loss : tensor<f32>
}

// -----

graph.func @main(%w: tensor<4xf32>, %x: tensor<6x4xf32> {graph.batch}) -> tensor<f32> {
  // expected-error @below {{'Mix' has no rule that says that it keeps the samples apart}}
  %y = graph.prim "Mix"(%x, %w) : (tensor<6x4xf32>, tensor<4xf32>) -> tensor<6x4xf32>
  %loss = graph.reduce_sum %y axes [0, 1] : (tensor<6x4xf32>) -> tensor<f32>
  graph.return %loss : tensor<f32>
}

// -----

// With a rule, it is split.
graph.func @main(%w: tensor<4xf32>, %x: tensor<6x4xf32> {graph.batch}) -> tensor<f32> {
  %y = graph.prim "Mix"(%x, %w) {graph.sharding_rule = "n_,_->n_"}
      : (tensor<6x4xf32>, tensor<4xf32>) -> tensor<6x4xf32>
  %loss = graph.reduce_sum %y axes [0, 1] : (tensor<6x4xf32>) -> tensor<f32>
  graph.return %loss : tensor<f32>
}

// -----

// expected-error @below {{no argument of @main is marked graph.batch}}
module {
  graph.func @main(%x: tensor<f32>) -> tensor<f32> {
    graph.return %x : tensor<f32>
  }
}

// -----

// expected-error @below {{the batch has different sizes in 'tensor<4xf32>' and 'tensor<6xf32>'}}
module {
  graph.func @main(%x: tensor<4xf32> {graph.batch}, %y: tensor<6xf32> {graph.batch}) -> tensor<4xf32> {
    graph.return %x : tensor<4xf32>
  }
}

// -----

// expected-error @below {{micro-batches need a graph.func @main that gives a loss}}
module {
}
