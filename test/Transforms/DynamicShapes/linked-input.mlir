// A pass gives a linked module what it gives the unlinked one, linked anew.

// DEFINE: %{pass} =
// DEFINE: %{compare} = graph-opt %s %{pass} --link-custom-op -o %t && graph-opt %s --link-custom-op %{pass} --graph-verify-schedule | diff %t -

// REDEFINE: %{pass} = --split-micro-batches=count=2
// RUN: %{compare}
// RUN: FileCheck %s --check-prefix=SPLIT < %t
// SPLIT: graph.func private @cell
// SPLIT: graph.infer "graph.matmul"

// REDEFINE: %{pass} = --step-parallel=devices=2
// RUN: %{compare}
// RUN: FileCheck %s --check-prefix=PARALLEL < %t
// PARALLEL: graph.infer "graph.matmul"
// PARALLEL: graph.all_reduce

// REDEFINE: %{pass} = --step-parallel=devices=2 --fuse-collectives --overlap-collectives
// RUN: %{compare}

graph.func @main(%w: tensor<4x4xf32>, %x: tensor<?x4xf32> {graph.batch}) -> tensor<f32> {
  %y = graph.matmul %x, %w : (tensor<?x4xf32>, tensor<4x4xf32>) -> tensor<?x4xf32>
  %loss = graph.reduce_sum %y axes [0, 1] : (tensor<?x4xf32>) -> tensor<f32>
  graph.return %loss : tensor<f32>
}
