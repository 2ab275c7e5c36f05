// A composite's symbolic shape is its expansion's. An addend becomes an
// accumulator only if it is sure to have the product's shape.
// RUN: graph-opt %s --cudnn-inplace-aggregate | FileCheck %s

!x = tensor<?x4xf32>
!w = tensor<4x4xf32>

// CHECK-LABEL: @same_rows
// CHECK: graph.matmul {{.*}} acc
graph.func @same_rows(%x: !x, %w: !w) -> !x {
  %s = graph.softmax %x axis 1 : (!x) -> !x
  %a = graph.matmul %s, %w : (!x, !w) -> !x
  %b = graph.matmul %x, %w : (!x, !w) -> !x
  %sum = graph.add %a, %b : (!x, !x) -> !x
  graph.return %sum : !x
}

// CHECK-LABEL: @other_rows
// CHECK-NOT: acc
// CHECK: graph.add
graph.func @other_rows(%x: !x, %w: !w) -> !x {
  %s = graph.tile %x multiples [2, 1] : (!x) -> !x
  %a = graph.matmul %s, %w : (!x, !w) -> !x
  %b = graph.matmul %x, %w : (!x, !w) -> !x
  %sum = graph.add %a, %b : (!x, !x) -> !x
  graph.return %sum : !x
}
