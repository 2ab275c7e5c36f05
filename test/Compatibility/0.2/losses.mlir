module {
  graph.func @losses(%arg0: tensor<?x3xbf16>, %arg1: tensor<3x5xbf16>, %arg2: tensor<?xi32>, %arg3: tensor<5xf32>, %arg4: tensor<?xf32>) -> (tensor<?xf32>, tensor<?x3xbf16>, tensor<3x5xf32>, tensor<5xf32>) {
    %losses, %gradients:3 = graph.linear_cross_entropy %arg0, %arg1, %arg2 bias %arg3 slopes %arg4 chunk 64 ignore_index 0 scale 5.000000e-01 classes_last x_grad w_grad bias_grad : (tensor<?x3xbf16>, tensor<3x5xbf16>, tensor<?xi32>, tensor<5xf32>, tensor<?xf32>) -> (tensor<?xf32>, tensor<?x3xbf16>, tensor<3x5xf32>, tensor<5xf32>)
    graph.return %losses, %gradients#0, %gradients#1, %gradients#2 : tensor<?xf32>, tensor<?x3xbf16>, tensor<3x5xf32>, tensor<5xf32>
  }
}

