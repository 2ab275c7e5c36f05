// What the verifiers of ops that pick elements refuse.
// RUN: graph-opt %s --split-input-file --verify-diagnostics

graph.func @gather_axis(%x: tensor<3xf32>, %at: tensor<4xi32>) {
  // expected-error @below {{axis 1 is out of range for rank 1}}
  %0 = graph.gather %x, %at axis 1 : (tensor<3xf32>, tensor<4xi32>) -> tensor<4xf32>
  graph.return
}

// -----

graph.func @gather_result(%x: tensor<2x3xf32>, %at: tensor<4xi32>) {
  // expected-error @below {{its operands give 'tensor<4x3xf32>'}}
  %0 = graph.gather %x, %at axis 0 : (tensor<2x3xf32>, tensor<4xi32>) -> tensor<2x4xf32>
  graph.return
}

// -----

graph.func @scatter_updates(%x: tensor<3xf32>, %at: tensor<4xi32>) {
  // expected-error @below {{updates has type 'tensor<3xf32>', but must have type 'tensor<4xf32>'}}
  %0 = graph.scatter_add %x, %at, %x axis 0 : (tensor<3xf32>, tensor<4xi32>, tensor<3xf32>) -> tensor<3xf32>
  graph.return
}

// -----

graph.func @other_axes(%x: tensor<2x3xf32>, %at: tensor<1x3xi32>) {
  // expected-error @below {{indices must have the sizes of 'tensor<2x3xf32>' but along axis 1, and are 'tensor<1x3xi32>'}}
  %0 = graph.gather_elements %x, %at axis 1 : (tensor<2x3xf32>, tensor<1x3xi32>) -> tensor<1x3xf32>
  graph.return
}

// -----

graph.func @element_updates(%x: tensor<3xf32>, %at: tensor<4xi32>) {
  // expected-error @below {{updates has type 'tensor<3xf32>', but must have type 'tensor<4xf32>'}}
  %0 = graph.scatter_elements %x, %at, %x axis 0 : (tensor<3xf32>, tensor<4xi32>, tensor<3xf32>) -> tensor<3xf32>
  graph.return
}

// -----

graph.func @added_booleans(%x: tensor<3xi1>, %at: tensor<3xi32>) {
  // expected-error @below {{cannot add booleans}}
  %0 = graph.scatter_elements %x, %at, %x axis 0 add : (tensor<3xi1>, tensor<3xi32>, tensor<3xi1>) -> tensor<3xi1>
  graph.return
}

// -----

graph.func @cumsum_axis(%x: tensor<f32>) {
  // expected-error @below {{axis 0 is out of range for rank 0}}
  %0 = graph.cumsum %x axis 0 : (tensor<f32>) -> tensor<f32>
  graph.return
}

// -----

graph.func @unique_inverse(%x: tensor<3xf32>) {
  // expected-error @below {{result 1 is declared as 'tensor<2xi64>', but its operands give 'tensor<3xi64>'}}
  %0:2 = graph.unique %x : (tensor<3xf32>) -> (tensor<?xf32>, tensor<2xi64>)
  graph.return
}

// -----

graph.func @non_zero_columns(%x: tensor<3xf32>) {
  // expected-error @below {{its operands give 'tensor<?x1xi64>'}}
  %0 = graph.non_zero %x : (tensor<3xf32>) -> tensor<?x2xi64>
  graph.return
}

// -----

graph.func @mask_shape(%x: tensor<3xf32>, %mask: tensor<2xi1>) {
  // expected-error @below {{cannot broadcast 'tensor<3xf32>' with 'tensor<2xi1>'}}
  %0 = graph.masked_select %x, %mask : (tensor<3xf32>, tensor<2xi1>) -> tensor<?xf32>
  graph.return
}

// -----

graph.func @shape_length(%x: tensor<3xf32>) {
  // expected-error @below {{its operands give 'tensor<1xi64>'}}
  %0 = graph.shape %x : (tensor<3xf32>) -> tensor<2xi64>
  graph.return
}
