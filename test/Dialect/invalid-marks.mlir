// Which of the dialect's marks are refused.
// RUN: graph-opt %s --split-input-file --verify-diagnostics

graph.func @unknown(%x: tensor<4xf32>) {
  // expected-error @below {{has unknown mark 'graph.colour'}}
  %0 = graph.relu %x {graph.colour} : tensor<4xf32>
  graph.return
}

// -----

graph.func @devices_on_op(%x: tensor<4xf32>) {
  // expected-error @below {{mark 'graph.devices' belongs on a module}}
  %0 = graph.relu %x {graph.devices = 2} : tensor<4xf32>
  graph.return
}

// -----

// expected-error @below {{mark 'graph.devices' must be a positive i64 of at most 1048576, but is 0}}
module attributes {graph.devices = 0} {}

// -----

// expected-error @below {{mark 'graph.devices' must be a positive i64 of at most 1048576, but is 2 : i32}}
module attributes {graph.devices = 2 : i32} {}

// -----

graph.func @flat_strategy(%x: tensor<4xf32>) {
  // expected-error @below {{must be a list of positive split counts for each operand}}
  %0 = graph.relu %x {graph.strategy = [2]} : tensor<4xf32>
  graph.return
}

// -----

graph.func @zero_split(%x: tensor<4xf32>) {
  // expected-error @below {{must be a list of positive split counts for each operand}}
  %0 = graph.relu %x {graph.strategy = [[0]]} : tensor<4xf32>
  graph.return
}

// -----

graph.func @micro_on_op(%x: tensor<4xf32>) {
  // expected-error @below {{mark 'graph.micro' belongs on a call or an apply}}
  %0 = graph.relu %x {graph.micro = 0} : tensor<4xf32>
  graph.return
}

// -----

graph.func @negative_micro() {
  // expected-error @below {{mark 'graph.micro' must be a non-negative i64, but is -1}}
  graph.call @negative_micro() {graph.micro = -1} : () -> ()
  graph.return
}

// -----

graph.func @keep_closed_on_op(%x: tensor<4xf32>) {
  // expected-error @below {{mark 'graph.keep_closed' belongs on a call or an apply}}
  %0 = graph.relu %x {graph.keep_closed} : tensor<4xf32>
  graph.return
}

// -----

graph.func @keep_closed_false() {
  // expected-error @below {{must be a unit attribute, but is false}}
  graph.call @keep_closed_false() {graph.keep_closed = false} : () -> ()
  graph.return
}

// -----

graph.func @group(%x: tensor<4xf32>) {
  // expected-error @below {{mark 'graph.inplace_group' must be a non-negative i64}}
  %0 = graph.relu %x {graph.inplace_group = "first"} : tensor<4xf32>
  graph.return
}

// -----

graph.func @algorithm(%x: tensor<4xf32>) {
  // expected-error @below {{must be "cover" or "accumulation", but is "add"}}
  %0 = graph.relu %x {graph.inplace_algo = "add"} : tensor<4xf32>
  graph.return
}

// -----

graph.func @output_index(%x: tensor<4xf32>) {
  // expected-error @below {{must be the i64 index of one of the op's 1 results}}
  %0 = graph.relu %x {graph.inplace_output_index = 1} : tensor<4xf32>
  graph.return
}

// -----

graph.func @input_index(%x: tensor<4xf32>) {
  // expected-error @below {{must be the i64 index of one of the op's 1 operands}}
  %0 = graph.relu %x {graph.aggregate_input_index = 1} : tensor<4xf32>
  graph.return
}

// -----

graph.func @skip(%x: tensor<4xf32>) {
  // expected-error @below {{mark 'graph.skip' must be a unit attribute}}
  %0 = graph.relu %x {graph.skip = 1} : tensor<4xf32>
  graph.return
}

// -----

graph.func @aggregate(%x: tensor<4xf32>) {
  // expected-error @below {{mark 'graph.aggregate' must be a unit attribute}}
  %0 = graph.relu %x {graph.aggregate = true} : tensor<4xf32>
  graph.return
}

// -----

// expected-error @below {{argument 0 has unknown mark 'graph.colour'}}
graph.func private @unknown_on_argument(tensor<?xf32> {graph.colour})

// -----

// expected-error @below {{must hold a string for each dimension of a tensor, but is ["batch"]}}
graph.func private @too_few_names(tensor<?x4xf32> {graph.dims = ["batch"]})

// -----

// expected-error @below {{mark 'graph.planned' of argument 0 must be an array<i64> with a size for each dimension of a tensor, but is array<i64: 8>}}
graph.func private @too_few_planned(tensor<?x4xf32> {graph.planned = array<i64: 8>})

// -----

// expected-error @below {{gives dimension 1 of 'tensor<?x4xf32>' the size 5}}
graph.func private @planned_unlike_type(tensor<?x4xf32> {graph.planned = array<i64: 8, 5>})

// -----

// expected-error @below {{gives dimension 0 of 'tensor<?x4xf32>' the size -8}}
graph.func private @negative_planned(tensor<?x4xf32> {graph.planned = array<i64: -8, 4>})

// -----

// expected-error @below {{is past the limit of 2^40 elements}}
graph.func private @huge_planned(tensor<?x?xf32> {graph.planned = array<i64: 4000000, 4000000>})
