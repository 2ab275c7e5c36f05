// RUN: graph-opt %s --graph-optimize --emit-bytecode | graph-opt | FileCheck %s --check-prefix=KEPT
// RUN: graph-opt %s --convert-graph-to-linalg | FileCheck %s --check-prefix=FLAT
// RUN: graph-opt %s --step-parallel='devices=2 shard-optimizer shard-threshold=0' | FileCheck %s
// RUN: graph-run %s --check='step-parallel{devices=2 shard-optimizer shard-threshold=0}'

!w = tensor<4x4xf32>
!x = tensor<8x4xf32>

// KEPT: @main({{.*}} -> (tensor<4x4xf32> {graph.gradient_of = 1 : i64}) attributes {graph.parameters = 2 : i64}

// By order, the gradient would get the first weight's label.
// CHECK-LABEL: @main
// CHECK: graph.reduce_scatter {{.*}} {graph.fusion = 2 : i64}
graph.func @main(%frozen: !w {graph.fusion = 1}, %w: !w {graph.fusion = 2}, %x: !x {graph.batch})
    -> (!w {graph.gradient_of = 1}) attributes {graph.parameters = 2} {
  %h = graph.matmul %x, %frozen : (!x, !w) -> !x
  %y = graph.matmul %h, %w : (!x, !w) -> !x
  %dw = graph.matmul %h, %y transpose_a : (!x, !x) -> !w
  graph.return %dw : !w
}

// The result is no gradient, so it stays whole.
// CHECK-LABEL: @all_frozen
// CHECK-SAME: -> tensor<4x4xf32> attributes
graph.func @all_frozen(%w: !w, %x: !x {graph.batch}) -> !w attributes {graph.parameters = 1} {
  %y = graph.matmul %x, %w : (!x, !w) -> !x
  %gram = graph.matmul %y, %y transpose_a : (!x, !x) -> !w
  graph.return %gram : !w
}

// FLAT: @tuples({{.*}} -> (tensor<4x4xf32>, tensor<4x4xf32>, tensor<4x4xf32> {graph.gradient_of = 2 : i64}) attributes {graph.parameters = 3 : i64}
graph.func @tuples(%pair: tuple<!w, !w>, %w: !w, %x: !x {graph.batch})
    -> (tuple<!w, !w>, !w {graph.gradient_of = 1}) attributes {graph.parameters = 2} {
  graph.return %pair, %w : tuple<!w, !w>, !w
}
