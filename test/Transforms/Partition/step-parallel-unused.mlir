// What the partitioner cannot obey is an error or a warning.
// RUN: graph-opt %s --split-input-file --step-parallel --verify-diagnostics -o /dev/null
// RUN: graph-opt %s --split-input-file --graph-inline --step-parallel --verify-diagnostics -o /dev/null

!t = tensor<8xf32>
module attributes {graph.devices = 2, graph.stages = 2} {
  graph.func private @late(%x: !t) -> !t attributes {graph.stage = 1} {
    graph.return %x : !t
  }
  graph.func private @between(%x: !t) -> !t attributes {no_inline} {
    // expected-error @+1 {{in stage 0 uses @late, which is in stage 1}}
    %y = graph.call @late(%x) : (!t) -> !t
    graph.return %y : !t
  }
  graph.func @main(%x: !t) -> !t {
    %y = graph.call @between(%x) : (!t) -> !t
    graph.return %y : !t
  }
}

// -----

!t = tensor<8xf32>
module attributes {graph.devices = 2, graph.stages = 2} {
  graph.func @early(%x: !t) -> !t attributes {graph.stage = 0} {
    graph.return %x : !t
  }
  graph.func @closure(%x: !t) -> !graph.closure<() -> !t> attributes {graph.stage = 1} {
    // expected-error @+1 {{in stage 1 uses @early, which is in stage 0}}
    %f = graph.partial @early(%x) : (!t) -> !graph.closure<() -> !t>
    graph.return %f : !graph.closure<() -> !t>
  }
}

// -----

!t = tensor<8xf32>
module attributes {graph.devices = 2, graph.stages = 2} {
  graph.func private @late(%x: !t) -> !t attributes {graph.stage = 1} {
    graph.return %x : !t
  }
  graph.func @same_stage(%x: !t) -> !t attributes {graph.stage = 1} {
    %y = graph.call @late(%x) : (!t) -> !t
    graph.return %y : !t
  }
}

// -----

module attributes {graph.devices = 6} {
  // expected-warning @+1 {{the batch of 1 splits into 1 part for 6 devices, so 5 of them repeat the work of others}}
  graph.func @marked(%x: tensor<1xf32> {graph.batch}) -> tensor<1xf32> {
    graph.return %x : tensor<1xf32>
  }
}

// -----

// The weight's rows would divide, but they are no batch.
module attributes {graph.devices = 2} {
  // expected-warning @+1 {{the batch splits into 1 part for 2 devices}}
  graph.func @unmarked(%w: tensor<4x6xf32>, %x: tensor<1x4xf32>) -> tensor<1x6xf32> {
    %y = graph.matmul %x, %w : (tensor<1x4xf32>, tensor<4x6xf32>) -> tensor<1x6xf32>
    graph.return %y : tensor<1x6xf32>
  }
}

// -----

// expected-warning @+1 {{'graph.shard_size' has no effect without 'graph.shard_optimizer'}}
module attributes {graph.devices = 2, graph.shard_size = 2} {
  // expected-warning @+1 {{the 'graph.batch' of @cell has no effect}}
  graph.func private @cell(%x: tensor<8xf32> {graph.batch}) -> tuple<tensor<f32>> attributes {no_inline} {
    // expected-warning @+1 {{of a prim that gives a tuple has no effect}}
    %y = graph.prim "Total"(%x) {graph.sharding_rule = "i->"} : (tensor<8xf32>) -> tuple<tensor<f32>>
    graph.return %y : tuple<tensor<f32>>
  }
  graph.func @main(%x: tensor<8xf32>) -> tuple<tensor<f32>> {
    %y = graph.call @cell(%x) : (tensor<8xf32>) -> tuple<tensor<f32>>
    graph.return %y : tuple<tensor<f32>>
  }
}
