// RUN: graph-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{mark 'graph.gradient_of' of result 0 must be the i64 number of one of the 1 arguments, but is 1}}
graph.func private @past_the_end(tensor<4xf32>) -> (tensor<4xf32> {graph.gradient_of = 1})

// -----

// expected-error @below {{must be the i64 number of one of the 1 arguments, but is "w"}}
graph.func private @no_number(tensor<4xf32>) -> (tensor<4xf32> {graph.gradient_of = "w"})

// -----

// expected-error @below {{must be the i64 number of one of the 1 parameters, but is 1}}
graph.func private @of_an_input(tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32> {graph.gradient_of = 1})
    attributes {graph.parameters = 1}

// -----

// expected-error @below {{results 1 and 2 both name argument 0 in 'graph.gradient_of'}}
graph.func private @twice(tensor<4xf32>)
    -> (tensor<f32>, tensor<4xf32> {graph.gradient_of = 0}, tensor<4xf32> {graph.gradient_of = 0})

// -----

// expected-error @below {{needs two tensors of one shape, but the result is 'tensor<2xf32>' and argument 0 is 'tensor<4xf32>'}}
graph.func @other_shape(%w: tensor<4xf32>, %x: tensor<2xf32>) -> (tensor<2xf32> {graph.gradient_of = 0}) {
  graph.return %x : tensor<2xf32>
}

// -----

// expected-error @below {{needs two tensors of one shape}}
graph.func private @tuples(tuple<tensor<4xf32>>) -> (tuple<tensor<4xf32>> {graph.gradient_of = 0})

// -----

// expected-error @below {{mark 'graph.parameters' must be an i64 from 0 to the 1 arguments, but is 2}}
graph.func private @too_many(tensor<4xf32>) attributes {graph.parameters = 2}

// -----

// expected-error @below {{mark 'graph.parameters' belongs on a function}}
module attributes {graph.parameters = 0} {}

// -----

// expected-error @below {{mark 'graph.updates' of result 0 needs two tensors of one type}}
graph.func @other_type(%mean: tensor<4xf32>, %x: tensor<4xf16>) -> (tensor<4xf16> {graph.updates = 0}) {
  graph.return %x : tensor<4xf16>
}

// -----

// expected-error @below {{results 0 and 1 both name argument 0 in 'graph.updates'}}
graph.func private @updated_twice(tensor<4xf32>)
    -> (tensor<4xf32> {graph.updates = 0}, tensor<4xf32> {graph.updates = 0})
