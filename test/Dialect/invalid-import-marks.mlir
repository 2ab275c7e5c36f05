// RUN: graph-opt %s --split-input-file --verify-diagnostics

graph.func @not_a_depend(%x: tensor<4xf32>) {
  // expected-error @+1 {{mark 'graph.recompute' must be a unit attribute on a depend of a tensor}}
  %0 = graph.tanh %x {graph.recompute} : tensor<4xf32>
  graph.return
}

// -----

graph.func @not_a_tensor(%x: tuple<>, %dy: tensor<f32>) {
  // expected-error @+1 {{mark 'graph.recompute' must be a unit attribute on a depend of a tensor}}
  %0 = graph.depend %x after(%dy : tensor<f32>) {graph.recompute} : tuple<>
  graph.return
}

// -----

graph.func @not_a_unit() {
  // expected-error @+1 {{mark 'graph.torch_generator' must be a unit attribute on a next_seed}}
  %0 = graph.next_seed {graph.torch_generator = 1} : tensor<i64>
  graph.return
}
