// RUN: graph-opt %s --split-input-file --step-parallel | FileCheck %s
// A second run changes nothing.
// RUN: graph-opt %s --split-input-file --step-parallel -o %t.once
// RUN: graph-opt %t.once --split-input-file --step-parallel | diff %t.once -

// The device matrices below are those that MindSpore's own tests expect.

// CHECK-LABEL: @batched_matmul
// CHECK-SAME: tensor<1x1x1x1xf32> {graph.layout = {dims = {{\[}}[0], [1], [2], [3]], mesh = array<i64: 2, 4, 8, 16>}}
// CHECK-SAME: tensor<1x1x1x32xf32> {graph.layout = {dims = {{\[}}[0], [1], [3], []], mesh = array<i64: 2, 4, 8, 16>}}
// CHECK-SAME: -> (tensor<1x1x1x32xf32> {graph.layout = {dims = {{\[}}[0], [1], [2], []], mesh = array<i64: 2, 4, 8, 16>}}
// CHECK: graph.all_reduce %{{.*}} groups {{\[}}[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
// CHECK-NEXT: [16,
// CHECK-LABEL: @transposed_weight
// CHECK-SAME: tensor<1x1x1x1xf32>
// CHECK-SAME: tensor<32x1xf32> {graph.layout = {dims = {{\[}}[], [1]], mesh = array<i64: 64, 16>}}
// CHECK-SAME: -> (tensor<1x1x1x32xf32>
module attributes {graph.devices = 1024} {
  graph.func @batched_matmul(%a: tensor<2x4x8x16xf32>, %b: tensor<2x4x16x32xf32>) -> tensor<2x4x8x32xf32> {
    %y = graph.matmul %a, %b {graph.strategy = [[2, 4, 8, 16], [2, 4, 16, 1]]}
        : (tensor<2x4x8x16xf32>, tensor<2x4x16x32xf32>) -> tensor<2x4x8x32xf32>
    graph.return %y : tensor<2x4x8x32xf32>
  }
  graph.func @transposed_weight(%a: tensor<2x4x8x16xf32>, %b: tensor<32x16xf32>) -> tensor<2x4x8x32xf32> {
    %y = graph.matmul %a, %b transpose_b {graph.strategy = [[2, 4, 8, 16], [1, 16]]}
        : (tensor<2x4x8x16xf32>, tensor<32x16xf32>) -> tensor<2x4x8x32xf32>
    graph.return %y : tensor<2x4x8x32xf32>
  }
}

// -----

!t = tensor<32x64x96xf32>
module attributes {graph.devices = 32} {
  // CHECK-LABEL: @add
  // CHECK-SAME: mesh = array<i64: 2, 4, 4>
  // CHECK-NEXT: graph.add %arg0, %arg1 : tensor<16x16x24xf32>
  // CHECK-NEXT: graph.return
  graph.func @add(%a: !t, %b: !t) -> !t {
    %y = graph.add %a, %b {graph.strategy = [[2, 4, 4], [2, 4, 4]]} : !t
    graph.return %y : !t
  }

  // CHECK-LABEL: @reduce_sum
  // CHECK-NEXT: graph.reduce_sum %arg0 axes [-1] : (tensor<4x8x32xf32>) -> tensor<4x8xf32>
  // CHECK-NEXT: graph.all_reduce %{{.*}} groups {{\[}}[0, 1], [2, 3],
  graph.func @reduce_sum(%x: tensor<16x32x64xf32>) -> tensor<16x32xf32> {
    %y = graph.reduce_sum %x axes [-1] {graph.strategy = [[4, 4, 2]]} : (tensor<16x32x64xf32>) -> tensor<16x32xf32>
    graph.return %y : tensor<16x32xf32>
  }

  // Eight ranks repeat each calculation.
  // CHECK-LABEL: @repeated
  // CHECK-SAME: {dims = {{\[}}[0], []], mesh = array<i64: 4, 8>}
  // CHECK-SAME: {dims = {{\[}}[], [0]], mesh = array<i64: 4, 8>}
  // CHECK-NEXT: (tensor<32x64xf32>) -> tensor<64x32xf32>
  graph.func @repeated(%x: tensor<128x64xf32>) -> tensor<64x128xf32> {
    %y = graph.transpose %x [1, 0] {graph.strategy = [[4, 1]]} : (tensor<128x64xf32>) -> tensor<64x128xf32>
    graph.return %y : tensor<64x128xf32>
  }

  // CHECK-LABEL: @nested
  // CHECK-NEXT: graph.concat %arg0, %arg1 axis 2 : (tensor<8x8x96xf32>, tensor<8x8x96xf32>)
  graph.func @nested(%a: !t, %b: !t) -> tensor<32x64x192xf32> {
    %y = graph.concat %a, %b axis 2 {graph.strategy = [[[4, 8, 1], [4, 8, 1]]]} : (!t, !t) -> tensor<32x64x192xf32>
    graph.return %y : tensor<32x64x192xf32>
  }
}

// -----

// CHECK-LABEL: @named_axes
// CHECK-NEXT: graph.matmul {{.*}} (tensor<512x512xf32>, tensor<512x512xf32>)
// CHECK-NEXT: graph.reduce_scatter %{{.*}} groups {{\[}}[0, 2], {{.*}} -> tensor<256x512xf32>
// CHECK-NEXT: graph.return
!m = tensor<1024x1024xf32>
module attributes {graph.devices = 8, graph.mesh = [["dp", 2], ["sp", 2], ["mp", 2]]} {
  graph.func @named_axes(%x: !m, %w: !m) -> !m {
    %y = graph.matmul %x, %w {graph.in_layouts = [["dp", "sp"], ["sp", "mp"]],
                              graph.out_layouts = [[["dp", "sp"], "mp"]]} : (!m, !m) -> !m
    graph.return %y : !m
  }
}

