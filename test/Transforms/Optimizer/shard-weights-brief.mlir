// RUN: graph-opt %s --shard-weights="dims=0 brief=0" --mlir-print-debuginfo=false | FileCheck %s
// RUN: graph-run %s --target=reference --check="shard-weights{dims=0 brief=0},graph-optimize"
// RUN: not graph-opt %s --shard-weights="dims=0 brief=1" 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: brief lists 1, which is no argument that dims splits

!m = tensor<4x4xf32>
!back = !graph.closure<() -> (!m)>
module attributes {graph.devices = 2} {
  // The closure has the part, and repeats the transpose.
  // CHECK-LABEL: @backward(%arg0: tensor<2x4xf32>
  // CHECK: graph.all_gather %arg0 {{.*}}graph.brief
  // CHECK: graph.transpose
  // CHECK: graph.matmul
  // CHECK: graph.reduce_scatter {{.*}}graph.brief
  graph.func private @backward(%flipped: !m, %y: !m) -> !m {
    %dw = graph.matmul %y, %flipped : (!m, !m) -> !m
    graph.return %dw : !m
  }
  // CHECK-LABEL: @cell(%arg0: tensor<2x4xf32>
  // CHECK: graph.tanh
  // CHECK: graph.all_gather %arg0
  // CHECK: graph.partial @backward(%arg0,
  graph.func private @cell(%w: !m, %x: !m) -> !back attributes {no_inline} {
    %flipped = graph.transpose %w [1, 0] : (!m) -> !m
    %h = graph.tanh %x : !m
    %y = graph.matmul %h, %flipped : (!m, !m) -> !m
    %back = graph.partial @backward(%flipped, %y) : (!m, !m) -> !back
    graph.return %back : !back
  }
  // CHECK-LABEL: @main
  // CHECK-NOT: groups
  // CHECK: graph.add_n {{.*}} : tensor<2x4xf32>
  // CHECK-NOT: groups
  graph.func @main(%w: !m, %x0: !m, %x1: !m) -> (!m {graph.gradient_of = 0}) {
    %back0 = graph.call @cell(%w, %x0) : (!m, !m) -> !back
    %dw0 = graph.apply %back0() : () -> !m
    %back1 = graph.call @cell(%w, %x1) : (!m, !m) -> !back
    %dw1 = graph.apply %back1() : () -> !m
    %own = graph.add_n %dw0, %dw1 : !m
    %dw = graph.all_reduce %own groups [[0, 1]] : (!m) -> !m
    graph.return %dw : !m
  }
}
