module {
  graph.func @attention(%arg0: tensor<2x4x8xf32>, %arg1: tensor<2xi64>, %arg2: tensor<2x1x4xi1>, %arg3: tensor<3x1xi64>) -> (tensor<2x4x8xf32>, tensor<3x2xf32>) {
    %y, %log_sum_exp = graph.dropout_attention %arg0, %arg0, %arg0, %arg1, %arg2 rate 2.500000e-01 scale 5.000000e-01 causal : (tensor<2x4x8xf32>, tensor<2x4x8xf32>, tensor<2x4x8xf32>, tensor<2xi64>, tensor<2x1x4xi1>) -> (tensor<2x4x8xf32>, tensor<2x4xf32>)
    %dq, %dk, %dv = graph.dropout_attention_grad %arg0, %arg0, %arg0, %arg0, %y, %log_sum_exp, %arg1, %arg2 rate 2.500000e-01 scale 5.000000e-01 causal : (tensor<2x4x8xf32>, tensor<2x4x8xf32>, tensor<2x4x8xf32>, tensor<2x4x8xf32>, tensor<2x4x8xf32>, tensor<2x4xf32>, tensor<2xi64>, tensor<2x1x4xi1>) -> (tensor<2x4x8xf32>, tensor<2x4x8xf32>, tensor<2x4x8xf32>)
    %0 = graph.random_at %arg1, %arg3, %arg3 : (tensor<2xi64>, tensor<3x1xi64>, tensor<3x1xi64>) -> tensor<3x2xf32>
    graph.return %dq, %0 : tensor<2x4x8xf32>, tensor<3x2xf32>
  }
}

