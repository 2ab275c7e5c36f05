#map = affine_map<(d0) -> ()>
#map1 = affine_map<(d0) -> (d0)>
#map2 = affine_map<(d0, d1) -> (d0, d1)>
#map3 = affine_map<(d0, d1) -> (d0)>
#map4 = affine_map<() -> ()>
#map5 = affine_map<(d0, d1) -> (d1)>
module {
  module {
    func.func @dynamic(%arg0: tensor<?x?xf32>, %arg1: tensor<4x2xf32>) -> tensor<?x2xf32> {
      %c0 = arith.constant 0 : index
      %dim = tensor.dim %arg0, %c0 : tensor<?x?xf32>
      %c1 = arith.constant 1 : index
      %dim_0 = tensor.dim %arg0, %c1 : tensor<?x?xf32>
      %0 = graph.relu %arg0 : tensor<?x?xf32>
      %c-4 = arith.constant -4 : index
      %1 = arith.addi %c-4, %dim_0 : index
      %c0_1 = arith.constant 0 : index
      %2 = arith.cmpi eq, %1, %c0_1 : index
      %c4 = arith.constant 4 : index
      %c2 = arith.constant 2 : index
      graph_rt.check %2, "'graph.matmul' op contracts dimensions of different sizes: tensor<?x?xf32> and tensor<?x?xf32>"(%dim, %dim_0, %c4, %c2)
      %3 = graph.matmul %0, %arg1 : (tensor<?x?xf32>, tensor<4x2xf32>) -> tensor<?x2xf32>
      graph_rt.sizes %arg0  [%dim, %dim_0]  : tensor<?x?xf32>
      graph_rt.sizes %0  [%dim, %dim_0]  : tensor<?x?xf32>
      graph_rt.sizes %3  [%dim, 2]  : tensor<?x2xf32>
      return %3 : tensor<?x2xf32>
    }
    func.func @slice(%arg0: tensor<8xf32>) -> tensor<3xf32> {
      %0 = graph.constant dense<1> : tensor<1xi64>
      %1 = graph.constant dense<7> : tensor<1xi64>
      %2 = graph.constant dense<2> : tensor<1xi64>
      %3 = graph.strided_slice %arg0, %0, %1, %2 : (tensor<8xf32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<3xf32>
      graph_rt.sizes %3  [3] positions [1, 2] : tensor<3xf32>
      return %3 : tensor<3xf32>
    }
  }
  module attributes {graph_rt.target = "cpu"} {
    func.func @main(%arg0: memref<4x4xf32>, %arg1: memref<?x4xf32>, %arg2: memref<1x64x2xf32>, %arg3: memref<4x4xf32> {graph_rt.result}, %arg4: memref<1x64x2xf32> {graph_rt.result}, %arg5: memref<i64> {graph_rt.result}, %arg6: memref<i64> {graph_rt.result}, %arg7: memref<512xi8> {graph_rt.frame}) -> (memref<?x2xi64> {graph_rt.result = 1 : i64}, memref<?xf32> {graph_rt.result = 2 : i64}) {
      %c0 = arith.constant 0 : index
      %dim = memref.dim %arg1, %c0 : memref<?x4xf32>
      graph_rt.init dnnl_matmul<beta = 0> ins [memref<?x4xf32>, memref<4x4xf32>] outs [memref<?x4xf32>] sizes(%dim, %dim)
      %c0_0 = arith.constant 0 : index
      %view = memref.view %arg7[%c0_0][] : memref<512xi8> to memref<4x4xf32>
      graph_rt.call all_reduce<op = 0, start = true, groups = [0, 1], group_count = 1, group_size = 2, reduction = max, agreed = "all_reduce_max_1", identity = 0, line = 6, column = 14> ins(%arg0 : memref<4x4xf32>) outs(%view : memref<4x4xf32>)
      graph_rt.call wait<op = 0> ins(%arg0 : memref<4x4xf32>) outs(%view : memref<4x4xf32>)
      %c256 = arith.constant 256 : index
      %view_1 = memref.view %arg7[%c256][] : memref<512xi8> to memref<4x2xf32>
      graph_rt.call reduce_scatter<op = 1, groups = [0, 1], group_count = 1, group_size = 2, reduction = sum, axis = 1, agreed = "reduce_scatter_1_sum", identity = 1, line = 8, column = 8> ins(%view : memref<4x4xf32>) outs(%view_1 : memref<4x2xf32>)
      %c0_2 = arith.constant 0 : index
      %view_3 = memref.view %arg7[%c0_2][] : memref<512xi8> to memref<4x4xf32>
      graph_rt.call neighbor_exchange<op = 2, groups = [0, 1], group_count = 1, group_size = 2, axis = 1, low = 1, high = 1, periodic = 1, agreed = "neighbor_exchange_1_1_1_1", identity = 2, line = 9, column = 8> ins(%view_1 : memref<4x2xf32>) outs(%view_3 : memref<4x4xf32>)
      %c256_4 = arith.constant 256 : index
      %view_5 = memref.view %arg7[%c256_4][] : memref<512xi8> to memref<4x4xf32>
      graph_rt.call broadcast<op = 3, groups = [0, 1], group_count = 1, group_size = 2, root = 1, agreed = "broadcast_1", identity = 3, line = 10, column = 8> ins(%view_3 : memref<4x4xf32>) outs(%view_5 : memref<4x4xf32>)
      graph_rt.call send<op = 4, groups = [0, 1, 1, 0], group_count = 2, group_size = 2, tag = 3, agreed = "send_3", identity = 4, line = 11, column = 3> ins(%view_5 : memref<4x4xf32>)
      graph_rt.call receive<op = 5, groups = [0, 1, 1, 0], group_count = 2, group_size = 2, tag = 3, agreed = "receive_3", identity = 5, line = 12, column = 8> outs(%arg3 : memref<4x4xf32>)
      %alloc = memref.alloc(%dim) : memref<?x4xf32>
      graph_rt.call dnnl_matmul<beta = 0> ins(%arg1, %arg3 : memref<?x4xf32>, memref<4x4xf32>) outs(%alloc : memref<?x4xf32>)
      %0 = graph_rt.produce non_zero(%alloc) : (memref<?x4xf32>) -> memref<?x2xi64>
      memref.dealloc %alloc : memref<?x4xf32>
      %reinterpret_cast = memref.reinterpret_cast %arg3 to offset: [0], sizes: [16], strides: [1] : memref<4x4xf32> to memref<16xf32>
      %1 = graph_rt.produce unique<first_seen = true>(%reinterpret_cast) : (memref<16xf32>) -> memref<?xf32>
      %c0_6 = arith.constant 0 : index
      %view_7 = memref.view %arg7[%c0_6][] : memref<512xi8> to memref<1x64xf32>
      graph_rt.call attention_forward<causal = true> ins(%arg2, %arg2, %arg2 : memref<1x64x2xf32>, memref<1x64x2xf32>, memref<1x64x2xf32>) outs(%arg4, %view_7 : memref<1x64x2xf32>, memref<1x64xf32>)
      graph_rt.call rank outs(%arg5 : memref<i64>)
      graph_rt.call next_seed outs(%arg6 : memref<i64>)
      return %0, %1 : memref<?x2xi64>, memref<?xf32>
    }
  }
  module attributes {graph_rt.target = "cuda"} {
    func.func @main(%arg0: memref<2x4x4x4xf32>, %arg1: memref<4x4x3x3xf32>, %arg2: memref<4xf32>, %arg3: memref<4x4xf32>, %arg4: memref<2x4x4x4xf16>, %arg5: memref<2x4x4x4xf16>, %arg6: memref<2x4x4x4xf32> {graph_rt.result}, %arg7: memref<4x4x3x3xf32> {graph_rt.result}, %arg8: memref<4x4xf32> {graph_rt.result}, %arg9: memref<2x4x4x4xf16> {graph_rt.result}, %arg10: memref<2x4x4x4xf16> {graph_rt.result}, %arg11: memref<2816xi8> {graph_rt.frame}) {
      graph_rt.call cudnnConvolutionForward<beta = 0, format = NCHW, strides = [1, 1], pads = [1, 1, 1, 1], dilations = [1, 1], groups = 1> ins(%arg0, %arg1 : memref<2x4x4x4xf32>, memref<4x4x3x3xf32>) outs(%arg6 : memref<2x4x4x4xf32>)
      %c0 = arith.constant 0 : index
      %view = memref.view %arg11[%c0][] : memref<2816xi8> to memref<2x4x2x2xf32>
      graph_rt.call cudnnPoolingForward<beta = 0, format = NCHW, kernel = [2, 2], strides = [2, 2], pads = [0, 0, 0, 0]> ins(%arg6 : memref<2x4x4x4xf32>) outs(%view : memref<2x4x2x2xf32>)
      %c256 = arith.constant 256 : index
      %view_0 = memref.view %arg11[%c256][] : memref<2816xi8> to memref<2x4x4x4xf32>
      graph_rt.call cudnnPoolingBackward<beta = 0, format = NCHW, kernel = [2, 2], strides = [2, 2], pads = [0, 0, 0, 0]> ins(%arg6, %view, %view : memref<2x4x4x4xf32>, memref<2x4x2x2xf32>, memref<2x4x2x2xf32>) outs(%view_0 : memref<2x4x4x4xf32>)
      graph_rt.call cudnnConvolutionBackwardData<beta = 1, format = NCHW, strides = [1, 1], pads = [1, 1, 1, 1], dilations = [1, 1], groups = 1> ins(%view_0, %arg1 : memref<2x4x4x4xf32>, memref<4x4x3x3xf32>) outs(%arg6 : memref<2x4x4x4xf32>)
      graph_rt.call cudnnConvolutionBackwardFilter<beta = 0, format = NCHW, strides = [1, 1], pads = [1, 1, 1, 1], dilations = [1, 1], groups = 1> ins(%view_0, %arg0 : memref<2x4x4x4xf32>, memref<2x4x4x4xf32>) outs(%arg7 : memref<4x4x3x3xf32>)
      %c0_1 = arith.constant 0 : index
      %view_2 = memref.view %arg11[%c0_1][] : memref<2816xi8> to memref<4x4xf32>
      graph_rt.call cublasGemmStridedBatchedEx<beta = 0, transpose_b = true> ins(%arg3, %arg3 : memref<4x4xf32>, memref<4x4xf32>) outs(%view_2 : memref<4x4xf32>)
      graph_rt.call cudnnSoftmaxForward<axis = 1> ins(%view_2 : memref<4x4xf32>) outs(%arg8 : memref<4x4xf32>)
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
      graph_rt.call cudnnBatchNormalizationForwardTrainingEx<format = NHWC, epsilon = 1.000000e-05 : f64, momentum = 1.000000e-01 : f64, add = true, relu = true> ins(%arg4, %arg2, %arg2, %arg2, %arg2, %arg5 : memref<2x4x4x4xf16>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<2x4x4x4xf16>) outs(%arg9, %view_4, %view_6, %view_7, %view_8, %view_9 : memref<2x4x4x4xf16>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<1536xi8>)
      %c512_10 = arith.constant 512 : index
      %view_11 = memref.view %arg11[%c512_10][] : memref<2816xi8> to memref<4xf32>
      %c768_12 = arith.constant 768 : index
      %view_13 = memref.view %arg11[%c768_12][] : memref<2816xi8> to memref<4xf32>
      %c2560 = arith.constant 2560 : index
      %view_14 = memref.view %arg11[%c2560][] : memref<2816xi8> to memref<2x4x4x4xf16>
      graph_rt.call cudnnBatchNormalizationBackwardEx<format = NHWC, epsilon = 1.000000e-05 : f64, momentum = 1.000000e-01 : f64, add = true, relu = true> ins(%arg5, %arg4, %arg2, %view_4, %view_6, %arg2, %view_9, %arg9 : memref<2x4x4x4xf16>, memref<2x4x4x4xf16>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<1536xi8>, memref<2x4x4x4xf16>) outs(%arg10, %view_11, %view_13, %view_14 : memref<2x4x4x4xf16>, memref<4xf32>, memref<4xf32>, memref<2x4x4x4xf16>)
      return
    }
  }
  module {
    func.func @main(%arg0: memref<4x4xf32>) {
      graph_rt.call foreign<name = "Log", attrs = "{}", infer = true> ins(%arg0 : memref<4x4xf32>) outs(%arg0 : memref<4x4xf32>)
      graph_rt.call attention_forward<> ins(%arg0, %arg0, %arg0 : memref<4x4xf32>, memref<4x4xf32>, memref<4x4xf32>) outs(%arg0, %arg0 : memref<4x4xf32>, memref<4x4xf32>)
      graph_rt.call cudnnBatchNormalizationBackward<format = NCHW> ins(%arg0, %arg0, %arg0, %arg0, %arg0 : memref<4x4xf32>, memref<4x4xf32>, memref<4x4xf32>, memref<4x4xf32>, memref<4x4xf32>) outs(%arg0, %arg0, %arg0 : memref<4x4xf32>, memref<4x4xf32>, memref<4x4xf32>)
      graph_rt.call mark<label = 3>
      return
    }
  }
  module {
    func.func @rows(%arg0: tensor<512x64xf32>) -> tensor<512xf32> {
      %cst = arith.constant 0.000000e+00 : f32
      %0 = tensor.empty() : tensor<512xf32>
      %1 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel"]} ins(%cst : f32) outs(%0 : tensor<512xf32>) {
      ^bb0(%in: f32, %out: f32):
        linalg.yield %in : f32
      } -> tensor<512xf32>
      %2 = tensor.empty() : tensor<512xf32>
      %3 = linalg.generic {indexing_maps = [#map2, #map3], iterator_types = ["parallel", "reduction"]} ins(%arg0 : tensor<512x64xf32>) outs(%2 : tensor<512xf32>) {
      ^bb0(%in: f32, %out: f32):
        %7 = graph_rt.combine addf %in : f32
        linalg.yield %7 : f32
      } -> tensor<512xf32>
      %4 = tensor.empty() : tensor<512xf32>
      %5 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel"]} ins(%1, %3 : tensor<512xf32>, tensor<512xf32>) outs(%4 : tensor<512xf32>) {
      ^bb0(%in: f32, %in_0: f32, %out: f32):
        %7 = arith.addf %in, %in_0 : f32
        linalg.yield %7 : f32
      } -> tensor<512xf32>
      %6 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%5 : tensor<512xf32>) outs(%0 : tensor<512xf32>) {
      ^bb0(%in: f32, %out: f32):
        %7 = math.sqrt %in : f32
        linalg.yield %7 : f32
      } -> tensor<512xf32>
      return %6 : tensor<512xf32>
    }
    func.func @long(%arg0: tensor<1048576xf32>) -> tensor<f32> {
      %cst = arith.constant 0.000000e+00 : f32
      %0 = tensor.empty() : tensor<f32>
      %1 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = []} ins(%cst : f32) outs(%0 : tensor<f32>) {
      ^bb0(%in: f32, %out: f32):
        linalg.yield %in : f32
      } -> tensor<f32>
      %2 = tensor.empty() : tensor<f32>
      %3 = tensor.empty() : tensor<256xf32>
      %4 = linalg.generic {indexing_maps = [#map5, #map3], iterator_types = ["parallel", "reduction"]} ins(%arg0 : tensor<1048576xf32>) outs(%3 : tensor<256xf32>) {
      ^bb0(%in: f32, %out: f32):
        %8 = linalg.index 0 : index
        %9 = graph_rt.combine addf %in part %8 of 256 : f32
        linalg.yield %9 : f32
      } -> tensor<256xf32>
      %5 = linalg.generic {indexing_maps = [#map1, #map], iterator_types = ["reduction"]} ins(%4 : tensor<256xf32>) outs(%2 : tensor<f32>) {
      ^bb0(%in: f32, %out: f32):
        %8 = graph_rt.combine addf %in : f32
        linalg.yield %8 : f32
      } -> tensor<f32>
      %6 = tensor.empty() : tensor<f32>
      %7 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = []} ins(%1, %5 : tensor<f32>, tensor<f32>) outs(%6 : tensor<f32>) {
      ^bb0(%in: f32, %in_0: f32, %out: f32):
        %8 = arith.addf %in, %in_0 : f32
        linalg.yield %8 : f32
      } -> tensor<f32>
      return %7 : tensor<f32>
    }
  }
}

