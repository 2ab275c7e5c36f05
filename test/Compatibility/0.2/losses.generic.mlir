"builtin.module"() ({
  "graph.func"() <{function_type = (tensor<?x3xbf16>, tensor<3x5xbf16>, tensor<?xi32>, tensor<5xf32>, tensor<?xf32>) -> (tensor<?xf32>, tensor<?x3xbf16>, tensor<3x5xf32>, tensor<5xf32>), sym_name = "losses"}> ({
  ^bb0(%arg0: tensor<?x3xbf16>, %arg1: tensor<3x5xbf16>, %arg2: tensor<?xi32>, %arg3: tensor<5xf32>, %arg4: tensor<?xf32>):
    %0:4 = "graph.linear_cross_entropy"(%arg0, %arg1, %arg2, %arg3, %arg4) <{bias_grad, chunk = 64 : i64, classes_last, ignore_index = 0 : i64, operandSegmentSizes = array<i32: 1, 1, 1, 1, 1, 0>, scale = 5.000000e-01 : f64, w_grad, x_grad}> : (tensor<?x3xbf16>, tensor<3x5xbf16>, tensor<?xi32>, tensor<5xf32>, tensor<?xf32>) -> (tensor<?xf32>, tensor<?x3xbf16>, tensor<3x5xf32>, tensor<5xf32>)
    "graph.return"(%0#0, %0#1, %0#2, %0#3) : (tensor<?xf32>, tensor<?x3xbf16>, tensor<3x5xf32>, tensor<5xf32>) -> ()
  }) : () -> ()
}) : () -> ()

