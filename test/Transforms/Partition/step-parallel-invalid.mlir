// RUN: graph-opt %s --split-input-file --step-parallel=devices=32 --verify-diagnostics

graph.func @indivisible(%x: tensor<8x10xf32>) {
  // expected-error @+1 {{'graph.prim' op strategy splits dimension 1 of operand 0 into 4 uneven parts, but the op can take it in 1}}
  graph.prim "Total"(%x) {graph.sharding_rule = "ij->i", graph.strategy = [[1, 4]]} : (tensor<8x10xf32>) -> tensor<8xf32>
  graph.return
}

// -----

graph.func @six_parts(%x: tensor<32x64x96xf32>) {
  // expected-error @+1 {{splits dimension 1 of operand 1 into 6 parts, but dimension 1 of operand 0, which goes with it, into 4}}
  graph.add %x, %x {graph.strategy = [[2, 4, 4], [2, 6, 4]]} : tensor<32x64x96xf32>
  graph.return
}

// -----

graph.func @too_many_devices(%x: tensor<32x64x96xf32>) {
  // expected-error @+1 {{'graph.add' op strategy needs 64 devices, but there are only 32}}
  graph.add %x, %x {graph.strategy = [[2, 4, 8], [2, 4, 8]]} : tensor<32x64x96xf32>
  graph.return
}

// -----

graph.func @too_few_entries(%x: tensor<32x64x96xf32>) {
  // expected-error @+1 {{strategy has 1 entries, but the op has 2 tensor operands}}
  graph.add %x, %x {graph.strategy = [[2, 4, 6]]} : tensor<32x64x96xf32>
  graph.return
}

// -----

graph.func @not_a_divisor(%x: tensor<6xf32>) {
  // expected-error @+1 {{needs 3 devices, which does not divide the device count 32}}
  graph.relu %x {graph.strategy = [[3]]} : tensor<6xf32>
  graph.return
}

// -----

graph.func @wrong_rank(%x: tensor<8x8xf32>) {
  // expected-error @+1 {{'graph.relu' op strategy lists 3 dimensions for operand 0, which has 2}}
  graph.relu %x {graph.strategy = [[2, 2, 2]]} : tensor<8x8xf32>
  graph.return
}

// -----

!m = tensor<8x8xf32>
graph.func @mismatch(%x: !m) {
  // expected-error @+1 {{splits dimension 0 of operand 1 into 4 parts, but dimension 1 of operand 0, which goes with it, into 2}}
  graph.matmul %x, %x {graph.strategy = [[1, 2], [4, 1]]} : (!m, !m) -> !m
  graph.return
}

// -----

!image = tensor<2x2x8x8xf32>
graph.func @unsplittable(%x: !image) {
  // expected-error @+1 {{splits dimension 2 of operand 0 into 2 parts, but the op can take it in 1}}
  graph.max_pool %x kernel [3, 1] {graph.strategy = [[1, 1, 2, 1]]} : (!image) -> tensor<2x2x6x8xf32>
  graph.return
}

// -----

!m = tensor<64x64xf32>
graph.func @axis_on_both_result_dimensions(%x: !m) attributes {graph.mesh = [["dp", 8], ["sp", 2], ["mp", 2]]} {
  // expected-error @+1 {{splits dimension 1 of operand 1 along an axis that already splits dimension 0 of operand 0}}
  graph.matmul %x, %x {graph.in_layouts = [["dp", ["sp", "mp"]], [["sp", "mp"], "dp"]]} : (!m, !m) -> !m
  graph.return
}

// -----

!m = tensor<64x64xf32>
graph.func @axis_twice(%x: !m) attributes {graph.mesh = [["dp", 8], ["sp", 2], ["mp", 2]]} {
  // expected-error @+1 {{splits dimension 1 of operand 1 along "mp", which already splits dimension 0}}
  graph.matmul %x, %x {graph.in_layouts = [["dp", ["sp", "mp"]], [["sp", "mp"], "mp"]]} : (!m, !m) -> !m
  graph.return
}

// -----

module attributes {graph.mesh = [["a", 2], ["b", 2], ["c", 8]]} {
  // expected-error @+1 {{splits dimension 0 of argument 0 (size 1) into 4 parts; it must divide evenly}}
  graph.func @never_truncated(%x: tensor<1xf32> {graph.sharding = [["a", "b"]]}) {
    graph.return
  }
}

// -----

graph.func @dynamic(%x: tensor<?xf32> {graph.divisors = [[8, 4]]}) {
  %y = graph.relu %x : tensor<?xf32>
  // expected-error @+1 {{splits dimension 0 of operand 0 (dynamic, known to be a multiple of 4) into 8 parts}}
  graph.relu %y {graph.strategy = [[8]]} : tensor<?xf32>
  graph.return
}

// -----

// expected-error @+1 {{mesh has 8 devices, but there are 32}}
module attributes {graph.mesh = [["a", 8]]} {}

// -----

// expected-error @+1 {{mesh has two axes named "a"}}
module attributes {graph.mesh = [["a", 8], ["a", 4]]} {}

// -----

// expected-error @+1 {{32 devices do not divide into 3 stages}}
module attributes {graph.stages = 3} {}

// -----

graph.func @unknown_axis(%x: tensor<8xf32>) attributes {graph.mesh = [["a", 32]]} {
  // expected-error @+1 {{splits dimension 0 of operand 0 along "b", which is not in the mesh}}
  graph.relu %x {graph.in_layouts = [["b"]]} : tensor<8xf32>
  graph.return
}

// -----

graph.func @manual_collective(%x: tensor<8xf32>) {
  // expected-error @+1 {{'graph.all_reduce' op is written for one rank, but its graph is being partitioned for 32 devices}}
  graph.all_reduce %x groups [[0, 1]] : (tensor<8xf32>) -> tensor<8xf32>
  graph.return
}

// -----

graph.func @rule_of_other_sizes(%x: tensor<8x4xf32>) {
  // expected-error @+1 {{mark 'graph.sharding_rule' gives 'i' the sizes 8 and 4}}
  graph.prim "P"(%x) {graph.sharding_rule = "i_->_i"} : (tensor<8x4xf32>) -> tensor<8x4xf32>
  graph.return
}
