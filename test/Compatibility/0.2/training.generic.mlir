#map = affine_map<() -> ()>
"builtin.module"() ({
  "graph.func"() <{function_type = (tensor<2x3xf32>, tensor<f64>, tensor<f32>, tensor<i1>, tensor<i32>) -> (tensor<2x3xf32>, tensor<f32>), res_attrs = [{graph.updates = 0 : i64}, {}], sym_name = "optimizers"}> ({
  ^bb0(%arg5: tensor<2x3xf32>, %arg6: tensor<f64>, %arg7: tensor<f32>, %arg8: tensor<i1>, %arg9: tensor<i32>):
    %5 = "graph.sgd_step"(%arg5, %arg5, %arg6, %arg6) <{maximize}> : (tensor<2x3xf32>, tensor<2x3xf32>, tensor<f64>, tensor<f64>) -> tensor<2x3xf32>
    %6:2 = "graph.sgd_momentum_step"(%5, %arg5, %arg6, %arg6, %arg6, %arg6, %arg5, %arg8) <{maximize, nesterov}> : (tensor<2x3xf32>, tensor<2x3xf32>, tensor<f64>, tensor<f64>, tensor<f64>, tensor<f64>, tensor<2x3xf32>, tensor<i1>) -> (tensor<2x3xf32>, tensor<2x3xf32>)
    %7:5 = "graph.adam_step"(%6#0, %arg5, %arg6, %arg6, %arg6, %arg6, %arg6, %arg7, %arg5, %arg5, %arg5) <{decoupled, maximize}> : (tensor<2x3xf32>, tensor<2x3xf32>, tensor<f64>, tensor<f64>, tensor<f64>, tensor<f64>, tensor<f64>, tensor<f32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<f32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>)
    %8 = "graph.global_norm"(%arg5, %5) : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<f32>
    %9 = "graph.clip_factor"(%8, %arg6) : (tensor<f32>, tensor<f64>) -> tensor<f32>
    %10:2 = "graph.update_loss_scale"(%9, %arg9, %arg8) <{backoff = 2.500000e-01 : f64, growth = 4.000000e+00 : f64, interval = 10 : i64}> : (tensor<f32>, tensor<i32>, tensor<i1>) -> (tensor<f32>, tensor<i32>)
    "graph.return"(%7#0, %10#0) : (tensor<2x3xf32>, tensor<f32>) -> ()
  }) : () -> ()
  "graph.func"() <{arg_attrs = [{graph.planned = array<i64: 2, 8, 12>}, {}, {}], function_type = (tensor<2x?x12xf32>, tensor<12x3xf32>, tensor<2x3xf32>) -> tensor<2x?x12xf32>, sym_name = "recurrences"}> ({
  ^bb0(%arg2: tensor<2x?x12xf32>, %arg3: tensor<12x3xf32>, %arg4: tensor<2x3xf32>):
    %3:6 = "graph.recurrence"(%arg2, %arg3, %arg4, %arg4) <{batch_first, cell = "lstm", reverse}> : (tensor<2x?x12xf32>, tensor<12x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>) -> (tensor<2x?x3xf32>, tensor<2x?x12xf32>, tensor<2x?x3xf32>, tensor<2x?x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>)
    %4:3 = "graph.recurrence_grad"(%3#1, %arg3, %3#0, %3#2, %3#3, %arg4, %arg4) <{batch_first, cell = "lstm", reverse}> : (tensor<2x?x12xf32>, tensor<12x3xf32>, tensor<2x?x3xf32>, tensor<2x?x3xf32>, tensor<2x?x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>) -> (tensor<2x?x12xf32>, tensor<2x3xf32>, tensor<2x3xf32>)
    "graph.return"(%4#0) : (tensor<2x?x12xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<?xf32>) -> (tensor<?xf32>, tensor<i1>), sym_name = "commit"}> ({
  ^bb0(%arg0: tensor<?xf32>):
    "graph_rt.reserve"(%arg0) <{number = 0 : i64}> : (tensor<?xf32>) -> ()
    %0 = "tensor.empty"() : () -> tensor<i1>
    %1 = "linalg.generic"(%0) <{indexing_maps = [#map], iterator_types = [], operandSegmentSizes = array<i32: 0, 1>}> ({
    ^bb0(%arg1: i1):
      %2 = "graph_rt.no_fault"() : () -> i1
      "linalg.yield"(%2) : (i1) -> ()
    }) : (tensor<i1>) -> tensor<i1>
    "func.return"(%arg0, %1) : (tensor<?xf32>, tensor<i1>) -> ()
  }) : () -> ()
}) : () -> ()

