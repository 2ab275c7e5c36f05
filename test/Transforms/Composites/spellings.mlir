// Prims in MindSpore's spelling become typed ops, or stay whole with a reason.

// RUN: graph-opt %s --expand-composites=ops=square -o %t
// RUN: FileCheck %s < %t
// RUN: graph-opt %t --expand-composites=ops=square | diff %t -
// RUN: graph-opt %s --expand-composites --remarks-filter-missed=expand-composites -o /dev/null 2>&1 | FileCheck %s --check-prefix=WHY --implicit-check-not=error:

!t = tensor<2x3xf32>
!row = tensor<3xf32>
!column = tensor<2x1xf32>
!i = tensor<i64>

// CHECK-LABEL: @tuples
// CHECK: graph.add_n %arg0, %arg0
// CHECK: %[[A:.*]] = graph.tuple_get_item %arg1[0]
// CHECK: %[[B:.*]] = graph.tuple_get_item %arg1[1]
// CHECK: graph.concat %[[A]], %[[B]] axis 1
// CHECK: %y, %mean, %variance = graph.layer_norm_with_variance {{.*}} epsilon 2.500000e-01
// CHECK: graph.make_tuple %y, %mean, %variance
// CHECK: graph.reduce_sum %arg0 axes [1, 0]
// CHECK-NOT: graph.prim
graph.func @tuples(%x: !t, %pair: tuple<!t, !t>, %g: !row) {
  %one = graph.constant dense<1> : !i
  %zero = graph.constant dense<0> : !i
  %epsilon = graph.constant dense<0.25> : tensor<f32>
  %both = graph.make_tuple %x, %x : tuple<!t, !t>
  %axes = graph.make_tuple %one, %zero : tuple<!i, !i>
  %a = graph.prim "AddN"(%both) : (tuple<!t, !t>) -> !t
  %b = graph.prim "Concat"(%pair, %one) : (tuple<!t, !t>, !i) -> tensor<2x6xf32>
  %c = graph.prim "LayerNorm"(%x, %g, %g, %one, %one, %epsilon) attrs {input_names = ["x"]}
      : (!t, !row, !row, !i, !i, tensor<f32>) -> tuple<!t, !column, !column>
  %d = graph.prim "ReduceSum"(%x, %axes) : (!t, tuple<!i, !i>) -> tensor<f32>
  graph.return
}

// CHECK-LABEL: @unsigned_sizes
// CHECK-NEXT: graph.constant dense<[200, 2]>
// CHECK-NEXT: graph.reshape
graph.func @unsigned_sizes(%x: tensor<400xf32>) {
  %y = graph.prim "Reshape"(%x) attrs {shape = [200 : ui8, 2 : ui8]} : (tensor<400xf32>) -> tensor<200x2xf32>
  graph.return
}

// CHECK-LABEL: @declined
// CHECK-NEXT: graph.prim "Unknown"
// CHECK-NEXT: graph.prim "ReLU"(%arg0) {graph.bound}
// CHECK-NEXT: graph.prim "AssignAdd"(%arg0, %arg0) side_effects
// CHECK-NEXT: graph.prim "Square"(%arg0) attrs {batch_rank = 1 : i64}
// CHECK-NEXT: graph.prim "Square"()
// CHECK-NEXT: graph.prim "Square"(%arg0) : (tensor<2x3xf32>) -> tensor<3xf32>
// CHECK-NEXT: graph.prim "Sigmoid"(%arg1)
// CHECK-NEXT: graph.prim "Softmax"(%arg0) attrs {axis = 2 : i64}
// CHECK-NEXT: graph.prim "Softmax"(%arg0) attrs {axis = "last"}
// CHECK-NEXT: graph.prim "Softmax"(%arg0, %arg1)
// CHECK-NEXT: graph.prim "AddN"(%arg2)
// CHECK-NEXT: graph.prim "Tile"(%arg0)
// CHECK-NEXT: graph.prim "SquareSumAll"
// CHECK-NEXT: graph.prim "Reshape"
// CHECK-NEXT: graph.return
graph.func @declined(%x: !t, %axis: !i, %mixed: tuple<!t, !row, !i>) {
  %0 = graph.prim "Unknown"(%x) : (!t) -> !t
  %1 = graph.prim "ReLU"(%x) {graph.bound} : (!t) -> !t
  // WHY: AssignAdd {{.*}}it has side effects
  %2 = graph.prim "AssignAdd"(%x, %x) side_effects : (!t, !t) -> !t
  // WHY: Square {{.*}}it has a batch_rank
  %3 = graph.prim "Square"(%x) attrs {batch_rank = 1} : (!t) -> !t
  // WHY: it has 0 operands, but takes 1
  %4 = graph.prim "Square"() : () -> !t
  // WHY: result 0 is declared as 'tensor<3xf32>', but its operands give 'tensor<2x3xf32>'
  %5 = graph.prim "Square"(%x) : (!t) -> !row
  // WHY: 'graph.sigmoid' op operand #0 must be
  %6 = graph.prim "Sigmoid"(%axis) : (!i) -> !i
  // WHY: axis 2 is out of range for rank 2
  %7 = graph.prim "Softmax"(%x) attrs {axis = 2} : (!t) -> !t
  // WHY: its attribute 'axis' cannot be
  %8 = graph.prim "Softmax"(%x) attrs {axis = "last"} : (!t) -> !t
  // WHY: its operand 'axis' is not a constant
  %9 = graph.prim "Softmax"(%x, %axis) : (!t, !i) -> !t
  // WHY: operands must have one element type
  %10 = graph.prim "AddN"(%mixed) : (tuple<!t, !row, !i>) -> !t
  // WHY: requires attribute 'multiples'
  %11 = graph.prim "Tile"(%x) : (!t) -> !t
  // WHY: expected 2 results
  %12 = graph.prim "SquareSumAll"(%x, %x) : (!t, !t) -> tensor<f32>
  // WHY: cannot arrange 6 elements as [3]
  %13 = graph.prim "Reshape"(%x) attrs {shape = [3]} : (!t) -> !row
  graph.return
}

// A result that is declared more dynamic, or less, keeps its type.
// CHECK-LABEL: @declared
// CHECK: graph.func private @square_0(%arg0: tensor<2x3xf32>) -> tensor<?x3xf32>
// CHECK: graph.func private @square_1(%arg0: tensor<?x3xf32>) -> tensor<2x3xf32>
graph.func @declared(%x: !t) -> !t {
  %a = graph.prim "Square"(%x) : (!t) -> tensor<?x3xf32>
  %b = graph.prim "Square"(%a) : (tensor<?x3xf32>) -> !t
  graph.return %b : !t
}
