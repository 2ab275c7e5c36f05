// RUN: graph-opt %s --cast-before-gather --remarks-filter=cast-before-gather -o %t.once 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: FileCheck %s < %t.once
// RUN: graph-opt %t.once --cast-before-gather | diff %t.once -

!shard = tensor<2x4xf32>
!w = tensor<4x4xf32>
!h = tensor<4x4xf16>

module attributes {graph.devices = 2} {
  // The new cast has the shard's shape, not its reader's.
  // CHECK-LABEL: @every_use
  // CHECK-NEXT: %[[H:.*]] = graph.cast %arg0 : (tensor<2x4xf32>) -> tensor<2x4xf16>
  // CHECK-NEXT: %[[W:.*]] = graph.all_gather %[[H]] {{.*}} -> tensor<4x4xf16>
  // CHECK-NEXT: %[[T:.*]] = graph.transpose %[[W]]
  // CHECK-NEXT: graph.return %[[W]], %[[T]]
  // REMARK-DAG: Function=every_use{{.*}}BytesSaved=16
  graph.func @every_use(%s: !shard) -> (!h, !h) {
    %w = graph.all_gather %s groups [[0, 1]] : (!shard) -> !w
    %a = graph.cast %w : (!w) -> !h
    %t = graph.transpose %w [1, 0] : (!w) -> !w
    %b = graph.cast %t : (!w) -> !h
    graph.return %a, %b : !h, !h
  }

  // CHECK-LABEL: @backward(%arg0: tensor<4x4xf16>)
  graph.func private @backward(%w: !w) -> !h {
    %h = graph.cast %w : (!w) -> !h
    graph.return %h : !h
  }
  // CHECK-LABEL: @cell(%arg0: tensor<4x4xf16>)
  // CHECK-NOT: graph.cast
  graph.func private @cell(%w: !w) -> (!h, !graph.closure<() -> !h>) attributes {no_inline} {
    %h = graph.cast %w : (!w) -> !h
    %back = graph.partial @backward(%w) : (!w) -> !graph.closure<() -> !h>
    graph.return %h, %back : !h, !graph.closure<() -> !h>
  }
  // The cell's other caller casts for itself.
  // CHECK-LABEL: @through_calls
  // CHECK: graph.all_gather {{.*}} -> tensor<4x4xf16>
  // CHECK: %[[OTHER:.*]] = graph.cast %arg1
  // CHECK-NEXT: graph.call @cell(%[[OTHER]])
  graph.func @through_calls(%s: !shard, %other: !w) -> (!h, !h) {
    %w = graph.all_gather %s groups [[0, 1]] : (!shard) -> !w
    %a:2 = graph.call @cell(%w) : (!w) -> (!h, !graph.closure<() -> !h>)
    %b:2 = graph.call @cell(%other) : (!w) -> (!h, !graph.closure<() -> !h>)
    graph.return %a#0, %b#0 : !h, !h
  }

  // MindSpore looks at the first cast only, and the sibling loses precision.
  // CHECK-LABEL: @wider_sibling
  // CHECK-NEXT: graph.all_gather %arg0
  // REMARK-DAG: Function=wider_sibling{{.*}}its users cast it to different types
  graph.func @wider_sibling(%s: !shard) -> (!h, tensor<4x4xf64>) {
    %w = graph.all_gather %s groups [[0, 1]] : (!shard) -> !w
    %a = graph.cast %w : (!w) -> !h
    %b = graph.cast %w : (!w) -> tensor<4x4xf64>
    graph.return %a, %b : !h, tensor<4x4xf64>
  }

  // CHECK-LABEL: @other_half_type
  // CHECK-NEXT: graph.all_gather %arg0
  graph.func @other_half_type(%s: !shard) -> (!h, tensor<4x4xbf16>) {
    %w = graph.all_gather %s groups [[0, 1]] : (!shard) -> !w
    %a = graph.cast %w : (!w) -> !h
    %b = graph.cast %w : (!w) -> tensor<4x4xbf16>
    graph.return %a, %b : !h, tensor<4x4xbf16>
  }

  // CHECK-LABEL: @used_in_a_tuple
  // CHECK-NEXT: graph.all_gather %arg0
  // REMARK-DAG: 'graph.make_tuple' takes the tensor as it is
  graph.func @used_in_a_tuple(%s: !shard) -> (!h, tuple<!w>) {
    %w = graph.all_gather %s groups [[0, 1]] : (!shard) -> !w
    %a = graph.cast %w : (!w) -> !h
    %t = graph.make_tuple %w : tuple<!w>
    graph.return %a, %t : !h, tuple<!w>
  }

  // CHECK-LABEL: @widening
  // CHECK-NEXT: graph.all_gather %arg0
  graph.func @widening(%s: !shard) -> tensor<4x4xf64> {
    %w = graph.all_gather %s groups [[0, 1]] : (!shard) -> !w
    %a = graph.cast %w : (!w) -> tensor<4x4xf64>
    graph.return %a : tensor<4x4xf64>
  }
}
