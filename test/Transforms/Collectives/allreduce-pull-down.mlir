// RUN: graph-opt %s --allreduce-pull-down --remarks-filter=allreduce-pull-down -o %t.once 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: FileCheck %s < %t.once
// RUN: graph-opt %t.once --allreduce-pull-down | diff %t.once -
// RUN: graph-opt %s --allreduce-pull-down=only-gains | FileCheck %s --check-prefix=GAINS
// RUN: graph-run %s --target=reference --check=allreduce-pull-down
// RUN: graph-run %s --target=reference --check=allreduce-pull-down --entry=scatters

!t = tensor<4x4xf32>
!half = tensor<2x4xf32>
!v = tensor<4xf32>
#own = {mesh = array<i64: 4>, dims = [[0], []]}
#pairs = {mesh = array<i64: 2, 2>, dims = [[0], []]}

module attributes {graph.devices = 4} {
  // %c differs between the groups, but not within one.
  // CHECK-LABEL: @main
  // CHECK-NOT: all_reduce
  // CHECK: graph.select
  // CHECK-NOT: all_reduce
  // CHECK: %[[ROW:.*]] = graph.gather
  // CHECK-NEXT: %[[SUM:.*]] = graph.all_reduce %[[ROW]] {{.*}} -> tensor<1x4xf32>
  // CHECK-NEXT: graph.return %[[SUM]]
  // GAINS-LABEL: @main
  // GAINS-NOT: all_reduce
  // GAINS: graph.gather
  // REMARK-DAG: BytesSaved=64{{.*}}the reductions become one behind 'graph.add'
  graph.func @main(%a: !t {graph.layout = #own}, %b: !t {graph.layout = #own}, %c: !t {graph.layout = #pairs}, %bias: !v)
      -> (tensor<1x4xf32> {graph.layout = #own}) {
    %x = graph.all_reduce %a groups [[0, 1], [2, 3]] : (!t) -> !t
    %y = graph.all_reduce %b groups [[0, 1], [2, 3]] : (!t) -> !t
    %pair = graph.make_tuple %x, %y : tuple<!t, !t>
    %first = graph.tuple_get_item %pair[0] : tuple<!t, !t>
    %second = graph.tuple_get_item %pair[1] : tuple<!t, !t>
    %biased = graph.add %first, %bias : (!t, !v) -> !t
    %flipped = graph.transpose %second [1, 0] : (!t) -> !t
    %scaled = graph.mul %c, %flipped : !t
    %sum = graph.add %biased, %scaled : !t
    %three = graph.constant dense<3.0> : tensor<f32>
    %third = graph.div %sum, %three : (!t, tensor<f32>) -> !t
    %sizes = graph.constant dense<[2, 2, 4]> : tensor<3xi64>
    %cube = graph.reshape %third, %sizes : (!t, tensor<3xi64>) -> tensor<2x2x4xf32>
    %flat = graph.constant dense<[4, 4]> : tensor<2xi64>
    %square = graph.reshape %cube, %flat : (tensor<2x2x4xf32>, tensor<2xi64>) -> !t
    %index = graph.constant dense<[2]> : tensor<1xi64>
    %row = graph.gather %square, %index axis 0 : (!t, tensor<1xi64>) -> tensor<1x4xf32>
    graph.return %row : tensor<1x4xf32>
  }

  // CHECK-LABEL: @scatters
  // CHECK-NOT: reduce_scatter
  // CHECK: graph.transpose
  // CHECK-NEXT: graph.reduce_scatter {{.*}} axis 1 : (tensor<4x4xf32>) -> tensor<4x2xf32>
  graph.func @scatters(%a: !t {graph.layout = #own}, %b: !t {graph.layout = #own}, %bias: !v) -> (tensor<4x2xf32> {graph.layout = #own}) {
    %x = graph.reduce_scatter %a groups [[0, 1], [2, 3]] : (!t) -> !half
    %y = graph.reduce_scatter %b groups [[0, 1], [2, 3]] : (!t) -> !half
    %sum = graph.add_n %x, %y, %bias : (!half, !half, !v) -> !half
    %flipped = graph.transpose %sum [1, 0] : (!half) -> tensor<4x2xf32>
    graph.return %flipped : tensor<4x2xf32>
  }

  // CHECK-LABEL: @bias_alone
  // CHECK: graph.add
  // CHECK-NEXT: graph.all_reduce
  // GAINS-LABEL: @bias_alone
  // GAINS-NEXT: graph.all_reduce %arg0
  graph.func @bias_alone(%a: !t {graph.layout = #own}, %bias: !v) -> !t {
    %x = graph.all_reduce %a groups [[0, 1, 2, 3]] : (!t) -> !t
    %y = graph.add %x, %bias : (!t, !v) -> !t
    graph.return %y : !t
  }

  // MindSpore rewrites each of the next five, and gets them wrong.

  // CHECK-LABEL: @other_groups
  // CHECK-NEXT: graph.all_reduce %arg0
  // CHECK-NEXT: graph.all_reduce %arg0
  // REMARK-DAG: Function=other_groups{{.*}}the reductions differ in their groups or their kind
  graph.func @other_groups(%a: !t {graph.layout = #own}) -> !t {
    %x = graph.all_reduce %a groups [[0, 1], [2, 3]] : (!t) -> !t
    %y = graph.all_reduce %a groups [[0, 2], [1, 3]] : (!t) -> !t
    %z = graph.add %x, %y : !t
    graph.return %z : !t
  }

  // CHECK-LABEL: @other_kind
  // CHECK-NEXT: graph.all_reduce %arg0
  // CHECK-NEXT: graph.reduce_scatter %arg1
  // CHECK-NEXT: graph.add
  // CHECK-NEXT: graph.all_reduce %arg0
  // CHECK-NEXT: graph.all_reduce %arg0
  // REMARK-DAG: Function=other_kind{{.*}}the reductions differ in their groups or their kind
  // REMARK-DAG: Function=other_kind{{.*}}the reduction is not a sum
  graph.func @other_kind(%a: !half {graph.layout = #own}, %b: !t {graph.layout = #own}) -> (!half, !half) {
    %x = graph.all_reduce %a groups [[0, 1], [2, 3]] : (!half) -> !half
    %y = graph.reduce_scatter %b groups [[0, 1], [2, 3]] : (!t) -> !half
    %z = graph.add %x, %y : !half
    %p = graph.all_reduce %a groups [[0, 1], [2, 3]] reduction max : (!half) -> !half
    %q = graph.all_reduce %a groups [[0, 1], [2, 3]] reduction max : (!half) -> !half
    %r = graph.add %p, %q : !half
    graph.return %z, %r : !half, !half
  }

  // CHECK-LABEL: @other_reader
  // CHECK-NEXT: graph.all_reduce %arg0
  // CHECK-NEXT: graph.all_reduce %arg0
  // REMARK-DAG: the reduced tensor has another reader
  graph.func @other_reader(%a: !t {graph.layout = #own}) -> (!t, !t) {
    %x = graph.all_reduce %a groups [[0, 1, 2, 3]] : (!t) -> !t
    %y = graph.all_reduce %a groups [[0, 1, 2, 3]] : (!t) -> !t
    %z = graph.add %x, %y : !t
    graph.return %z, %y : !t, !t
  }

  // CHECK-LABEL: @denominator
  // CHECK-NEXT: graph.all_reduce %arg0
  // REMARK-DAG: Function=denominator{{.*}}the op is not linear in the reduced tensor
  graph.func @denominator(%a: !t {graph.layout = #own}, %c: !t) -> !t {
    %x = graph.all_reduce %a groups [[0, 1, 2, 3]] : (!t) -> !t
    %z = graph.div %c, %x : !t
    graph.return %z : !t
  }

  // CHECK-LABEL: @bias_differs
  // CHECK-NEXT: graph.all_reduce %arg0
  // REMARK-DAG: another operand may differ between the ranks of a group
  graph.func @bias_differs(%a: !t {graph.layout = #own}, %c: !t {graph.layout = #pairs}) -> !t {
    %x = graph.all_reduce %a groups [[0, 2], [1, 3]] : (!t) -> !t
    %z = graph.add %x, %c : !t
    graph.return %z : !t
  }

  // The bias's other reader sees it as it was.
  // CHECK-LABEL: @shared_bias
  // CHECK: %[[SUM:.*]] = graph.all_reduce
  // CHECK-NEXT: graph.return %[[SUM]], %arg1
  graph.func @shared_bias(%a: !t {graph.layout = #own}, %bias: !v) -> (!t, !v) {
    %x = graph.all_reduce %a groups [[0, 1, 2, 3]] : (!t) -> !t
    %y = graph.add %x, %bias : (!t, !v) -> !t
    graph.return %y, %bias : !t, !v
  }

  // CHECK-LABEL: @grows
  // CHECK-NEXT: graph.all_reduce %arg0
  // REMARK-DAG: the reduction would grow
  graph.func @grows(%a: !v, %c: !t) -> !t {
    %x = graph.all_reduce %a groups [[0, 1, 2, 3]] : (!v) -> !v
    %z = graph.mul %x, %c : (!v, !t) -> !t
    graph.return %z : !t
  }

  // CHECK-LABEL: @side_effect
  // CHECK-NEXT: graph.all_reduce %arg0
  // REMARK-DAG: a side effect lies between the reduction and its reader
  graph.func @side_effect(%a: !t {graph.layout = #own}) -> (!t, tensor<i64>) {
    %x = graph.all_reduce %a groups [[0, 1, 2, 3]] : (!t) -> !t
    %seed = graph.next_seed : tensor<i64>
    %z = graph.neg %x : !t
    graph.return %z, %seed : !t, tensor<i64>
  }
}
