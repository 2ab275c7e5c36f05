"builtin.module"() ({
  "graph.func"() <{function_type = (tensor<2x4x8xf32>, tensor<2xi64>, tensor<2x1x4xi1>, tensor<3x1xi64>) -> (tensor<2x4x8xf32>, tensor<3x2xf32>), sym_name = "attention"}> ({
  ^bb0(%arg0: tensor<2x4x8xf32>, %arg1: tensor<2xi64>, %arg2: tensor<2x1x4xi1>, %arg3: tensor<3x1xi64>):
    %0:2 = "graph.dropout_attention"(%arg0, %arg0, %arg0, %arg1, %arg2) <{causal, rate = 2.500000e-01 : f64, scale = 5.000000e-01 : f64}> : (tensor<2x4x8xf32>, tensor<2x4x8xf32>, tensor<2x4x8xf32>, tensor<2xi64>, tensor<2x1x4xi1>) -> (tensor<2x4x8xf32>, tensor<2x4xf32>)
    %1:3 = "graph.dropout_attention_grad"(%arg0, %arg0, %arg0, %arg0, %0#0, %0#1, %arg1, %arg2) <{causal, rate = 2.500000e-01 : f64, scale = 5.000000e-01 : f64}> : (tensor<2x4x8xf32>, tensor<2x4x8xf32>, tensor<2x4x8xf32>, tensor<2x4x8xf32>, tensor<2x4x8xf32>, tensor<2x4xf32>, tensor<2xi64>, tensor<2x1x4xi1>) -> (tensor<2x4x8xf32>, tensor<2x4x8xf32>, tensor<2x4x8xf32>)
    %2 = "graph.random_at"(%arg1, %arg3, %arg3) : (tensor<2xi64>, tensor<3x1xi64>, tensor<3x1xi64>) -> tensor<3x2xf32>
    "graph.return"(%1#0, %2) : (tensor<2x4x8xf32>, tensor<3x2xf32>) -> ()
  }) : () -> ()
}) : () -> ()

