// RUN: graph-opt %s --graph-verify-schedule --verify-diagnostics
// RUN: graph-opt %s --convert-graph-to-reference --graph-verify-schedule --verify-diagnostics

!t = tensor<4xf32>

graph.func private @sum(%x: !t) {
  %0 = graph.all_reduce %x groups [[0, 1], [2, 3]] : (!t) -> !t
  graph.return
}

// Each branch holds its half of the first three; the last is the even ranks' own.
graph.func @halves(%x: !t, %y: !t) {
  %number = graph.rank : tensor<i64>
  %rank = tensor.extract %number[] : tensor<i64>
  %is_odd = arith.trunci %rank : i64 to i1
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.if %is_odd {
    scf.for %i = %c0 to %c3 step %c1 {
      %0 = graph.all_reduce %x groups [[0, 1], [2, 3]] : (!t) -> !t
    }
  } else {
    graph.call @sum(%y) : (!t) -> ()
    graph.call @sum(%y) : (!t) -> ()
    graph.call @sum(%y) : (!t) -> ()
    %0 = graph.all_gather %x groups [[0, 2]] : (!t) -> tensor<8xf32>
  }
  graph.return
}

graph.func @other_kinds(%x: !t) {
  %number = graph.rank : tensor<i64>
  %rank = tensor.extract %number[] : tensor<i64>
  %three = arith.constant 3 : i64
  %is_early = arith.cmpi slt, %rank, %three : i64
  scf.if %is_early {
    // expected-error @+1 {{rank 2 issues this all_reduce when rank 3 issues another collective}}
    %f = graph.all_reduce start %x groups [[0, 1], [2, 3]] : (!t) -> !t
    %0 = graph.broadcast %x groups [[0, 1], [2, 3]] : (!t) -> !t
    %1 = graph.wait %f : !t
  } else {
    // expected-note @+1 {{rank 3 issues this broadcast}}
    %0 = graph.broadcast %x groups [[0, 1], [2, 3]] : (!t) -> !t
    %f = graph.all_reduce start %x groups [[0, 1], [2, 3]] : (!t) -> !t
    %1 = graph.wait %f : !t
  }
  graph.return
}

graph.func @like_ops_swapped(%x: !t, %y: !t) {
  %number = graph.rank : tensor<i64>
  %rank = tensor.extract %number[] : tensor<i64>
  %is_odd = arith.trunci %rank : i64 to i1
  scf.if %is_odd {
    %0 = graph.all_reduce %y groups [[0, 1]] : (!t) -> !t
    // expected-note @+1 {{rank 1 issues that one last, here}}
    %1 = graph.all_reduce %x groups [[0, 1]] : (!t) -> !t
  } else {
    // expected-note @+1 {{rank 0 issues this one first}}
    %0 = graph.all_reduce %x groups [[0, 1]] : (!t) -> !t
    // expected-error @+1 {{rank 0 issues this all_reduce after another, and rank 1 before it}}
    %1 = graph.all_reduce %y groups [[0, 1]] : (!t) -> !t
  }
  graph.return
}

graph.func @groups_swapped(%x: !t) {
  %number = graph.rank : tensor<i64>
  %rank = tensor.extract %number[] : tensor<i64>
  %is_odd = arith.trunci %rank : i64 to i1
  scf.if %is_odd {
    // expected-note @+1 {{rank 1 waits in this broadcast}}
    %0 = graph.broadcast %x groups [[0, 1, 2, 3]] : (!t) -> !t
    %1 = graph.all_reduce %x groups [[0, 1], [2, 3]] : (!t) -> !t
  } else {
    // expected-error @+1 {{rank 0 waits in this all_reduce for rank 1, which is in another collective}}
    %1 = graph.all_reduce %x groups [[0, 1], [2, 3]] : (!t) -> !t
    %0 = graph.broadcast %x groups [[0, 1, 2, 3]] : (!t) -> !t
  }
  graph.return
}

graph.func @missing_partner(%x: !t) {
  %number = graph.rank : tensor<i64>
  %rank = tensor.extract %number[] : tensor<i64>
  %is_odd = arith.trunci %rank : i64 to i1
  scf.if %is_odd {
    // expected-error @+1 {{rank 1 waits in this collective_permute for rank 2, which finishes without it}}
    %0 = graph.collective_permute %x groups [[1, 3], [3, 2]] : (!t) -> !t
  }
  graph.return
}

// It is right if the loop makes two trips.
graph.func @unknown_trips(%x: !t, %trips: index) {
  %number = graph.rank : tensor<i64>
  %rank = tensor.extract %number[] : tensor<i64>
  %is_odd = arith.trunci %rank : i64 to i1
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.if %is_odd {
    scf.for %i = %c0 to %trips step %c1 {
      graph.call @sum(%x) : (!t) -> ()
    }
  } else {
    graph.call @sum(%x) : (!t) -> ()
    // expected-warning @+1 {{unless branches, loops or closures that cannot be followed make up for it, rank 0 waits}}
    %0 = graph.all_reduce %x groups [[0, 1], [2, 3]] : (!t) -> !t
  }
  graph.return
}
