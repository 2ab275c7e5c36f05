// RUN: graph-opt %s --split-input-file --graph-verify-schedule --verify-diagnostics -o /dev/null

graph.func @in_turn(%x: tensor<4xf32>) {
  graph.send %x groups [[0, 1]] : tensor<4xf32>
  %0 = graph.receive groups [[0, 1]] : tensor<4xf32>
  graph.send %x groups [[1, 0]] : tensor<4xf32>
  %1 = graph.receive groups [[1, 0]] : tensor<4xf32>
  graph.return
}

// -----

graph.func @sends_cross(%x: tensor<4xf32>) {
  // expected-warning @below {{if sends block, the ranks wait for each other in a cycle}}
  // expected-note @below {{rank 0 waits in this send for rank 1}}
  // expected-note @below {{rank 1 waits in this send for rank 0}}
  graph.send %x groups [[0, 1], [1, 0]] : tensor<4xf32>
  %0 = graph.receive groups [[0, 1], [1, 0]] : tensor<4xf32>
  graph.return
}

// -----

graph.func @receives_cross(%x: tensor<4xf32>) {
  // expected-error @below {{the ranks wait for each other in a cycle}}
  // expected-note @below {{rank 0 waits in this receive for rank 1}}
  // expected-note @below {{rank 1 waits in this receive for rank 0}}
  %0 = graph.receive groups [[0, 1], [1, 0]] : tensor<4xf32>
  graph.send %x groups [[0, 1], [1, 0]] : tensor<4xf32>
  graph.return
}

// -----

graph.func @other_type(%x: tensor<4xf32>) {
  // expected-note @below {{the send is here}}
  graph.send %x groups [[0, 1]] : tensor<4xf32>
  // expected-error @below {{this receive of tensor<2xf32> meets a send of tensor<4xf32>}}
  %0 = graph.receive groups [[0, 1]] : tensor<2xf32>
  graph.return
}

// -----

graph.func @never_sent() {
  // expected-error @below {{rank 0 finishes while another waits for it}}
  // expected-note @below {{rank 1 waits in this receive for rank 0}}
  %0 = graph.receive groups [[0, 1]] : tensor<4xf32>
  graph.return
}

// -----

graph.func @never_received(%x: tensor<4xf32>) {
  // expected-error @below {{rank 1 never receives this message of rank 0}}
  graph.send %x groups [[0, 1]] : tensor<4xf32>
  graph.return
}
