// Routines are prepared for the sizes of a run, and shapes known only after a
// launch come back from the device.
// REQUIRES: cuda
// RUN: %check_on_stand_in %s --rtol=1e-5 --dynamic-size=1
// RUN: %check_on_stand_in %s --rtol=1e-5 --dynamic-size=5 --check=graph-optimize
// RUN: graph-opt %s --graph-optimize --convert-graph-to-cudnn | FileCheck %s
// RUN: graph-run %s --target=cuda --emit-library=%t.so

// CHECK: graph_rt.init cudnnConvolutionBackwardData
// CHECK: graph_rt.call cudnnConvolutionBackwardData<beta = 0
// CHECK: graph_rt.call cudnnConvolutionBackwardData<beta = 1
// CHECK: graph_rt.produce masked_select
!x = tensor<?x2x?x?xf32>
!w = tensor<2x2x3x3xf32>
!sizes = tensor<4xi64>
graph.func @main(%x: !x, %w: !w) -> (!x, !w, tensor<?xf32>) {
  %y = graph.conv2d %x, %w pads [1, 1, 1, 1] : (!x, !w) -> !x
  %pooled = graph.max_pool %y kernel [3, 3] pads [1, 1, 1, 1] : (!x) -> !x
  %image = graph.shape %x : (!x) -> !sizes
  %filter = graph.constant dense<[2, 2, 3, 3]> : !sizes
  %a = graph.conv2d_backprop_input %y, %w, %image pads [1, 1, 1, 1] : (!x, !w, !sizes) -> !x
  %b = graph.conv2d_backprop_input %pooled, %w, %image pads [1, 1, 1, 1] : (!x, !w, !sizes) -> !x
  %dx = graph.add %a, %b : !x
  %dw = graph.conv2d_backprop_filter %y, %x, %filter pads [1, 1, 1, 1] : (!x, !x, !sizes) -> !w
  %zero = graph.constant dense<0.0> : tensor<f32>
  %mask = graph.compare gt %x, %zero : (!x, tensor<f32>) -> tensor<?x2x?x?xi1>
  %kept = graph.masked_select %dx, %mask : (!x, tensor<?x2x?x?xi1>) -> tensor<?xf32>
  graph.return %dx, %dw, %kept : !x, !w, tensor<?xf32>
}
