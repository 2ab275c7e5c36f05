// Release 0.1 lowered this to ranks.dnnl.*.
!t = tensor<4x4xf32>
!d = tensor<?x4xf32>
!q = tensor<1x64x2xf32>
graph.func @main(%x: !t, %d: !d, %q: !q) -> (!t, tensor<?x2xi64>, tensor<?xf32>, !q, tensor<i64>, tensor<i64>) {
  %started = graph.all_reduce start %x groups [[0, 1]] reduction max : (!t) -> !t
  %a = graph.wait %started : !t
  %b = graph.reduce_scatter %a groups [[0, 1]] axis 1 : (!t) -> tensor<4x2xf32>
  %c = graph.neighbor_exchange %b groups [[0, 1]] axis 1 low 1 high 1 periodic : (tensor<4x2xf32>) -> !t
  %e = graph.broadcast %c groups [[0, 1]] root 1 : (!t) -> !t
  graph.send %e groups [[0, 1], [1, 0]] tag 3 : !t
  %f = graph.receive groups [[0, 1], [1, 0]] tag 3 : !t
  %y = graph.matmul %d, %f : (!d, !t) -> !d
  %where = graph.non_zero %y : (!d) -> tensor<?x2xi64>
  %sizes = graph.constant dense<16> : tensor<1xi64>
  %flat = graph.reshape %f, %sizes : (!t, tensor<1xi64>) -> tensor<16xf32>
  %distinct = graph.unique %flat first_seen : (tensor<16xf32>) -> tensor<?xf32>
  %o:2 = graph.attention %q, %q, %q causal : (!q, !q, !q) -> (!q, tensor<1x64xf32>)
  %rank = graph.rank : tensor<i64>
  %seed = graph.next_seed : tensor<i64>
  graph.return %f, %where, %distinct, %o#0, %rank, %seed : !t, tensor<?x2xi64>, tensor<?xf32>, !q, tensor<i64>, tensor<i64>
}
