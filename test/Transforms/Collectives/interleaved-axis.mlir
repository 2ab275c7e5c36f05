// RUN: graph-opt %s --split-input-file --verify-diagnostics --step-parallel --interleave-collectives | FileCheck %s --implicit-check-not=interleave

// CHECK-COUNT-4: graph.all_reduce {{.*}} : (tensor<2x8xf32>)
// CHECK-NEXT: graph.concat
module attributes {graph.devices = 2, graph.mesh = [["tp", 2], ["interleaved_parallel", 4]]} {
  graph.func @main(%x: tensor<8x8xf32>, %w: tensor<8x8xf32>) -> tensor<8x8xf32> {
    %y = graph.matmul %x, %w {graph.in_layouts = [["interleaved_parallel", "tp"], ["tp", "None"]]}
        : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
    graph.return %y : tensor<8x8xf32>
  }
}

// -----

// expected-error @+1 {{mesh must have "interleaved_parallel" last}}
module attributes {graph.devices = 2, graph.mesh = [["interleaved_parallel", 2], ["tp", 2]]} {
}

// -----

// expected-error @+1 {{mesh has 2 chunks, but another has 4}}
module attributes {graph.devices = 2, graph.mesh = [["tp", 2], ["interleaved_parallel", 2]]} {
  graph.func @main() attributes {graph.mesh = [["dp", 2], ["interleaved_parallel", 4]]} {
    graph.return
  }
}

// -----

module attributes {graph.devices = 2, graph.mesh = [["tp", 2], ["interleaved_parallel", 2]]} {
  // expected-error @+1 {{splits argument 0 along "interleaved_parallel", which is only for the batch and for what ops compute}}
  graph.func @main(%w: tensor<8xf32> {graph.sharding = ["interleaved_parallel"]}) {
    graph.return
  }
}
