module {
  graph.func @routing(%arg0: tensor<?x4xf32>, %arg1: tensor<3x4x5xf32>, %arg2: tensor<?xi64>) -> (tensor<?x2xi64>, tensor<?xi64>, tensor<3x4x5xf32>, tensor<3x4x5xf32>, tensor<?x4xf32>) {
    %0 = graph.argsort %arg0 axis -1 descending count 2 : (tensor<?x4xf32>) -> tensor<?x2xi64>
    %1 = graph.argsort %arg2 axis 0 : (tensor<?xi64>) -> tensor<?xi64>
    %2 = graph.grouped_matmul %arg0, %arg1, %arg2 : (tensor<?x4xf32>, tensor<3x4x5xf32>, tensor<?xi64>) -> tensor<?x5xf32>
    %3 = graph.grouped_matmul %2, %arg1, %arg2 transpose_b : (tensor<?x5xf32>, tensor<3x4x5xf32>, tensor<?xi64>) -> tensor<?x4xf32>
    %4 = graph.grouped_matmul_grad %arg0, %2, %arg2 count 3 : (tensor<?x4xf32>, tensor<?x5xf32>, tensor<?xi64>) -> tensor<3x4x5xf32>
    %5 = graph.grouped_matmul_grad %arg0, %2, %arg2 acc %arg1 count 3 : (tensor<?x4xf32>, tensor<?x5xf32>, tensor<?xi64>, tensor<3x4x5xf32>) -> tensor<3x4x5xf32>
    %6 = graph.atan2 %3, %arg0 : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
    %7 = graph.fmod %6, %arg0 : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
    graph.return %0, %1, %4, %5, %7 : tensor<?x2xi64>, tensor<?xi64>, tensor<3x4x5xf32>, tensor<3x4x5xf32>, tensor<?x4xf32>
  }
}

