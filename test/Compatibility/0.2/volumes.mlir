module {
  graph.func @volumes(%arg0: tensor<1x4x5x6x7xf32>, %arg1: tensor<6x2x2x3x3xf32>, %arg2: tensor<?x5x6x7x2xbf16>, %arg3: tensor<3x1x1x1x2xbf16>) -> (tensor<1x4x5x6x7xf32>, tensor<6x2x2x3x3xf32>, tensor<?x5x6x7x3xbf16>) {
    %0 = graph.conv3d %arg0, %arg1 strides [1, 2, 1] pads [0, 0, 1, 0, 0, 0] dilations [1, 1, 2] groups 2 : (tensor<1x4x5x6x7xf32>, tensor<6x2x2x3x3xf32>) -> tensor<1x6x4x3x3xf32>
    %1 = graph.constant dense<[1, 4, 5, 6, 7]> : tensor<5xi64>
    %2 = graph.conv3d_backprop_input %0, %arg1, %1 acc %arg0 strides [1, 2, 1] pads [0, 0, 1, 0, 0, 0] dilations [1, 1, 2] groups 2 : (tensor<1x6x4x3x3xf32>, tensor<6x2x2x3x3xf32>, tensor<5xi64>, tensor<1x4x5x6x7xf32>) -> tensor<1x4x5x6x7xf32>
    %3 = graph.constant dense<[6, 2, 2, 3, 3]> : tensor<5xi64>
    %4 = graph.conv3d_backprop_filter %0, %arg0, %3 strides [1, 2, 1] pads [0, 0, 1, 0, 0, 0] dilations [1, 1, 2] groups 2 : (tensor<1x6x4x3x3xf32>, tensor<1x4x5x6x7xf32>, tensor<5xi64>) -> tensor<6x2x2x3x3xf32>
    %5 = graph.conv3d %arg2, %arg3 format NDHWC : (tensor<?x5x6x7x2xbf16>, tensor<3x1x1x1x2xbf16>) -> tensor<?x5x6x7x3xbf16>
    graph.return %2, %4, %5 : tensor<1x4x5x6x7xf32>, tensor<6x2x2x3x3xf32>, tensor<?x5x6x7x3xbf16>
  }
}

