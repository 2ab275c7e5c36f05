// RUN: graph-opt %s --split-input-file --cudnn-inplace-aggregate --convert-graph-to-cudnn | FileCheck %s --check-prefixes=CHECK,CUDNN
// RUN: graph-opt %s --split-input-file --cudnn-inplace-aggregate --convert-graph-to-dnnl | FileCheck %s
// RUN: mlir-opt %load_plugin %s --split-input-file --pass-pipeline='builtin.module(cudnn-inplace-aggregate,convert-graph-to-cudnn)' | FileCheck %s --check-prefixes=CHECK,CUDNN
// RUN: graph-opt %s --split-input-file --convert-graph-to-cudnn --remarks-filter=convert-graph-to-cudnn 2>&1 >/dev/null | FileCheck %s --check-prefix=REMARK

// A group is one buffer, here the result's own, and no add runs.
// CHECK-LABEL: func.func @group
// CHECK-SAME:    %[[DX:arg[0-9]+]]: memref<2x5x5x4xf32> {graph_rt.result})
// CHECK-NEXT:    graph_rt.call {{.*}}<beta = 0{{.*}} outs(%[[DX]] :
// CUDNN-NEXT:    graph_rt.call cudnnConvolutionBackwardData<beta = 1{{.*}} outs(%[[DX]] :
// CHECK-NOT:     arith.addf
// CHECK:         return
!x = tensor<2x5x5x4xf32>
!w = tensor<4x1x1x4xf32>
graph.func @group(%a: !x, %b: !x, %w: !w) -> !x {
  %sizes = graph.constant dense<[2, 5, 5, 4]> : tensor<4xi64>
  %0 = graph.conv2d_backprop_input %a, %w, %sizes format NHWC : (!x, !w, tensor<4xi64>) -> !x
  %1 = graph.conv2d_backprop_input %b, %w, %sizes format NHWC : (!x, !w, tensor<4xi64>) -> !x
  %2 = graph.add %0, %1 : !x
  graph.return %2 : !x
}

// -----

// CHECK-LABEL: func.func @accumulators_that_must_survive
// CHECK:         memref.copy %arg0, %[[FIRST:[a-z_0-9]+]]
// CHECK-NEXT:    graph_rt.call {{.*}}<beta = 1{{.*}} outs(%[[FIRST]] :
// CHECK:         memref.copy %[[FIRST]], %[[SECOND:[a-z_0-9]+]]
// CHECK-NEXT:    graph_rt.call {{.*}}<beta = 1{{.*}} outs(%[[SECOND]] :
// CHECK:         memref.copy %[[SECOND]], %[[THIRD:[a-z_0-9]+]]
// CHECK-NEXT:    graph_rt.call {{.*}}<beta = 1{{.*}} outs(%[[THIRD]] :
// REMARK: because it belongs to the caller
// REMARK: because it is read again later
// REMARK: because the same op also reads it
!m = tensor<4x4xf32>
graph.func @accumulators_that_must_survive(%input: !m, %a: !m) -> (!m, !m) {
  %0 = graph.matmul %a, %a acc %input : (!m, !m, !m) -> !m
  %1 = graph.matmul %a, %a acc %0 : (!m, !m, !m) -> !m
  %2 = graph.matmul %1, %a acc %1 : (!m, !m, !m) -> !m
  graph.return %0, %2 : !m, !m
}

// -----

// Three values of 1 KiB in a chain share two places; pointwise ops fuse, and
// write over their input.
// CHECK-LABEL: func.func @frame
// CHECK-SAME:    memref<2048xi8> {graph_rt.frame}
// CHECK:         linalg.generic {{.*}} ins(%[[SAME:[a-z_0-9]+]] : {{.*}} outs(%[[SAME]] :
// CHECK:           arith.negf
// CHECK:           math.exp
// CHECK-NOT:     linalg.generic
!m = tensor<16x16xf32>
graph.func @frame(%a: !m) -> !m {
  %0 = graph.matmul %a, %a : (!m, !m) -> !m
  %1 = graph.neg %0 : !m
  %2 = graph.exp %1 : !m
  %3 = graph.matmul %2, %a : (!m, !m) -> !m
  %4 = graph.matmul %3, %a : (!m, !m) -> !m
  %5 = graph.matmul %4, %a : (!m, !m) -> !m
  graph.return %5 : !m
}
