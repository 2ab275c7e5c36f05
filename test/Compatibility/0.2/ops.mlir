module {
  graph.func @indexing(%arg0: tensor<2x3xf32>, %arg1: tensor<2x4xi32>, %arg2: tensor<i64>, %arg3: tensor<2x3xf32>) -> (tensor<2x3xf32> {graph.gradient_of = 0 : i64}, tensor<2x3xf32> {graph.updates = 3 : i64}) attributes {graph.parameters = 1 : i64} {
    %0 = graph.next_seed {graph.torch_generator} : tensor<i64>
    %1 = graph.check_index %arg1, %arg2 "column" from_end except -100 : (tensor<2x4xi32>, tensor<i64>) -> tensor<2x4xi32>
    %2 = graph.gather_elements %arg0, %1 axis 1 : (tensor<2x3xf32>, tensor<2x4xi32>) -> tensor<2x4xf32>
    %3 = graph.scatter_elements %arg0, %1, %2 axis -1 add : (tensor<2x3xf32>, tensor<2x4xi32>, tensor<2x4xf32>) -> tensor<2x3xf32>
    %4 = graph.cumsum %arg0 axis 0 : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %5 = graph.depend %4 after(%3 : tensor<2x3xf32>) {graph.recompute} : tensor<2x3xf32>
    graph.return %3, %5 : tensor<2x3xf32>, tensor<2x3xf32>
  }
}

