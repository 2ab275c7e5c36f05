#map = affine_map<() -> ()>
module {
  graph.func @optimizers(%arg0: tensor<2x3xf32>, %arg1: tensor<f64>, %arg2: tensor<f32>, %arg3: tensor<i1>, %arg4: tensor<i32>) -> (tensor<2x3xf32> {graph.updates = 0 : i64}, tensor<f32>) {
    %0 = graph.sgd_step %arg0, %arg0, %arg1, %arg1 maximize : (tensor<2x3xf32>, tensor<2x3xf32>, tensor<f64>, tensor<f64>) -> tensor<2x3xf32>
    %new_param, %new_buffer = graph.sgd_momentum_step %0, %arg0, %arg1, %arg1, %arg1, %arg1, %arg0, %arg3 nesterov maximize : (tensor<2x3xf32>, tensor<2x3xf32>, tensor<f64>, tensor<f64>, tensor<f64>, tensor<f64>, tensor<2x3xf32>, tensor<i1>) -> (tensor<2x3xf32>, tensor<2x3xf32>)
    %new_param_0, %new_step, %new_exp_avg, %new_exp_avg_sq,
        %new_max_exp_avg_sq = graph.adam_step %new_param, %arg0, %arg1, %arg1, %arg1, %arg1, %arg1,
        %arg2, %arg0, %arg0, %arg0 decoupled maximize
      : (tensor<2x3xf32>, tensor<2x3xf32>, tensor<f64>, tensor<f64>, tensor<f64>, tensor<f64>,
        tensor<f64>, tensor<f32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>)
      -> (tensor<2x3xf32>, tensor<f32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>)
    %1 = graph.global_norm %arg0, %0 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<f32>
    %2 = graph.clip_factor %1, %arg1 : (tensor<f32>, tensor<f64>) -> tensor<f32>
    %new_scale, %new_streak = graph.update_loss_scale %2, %arg4, %arg3 growth 4.000000e+00 backoff 2.500000e-01 interval 10 : (tensor<f32>, tensor<i32>, tensor<i1>) -> (tensor<f32>, tensor<i32>)
    graph.return %new_param_0, %new_scale : tensor<2x3xf32>, tensor<f32>
  }
  graph.func @recurrences(%arg0: tensor<2x?x12xf32> {graph.planned = array<i64: 2, 8, 12>}, %arg1: tensor<12x3xf32>, %arg2: tensor<2x3xf32>) -> tensor<2x?x12xf32> {
    %y, %gates, %earlier:2, %last:2 = graph.recurrence %arg0, %arg1, %arg2, %arg2 cell lstm batch_first reverse : (tensor<2x?x12xf32>, tensor<12x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>) -> (tensor<2x?x3xf32>, tensor<2x?x12xf32>, tensor<2x?x3xf32>, tensor<2x?x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>)
    %ddriven, %dinitial:2 = graph.recurrence_grad %gates, %arg1, %y, %earlier#0, %earlier#1, %arg2, %arg2 cell lstm batch_first reverse : (tensor<2x?x12xf32>, tensor<12x3xf32>, tensor<2x?x3xf32>, tensor<2x?x3xf32>, tensor<2x?x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>) -> (tensor<2x?x12xf32>, tensor<2x3xf32>, tensor<2x3xf32>)
    graph.return %ddriven : tensor<2x?x12xf32>
  }
  func.func @commit(%arg0: tensor<?xf32>) -> (tensor<?xf32>, tensor<i1>) {
    graph_rt.reserve %arg0 as 0 : tensor<?xf32>
    %0 = tensor.empty() : tensor<i1>
    %1 = linalg.generic {indexing_maps = [#map], iterator_types = []} outs(%0 : tensor<i1>) {
    ^bb0(%out: i1):
      %2 = graph_rt.no_fault
      linalg.yield %2 : i1
    } -> tensor<i1>
    return %arg0, %1 : tensor<?xf32>, tensor<i1>
  }
}

