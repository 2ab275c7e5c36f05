// RUN: graph-opt %s --interleave-collectives=chunks=2 --remarks-filter=interleave-collectives -o %t.once 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: FileCheck %s < %t.once
// Chunks are neither cut nor joined again.
// RUN: graph-opt %t.once --interleave-collectives=chunks=2 --fuse-collectives --allreduce-pull-down | diff %t.once -
// RUN: graph-opt %s -o %t.plain
// RUN: graph-opt %s --interleave-collectives | diff %t.plain -
// RUN: graph-run %s --target=reference --check=interleave-collectives{chunks=2}
// RUN: graph-run %s --target=reference --check=interleave-collectives{chunks=2} --entry=gather_and_scatter
// RUN: not graph-opt %s --interleave-collectives=chunks=65 2>&1 | FileCheck %s --check-prefix=MANY
// MANY: error: the number of chunks must be from 1 to 64, but is 65

!t = tensor<8x8xf32>
!rows = tensor<4x8xf32>
#own = {mesh = array<i64: 2>, dims = [[0], []]}

module attributes {graph.devices = 2} {
  // CHECK-LABEL: @main
  // CHECK: %[[P0:.*]] = graph.matmul %{{.*}}, %arg1 : (tensor<4x8xf32>
  // CHECK-NEXT: %[[S0:.*]] = graph.all_reduce %[[P0]]
  // CHECK: %[[P1:.*]] = graph.matmul %{{.*}}, %arg1 : (tensor<4x8xf32>
  // CHECK-NEXT: %[[S1:.*]] = graph.all_reduce %[[P1]]
  // CHECK-NEXT: graph.concat %[[S0]], %[[S1]] axis 0
  // REMARK: 2 ops run in 2 chunks
  graph.func @main(%x: !t {graph.layout = #own}, %w: !t) -> !t {
    %part = graph.matmul %x, %w : (!t, !t) -> !t
    %sum = graph.all_reduce %part groups [[0, 1]] : (!t) -> !t
    graph.return %sum : !t
  }

  // Only the gathered dimension is free in both products.
  // CHECK-LABEL: @gather_and_scatter
  // CHECK-COUNT-2: graph.all_gather {{.*}} : (tensor<2x8xf32>) -> tensor<4x8xf32>
  // CHECK-COUNT-2: graph.matmul
  // CHECK-NEXT: graph.reduce_scatter {{.*}} -> tensor<2x8xf32>
  // CHECK-COUNT-2: graph.matmul
  // CHECK-NEXT: graph.reduce_scatter {{.*}} -> tensor<2x8xf32>
  // CHECK-NEXT: graph.concat
  graph.func @gather_and_scatter(%x: !rows {graph.layout = #own}, %w: !t {graph.layout = #own}, %z: !t) -> (!rows {graph.layout = #own}) {
    %all = graph.all_gather %x groups [[0, 1]] : (!rows) -> !t
    %up = graph.matmul %all, %w : (!t, !t) -> !t
    %gated = graph.mul %up, %z : !t
    %down = graph.matmul %gated, %w transpose_b : (!t, !t) -> !t
    %y = graph.reduce_scatter %down groups [[0, 1]] : (!t) -> !rows
    graph.return %y : !rows
  }

  // CHECK-LABEL: @odd
  // CHECK-NEXT: graph.matmul
  // CHECK-NEXT: graph.all_reduce
  // CHECK-NEXT: graph.return
  // REMARK: Function=odd{{.*}}no matmul or convolution beside it splits into 2 independent chunks
  graph.func @odd(%x: tensor<3x8xf32>) -> tensor<3x3xf32> {
    %part = graph.matmul %x, %x transpose_b : (tensor<3x8xf32>, tensor<3x8xf32>) -> tensor<3x3xf32>
    %sum = graph.all_reduce %part groups [[0, 1]] : (tensor<3x3xf32>) -> tensor<3x3xf32>
    graph.return %sum : tensor<3x3xf32>
  }

  // CHECK-LABEL: @other_reader
  // CHECK-NEXT: graph.matmul
  // CHECK-NEXT: graph.all_reduce
  // CHECK-NEXT: graph.return
  graph.func @other_reader(%x: !t) -> (!t, !t) {
    %part = graph.matmul %x, %x : (!t, !t) -> !t
    %sum = graph.all_reduce %part groups [[0, 1]] : (!t) -> !t
    graph.return %sum, %part : !t, !t
  }
}
