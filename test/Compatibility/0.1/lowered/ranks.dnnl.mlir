module attributes {graph_rt.target = "cpu"} {
  func.func @main(%arg0: memref<4x4xf32>, %arg1: memref<?x4xf32>, %arg2: memref<1x64x2xf32>, %arg3: memref<4x4xf32> {graph_rt.result}, %arg4: memref<1x64x2xf32> {graph_rt.result}, %arg5: memref<i64> {graph_rt.result}, %arg6: memref<i64> {graph_rt.result}, %arg7: memref<512xi8> {graph_rt.frame}) -> (memref<?x2xi64> {graph_rt.result = 1 : i64}, memref<?xf32> {graph_rt.result = 2 : i64}) {
    %c0 = arith.constant 0 : index
    %dim = memref.dim %arg1, %c0 : memref<?x4xf32>
    graph_rt.init "dnnl_matmul" {beta = 0 : i64, transpose_a = 0 : i64, transpose_b = 0 : i64} ins [memref<?x4xf32>, memref<4x4xf32>] outs [memref<?x4xf32>] sizes(%dim, %dim)
    %c0_0 = arith.constant 0 : index
    %view = memref.view %arg7[%c0_0][] : memref<512xi8> to memref<4x4xf32>
    graph_rt.call "all_reduce" {agreed = "all_reduce_max_1", column = 14 : i64, group_count = 1 : i64, group_size = 2 : i64, groups = array<i64: 0, 1>, identity = 0 : i64, line = 6 : i64, op = 0 : i64, reduction = "max", start = 1 : i64} ins(%arg0 : memref<4x4xf32>) outs(%view : memref<4x4xf32>)
    graph_rt.call "wait" {op = 0 : i64} ins(%arg0 : memref<4x4xf32>) outs(%view : memref<4x4xf32>)
    %c256 = arith.constant 256 : index
    %view_1 = memref.view %arg7[%c256][] : memref<512xi8> to memref<4x2xf32>
    graph_rt.call "reduce_scatter" {agreed = "reduce_scatter_1_sum", axis = 1 : i64, column = 8 : i64, group_count = 1 : i64, group_size = 2 : i64, groups = array<i64: 0, 1>, identity = 1 : i64, line = 8 : i64, op = 1 : i64, reduction = "sum"} ins(%view : memref<4x4xf32>) outs(%view_1 : memref<4x2xf32>)
    %c0_2 = arith.constant 0 : index
    %view_3 = memref.view %arg7[%c0_2][] : memref<512xi8> to memref<4x4xf32>
    graph_rt.call "neighbor_exchange" {agreed = "neighbor_exchange_1_1_1_1", axis = 1 : i64, column = 8 : i64, group_count = 1 : i64, group_size = 2 : i64, groups = array<i64: 0, 1>, high = 1 : i64, identity = 2 : i64, line = 9 : i64, low = 1 : i64, op = 2 : i64, periodic = 1 : i64} ins(%view_1 : memref<4x2xf32>) outs(%view_3 : memref<4x4xf32>)
    %c256_4 = arith.constant 256 : index
    %view_5 = memref.view %arg7[%c256_4][] : memref<512xi8> to memref<4x4xf32>
    graph_rt.call "broadcast" {agreed = "broadcast_1", column = 8 : i64, group_count = 1 : i64, group_size = 2 : i64, groups = array<i64: 0, 1>, identity = 3 : i64, line = 10 : i64, op = 3 : i64, root = 1 : i64} ins(%view_3 : memref<4x4xf32>) outs(%view_5 : memref<4x4xf32>)
    graph_rt.call "send" {agreed = "send_3", column = 3 : i64, group_count = 2 : i64, group_size = 2 : i64, groups = array<i64: 0, 1, 1, 0>, identity = 4 : i64, line = 11 : i64, op = 4 : i64, tag = 3 : i64} ins(%view_5 : memref<4x4xf32>)
    graph_rt.call "receive" {agreed = "receive_3", column = 8 : i64, group_count = 2 : i64, group_size = 2 : i64, groups = array<i64: 0, 1, 1, 0>, identity = 5 : i64, line = 12 : i64, op = 5 : i64, tag = 3 : i64} outs(%arg3 : memref<4x4xf32>)
    %alloc = memref.alloc(%dim) : memref<?x4xf32>
    graph_rt.call "dnnl_matmul" {beta = 0 : i64, transpose_a = 0 : i64, transpose_b = 0 : i64} ins(%arg1, %arg3 : memref<?x4xf32>, memref<4x4xf32>) outs(%alloc : memref<?x4xf32>)
    %0 = graph_rt.produce "non_zero" {}(%alloc) : (memref<?x4xf32>) -> memref<?x2xi64>
    memref.dealloc %alloc : memref<?x4xf32>
    %reinterpret_cast = memref.reinterpret_cast %arg3 to offset: [0], sizes: [16], strides: [1] : memref<4x4xf32> to memref<16xf32>
    %1 = graph_rt.produce "unique" {first_seen = 1 : i64}(%reinterpret_cast) : (memref<16xf32>) -> memref<?xf32>
    %c0_6 = arith.constant 0 : index
    %view_7 = memref.view %arg7[%c0_6][] : memref<512xi8> to memref<1x64xf32>
    graph_rt.call "attention_forward" {causal = 1 : i64, scale = "auto"} ins(%arg2, %arg2, %arg2 : memref<1x64x2xf32>, memref<1x64x2xf32>, memref<1x64x2xf32>) outs(%arg4, %view_7 : memref<1x64x2xf32>, memref<1x64xf32>)
    graph_rt.call "rank" {} outs(%arg5 : memref<i64>)
    graph_rt.call "next_seed" {} outs(%arg6 : memref<i64>)
    return %0, %1 : memref<?x2xi64>, memref<?xf32>
  }
}

