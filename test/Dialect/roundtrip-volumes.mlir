// RUN: graph-opt %s --mlir-print-op-generic | graph-opt | graph-opt | FileCheck %s

// CHECK: graph.conv3d %arg0, %arg1 strides [1, 2, 1] pads [0, 0, 1, 0, 0, 0] dilations [1, 1, 2] groups 2 :
// CHECK: graph.conv3d_backprop_input %0, %arg1, %{{.*}} acc %arg0 strides [1, 2, 1] pads [0, 0, 1, 0, 0, 0] dilations [1, 1, 2] groups 2 :
// CHECK: graph.conv3d_backprop_filter %0, %arg0, %{{.*}} strides [1, 2, 1] pads [0, 0, 1, 0, 0, 0] dilations [1, 1, 2] groups 2 :
// CHECK: graph.conv3d %arg2, %arg3 format NDHWC :
!x = tensor<1x4x5x6x7xf32>
!w = tensor<6x2x2x3x3xf32>
!y = tensor<1x6x4x3x3xf32>
!sizes = tensor<5xi64>
graph.func @volumes(%x: !x, %w: !w, %last: tensor<?x5x6x7x2xbf16>, %filter: tensor<3x1x1x1x2xbf16>)
    -> (!x, !w, tensor<?x5x6x7x3xbf16>) {
  %y = graph.conv3d %x, %w strides [1, 2, 1] pads [0, 0, 1, 0, 0, 0] dilations [1, 1, 2] groups 2 : (!x, !w) -> !y
  %xs = graph.constant dense<[1, 4, 5, 6, 7]> : !sizes
  %dx = graph.conv3d_backprop_input %y, %w, %xs acc %x strides [1, 2, 1] pads [0, 0, 1, 0, 0, 0] dilations [1, 1, 2] groups 2 : (!y, !w, !sizes, !x) -> !x
  %ws = graph.constant dense<[6, 2, 2, 3, 3]> : !sizes
  %dw = graph.conv3d_backprop_filter %y, %x, %ws strides [1, 2, 1] pads [0, 0, 1, 0, 0, 0] dilations [1, 1, 2] groups 2 : (!y, !x, !sizes) -> !w
  %z = graph.conv3d %last, %filter format NDHWC : (tensor<?x5x6x7x2xbf16>, tensor<3x1x1x1x2xbf16>) -> tensor<?x5x6x7x3xbf16>
  graph.return %dx, %dw, %z : !x, !w, tensor<?x5x6x7x3xbf16>
}
