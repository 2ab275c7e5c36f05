// RUN: graph-opt %s --recompute=memory-limit=70000 --verify-diagnostics | FileCheck %s
// RUN: graph-opt %s '--graph-optimize=memory-limit=70000' --verify-diagnostics | FileCheck %s --check-prefix=PIPELINE

// PIPELINE: graph.recompute

// As planned, the limit holds four of these.
!t = tensor<?x64xf32>
!w = tensor<64x64xf32>
!back = !graph.closure<(!t) -> !w>

// The closure captures the cell's argument in place of its activation. What it
// is applied to stays last, and sizes that are equal keep one name.
// CHECK-LABEL: @backward(
// CHECK-SAME:    {graph.dims = ["[[ROWS:[a-z0-9]+]]", ""]},
// CHECK-SAME:    %[[X:[^:]*]]: tensor<?x64xf32> {graph.dims = ["[[ROWS]]", ""]}, %[[DY:[^:]*]]: tensor<?x64xf32>)
// CHECK:         %[[LATE:.*]] = graph.depend %[[X]] after
// CHECK-NEXT:    %[[AGAIN:.*]] = graph.tanh %[[LATE]]
// CHECK-NEXT:    graph.matmul %[[AGAIN]]
graph.func private @backward(%w: !w, %h: !t, %z: !t, %dy: !t) -> !w {
  %a = graph.matmul %dy, %w : (!t, !w) -> !t
  %b = graph.mul %a, %z : !t
  %dw = graph.matmul %h, %b transpose_a : (!t, !t) -> !w
  graph.return %dw : !w
}

// CHECK-LABEL: @cell(
// CHECK-SAME:    %[[X:[^:]*]]: tensor<?x64xf32>, %[[W:[^:]*]]:
// CHECK:         graph.partial @backward(%[[W]], %{{.*}}%[[X]])
graph.func private @cell(%x: !t, %w: !w) -> !back attributes {no_inline} {
  %h = graph.tanh %x : !t
  %z = graph.matmul %h, %w : (!t, !w) -> !t
  %back = graph.partial @backward(%w, %h, %z) : (!w, !t, !t) -> !back
  graph.return %back : !back
}

// Two closures are alive at once.
graph.func @main(%x: !t {graph.planned = array<i64: 64, 64>}, %w: !w) -> (!w, !w) {
  %first = graph.call @cell(%x, %w) {graph.keep_closed} : (!t, !w) -> !back
  %second = graph.call @cell(%x, %w) {graph.keep_closed} : (!t, !w) -> !back
  %a = graph.apply %first(%x) {graph.keep_closed} : (!t) -> !w
  %b = graph.apply %second(%x) {graph.keep_closed} : (!t) -> !w
  graph.return %a, %b : !w, !w
}
