#map = affine_map<(d0, d1, d2, d3) -> (d0, d3, d1, d2)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map2 = affine_map<(d0) -> (d0)>
#map3 = affine_map<(d0, d1, d2, d3) -> (d3)>
#map4 = affine_map<(d0, d1, d2, d3) -> (d0, d2, d3, d1)>
module attributes {graph_rt.target = "cpu"} {
  func.func @main(%arg0: memref<2x4x4x4xf32>, %arg1: memref<4x4x3x3xf32>, %arg2: memref<4xf32>, %arg3: memref<4x4xf32>, %arg4: memref<2x4x4x4xf16>, %arg5: memref<2x4x4x4xf16>, %arg6: memref<2x4x4x4xf32> {graph_rt.result}, %arg7: memref<4x4x3x3xf32> {graph_rt.result}, %arg8: memref<4x4xf32> {graph_rt.result}, %arg9: memref<2x4x4x4xf16> {graph_rt.result}, %arg10: memref<2x4x4x4xf16> {graph_rt.result}, %arg11: memref<3584xi8> {graph_rt.frame}) {
    %c0 = arith.constant 0 : index
    %view = memref.view %arg11[%c0][] : memref<3584xi8> to memref<2x4x4x4xf32>
    linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg0 : memref<2x4x4x4xf32>) outs(%view : memref<2x4x4x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    }
    %c512 = arith.constant 512 : index
    %view_0 = memref.view %arg11[%c512][] : memref<3584xi8> to memref<4x3x3x4xf32>
    linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg1 : memref<4x4x3x3xf32>) outs(%view_0 : memref<4x3x3x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    }
    %c1280 = arith.constant 1280 : index
    %view_1 = memref.view %arg11[%c1280][] : memref<3584xi8> to memref<2x4x4x4xf32>
    graph_rt.call "dnnl_convolution_forward" {beta = 0 : i64, dilations = array<i64: 1, 1>, format = "NHWC", groups = 1 : i64, pads = array<i64: 1, 1, 1, 1>, strides = array<i64: 1, 1>} ins(%view, %view_0 : memref<2x4x4x4xf32>, memref<4x3x3x4xf32>) outs(%view_1 : memref<2x4x4x4xf32>)
    %c1792 = arith.constant 1792 : index
    %view_2 = memref.view %arg11[%c1792][] : memref<3584xi8> to memref<2x2x2x4xf32>
    %c2048 = arith.constant 2048 : index
    %view_3 = memref.view %arg11[%c2048][] : memref<3584xi8> to memref<2x2x2x4xi8>
    linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%view_2, %view_3 : memref<2x2x2x4xf32>, memref<2x2x2x4xi8>) {
    ^bb0(%out: f32, %out_32: i8):
      %0 = linalg.index 0 : index
      %1 = linalg.index 1 : index
      %2 = linalg.index 2 : index
      %3 = linalg.index 3 : index
      %c2 = arith.constant 2 : index
      %4 = arith.muli %1, %c2 : index
      %c0_33 = arith.constant 0 : index
      %5 = arith.maxsi %4, %c0_33 : index
      %c4 = arith.constant 4 : index
      %c1 = arith.constant 1 : index
      %6 = arith.subi %c4, %c1 : index
      %7 = arith.minsi %5, %6 : index
      %c2_34 = arith.constant 2 : index
      %8 = arith.muli %2, %c2_34 : index
      %c0_35 = arith.constant 0 : index
      %9 = arith.maxsi %8, %c0_35 : index
      %c4_36 = arith.constant 4 : index
      %c1_37 = arith.constant 1 : index
      %10 = arith.subi %c4_36, %c1_37 : index
      %11 = arith.minsi %9, %10 : index
      %12 = memref.load %view_1[%0, %7, %11, %3] : memref<2x4x4x4xf32>
      %c2_38 = arith.constant 2 : index
      %13 = arith.muli %1, %c2_38 : index
      %14 = arith.subi %7, %13 : index
      %c2_39 = arith.constant 2 : index
      %15 = arith.muli %2, %c2_39 : index
      %16 = arith.subi %11, %15 : index
      %c2_40 = arith.constant 2 : index
      %17 = arith.muli %14, %c2_40 : index
      %18 = arith.addi %17, %16 : index
      %19 = arith.index_cast %18 : index to i32
      %20 = linalg.index 0 : index
      %21 = linalg.index 1 : index
      %22 = linalg.index 2 : index
      %23 = linalg.index 3 : index
      %c0_41 = arith.constant 0 : index
      %c2_42 = arith.constant 2 : index
      %c1_43 = arith.constant 1 : index
      %24:2 = scf.for %arg12 = %c0_41 to %c2_42 step %c1_43 iter_args(%arg13 = %12, %arg14 = %19) -> (f32, i32) {
        %c0_44 = arith.constant 0 : index
        %c2_45 = arith.constant 2 : index
        %c1_46 = arith.constant 1 : index
        %26:2 = scf.for %arg15 = %c0_44 to %c2_45 step %c1_46 iter_args(%arg16 = %arg13, %arg17 = %arg14) -> (f32, i32) {
          %c2_47 = arith.constant 2 : index
          %27 = arith.muli %21, %c2_47 : index
          %28 = arith.addi %27, %arg12 : index
          %c2_48 = arith.constant 2 : index
          %29 = arith.muli %22, %c2_48 : index
          %30 = arith.addi %29, %arg15 : index
          %c0_49 = arith.constant 0 : index
          %31 = arith.maxsi %28, %c0_49 : index
          %c4_50 = arith.constant 4 : index
          %c1_51 = arith.constant 1 : index
          %32 = arith.subi %c4_50, %c1_51 : index
          %33 = arith.minsi %31, %32 : index
          %c0_52 = arith.constant 0 : index
          %34 = arith.maxsi %30, %c0_52 : index
          %c4_53 = arith.constant 4 : index
          %c1_54 = arith.constant 1 : index
          %35 = arith.subi %c4_53, %c1_54 : index
          %36 = arith.minsi %34, %35 : index
          %c0_55 = arith.constant 0 : index
          %37 = arith.cmpi sge, %28, %c0_55 : index
          %c4_56 = arith.constant 4 : index
          %38 = arith.cmpi slt, %28, %c4_56 : index
          %39 = arith.andi %37, %38 : i1
          %c0_57 = arith.constant 0 : index
          %40 = arith.cmpi sge, %30, %c0_57 : index
          %c4_58 = arith.constant 4 : index
          %41 = arith.cmpi slt, %30, %c4_58 : index
          %42 = arith.andi %40, %41 : i1
          %43 = arith.andi %39, %42 : i1
          %44 = memref.load %view_1[%20, %33, %36, %23] : memref<2x4x4x4xf32>
          %45 = arith.cmpf ogt, %44, %arg16 : f32
          %46 = arith.cmpf une, %44, %44 : f32
          %47 = arith.ori %45, %46 : i1
          %48 = arith.andi %43, %47 : i1
          %49 = arith.select %48, %44, %arg16 : f32
          %c2_59 = arith.constant 2 : index
          %50 = arith.muli %1, %c2_59 : index
          %51 = arith.subi %33, %50 : index
          %c2_60 = arith.constant 2 : index
          %52 = arith.muli %2, %c2_60 : index
          %53 = arith.subi %36, %52 : index
          %c2_61 = arith.constant 2 : index
          %54 = arith.muli %51, %c2_61 : index
          %55 = arith.addi %54, %53 : index
          %56 = arith.index_cast %55 : index to i32
          %57 = arith.select %48, %56, %arg17 : i32
          scf.yield %49, %57 : f32, i32
        }
        scf.yield %26#0, %26#1 : f32, i32
      }
      %25 = arith.trunci %24#1 : i32 to i8
      linalg.yield %24#0, %25 : f32, i8
    }
    %c2304 = arith.constant 2304 : index
    %view_4 = memref.view %arg11[%c2304][] : memref<3584xi8> to memref<2x4x4x4xf32>
    linalg.generic {indexing_maps = [#map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%view_4 : memref<2x4x4x4xf32>) {
    ^bb0(%out: f32):
      %0 = linalg.index 1 : index
      %1 = linalg.index 2 : index
      %cst = arith.constant 0.000000e+00 : f32
      %2 = linalg.index 0 : index
      %3 = linalg.index 1 : index
      %4 = linalg.index 2 : index
      %5 = linalg.index 3 : index
      %c0_32 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c1_33 = arith.constant 1 : index
      %6 = scf.for %arg12 = %c0_32 to %c1 step %c1_33 iter_args(%arg13 = %cst) -> (f32) {
        %c0_34 = arith.constant 0 : index
        %c1_35 = arith.constant 1 : index
        %c1_36 = arith.constant 1 : index
        %7 = scf.for %arg14 = %c0_34 to %c1_35 step %c1_36 iter_args(%arg15 = %arg13) -> (f32) {
          %c2 = arith.constant 2 : index
          %8 = arith.divsi %3, %c2 : index
          %9 = arith.subi %8, %arg12 : index
          %c2_37 = arith.constant 2 : index
          %10 = arith.divsi %4, %c2_37 : index
          %11 = arith.subi %10, %arg14 : index
          %c0_38 = arith.constant 0 : index
          %12 = arith.cmpi sge, %9, %c0_38 : index
          %c2_39 = arith.constant 2 : index
          %13 = arith.cmpi slt, %9, %c2_39 : index
          %14 = arith.andi %12, %13 : i1
          %c0_40 = arith.constant 0 : index
          %15 = arith.cmpi sge, %11, %c0_40 : index
          %c2_41 = arith.constant 2 : index
          %16 = arith.cmpi slt, %11, %c2_41 : index
          %17 = arith.andi %15, %16 : i1
          %18 = arith.andi %14, %17 : i1
          %c2_42 = arith.constant 2 : index
          %19 = arith.muli %9, %c2_42 : index
          %20 = arith.subi %3, %19 : index
          %c0_43 = arith.constant 0 : index
          %21 = arith.cmpi sge, %20, %c0_43 : index
          %c2_44 = arith.constant 2 : index
          %22 = arith.cmpi slt, %20, %c2_44 : index
          %23 = arith.andi %21, %22 : i1
          %24 = arith.andi %18, %23 : i1
          %c2_45 = arith.constant 2 : index
          %25 = arith.muli %11, %c2_45 : index
          %26 = arith.subi %4, %25 : index
          %c0_46 = arith.constant 0 : index
          %27 = arith.cmpi sge, %26, %c0_46 : index
          %c2_47 = arith.constant 2 : index
          %28 = arith.cmpi slt, %26, %c2_47 : index
          %29 = arith.andi %27, %28 : i1
          %30 = arith.andi %24, %29 : i1
          %c0_48 = arith.constant 0 : index
          %31 = arith.maxsi %9, %c0_48 : index
          %c2_49 = arith.constant 2 : index
          %c1_50 = arith.constant 1 : index
          %32 = arith.subi %c2_49, %c1_50 : index
          %33 = arith.minsi %31, %32 : index
          %c0_51 = arith.constant 0 : index
          %34 = arith.maxsi %11, %c0_51 : index
          %c2_52 = arith.constant 2 : index
          %c1_53 = arith.constant 1 : index
          %35 = arith.subi %c2_52, %c1_53 : index
          %36 = arith.minsi %34, %35 : index
          %37 = memref.load %view_2[%2, %33, %36, %5] : memref<2x2x2x4xf32>
          %38 = memref.load %view_3[%2, %33, %36, %5] : memref<2x2x2x4xi8>
          %39 = arith.extsi %38 : i8 to i32
          %c2_54 = arith.constant 2 : index
          %40 = arith.muli %33, %c2_54 : index
          %41 = arith.subi %0, %40 : index
          %c2_55 = arith.constant 2 : index
          %42 = arith.muli %36, %c2_55 : index
          %43 = arith.subi %1, %42 : index
          %c2_56 = arith.constant 2 : index
          %44 = arith.muli %41, %c2_56 : index
          %45 = arith.addi %44, %43 : index
          %46 = arith.index_cast %45 : index to i32
          %47 = arith.cmpi eq, %39, %46 : i32
          %48 = arith.andi %30, %47 : i1
          %cst_57 = arith.constant 0.000000e+00 : f32
          %49 = arith.select %48, %37, %cst_57 : f32
          %50 = arith.addf %arg15, %49 : f32
          scf.yield %50 : f32
        }
        scf.yield %7 : f32
      }
      linalg.yield %6 : f32
    }
    graph_rt.call "dnnl_convolution_backward_data" {beta = 1 : i64, dilations = array<i64: 1, 1>, format = "NHWC", groups = 1 : i64, pads = array<i64: 1, 1, 1, 1>, strides = array<i64: 1, 1>} ins(%view_4, %view_0 : memref<2x4x4x4xf32>, memref<4x3x3x4xf32>) outs(%view_1 : memref<2x4x4x4xf32>)
    %c512_5 = arith.constant 512 : index
    %view_6 = memref.view %arg11[%c512_5][] : memref<3584xi8> to memref<4x3x3x4xf32>
    graph_rt.call "dnnl_convolution_backward_weights" {beta = 0 : i64, dilations = array<i64: 1, 1>, format = "NHWC", groups = 1 : i64, pads = array<i64: 1, 1, 1, 1>, strides = array<i64: 1, 1>} ins(%view_4, %view : memref<2x4x4x4xf32>, memref<2x4x4x4xf32>) outs(%view_6 : memref<4x3x3x4xf32>)
    %c0_7 = arith.constant 0 : index
    %view_8 = memref.view %arg11[%c0_7][] : memref<3584xi8> to memref<4x4xf32>
    graph_rt.call "dnnl_matmul" {beta = 0 : i64, transpose_a = 0 : i64, transpose_b = 1 : i64} ins(%arg3, %arg3 : memref<4x4xf32>, memref<4x4xf32>) outs(%view_8 : memref<4x4xf32>)
    graph_rt.call "dnnl_softmax_forward" {axis = 1 : i64, log = 0 : i64} ins(%view_8 : memref<4x4xf32>) outs(%arg8 : memref<4x4xf32>)
    %c0_9 = arith.constant 0 : index
    %view_10 = memref.view %arg11[%c0_9][] : memref<3584xi8> to memref<4xf32>
    linalg.generic {indexing_maps = [#map2], iterator_types = ["parallel"]} outs(%view_10 : memref<4xf32>) {
    ^bb0(%out: f32):
      %c0_32 = arith.constant 0 : index
      %0 = linalg.index 0 : index
      %1 = memref.load %arg4[%c0_32, %c0_32, %c0_32, %0] : memref<2x4x4x4xf16>
      %2 = arith.extf %1 : f16 to f32
      %3 = arith.subf %2, %2 : f32
      %cst = arith.constant 0.000000e+00 : f32
      %4 = arith.cmpf oeq, %3, %cst : f32
      %cst_33 = arith.constant 0.000000e+00 : f32
      %5 = arith.select %4, %2, %cst_33 : f32
      linalg.yield %5 : f32
    }
    %c256 = arith.constant 256 : index
    %view_11 = memref.view %arg11[%c256][] : memref<3584xi8> to memref<4xf64>
    %c1792_12 = arith.constant 1792 : index
    %view_13 = memref.view %arg11[%c1792_12][] : memref<3584xi8> to memref<4xf64>
    linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel"]} outs(%view_11, %view_13 : memref<4xf64>, memref<4xf64>) {
    ^bb0(%out: f64, %out_32: f64):
      %cst = arith.constant 0.000000e+00 : f64
      linalg.yield %cst, %cst : f64, f64
    }
    linalg.generic {indexing_maps = [#map1, #map3, #map3, #map3], iterator_types = ["reduction", "reduction", "reduction", "parallel"]} ins(%arg4, %view_10 : memref<2x4x4x4xf16>, memref<4xf32>) outs(%view_11, %view_13 : memref<4xf64>, memref<4xf64>) {
    ^bb0(%in: f16, %in_32: f32, %out: f64, %out_33: f64):
      %0 = arith.extf %in : f16 to f32
      %1 = arith.extf %0 : f32 to f64
      %2 = arith.extf %in_32 : f32 to f64
      %3 = arith.subf %1, %2 : f64
      %4 = arith.mulf %3, %3 : f64
      %5 = arith.addf %out, %3 fastmath<reassoc> : f64
      %6 = arith.addf %out_33, %4 fastmath<reassoc> : f64
      linalg.yield %5, %6 : f64, f64
    }
    %c0_14 = arith.constant 0 : index
    %view_15 = memref.view %arg11[%c0_14][] : memref<3584xi8> to memref<4xf32>
    %c2048_16 = arith.constant 2048 : index
    %view_17 = memref.view %arg11[%c2048_16][] : memref<3584xi8> to memref<4xf32>
    %c2304_18 = arith.constant 2304 : index
    %view_19 = memref.view %arg11[%c2304_18][] : memref<3584xi8> to memref<4xf32>
    %c2560 = arith.constant 2560 : index
    %view_20 = memref.view %arg11[%c2560][] : memref<3584xi8> to memref<4xf32>
    %c2816 = arith.constant 2816 : index
    %view_21 = memref.view %arg11[%c2816][] : memref<3584xi8> to memref<4xf32>
    linalg.generic {indexing_maps = [#map2, #map2, #map2, #map2, #map2, #map2, #map2, #map2], iterator_types = ["parallel"]} ins(%view_11, %view_13, %arg2 : memref<4xf64>, memref<4xf64>, memref<4xf32>) outs(%view_15, %view_17, %view_19, %view_20, %view_21 : memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<4xf32>) {
    ^bb0(%in: f64, %in_32: f64, %in_33: f32, %out: f32, %out_34: f32, %out_35: f32, %out_36: f32, %out_37: f32):
      %0 = linalg.index 0 : index
      %1 = affine.apply #map2(%0)
      %c0_38 = arith.constant 0 : index
      %2 = memref.load %arg4[%c0_38, %c0_38, %c0_38, %1] : memref<2x4x4x4xf16>
      %3 = arith.extf %2 : f16 to f32
      %4 = arith.subf %3, %3 : f32
      %cst = arith.constant 0.000000e+00 : f32
      %5 = arith.cmpf oeq, %4, %cst : f32
      %6 = arith.select %5, %3, %cst : f32
      %7 = arith.extf %6 : f32 to f64
      %8 = arith.extf %in_33 : f32 to f64
      %c32 = arith.constant 32 : index
      %9 = arith.index_cast %c32 : index to i64
      %10 = arith.sitofp %9 : i64 to f64
      %cst_39 = arith.constant 1.000000e+00 : f64
      %11 = arith.maximumf %10, %cst_39 : f64
      %12 = arith.divf %in, %11 : f64
      %13 = arith.addf %7, %12 : f64
      %14 = arith.divf %in_32, %11 : f64
      %15 = arith.mulf %12, %12 : f64
      %16 = arith.subf %14, %15 : f64
      %cst_40 = arith.constant 0.000000e+00 : f64
      %17 = arith.maximumf %16, %cst_40 : f64
      %cst_41 = arith.constant 1.000000e-05 : f64
      %18 = arith.addf %17, %cst_41 : f64
      %19 = math.sqrt %18 : f64
      %20 = arith.divf %cst_39, %19 : f64
      %21 = arith.mulf %17, %11 : f64
      %22 = arith.subf %11, %cst_39 : f64
      %23 = arith.maximumf %22, %cst_39 : f64
      %24 = arith.divf %21, %23 : f64
      %cst_42 = arith.constant 9.000000e-01 : f64
      %25 = arith.mulf %8, %cst_42 : f64
      %cst_43 = arith.constant 1.000000e-01 : f64
      %26 = arith.mulf %13, %cst_43 : f64
      %27 = arith.addf %25, %26 : f64
      %28 = arith.mulf %24, %cst_43 : f64
      %29 = arith.addf %25, %28 : f64
      %30 = arith.mulf %8, %20 : f64
      %31 = arith.truncf %13 : f64 to f32
      %32 = arith.truncf %20 : f64 to f32
      %33 = arith.truncf %27 : f64 to f32
      %34 = arith.truncf %29 : f64 to f32
      %35 = arith.truncf %30 : f64 to f32
      linalg.yield %31, %32, %33, %34, %35 : f32, f32, f32, f32, f32
    }
    linalg.generic {indexing_maps = [#map1, #map3, #map3, #map3, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg4, %view_15, %view_21, %arg2, %arg5 : memref<2x4x4x4xf16>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<2x4x4x4xf16>) outs(%arg9 : memref<2x4x4x4xf16>) {
    ^bb0(%in: f16, %in_32: f32, %in_33: f32, %in_34: f32, %in_35: f16, %out: f16):
      %0 = arith.extf %in : f16 to f32
      %1 = arith.extf %in_35 : f16 to f32
      %2 = arith.subf %0, %in_32 : f32
      %3 = arith.mulf %2, %in_33 : f32
      %4 = arith.addf %3, %in_34 : f32
      %5 = arith.addf %4, %1 : f32
      %cst = arith.constant 0.000000e+00 : f32
      %6 = arith.cmpf olt, %5, %cst : f32
      %cst_36 = arith.constant 0.000000e+00 : f32
      %7 = arith.select %6, %cst_36, %5 : f32
      %8 = arith.truncf %7 : f32 to f16
      linalg.yield %8 : f16
    }
    %c256_22 = arith.constant 256 : index
    %view_23 = memref.view %arg11[%c256_22][] : memref<3584xi8> to memref<4xf64>
    %c1792_24 = arith.constant 1792 : index
    %view_25 = memref.view %arg11[%c1792_24][] : memref<3584xi8> to memref<4xf64>
    linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel"]} outs(%view_23, %view_25 : memref<4xf64>, memref<4xf64>) {
    ^bb0(%out: f64, %out_32: f64):
      %cst = arith.constant 0.000000e+00 : f64
      linalg.yield %cst, %cst : f64, f64
    }
    linalg.generic {indexing_maps = [#map1, #map1, #map3, #map3, #map3, #map3, #map3], iterator_types = ["reduction", "reduction", "reduction", "parallel"]} ins(%arg5, %arg4, %view_15, %view_21, %arg2 : memref<2x4x4x4xf16>, memref<2x4x4x4xf16>, memref<4xf32>, memref<4xf32>, memref<4xf32>) outs(%view_23, %view_25 : memref<4xf64>, memref<4xf64>) {
    ^bb0(%in: f16, %in_32: f16, %in_33: f32, %in_34: f32, %in_35: f32, %out: f64, %out_36: f64):
      %0 = arith.extf %in_32 : f16 to f32
      %1 = arith.extf %in : f16 to f32
      %2 = arith.subf %0, %in_33 : f32
      %3 = arith.mulf %2, %in_34 : f32
      %4 = arith.addf %3, %in_35 : f32
      %5 = arith.addf %4, %1 : f32
      %cst = arith.constant 0.000000e+00 : f32
      %6 = arith.cmpf olt, %5, %cst : f32
      %7 = arith.select %6, %cst, %5 : f32
      %8 = arith.truncf %7 : f32 to f16
      %9 = arith.extf %8 : f16 to f32
      %10 = arith.cmpf ole, %9, %cst : f32
      %11 = arith.select %10, %cst, %1 : f32
      %12 = arith.mulf %11, %2 : f32
      %13 = arith.extf %11 : f32 to f64
      %14 = arith.addf %out, %13 fastmath<reassoc> : f64
      %15 = arith.extf %12 : f32 to f64
      %16 = arith.addf %out_36, %15 fastmath<reassoc> : f64
      linalg.yield %14, %16 : f64, f64
    }
    %c2304_26 = arith.constant 2304 : index
    %view_27 = memref.view %arg11[%c2304_26][] : memref<3584xi8> to memref<4xf32>
    %c2560_28 = arith.constant 2560 : index
    %view_29 = memref.view %arg11[%c2560_28][] : memref<3584xi8> to memref<4xf32>
    %c3072 = arith.constant 3072 : index
    %view_30 = memref.view %arg11[%c3072][] : memref<3584xi8> to memref<4xf32>
    %c3328 = arith.constant 3328 : index
    %view_31 = memref.view %arg11[%c3328][] : memref<3584xi8> to memref<4xf32>
    linalg.generic {indexing_maps = [#map2, #map2, #map2, #map2, #map2, #map2, #map2, #map2, #map2], iterator_types = ["parallel"]} ins(%view_23, %view_25, %arg2, %view_17 : memref<4xf64>, memref<4xf64>, memref<4xf32>, memref<4xf32>) outs(%view_17, %view_27, %view_29, %view_30, %view_31 : memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<4xf32>) {
    ^bb0(%in: f64, %in_32: f64, %in_33: f32, %in_34: f32, %out: f32, %out_35: f32, %out_36: f32, %out_37: f32, %out_38: f32):
      %0 = arith.extf %in_33 : f32 to f64
      %1 = arith.extf %in_34 : f32 to f64
      %c32 = arith.constant 32 : index
      %2 = arith.index_cast %c32 : index to i64
      %3 = arith.sitofp %2 : i64 to f64
      %cst = arith.constant 1.000000e+00 : f64
      %4 = arith.maximumf %3, %cst : f64
      %5 = arith.mulf %in_32, %1 : f64
      %6 = arith.divf %in, %4 : f64
      %7 = arith.mulf %5, %1 : f64
      %8 = arith.divf %7, %4 : f64
      %9 = arith.mulf %0, %1 : f64
      %10 = arith.truncf %5 : f64 to f32
      %11 = arith.truncf %in : f64 to f32
      %12 = arith.truncf %6 : f64 to f32
      %13 = arith.truncf %8 : f64 to f32
      %14 = arith.truncf %9 : f64 to f32
      linalg.yield %10, %11, %12, %13, %14 : f32, f32, f32, f32, f32
    }
    linalg.generic {indexing_maps = [#map1, #map1, #map3, #map3, #map3, #map3, #map3, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg5, %arg4, %view_15, %view_21, %arg2, %view_29, %view_30, %view_31 : memref<2x4x4x4xf16>, memref<2x4x4x4xf16>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<4xf32>) outs(%arg10 : memref<2x4x4x4xf16>) {
    ^bb0(%in: f16, %in_32: f16, %in_33: f32, %in_34: f32, %in_35: f32, %in_36: f32, %in_37: f32, %in_38: f32, %out: f16):
      %0 = arith.extf %in_32 : f16 to f32
      %1 = arith.extf %in : f16 to f32
      %2 = arith.subf %0, %in_33 : f32
      %3 = arith.mulf %2, %in_34 : f32
      %4 = arith.addf %3, %in_35 : f32
      %5 = arith.addf %4, %1 : f32
      %cst = arith.constant 0.000000e+00 : f32
      %6 = arith.cmpf olt, %5, %cst : f32
      %7 = arith.select %6, %cst, %5 : f32
      %8 = arith.truncf %7 : f32 to f16
      %9 = arith.extf %8 : f16 to f32
      %10 = arith.cmpf ole, %9, %cst : f32
      %11 = arith.select %10, %cst, %1 : f32
      %12 = arith.subf %11, %in_36 : f32
      %13 = arith.mulf %2, %in_37 : f32
      %14 = arith.subf %12, %13 : f32
      %15 = arith.mulf %14, %in_38 : f32
      %16 = arith.truncf %15 : f32 to f16
      linalg.yield %16 : f16
    }
    linalg.generic {indexing_maps = [#map4, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%view_1 : memref<2x4x4x4xf32>) outs(%arg6 : memref<2x4x4x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    }
    linalg.generic {indexing_maps = [#map4, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%view_6 : memref<4x3x3x4xf32>) outs(%arg7 : memref<4x4x3x3xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    }
    return
  }
}