// -----

// CHECK-LABEL: @two_axes_on_a_dimension
// CHECK-SAME: %arg1: tensor<256x512xf32> {graph.layout = {dims = {{\[}}[1, 3], [2]], mesh = array<i64: 2, 2, 2, 2>}}
// CHECK-NEXT: graph.matmul
// CHECK-NEXT: graph.reduce_scatter %{{.*}} groups {{\[}}[0, 1, 4, 5], {{.*}} -> tensor<128x512xf32>
// CHECK-NEXT: graph.return
!m = tensor<1024x1024xf32>
module attributes {graph.devices = 16} {
  graph.func @two_axes_on_a_dimension(%x: !m, %w: !m) -> !m {
    %y = graph.matmul %x, %w {graph.mesh = [["dp", 2], ["sp", 2], ["vp", 2], ["mp", 2]],
                              graph.in_layouts = [["dp", ["sp", "mp"]], [["sp", "mp"], "vp"]],
                              graph.out_layouts = [[["dp", "sp", "mp"], "vp"]]} : (!m, !m) -> !m
    graph.return %y : !m
  }
}

// -----

!m = tensor<8x8xf32>
module attributes {graph.devices = 4, graph.mesh = [["x", 4]]} {
  // An op that may mix rows is never guessed to be data parallel.
  // CHECK-LABEL: @unknown_prim
  // CHECK-NEXT: %[[ALL:.*]] = graph.all_gather %arg0
  // CHECK-NEXT: graph.prim "MixRows"(%[[ALL]]) : (tensor<8x8xf32>) -> tensor<8x8xf32>
  graph.func @unknown_prim(%x: !m {graph.sharding = ["x", "None"]}) -> !m {
    %y = graph.prim "MixRows"(%x) : (!m) -> !m
    graph.return %y : !m
  }

  // CHECK-LABEL: @prim_with_a_rule
  // CHECK-NEXT: graph.prim "Product"{{.*}} (tensor<8x2xf32>, tensor<2x8xf32>) -> tensor<8x8xf32>
  // CHECK-NEXT: graph.all_reduce
  graph.func @prim_with_a_rule(%x: !m {graph.sharding = ["None", "x"]}, %w: !m) -> !m {
    %y = graph.prim "Product"(%x, %w) {graph.sharding_rule = "ik,k_->i_"} : (!m, !m) -> !m
    graph.return %y : !m
  }

  // Consumers share a redistribution; shapes and ordering need none.
  // CHECK-LABEL: @one_gather
  // CHECK-NEXT: graph.all_gather
  // CHECK-NOT: graph.all_
  // CHECK: graph.return
  graph.func @one_gather(%x: !m {graph.sharding = ["x", "None"]}, %z: !m {graph.sharding = ["None", "x"]})
      -> (!m, !m, tensor<2xi64>) {
    %a = graph.prim "A"(%x) : (!m) -> !m
    %b = graph.prim "B"(%x) : (!m) -> !m
    %c = graph.depend %b after(%z : !m) : !m
    %s = graph.shape %z : (!m) -> tensor<2xi64>
    graph.return %a, %c, %s : !m, !m, tensor<2xi64>
  }

  graph.func private @outside(!m) -> !m

  // CHECK-LABEL: @declaration
  // CHECK-NEXT: graph.all_gather
  // CHECK-NEXT: graph.call @outside({{.*}}) : (tensor<8x8xf32>) -> tensor<8x8xf32>
  graph.func @declaration(%x: !m {graph.sharding = ["x", "None"]}) -> !m {
    %y = graph.call @outside(%x) : (!m) -> !m
    graph.return %y : !m
  }
}

// -----

// Each stage has the mesh to itself.
// CHECK-LABEL: @second_stage
// CHECK-SAME: {dims = {{\[}}[0]], first_rank = 2 : i64, mesh = array<i64: 2>}
// CHECK: graph.all_reduce %{{.*}} groups {{\[}}[0, 1], [2, 3], [4, 5]]
module attributes {graph.devices = 6, graph.stages = 3} {
  graph.func @second_stage(%x: tensor<8xf32>) -> tensor<f32> attributes {graph.stage = 1} {
    %y = graph.reduce_sum %x axes [0] {graph.strategy = [[2]]} : (tensor<8xf32>) -> tensor<f32>
    graph.return %y : tensor<f32>
  }
}

// -----

// A tuple cannot be a partial sum, so this prim runs whole.
// CHECK-LABEL: @tuple_of_a_prim
// CHECK-NEXT: %[[WHOLE:.*]] = graph.all_gather
// CHECK-NEXT: graph.prim "Total"(%[[WHOLE]])
module attributes {graph.devices = 2} {
  graph.func @tuple_of_a_prim(%x: tensor<8xf32> {graph.batch}) -> tuple<tensor<f32>> {
    %y = graph.prim "Total"(%x) {graph.sharding_rule = "i->"} : (tensor<8xf32>) -> tuple<tensor<f32>>
    graph.return %y : tuple<tensor<f32>>
  }
}
