// RUN: graph-opt %s --split-input-file --verify-diagnostics

!b = memref<4x4xf32>
func.func @main(%x: !b) {
  // expected-error @+1 {{the runtime has no routine "dnnl_matmull"}}
  graph_rt.call dnnl_matmull<beta = 0> ins(%x, %x : !b, !b) outs(%x : !b)
  return
}

// -----

!b = memref<4x4xf32>
func.func @main(%x: !b) {
  // expected-error @+1 {{beta must be 0 or 1, but is 2}}
  graph_rt.call dnnl_matmul<beta = 2> ins(%x, %x : !b, !b) outs(%x : !b)
  return
}

// -----

!b = memref<4x4xf32>
func.func @main(%x: !b) {
  // expected-error @+1 {{of dnnl_matmul needs at least 2 inputs, but has 1}}
  graph_rt.call dnnl_matmul<beta = 0> ins(%x : !b) outs(%x : !b)
  return
}

// -----

!b = memref<4x4xf32>
func.func @main(%x: !b) {
  // expected-error @+1 {{strides must be 3 numbers of at least 1 in NDHWC, but is [1, 1]}}
  graph_rt.call cudnnConvolutionForward<beta = 0, format = NDHWC, strides = [1, 1], pads = [0, 0, 0, 0], dilations = [1, 1], groups = 1> ins(%x, %x : !b, !b) outs(%x : !b)
  return
}

// -----

!b = memref<4x4xf32>
func.func @main(%x: !b) {
  // expected-error @+1 {{groups must be positive, but is 0}}
  graph_rt.call cudnnConvolutionForward<beta = 0, format = NHWC, strides = [1, 1], pads = [0, 0, 0, 0], dilations = [1, 1], groups = 0> ins(%x, %x : !b, !b) outs(%x : !b)
  return
}

// -----

!b = memref<4x4xf32>
func.func @main(%x: !b) {
  // expected-error @+1 {{pads must be 4 numbers of at least 0 in NCHW, but is [0, 0, 0, -1]}}
  graph_rt.call cudnnPoolingForward<beta = 0, format = NCHW, kernel = [2, 2], strides = [1, 1], pads = [0, 0, 0, -1]> ins(%x : !b) outs(%x : !b)
  return
}

// -----

!b = memref<4x4xf32>
func.func @main(%x: !b) {
  // expected-error @+1 {{groups must be 2 rows of 2 ranks, but has 2 ranks}}
  graph_rt.call collective_permute<op = 0, groups = [0, 1], group_count = 2, group_size = 2, agreed = "a", identity = 0, line = 0, column = 0> ins(%x : !b) outs(%x : !b)
  return
}

// -----

!b = memref<4x4xf32>
func.func @main(%x: !b) {
  // expected-error @+1 {{root must be a position in a group of 2, but is 2}}
  graph_rt.call broadcast<op = 0, groups = [0, 1], group_count = 1, group_size = 2, root = 2, agreed = "a", identity = 0, line = 0, column = 0> ins(%x : !b) outs(%x : !b)
  return
}

// -----

!b = memref<4x4xf32>
func.func @main(%x: !b) {
  // expected-error @+1 {{of all_reduce needs the parameters (reduction), but has (axis)}}
  graph_rt.call all_reduce<op = 0, groups = [0, 1], group_count = 1, group_size = 2, axis = 0, agreed = "a", identity = 0, line = 0, column = 0> ins(%x : !b) outs(%x : !b)
  return
}

// -----

!b = memref<4x4xf32>
func.func @main(%x: !b) {
  // expected-error @+1 {{of non_zero needs to be a graph_rt.produce}}
  graph_rt.call non_zero ins(%x : !b) outs(%x : !b)
  return
}

// -----

!b = memref<4x4xf32>
func.func @main(%x: !b) {
  // expected-error @+1 {{of dnnl_matmul needs #graph_rt.matmul as its options}}
  graph_rt.call "dnnl_matmul" {axis = 0, log = 0} ins(%x, %x : !b, !b) outs(%x : !b)
  return
}

// -----

!b = memref<4x4xf32>
func.func @main(%x: !b) {
  // expected-error @+1 {{no routine has the options}}
  graph_rt.call "dnnl_matmul" {beta = 0, transpose_a = 0, transpose_b = 0, alpha = 2} ins(%x, %x : !b, !b) outs(%x : !b)
  return
}

// -----

!b = memref<4x4xf32>
func.func @main(%x: !b) {
  // expected-error @+1 {{no routine has the options}}
  graph_rt.call "cudnnBatchNormalizationBackward" {format = "CHWN"} ins(%x, %x : !b, !b) outs(%x : !b)
  return
}

// -----

!b = memref<4x4xf32>
func.func @main(%x: !b) {
  // expected-error @+1 {{of rank needs #graph_rt.none as its options}}
  "graph_rt.call"(%x) <{routine = "rank", operandSegmentSizes = array<i32: 0, 1>}> : (!b) -> ()
  return
}

// -----

func.func @main(%x: tensor<?x4xf32>, %rows: index) {
  // expected-error @+1 {{expected 2 size values, got 1}}
  graph_rt.sizes %x [%rows] : tensor<?x4xf32>
  return
}
