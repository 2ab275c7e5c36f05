#map = affine_map<(d0) -> ()>
#map1 = affine_map<(d0) -> (d0)>
#map2 = affine_map<(d0, d1) -> (d0, d1)>
#map3 = affine_map<(d0, d1) -> (d0)>
#map4 = affine_map<() -> ()>
#map5 = affine_map<(d0, d1) -> (d1)>
"builtin.module"() ({
  "builtin.module"() ({
    "func.func"() <{function_type = (tensor<?x?xf32>, tensor<4x2xf32>) -> tensor<?x2xf32>, sym_name = "dynamic"}> ({
    ^bb0(%arg42: tensor<?x?xf32>, %arg43: tensor<4x2xf32>):
      %66 = "arith.constant"() <{value = 0 : index}> : () -> index
      %67 = "tensor.dim"(%arg42, %66) : (tensor<?x?xf32>, index) -> index
      %68 = "arith.constant"() <{value = 1 : index}> : () -> index
      %69 = "tensor.dim"(%arg42, %68) : (tensor<?x?xf32>, index) -> index
      %70 = "graph.relu"(%arg42) : (tensor<?x?xf32>) -> tensor<?x?xf32>
      %71 = "arith.constant"() <{value = -4 : index}> : () -> index
      %72 = "arith.addi"(%71, %69) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
      %73 = "arith.constant"() <{value = 0 : index}> : () -> index
      %74 = "arith.cmpi"(%72, %73) <{predicate = 0 : i64}> : (index, index) -> i1
      %75 = "arith.constant"() <{value = 4 : index}> : () -> index
      %76 = "arith.constant"() <{value = 2 : index}> : () -> index
      "graph_rt.check"(%74, %67, %69, %75, %76) <{message = "'graph.matmul' op contracts dimensions of different sizes: tensor<?x?xf32> and tensor<?x?xf32>"}> : (i1, index, index, index, index) -> ()
      %77 = "graph.matmul"(%70, %arg43) : (tensor<?x?xf32>, tensor<4x2xf32>) -> tensor<?x2xf32>
      "graph_rt.sizes"(%arg42, %67, %69) <{operandSegmentSizes = array<i32: 1, 2, 0>, static_sizes = array<i64: -9223372036854775808, -9223372036854775808>}> : (tensor<?x?xf32>, index, index) -> ()
      "graph_rt.sizes"(%70, %67, %69) <{operandSegmentSizes = array<i32: 1, 2, 0>, static_sizes = array<i64: -9223372036854775808, -9223372036854775808>}> : (tensor<?x?xf32>, index, index) -> ()
      "graph_rt.sizes"(%77, %67) <{operandSegmentSizes = array<i32: 1, 1, 0>, static_sizes = array<i64: -9223372036854775808, 2>}> : (tensor<?x2xf32>, index) -> ()
      "func.return"(%77) : (tensor<?x2xf32>) -> ()
    }) : () -> ()
    "func.func"() <{function_type = (tensor<8xf32>) -> tensor<3xf32>, sym_name = "slice"}> ({
    ^bb0(%arg41: tensor<8xf32>):
      %62 = "graph.constant"() <{value = dense<1> : tensor<1xi64>}> : () -> tensor<1xi64>
      %63 = "graph.constant"() <{value = dense<7> : tensor<1xi64>}> : () -> tensor<1xi64>
      %64 = "graph.constant"() <{value = dense<2> : tensor<1xi64>}> : () -> tensor<1xi64>
      %65 = "graph.strided_slice"(%arg41, %62, %63, %64) : (tensor<8xf32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<3xf32>
      "graph_rt.sizes"(%65) <{operandSegmentSizes = array<i32: 1, 0, 0>, static_positions = array<i64: 1, 2>, static_sizes = array<i64: 3>}> : (tensor<3xf32>) -> ()
      "func.return"(%65) : (tensor<3xf32>) -> ()
    }) : () -> ()
  }) : () -> ()
  "builtin.module"() ({
    "func.func"() <{arg_attrs = [{}, {}, {}, {graph_rt.result}, {graph_rt.result}, {graph_rt.result}, {graph_rt.result}, {graph_rt.frame}], function_type = (memref<4x4xf32>, memref<?x4xf32>, memref<1x64x2xf32>, memref<4x4xf32>, memref<1x64x2xf32>, memref<i64>, memref<i64>, memref<512xi8>) -> (memref<?x2xi64>, memref<?xf32>), res_attrs = [{graph_rt.result = 1 : i64}, {graph_rt.result = 2 : i64}], sym_name = "main"}> ({
    ^bb0(%arg33: memref<4x4xf32>, %arg34: memref<?x4xf32>, %arg35: memref<1x64x2xf32>, %arg36: memref<4x4xf32>, %arg37: memref<1x64x2xf32>, %arg38: memref<i64>, %arg39: memref<i64>, %arg40: memref<512xi8>):
      %46 = "arith.constant"() <{value = 0 : index}> : () -> index
      %47 = "memref.dim"(%arg34, %46) : (memref<?x4xf32>, index) -> index
      "graph_rt.init"(%47, %47) <{input_types = [memref<?x4xf32>, memref<4x4xf32>], options = #graph_rt.matmul<beta = 0>, output_types = [memref<?x4xf32>], routine = "dnnl_matmul"}> : (index, index) -> ()
      %48 = "arith.constant"() <{value = 0 : index}> : () -> index
      %49 = "memref.view"(%arg40, %48) : (memref<512xi8>, index) -> memref<4x4xf32>
      "graph_rt.call"(%arg33, %49) <{operandSegmentSizes = array<i32: 1, 1>, options = #graph_rt.collective<op = 0, start = true, groups = [0, 1], group_count = 1, group_size = 2, reduction = max, agreed = "all_reduce_max_1", identity = 0, line = 6, column = 14>, routine = "all_reduce"}> : (memref<4x4xf32>, memref<4x4xf32>) -> ()
      "graph_rt.call"(%arg33, %49) <{operandSegmentSizes = array<i32: 1, 1>, options = #graph_rt.wait<op = 0>, routine = "wait"}> : (memref<4x4xf32>, memref<4x4xf32>) -> ()
      %50 = "arith.constant"() <{value = 256 : index}> : () -> index
      %51 = "memref.view"(%arg40, %50) : (memref<512xi8>, index) -> memref<4x2xf32>
      "graph_rt.call"(%49, %51) <{operandSegmentSizes = array<i32: 1, 1>, options = #graph_rt.collective<op = 1, groups = [0, 1], group_count = 1, group_size = 2, reduction = sum, axis = 1, agreed = "reduce_scatter_1_sum", identity = 1, line = 8, column = 8>, routine = "reduce_scatter"}> : (memref<4x4xf32>, memref<4x2xf32>) -> ()
      %52 = "arith.constant"() <{value = 0 : index}> : () -> index
      %53 = "memref.view"(%arg40, %52) : (memref<512xi8>, index) -> memref<4x4xf32>
      "graph_rt.call"(%51, %53) <{operandSegmentSizes = array<i32: 1, 1>, options = #graph_rt.collective<op = 2, groups = [0, 1], group_count = 1, group_size = 2, axis = 1, low = 1, high = 1, periodic = 1, agreed = "neighbor_exchange_1_1_1_1", identity = 2, line = 9, column = 8>, routine = "neighbor_exchange"}> : (memref<4x2xf32>, memref<4x4xf32>) -> ()
      %54 = "arith.constant"() <{value = 256 : index}> : () -> index
      %55 = "memref.view"(%arg40, %54) : (memref<512xi8>, index) -> memref<4x4xf32>
      "graph_rt.call"(%53, %55) <{operandSegmentSizes = array<i32: 1, 1>, options = #graph_rt.collective<op = 3, groups = [0, 1], group_count = 1, group_size = 2, root = 1, agreed = "broadcast_1", identity = 3, line = 10, column = 8>, routine = "broadcast"}> : (memref<4x4xf32>, memref<4x4xf32>) -> ()
      "graph_rt.call"(%55) <{operandSegmentSizes = array<i32: 1, 0>, options = #graph_rt.collective<op = 4, groups = [0, 1, 1, 0], group_count = 2, group_size = 2, tag = 3, agreed = "send_3", identity = 4, line = 11, column = 3>, routine = "send"}> : (memref<4x4xf32>) -> ()
      "graph_rt.call"(%arg36) <{operandSegmentSizes = array<i32: 0, 1>, options = #graph_rt.collective<op = 5, groups = [0, 1, 1, 0], group_count = 2, group_size = 2, tag = 3, agreed = "receive_3", identity = 5, line = 12, column = 8>, routine = "receive"}> : (memref<4x4xf32>) -> ()
      %56 = "memref.alloc"(%47) <{operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<?x4xf32>
      "graph_rt.call"(%arg34, %arg36, %56) <{operandSegmentSizes = array<i32: 2, 1>, options = #graph_rt.matmul<beta = 0>, routine = "dnnl_matmul"}> : (memref<?x4xf32>, memref<4x4xf32>, memref<?x4xf32>) -> ()
      %57 = "graph_rt.produce"(%56) <{options = #graph_rt.none, routine = "non_zero"}> : (memref<?x4xf32>) -> memref<?x2xi64>
      "memref.dealloc"(%56) : (memref<?x4xf32>) -> ()
      %58 = "memref.reinterpret_cast"(%arg36) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 16>, static_strides = array<i64: 1>}> : (memref<4x4xf32>) -> memref<16xf32>
      %59 = "graph_rt.produce"(%58) <{options = #graph_rt.unique<first_seen = true>, routine = "unique"}> : (memref<16xf32>) -> memref<?xf32>
      %60 = "arith.constant"() <{value = 0 : index}> : () -> index
      %61 = "memref.view"(%arg40, %60) : (memref<512xi8>, index) -> memref<1x64xf32>
      "graph_rt.call"(%arg35, %arg35, %arg35, %arg37, %61) <{operandSegmentSizes = array<i32: 3, 2>, options = #graph_rt.attention<causal = true>, routine = "attention_forward"}> : (memref<1x64x2xf32>, memref<1x64x2xf32>, memref<1x64x2xf32>, memref<1x64x2xf32>, memref<1x64xf32>) -> ()
      "graph_rt.call"(%arg38) <{operandSegmentSizes = array<i32: 0, 1>, options = #graph_rt.none, routine = "rank"}> : (memref<i64>) -> ()
      "graph_rt.call"(%arg39) <{operandSegmentSizes = array<i32: 0, 1>, options = #graph_rt.none, routine = "next_seed"}> : (memref<i64>) -> ()
      "func.return"(%57, %59) : (memref<?x2xi64>, memref<?xf32>) -> ()
    }) : () -> ()
  }) {graph_rt.target = "cpu"} : () -> ()
  "builtin.module"() ({
    "func.func"() <{arg_attrs = [{}, {}, {}, {}, {}, {}, {graph_rt.result}, {graph_rt.result}, {graph_rt.result}, {graph_rt.result}, {graph_rt.result}, {graph_rt.frame}], function_type = (memref<2x4x4x4xf32>, memref<4x4x3x3xf32>, memref<4xf32>, memref<4x4xf32>, memref<2x4x4x4xf16>, memref<2x4x4x4xf16>, memref<2x4x4x4xf32>, memref<4x4x3x3xf32>, memref<4x4xf32>, memref<2x4x4x4xf16>, memref<2x4x4x4xf16>, memref<2816xi8>) -> (), sym_name = "main"}> ({
    ^bb0(%arg21: memref<2x4x4x4xf32>, %arg22: memref<4x4x3x3xf32>, %arg23: memref<4xf32>, %arg24: memref<4x4xf32>, %arg25: memref<2x4x4x4xf16>, %arg26: memref<2x4x4x4xf16>, %arg27: memref<2x4x4x4xf32>, %arg28: memref<4x4x3x3xf32>, %arg29: memref<4x4xf32>, %arg30: memref<2x4x4x4xf16>, %arg31: memref<2x4x4x4xf16>, %arg32: memref<2816xi8>):
      "graph_rt.call"(%arg21, %arg22, %arg27) <{operandSegmentSizes = array<i32: 2, 1>, options = #graph_rt.convolution<beta = 0, format = NCHW, strides = [1, 1], pads = [1, 1, 1, 1], dilations = [1, 1], groups = 1>, routine = "cudnnConvolutionForward"}> : (memref<2x4x4x4xf32>, memref<4x4x3x3xf32>, memref<2x4x4x4xf32>) -> ()
      %24 = "arith.constant"() <{value = 0 : index}> : () -> index
      %25 = "memref.view"(%arg32, %24) : (memref<2816xi8>, index) -> memref<2x4x2x2xf32>
      "graph_rt.call"(%arg27, %25) <{operandSegmentSizes = array<i32: 1, 1>, options = #graph_rt.pooling<beta = 0, format = NCHW, kernel = [2, 2], strides = [2, 2], pads = [0, 0, 0, 0]>, routine = "cudnnPoolingForward"}> : (memref<2x4x4x4xf32>, memref<2x4x2x2xf32>) -> ()
      %26 = "arith.constant"() <{value = 256 : index}> : () -> index
      %27 = "memref.view"(%arg32, %26) : (memref<2816xi8>, index) -> memref<2x4x4x4xf32>
      "graph_rt.call"(%arg27, %25, %25, %27) <{operandSegmentSizes = array<i32: 3, 1>, options = #graph_rt.pooling<beta = 0, format = NCHW, kernel = [2, 2], strides = [2, 2], pads = [0, 0, 0, 0]>, routine = "cudnnPoolingBackward"}> : (memref<2x4x4x4xf32>, memref<2x4x2x2xf32>, memref<2x4x2x2xf32>, memref<2x4x4x4xf32>) -> ()
      "graph_rt.call"(%27, %arg22, %arg27) <{operandSegmentSizes = array<i32: 2, 1>, options = #graph_rt.convolution<beta = 1, format = NCHW, strides = [1, 1], pads = [1, 1, 1, 1], dilations = [1, 1], groups = 1>, routine = "cudnnConvolutionBackwardData"}> : (memref<2x4x4x4xf32>, memref<4x4x3x3xf32>, memref<2x4x4x4xf32>) -> ()
      "graph_rt.call"(%27, %arg21, %arg28) <{operandSegmentSizes = array<i32: 2, 1>, options = #graph_rt.convolution<beta = 0, format = NCHW, strides = [1, 1], pads = [1, 1, 1, 1], dilations = [1, 1], groups = 1>, routine = "cudnnConvolutionBackwardFilter"}> : (memref<2x4x4x4xf32>, memref<2x4x4x4xf32>, memref<4x4x3x3xf32>) -> ()
      %28 = "arith.constant"() <{value = 0 : index}> : () -> index
      %29 = "memref.view"(%arg32, %28) : (memref<2816xi8>, index) -> memref<4x4xf32>
      "graph_rt.call"(%arg24, %arg24, %29) <{operandSegmentSizes = array<i32: 2, 1>, options = #graph_rt.matmul<beta = 0, transpose_b = true>, routine = "cublasGemmStridedBatchedEx"}> : (memref<4x4xf32>, memref<4x4xf32>, memref<4x4xf32>) -> ()
      "graph_rt.call"(%29, %arg29) <{operandSegmentSizes = array<i32: 1, 1>, options = #graph_rt.softmax<axis = 1>, routine = "cudnnSoftmaxForward"}> : (memref<4x4xf32>, memref<4x4xf32>) -> ()
      %30 = "arith.constant"() <{value = 0 : index}> : () -> index
      %31 = "memref.view"(%arg32, %30) : (memref<2816xi8>, index) -> memref<4xf32>
      %32 = "arith.constant"() <{value = 256 : index}> : () -> index
      %33 = "memref.view"(%arg32, %32) : (memref<2816xi8>, index) -> memref<4xf32>
      %34 = "arith.constant"() <{value = 512 : index}> : () -> index
      %35 = "memref.view"(%arg32, %34) : (memref<2816xi8>, index) -> memref<4xf32>
      %36 = "arith.constant"() <{value = 768 : index}> : () -> index
      %37 = "memref.view"(%arg32, %36) : (memref<2816xi8>, index) -> memref<4xf32>
      %38 = "arith.constant"() <{value = 1024 : index}> : () -> index
      %39 = "memref.view"(%arg32, %38) : (memref<2816xi8>, index) -> memref<1536xi8>
      "graph_rt.call"(%arg25, %arg23, %arg23, %arg23, %arg23, %arg26, %arg30, %31, %33, %35, %37, %39) <{operandSegmentSizes = array<i32: 6, 6>, options = #graph_rt.fused_batch_norm<format = NHWC, epsilon = 1.000000e-05 : f64, momentum = 1.000000e-01 : f64, add = true, relu = true>, routine = "cudnnBatchNormalizationForwardTrainingEx"}> : (memref<2x4x4x4xf16>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<2x4x4x4xf16>, memref<2x4x4x4xf16>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<1536xi8>) -> ()
      %40 = "arith.constant"() <{value = 512 : index}> : () -> index
      %41 = "memref.view"(%arg32, %40) : (memref<2816xi8>, index) -> memref<4xf32>
      %42 = "arith.constant"() <{value = 768 : index}> : () -> index
      %43 = "memref.view"(%arg32, %42) : (memref<2816xi8>, index) -> memref<4xf32>
      %44 = "arith.constant"() <{value = 2560 : index}> : () -> index
      %45 = "memref.view"(%arg32, %44) : (memref<2816xi8>, index) -> memref<2x4x4x4xf16>
      "graph_rt.call"(%arg26, %arg25, %arg23, %31, %33, %arg23, %39, %arg30, %arg31, %41, %43, %45) <{operandSegmentSizes = array<i32: 8, 4>, options = #graph_rt.fused_batch_norm<format = NHWC, epsilon = 1.000000e-05 : f64, momentum = 1.000000e-01 : f64, add = true, relu = true>, routine = "cudnnBatchNormalizationBackwardEx"}> : (memref<2x4x4x4xf16>, memref<2x4x4x4xf16>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<1536xi8>, memref<2x4x4x4xf16>, memref<2x4x4x4xf16>, memref<4xf32>, memref<4xf32>, memref<2x4x4x4xf16>) -> ()
      "func.return"() : () -> ()
    }) : () -> ()
  }) {graph_rt.target = "cuda"} : () -> ()
  "builtin.module"() ({
    "func.func"() <{function_type = (memref<4x4xf32>) -> (), sym_name = "main"}> ({
    ^bb0(%arg20: memref<4x4xf32>):
      "graph_rt.call"(%arg20, %arg20) <{operandSegmentSizes = array<i32: 1, 1>, options = #graph_rt.foreign<name = "Log", attrs = "{}", infer = true>, routine = "foreign"}> : (memref<4x4xf32>, memref<4x4xf32>) -> ()
      "graph_rt.call"(%arg20, %arg20, %arg20, %arg20, %arg20) <{operandSegmentSizes = array<i32: 3, 2>, options = #graph_rt.attention<>, routine = "attention_forward"}> : (memref<4x4xf32>, memref<4x4xf32>, memref<4x4xf32>, memref<4x4xf32>, memref<4x4xf32>) -> ()
      "graph_rt.call"(%arg20, %arg20, %arg20, %arg20, %arg20, %arg20, %arg20, %arg20) <{operandSegmentSizes = array<i32: 5, 3>, options = #graph_rt.batch_norm_grad<format = NCHW>, routine = "cudnnBatchNormalizationBackward"}> : (memref<4x4xf32>, memref<4x4xf32>, memref<4x4xf32>, memref<4x4xf32>, memref<4x4xf32>, memref<4x4xf32>, memref<4x4xf32>, memref<4x4xf32>) -> ()
      "graph_rt.call"() <{operandSegmentSizes = array<i32: 0, 0>, options = #graph_rt.mark<label = 3>, routine = "mark"}> : () -> ()
      "func.return"() : () -> ()
    }) : () -> ()
  }) : () -> ()
  "builtin.module"() ({
    "func.func"() <{function_type = (tensor<512x64xf32>) -> tensor<512xf32>, sym_name = "rows"}> ({
    ^bb0(%arg10: tensor<512x64xf32>):
      %13 = "arith.constant"() <{value = 0.000000e+00 : f32}> : () -> f32
      %14 = "tensor.empty"() : () -> tensor<512xf32>
      %15 = "linalg.generic"(%13, %14) <{indexing_maps = [#map, #map1], iterator_types = [#linalg.iterator_type<parallel>], operandSegmentSizes = array<i32: 1, 1>}> ({
      ^bb0(%arg18: f32, %arg19: f32):
        "linalg.yield"(%arg18) : (f32) -> ()
      }) : (f32, tensor<512xf32>) -> tensor<512xf32>
      %16 = "tensor.empty"() : () -> tensor<512xf32>
      %17 = "linalg.generic"(%arg10, %16) <{indexing_maps = [#map2, #map3], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>], operandSegmentSizes = array<i32: 1, 1>}> ({
      ^bb0(%arg16: f32, %arg17: f32):
        %23 = "graph_rt.combine"(%arg16) <{kind = 0 : i64}> : (f32) -> f32
        "linalg.yield"(%23) : (f32) -> ()
      }) : (tensor<512x64xf32>, tensor<512xf32>) -> tensor<512xf32>
      %18 = "tensor.empty"() : () -> tensor<512xf32>
      %19 = "linalg.generic"(%15, %17, %18) <{indexing_maps = [#map1, #map1, #map1], iterator_types = [#linalg.iterator_type<parallel>], operandSegmentSizes = array<i32: 2, 1>}> ({
      ^bb0(%arg13: f32, %arg14: f32, %arg15: f32):
        %22 = "arith.addf"(%arg13, %arg14) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
        "linalg.yield"(%22) : (f32) -> ()
      }) : (tensor<512xf32>, tensor<512xf32>, tensor<512xf32>) -> tensor<512xf32>
      %20 = "linalg.generic"(%19, %14) <{indexing_maps = [#map1, #map1], iterator_types = [#linalg.iterator_type<parallel>], operandSegmentSizes = array<i32: 1, 1>}> ({
      ^bb0(%arg11: f32, %arg12: f32):
        %21 = "math.sqrt"(%arg11) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
        "linalg.yield"(%21) : (f32) -> ()
      }) : (tensor<512xf32>, tensor<512xf32>) -> tensor<512xf32>
      "func.return"(%20) : (tensor<512xf32>) -> ()
    }) : () -> ()
    "func.func"() <{function_type = (tensor<1048576xf32>) -> tensor<f32>, sym_name = "long"}> ({
    ^bb0(%arg0: tensor<1048576xf32>):
      %0 = "arith.constant"() <{value = 0.000000e+00 : f32}> : () -> f32
      %1 = "tensor.empty"() : () -> tensor<f32>
      %2 = "linalg.generic"(%0, %1) <{indexing_maps = [#map4, #map4], iterator_types = [], operandSegmentSizes = array<i32: 1, 1>}> ({
      ^bb0(%arg8: f32, %arg9: f32):
        "linalg.yield"(%arg8) : (f32) -> ()
      }) : (f32, tensor<f32>) -> tensor<f32>
      %3 = "tensor.empty"() : () -> tensor<f32>
      %4 = "tensor.empty"() : () -> tensor<256xf32>
      %5 = "linalg.generic"(%arg0, %4) <{indexing_maps = [#map5, #map3], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>], operandSegmentSizes = array<i32: 1, 1>}> ({
      ^bb0(%arg6: f32, %arg7: f32):
        %11 = "linalg.index"() <{dim = 0 : i64}> : () -> index
        %12 = "graph_rt.combine"(%arg6, %11) <{kind = 0 : i64, parts = 256 : i64}> : (f32, index) -> f32
        "linalg.yield"(%12) : (f32) -> ()
      }) : (tensor<1048576xf32>, tensor<256xf32>) -> tensor<256xf32>
      %6 = "linalg.generic"(%5, %3) <{indexing_maps = [#map1, #map], iterator_types = [#linalg.iterator_type<reduction>], operandSegmentSizes = array<i32: 1, 1>}> ({
      ^bb0(%arg4: f32, %arg5: f32):
        %10 = "graph_rt.combine"(%arg4) <{kind = 0 : i64}> : (f32) -> f32
        "linalg.yield"(%10) : (f32) -> ()
      }) : (tensor<256xf32>, tensor<f32>) -> tensor<f32>
      %7 = "tensor.empty"() : () -> tensor<f32>
      %8 = "linalg.generic"(%2, %6, %7) <{indexing_maps = [#map4, #map4, #map4], iterator_types = [], operandSegmentSizes = array<i32: 2, 1>}> ({
      ^bb0(%arg1: f32, %arg2: f32, %arg3: f32):
        %9 = "arith.addf"(%arg1, %arg2) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
        "linalg.yield"(%9) : (f32) -> ()
      }) : (tensor<f32>, tensor<f32>, tensor<f32>) -> tensor<f32>
      "func.return"(%8) : (tensor<f32>) -> ()
    }) : () -> ()
  }) : () -> ()
}) : () -> ()

