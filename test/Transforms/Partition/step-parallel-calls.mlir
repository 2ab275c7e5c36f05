// RUN: graph-opt %s --step-parallel | FileCheck %s
// RUN: %if cpu %{ graph-run %s --check=step-parallel --entry=two_matmuls %}
// RUN: %if cpu %{ graph-run %s --check=step-parallel --entry=micro_batches %}
// RUN: %if cpu %{ graph-run %s --check=graph-optimize --entry=micro_batches %}
// RUN: %if cpu %{ graph-run %s --check=step-parallel --entry=loop %}
// RUN: %if cpu %{ graph-run %s --check=step-parallel --entry=branches %}
// RUN: %if cpu %{ graph-run %s --check=step-parallel --entry=two_callers %}

!m = tensor<16x16xf64>
!back = !graph.closure<(!m) -> !m>
!pair = tuple<!m, !back>

module attributes {graph.devices = 8, graph.mesh = [["x", 4], ["y", 2]]} {
  // CHECK-LABEL: @two_matmuls
  // CHECK: graph.matmul {{.*}} (tensor<4x8xf64>, tensor<8x16xf64>)
  // CHECK: graph.all_reduce
  // CHECK: graph.all_gather
  // CHECK: graph.matmul {{.*}} (tensor<8x16xf64>, tensor<16x4xf64>)
  graph.func @two_matmuls(%x: !m, %v: !m, %w: !m) -> !m {
    %h = graph.matmul %x, %v {graph.strategy = [[4, 2], [2, 1]]} : (!m, !m) -> !m
    %a = graph.relu %h : !m
    %y = graph.matmul %a, %w {graph.strategy = [[2, 1], [1, 4]]} : (!m, !m) -> !m
    graph.return %y : !m
  }

  // The backward function gets its layout through the closure.
  // CHECK-LABEL: @cell_grad(
  // CHECK-NEXT: graph.matmul {{.*}} (tensor<2x16xf64>, tensor<2x16xf64>)
  // CHECK-NEXT: graph.return
  graph.func private @cell_grad(%x: !m, %dy: !m) -> !m {
    %dw = graph.matmul %x, %dy transpose_a : (!m, !m) -> !m
    graph.return %dw : !m
  }
  graph.func private @cell(%x: !m, %w: !m) -> !pair attributes {no_inline} {
    %y = graph.matmul %x, %w {graph.strategy = [[8, 1], [1, 1]]} : (!m, !m) -> !m
    %back = graph.partial @cell_grad(%x) : (!m) -> !back
    %pair = graph.make_tuple %y, %back : !pair
    graph.return %pair : !pair
  }

  // CHECK-LABEL: @micro_batches
  // CHECK-NOT: graph.all_
  // CHECK: %[[SUM:.*]] = graph.add
  // CHECK-NEXT: graph.all_reduce %[[SUM]]
  // CHECK-NEXT: graph.return
  graph.func @micro_batches(%w: !m, %x0: !m, %x1: !m) -> !m {
    %f0 = graph.call @cell(%x0, %w) : (!m, !m) -> !pair
    %f1 = graph.call @cell(%x1, %w) : (!m, !m) -> !pair
    %y0 = graph.tuple_get_item %f0[0] : !pair
    %y1 = graph.tuple_get_item %f1[0] : !pair
    %b0 = graph.tuple_get_item %f0[1] : !pair
    %b1 = graph.tuple_get_item %f1[1] : !pair
    %g0 = graph.apply %b0(%y0) : (!m) -> !m
    %g1 = graph.apply %b1(%y1) : (!m) -> !m
    %dw = graph.add %g0, %g1 : !m
    graph.return %dw : !m
  }

  graph.func private @accumulate(%x: !m, %sum: !m) -> !m attributes {no_inline} {
    %more = graph.matmul %x, %x acc %sum transpose_a : (!m, !m, !m) -> !m
    graph.return %more : !m
  }

  // The first value counts once, and the sum is reduced after the loop.
  // CHECK-LABEL: @loop
  // CHECK: graph.select
  // CHECK: scf.for
  // CHECK-NEXT: graph.call @accumulate
  // CHECK-NEXT: scf.yield
  // CHECK-NEXT: }
  // CHECK-NEXT: graph.all_reduce
  graph.func @loop(%x: !m {graph.sharding = ["x", "None"]}, %first: !m) -> !m {
    %0 = arith.constant 0 : index
    %1 = arith.constant 1 : index
    %3 = arith.constant 3 : index
    %total = scf.for %i = %0 to %3 step %1 iter_args(%sum = %first) -> !m {
      %more = graph.call @accumulate(%x, %sum) : (!m, !m) -> !m
      scf.yield %more : !m
    }
    graph.return %total : !m
  }

  // Each branch brings a layout of its own, and each is taken once.
  graph.func private @choose(%flag: i1, %x: !m) -> !m {
    %y = scf.if %flag -> !m {
      %a = graph.matmul %x, %x {graph.strategy = [[2, 4], [4, 1]]} : (!m, !m) -> !m
      scf.yield %a : !m
    } else {
      %b = graph.relu %x {graph.strategy = [[1, 8]]} : !m
      scf.yield %b : !m
    }
    graph.return %y : !m
  }
  graph.func @branches(%x: !m) -> (!m, !m) {
    %true = arith.constant true
    %false = arith.constant false
    %a = graph.call @choose(%true, %x) : (i1, !m) -> !m
    %b = graph.call @choose(%false, %x) : (i1, !m) -> !m
    graph.return %a, %b : !m, !m
  }

  func.func private @square(%x: !m) -> !m {
    %y = graph.mul %x, %x : !m
    return %y : !m
  }
  // CHECK-LABEL: @two_callers
  // CHECK: graph.call @square
  // CHECK: graph.call @square
  graph.func @two_callers(%a: !m {graph.sharding = ["x", "y"]}, %b: !m {graph.sharding = ["y", "x"]}) -> (!m, !m) {
    %c = graph.call @square(%a) : (!m) -> !m
    %d = graph.call @square(%b) : (!m) -> !m
    graph.return %c, %d : !m, !m
  }
}
