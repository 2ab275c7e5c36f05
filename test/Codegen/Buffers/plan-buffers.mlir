// RUN: graph-opt %s --convert-graph-to-cudnn --graph-verify-schedule -o %t
// RUN: FileCheck %s < %t
// RUN: graph-opt %s --convert-graph-to-cudnn --remarks-filter=convert-graph-to-cudnn -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: graph-opt %s --convert-graph-to-cudnn=plan-buffers=false | graph-opt --graph-plan-buffers | diff %t -

// RUN: not graph-opt %s --graph-plan-buffers 2>&1 | FileCheck %s --check-prefix=EARLY
// EARLY: error: run --convert-graph-to-dnnl, -cudnn or -reference with plan-buffers=false first
// RUN: not graph-opt %s --convert-graph-to-cudnn=plan-buffers=false --convert-graph-to-dnnl 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: error: the module is already lowered for "cuda"

!one = tensor<16x16xf32>
!two = tensor<16x32xf32>
!tiny = tensor<2x2xf32>

// In the order of their starts, %c would not fit where %a was.
// REMARK-DAG: BytesSaved=1024{{.*}}the frame of @gap has 3072 bytes, and at most 3072 are alive at once
// CHECK-LABEL: @gap(
// CHECK-SAME: memref<3072xi8> {graph_rt.frame}
graph.func @gap(%x: !one, %w: !two) -> !one {
  %a = graph.matmul %x, %x : (!one, !one) -> !one
  %b = graph.matmul %a, %x : (!one, !one) -> !one
  %c = graph.matmul %b, %w : (!one, !two) -> !two
  %y = graph.matmul %c, %w transpose_b : (!two, !two) -> !one
  graph.return %y : !one
}

// Padding is not alive, in a callee's frame either.
// REMARK-DAG: the frame of @padded has 256 bytes, and at most 16 are alive at once
// REMARK-DAG: the frame of @caller has 512 bytes, and at most 32 are alive at once
// CHECK-LABEL: @caller(
// CHECK-SAME: memref<512xi8> {graph_rt.frame}
graph.func private @padded(%x: !tiny) -> !tiny {
  %a = graph.matmul %x, %x : (!tiny, !tiny) -> !tiny
  %y = graph.matmul %a, %x : (!tiny, !tiny) -> !tiny
  graph.return %y : !tiny
}
graph.func @caller(%x: !tiny) -> !tiny {
  %a = graph.call @padded(%x) : (!tiny) -> !tiny
  %y = graph.matmul %a, %x : (!tiny, !tiny) -> !tiny
  graph.return %y : !tiny
}
