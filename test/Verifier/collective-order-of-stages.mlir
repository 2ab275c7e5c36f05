// A stage may be computed with the dialect's own arithmetic.
// RUN: graph-opt %s --graph-verify-schedule --verify-diagnostics

!t = tensor<4xf32>
!n = tensor<i64>

graph.func @main(%x: !t) {
  %rank = graph.rank : !n
  %two = graph.constant dense<2> : !n
  %one = graph.constant dense<1> : !n
  %stage = graph.div %rank, %two : !n
  %compared = graph.compare lt %stage, %one : (!n, !n) -> tensor<i1>
  %is_first = tensor.extract %compared[] : tensor<i1>
  scf.if %is_first {
    %0 = graph.all_reduce %x groups [[0, 1]] : (!t) -> !t
  } else {
    %0 = graph.all_reduce %x groups [[2, 3]] : (!t) -> !t
    // expected-error @+1 {{rank 2 waits in this broadcast for rank 1, which finishes without it}}
    %1 = graph.broadcast %x groups [[1, 2]] : (!t) -> !t
  }
  graph.return
}
