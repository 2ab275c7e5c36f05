module attributes {graph_rt.target = "cuda"} {
  func.func @main(%arg0: memref<2x4x4x4xf32>, %arg1: memref<4x4x3x3xf32>, %arg2: memref<4xf32>, %arg3: memref<4x4xf32>, %arg4: memref<2x4x4x4xf16>, %arg5: memref<2x4x4x4xf16>, %arg6: memref<2x4x4x4xf32> {graph_rt.result}, %arg7: memref<4x4x3x3xf32> {graph_rt.result}, %arg8: memref<4x4xf32> {graph_rt.result}, %arg9: memref<2x4x4x4xf16> {graph_rt.result}, %arg10: memref<2x4x4x4xf16> {graph_rt.result}, %arg11: memref<2816xi8> {graph_rt.frame}) {
    graph_rt.call "cudnnConvolutionForward" {beta = 0 : i64, dilations = array<i64: 1, 1>, format = "NCHW", groups = 1 : i64, pads = array<i64: 1, 1, 1, 1>, strides = array<i64: 1, 1>} ins(%arg0, %arg1 : memref<2x4x4x4xf32>, memref<4x4x3x3xf32>) outs(%arg6 : memref<2x4x4x4xf32>)
    %c0 = arith.constant 0 : index
    %view = memref.view %arg11[%c0][] : memref<2816xi8> to memref<2x4x2x2xf32>
    graph_rt.call "cudnnPoolingForward" {beta = 0 : i64, format = "NCHW", kernel = array<i64: 2, 2>, pads = array<i64: 0, 0, 0, 0>, strides = array<i64: 2, 2>} ins(%arg6 : memref<2x4x4x4xf32>) outs(%view : memref<2x4x2x2xf32>)
    %c256 = arith.constant 256 : index
    %view_0 = memref.view %arg11[%c256][] : memref<2816xi8> to memref<2x4x4x4xf32>
    graph_rt.call "cudnnPoolingBackward" {beta = 0 : i64, format = "NCHW", kernel = array<i64: 2, 2>, pads = array<i64: 0, 0, 0, 0>, strides = array<i64: 2, 2>} ins(%arg6, %view, %view : memref<2x4x4x4xf32>, memref<2x4x2x2xf32>, memref<2x4x2x2xf32>) outs(%view_0 : memref<2x4x4x4xf32>)
    graph_rt.call "cudnnConvolutionBackwardData" {beta = 1 : i64, dilations = array<i64: 1, 1>, format = "NCHW", groups = 1 : i64, pads = array<i64: 1, 1, 1, 1>, strides = array<i64: 1, 1>} ins(%view_0, %arg1 : memref<2x4x4x4xf32>, memref<4x4x3x3xf32>) outs(%arg6 : memref<2x4x4x4xf32>)
    graph_rt.call "cudnnConvolutionBackwardFilter" {beta = 0 : i64, dilations = array<i64: 1, 1>, format = "NCHW", groups = 1 : i64, pads = array<i64: 1, 1, 1, 1>, strides = array<i64: 1, 1>} ins(%view_0, %arg0 : memref<2x4x4x4xf32>, memref<2x4x4x4xf32>) outs(%arg7 : memref<4x4x3x3xf32>)
    %c0_1 = arith.constant 0 : index
    %view_2 = memref.view %arg11[%c0_1][] : memref<2816xi8> to memref<4x4xf32>
    graph_rt.call "cublasGemmStridedBatchedEx" {beta = 0 : i64, transpose_a = 0 : i64, transpose_b = 1 : i64} ins(%arg3, %arg3 : memref<4x4xf32>, memref<4x4xf32>) outs(%view_2 : memref<4x4xf32>)
    graph_rt.call "cudnnSoftmaxForward" {axis = 1 : i64, log = 0 : i64} ins(%view_2 : memref<4x4xf32>) outs(%arg8 : memref<4x4xf32>)
    %c0_3 = arith.constant 0 : index
    %view_4 = memref.view %arg11[%c0_3][] : memref<2816xi8> to memref<4xf32>
    %c256_5 = arith.constant 256 : index
    %view_6 = memref.view %arg11[%c256_5][] : memref<2816xi8> to memref<4xf32>
    %c512 = arith.constant 512 : index
    %view_7 = memref.view %arg11[%c512][] : memref<2816xi8> to memref<4xf32>
    %c768 = arith.constant 768 : index
    %view_8 = memref.view %arg11[%c768][] : memref<2816xi8> to memref<4xf32>
    %c1024 = arith.constant 1024 : index
    %view_9 = memref.view %arg11[%c1024][] : memref<2816xi8> to memref<1536xi8>
    graph_rt.call "cudnnBatchNormalizationForwardTrainingEx" {add = 1 : i64, epsilon = 1.000000e-05 : f64, format = "NHWC", momentum = 1.000000e-01 : f64, relu = 1 : i64} ins(%arg4, %arg2, %arg2, %arg2, %arg2, %arg5 : memref<2x4x4x4xf16>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<2x4x4x4xf16>) outs(%arg9, %view_4, %view_6, %view_7, %view_8, %view_9 : memref<2x4x4x4xf16>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<1536xi8>)
    %c512_10 = arith.constant 512 : index
    %view_11 = memref.view %arg11[%c512_10][] : memref<2816xi8> to memref<4xf32>
    %c768_12 = arith.constant 768 : index
    %view_13 = memref.view %arg11[%c768_12][] : memref<2816xi8> to memref<4xf32>
    %c2560 = arith.constant 2560 : index
    %view_14 = memref.view %arg11[%c2560][] : memref<2816xi8> to memref<2x4x4x4xf16>
    graph_rt.call "cudnnBatchNormalizationBackwardEx" {add = 1 : i64, epsilon = 1.000000e-05 : f64, format = "NHWC", momentum = 1.000000e-01 : f64, relu = 1 : i64} ins(%arg5, %arg4, %arg2, %view_4, %view_6, %arg2, %view_9, %arg9 : memref<2x4x4x4xf16>, memref<2x4x4x4xf16>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<1536xi8>, memref<2x4x4x4xf16>) outs(%arg10, %view_11, %view_13, %view_14 : memref<2x4x4x4xf16>, memref<4xf32>, memref<4xf32>, memref<2x4x4x4xf16>)
    return
  }
}

