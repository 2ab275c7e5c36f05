// RUN: graph-opt %s --fuse-collectives='first-bytes=128 bucket-bytes=256' --remarks-filter=fuse-collectives -o %t.once 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: FileCheck %s < %t.once
// RUN: graph-opt %t.once --fuse-collectives='first-bytes=128 bucket-bytes=256' | diff %t.once -
// RUN: graph-run %s --target=reference --check=fuse-collectives --rtol=0
// RUN: graph-run %s --target=reference --check=fuse-collectives --rtol=0 --entry=labels
// RUN: graph-run %s --target=reference --check=fuse-collectives --rtol=0 --entry=branches
// RUN: not graph-opt %s --fuse-collectives=bucket-bytes=-1 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// NEGATIVE: error: bucket-bytes and first-bytes must not be negative

// 64 bytes.
!t = tensor<4x4xf32>
!rows = tensor<2x4xf32>
!columns = tensor<4x2xf32>
#own = {mesh = array<i64: 2>, dims = [[0], []]}

module attributes {graph.devices = 2} {
  // Gathers pair up in the order of their first products, and reductions in the
  // order of their gradients, wherever they stand.
  // CHECK-LABEL: @main
  // CHECK-DAG: graph.all_gather {{.*}}{graph.fusion = 0 : i64} : (tensor<1x16xf32>) -> tensor<2x16xf32>
  // CHECK-DAG: graph.all_gather %arg1
  // CHECK: %[[DB:.*]] = graph.matmul {{.*}} transpose_a transpose_b
  // CHECK: graph.reduce_scatter {{.*}}{graph.fusion = 0 : i64} : (tensor<2x16xf32>) -> tensor<1x16xf32>
  // CHECK: graph.reduce_scatter %[[DB]]
  // REMARK: BytesMoved=128{{.*}}2 collectives become one
  // REMARK: no like neighbour fits beside its 64 bytes without a delay
  graph.func @main(%a: !rows {graph.layout = #own}, %b: !rows {graph.layout = #own}, %c: !columns {graph.layout = #own}, %x: !t {graph.layout = #own})
      -> (!rows {graph.layout = #own}, !columns {graph.layout = #own}, !rows {graph.layout = #own}, !t) {
    %wa = graph.all_gather %a groups [[0, 1]] : (!rows) -> !t
    %wb = graph.all_gather %b groups [[0, 1]] : (!rows) -> !t
    %flipped = graph.transpose %wb [1, 0] : (!t) -> !t
    %h1 = graph.matmul %x, %wa : (!t, !t) -> !t
    %negated = graph.neg %c : !columns
    %wc = graph.all_gather %negated groups [[0, 1]] axis 1 : (!columns) -> !t
    %h2 = graph.matmul %h1, %wc : (!t, !t) -> !t
    %dy3 = graph.matmul %h2, %flipped : (!t, !t) -> !t
    %dy2 = graph.matmul %dy3, %x : (!t, !t) -> !t
    %dy1 = graph.matmul %dy2, %x : (!t, !t) -> !t
    %da = graph.matmul %x, %dy1 transpose_a : (!t, !t) -> !t
    %dc = graph.matmul %h1, %dy2 transpose_a : (!t, !t) -> !t
    %db = graph.matmul %h2, %dy3 transpose_a transpose_b : (!t, !t) -> !t
    %ga = graph.reduce_scatter %da groups [[0, 1]] : (!t) -> !rows
    %gc = graph.reduce_scatter %dc groups [[0, 1]] axis 1 : (!t) -> !columns
    %gb = graph.reduce_scatter %db groups [[0, 1]] : (!t) -> !rows
    graph.return %ga, %gc, %gb, %dy1 : !rows, !columns, !rows, !t
  }

  // A label goes before the sizes, but cannot join a collective with its reader.
  // CHECK-LABEL: @labels
  // CHECK-DAG: graph.all_reduce {{.*}}{graph.fusion = 1 : i64} : (tensor<1x144xf32>)
  // CHECK-DAG: graph.all_reduce {{.*}}{graph.fusion = 2 : i64} : (tensor<4x4xf32>)
  // CHECK-DAG: graph.all_reduce {{.*}}{graph.fusion = 2 : i64} : (tensor<4x4xf32>)
  // CHECK-DAG: graph.all_reduce %arg0 {{.*}}{graph.fusion = 0 : i64} : (tensor<4x4xf32>)
  // REMARK-DAG: no like collective with the label 2 can run at the same time
  // REMARK-DAG: its label is 0
  graph.func @labels(%x: !t {graph.layout = #own}, %big: tensor<128xf32> {graph.fusion = 1}) -> (!t, !t, !t, tensor<128xf32>) {
    %a = graph.all_reduce %x groups [[0, 1]] {graph.fusion = 1} : (!t) -> !t
    %early = graph.tanh %a : !t
    %b = graph.all_reduce %x groups [[0, 1]] {graph.fusion = 2} : (!t) -> !t
    %c = graph.all_reduce %b groups [[0, 1]] {graph.fusion = 2} : (!t) -> !t
    %d = graph.all_reduce %x groups [[0, 1]] {graph.fusion = 0} : (!t) -> !t
    %e = graph.all_reduce %big groups [[0, 1]] : (tensor<128xf32>) -> tensor<128xf32>
    graph.return %early, %c, %d, %e : !t, !t, !t, tensor<128xf32>
  }

  // Statistics that the next product waits for stay apart from a gradient.
  // CHECK-LABEL: @critical
  // CHECK-NOT: graph.concat
  graph.func @critical(%x: !t) -> (!t, !t) {
    %h = graph.matmul %x, %x : (!t, !t) -> !t
    %statistics = graph.all_reduce %h groups [[0, 1]] : (!t) -> !t
    %gradient = graph.all_reduce %h groups [[0, 1]] : (!t) -> !t
    %y = graph.matmul %statistics, %x : (!t, !t) -> !t
    graph.return %y, %gradient : !t, !t
  }

  // CHECK-LABEL: @unlike
  // CHECK-NOT: graph.concat
  graph.func @unlike(%x: !t, %y: tensor<4xf64>, %z: tensor<?xf32>) -> (!t, !t, !t, tensor<4xf64>, tensor<?xf32>) {
    %a = graph.all_reduce %x groups [[0, 1]] : (!t) -> !t
    %b = graph.all_reduce %x groups [[0, 1]] reduction max : (!t) -> !t
    %c = graph.all_reduce %x groups [[1, 0]] : (!t) -> !t
    %d = graph.all_reduce %y groups [[0, 1]] : (tensor<4xf64>) -> tensor<4xf64>
    %e = graph.all_reduce %z groups [[0, 1]] : (tensor<?xf32>) -> tensor<?xf32>
    graph.return %a, %b, %c, %d, %e : !t, !t, !t, tensor<4xf64>, tensor<?xf32>
  }

  // CHECK-LABEL: @draw
  graph.func private @draw() -> tensor<i64> {
    %seed = graph.next_seed : tensor<i64>
    graph.return %seed : tensor<i64>
  }
  // CHECK-LABEL: @side_effects
  // CHECK-NOT: graph.concat
  graph.func @side_effects(%x: !t) -> (!t, !t, !t, !t) {
    %a = graph.all_reduce %x groups [[0, 1]] : (!t) -> !t
    %seed = graph.call @draw() : () -> tensor<i64>
    %b = graph.all_reduce %x groups [[0, 1]] : (!t) -> !t
    %flight = graph.all_reduce start %x groups [[0, 1]] : (!t) -> !t
    %c = graph.wait %flight : !t
    %d = graph.all_reduce %x groups [[0, 1]] : (!t) -> !t
    graph.return %a, %b, %c, %d : !t, !t, !t, !t
  }

  // Each rank has its own half of two collectives, one rank's in a callee.
  // CHECK-LABEL: @half
  // CHECK-NOT: graph.concat
  // REMARK: Function=half{{.*}}not all ranks are sure to run it
  graph.func private @half(%x: !t) -> (!t, !t) {
    %a = graph.all_reduce %x groups [[0, 1]] : (!t) -> !t
    %b = graph.all_reduce %x groups [[0, 1]] : (!t) -> !t
    graph.return %a, %b : !t, !t
  }
  // CHECK-LABEL: @branches
  // CHECK-NOT: graph.concat
  graph.func @branches(%x: !t {graph.layout = #own}) -> (!t, !t) {
    %rank = graph.rank : tensor<i64>
    %flag = graph.cast %rank : (tensor<i64>) -> tensor<i1>
    %second = tensor.extract %flag[] : tensor<i1>
    %r:2 = scf.if %second -> (!t, !t) {
      %a = graph.all_reduce %x groups [[0, 1]] : (!t) -> !t
      %b = graph.all_reduce %a groups [[0, 1]] : (!t) -> !t
      scf.yield %a, %b : !t, !t
    } else {
      %a:2 = graph.call @half(%x) : (!t) -> (!t, !t)
      scf.yield %a#0, %a#1 : !t, !t
    }
    graph.return %r#0, %r#1 : !t, !t
  }

  // CHECK-LABEL: @common_branch
  // CHECK: graph.concat
  graph.func @common_branch(%x: !t {graph.layout = #own}, %flag: tensor<i1>) -> (!t, !t) {
    %taken = tensor.extract %flag[] : tensor<i1>
    %r:2 = scf.if %taken -> (!t, !t) {
      %a = graph.all_reduce %x groups [[0, 1]] : (!t) -> !t
      %b = graph.all_reduce %x groups [[0, 1]] : (!t) -> !t
      scf.yield %a, %b : !t, !t
    } else {
      scf.yield %x, %x : !t, !t
    }
    graph.return %r#0, %r#1 : !t, !t
  }
}
