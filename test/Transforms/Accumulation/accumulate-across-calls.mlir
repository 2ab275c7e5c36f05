// RUN: graph-opt %s --accumulate-across-calls -o %t
// RUN: FileCheck %s < %t
// RUN: graph-opt %t --accumulate-across-calls | diff %t -
// RUN: mlir-opt %load_plugin %s --pass-pipeline='builtin.module(accumulate-across-calls)' | diff %t -
// RUN: graph-opt %s --accumulate-across-calls --remarks-filter=accumulate-across-calls -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %python %S/../Inputs/check_entries.py %s accumulate-across-calls

!t = tensor<2x2xf32>
!back = !graph.closure<(!t) -> !t>

// CHECK-LABEL: @cell_grad(
// CHECK-SAME:    %arg2: tensor<2x2xf32>) ->
// CHECK-NEXT:    %[[DW:.*]] = graph.matmul
// CHECK-NEXT:    graph.add %arg2, %[[DW]]
graph.func private @cell_grad(%x: !t, %dy: !t) -> !t {
  %dw = graph.matmul %x, %dy : (!t, !t) -> !t
  graph.return %dw : !t
}

// CHECK-LABEL: @cell(
// CHECK-SAME:    closure<(tensor<2x2xf32>, tensor<2x2xf32>) ->{{.*}}no_inline
graph.func private @cell(%x: !t) -> tuple<!back> attributes {no_inline} {
  %back = graph.partial @cell_grad(%x) : (!t) -> !back
  %all = graph.make_tuple %back : tuple<!back>
  graph.return %all : tuple<!back>
}

// The addends take their turns in program order, whatever the tree's shape.
// REMARK-DAG: [Passed] Accumulator {{.*}}Function=micro_batches {{.*}}BytesSaved=32{{.*}}through 2 calls
// CHECK-LABEL: @micro_batches
// CHECK:      %[[FIRST:.*]] = graph.matmul %arg0
// CHECK:      %[[S1:.*]] = graph.apply %{{.*}}(%arg1, %[[FIRST]])
// CHECK:      %[[S2:.*]] = graph.apply %{{.*}}(%arg0, %[[S1]])
// CHECK-NEXT: %[[LAST:.*]] = graph.matmul %arg1
// CHECK-NEXT: %[[SUM:.*]] = graph.add_n %[[S2]], %[[LAST]], %arg0
// CHECK-NEXT: graph.return %[[SUM]]
graph.func @micro_batches(%a: !t, %b: !t) -> !t {
  %g0 = graph.matmul %a, %a : (!t, !t) -> !t
  %f1 = graph.call @cell(%a) : (!t) -> tuple<!back>
  %b1 = graph.tuple_get_item %f1[0] : tuple<!back>
  %g1 = graph.apply %b1(%b) : (!t) -> !t
  %f2 = graph.call @cell(%b) : (!t) -> tuple<!back>
  %b2 = graph.tuple_get_item %f2[0] : tuple<!back>
  %g2 = graph.apply %b2(%a) : (!t) -> !t
  %g3 = graph.matmul %b, %b : (!t, !t) -> !t
  %some = graph.add_n %g3, %a, %g1 : !t
  %sum = graph.add_n %g2, %some, %g0 : !t
  graph.return %sum : !t
}

// A closure of the same type gets the same argument, however it travels. A call
// with no sum to pass gets zeros.
// CHECK-LABEL: @other_grad(
// CHECK:         graph.add %arg1
graph.func private @other_grad(%dy: !t) -> !t {
  %dw = graph.sin %dy : !t
  graph.return %dw : !t
}

// CHECK-LABEL: @two_targets
// CHECK:      %[[ZEROS:.*]] = graph.constant dense<-0.0
// CHECK-NEXT: %[[S0:.*]] = graph.apply %{{.*}}(%arg0, %[[ZEROS]])
// CHECK-NEXT: %[[S1:.*]] = graph.apply %{{.*}}(%arg1, %[[S0]])
// CHECK-NEXT: graph.return %[[S1]]
graph.func @two_targets(%a: !t, %b: !t, %flag: tensor<i1>) -> !t {
  %taken = tensor.extract %flag[] : tensor<i1>
  %back = scf.if %taken -> !back {
    %one = graph.partial @cell_grad(%a) : (!t) -> !back
    scf.yield %one : !back
  } else {
    %other = graph.partial @other_grad() : () -> !back
    scf.yield %other : !back
  }
  %g0 = graph.apply %back(%a) : (!t) -> !t
  %g1 = graph.apply %back(%b) : (!t) -> !t
  %sum = graph.add %g0, %g1 : !t
  graph.return %sum : !t
}

// The sum goes down through calls and into a tuple, and round a loop.
// CHECK-LABEL: @layer(
// CHECK:         %[[NEW:.*]] = graph.add %arg1
// CHECK:         graph.make_tuple %arg0, %[[NEW]]
func.func private @layer(%x: !t) -> tuple<!t, !t> {
  %dw = graph.cos %x : !t
  %pair = graph.make_tuple %x, %dw : tuple<!t, !t>
  return %pair : tuple<!t, !t>
}

// CHECK-LABEL: @network(
// CHECK-NEXT:    call @layer(%arg0, %arg1)
// CHECK-NOT:     graph.add
func.func private @network(%x: !t) -> !t {
  %pair = call @layer(%x) : (!t) -> tuple<!t, !t>
  %dw = graph.tuple_get_item %pair[1] : tuple<!t, !t>
  return %dw : !t
}

// CHECK-LABEL: @loop
// CHECK:      iter_args(%[[SUM:[^ ]*]] =
// CHECK-NEXT: call @network(%arg0, %[[SUM]])
// CHECK-NEXT: scf.yield
func.func @loop(%a: !t) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %total = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %a) -> !t {
    %g = func.call @network(%a) : (!t) -> !t
    %next = graph.add %g, %sum : !t
    scf.yield %next : !t
  }
  return %total : !t
}

graph.func @exported(%x: !t) -> !t {
  %y = graph.cos %x : !t
  graph.return %y : !t
}

graph.func private @seldom_summed(%x: !t) -> !t {
  %y = graph.cos %x : !t
  graph.return %y : !t
}

// A result with another reader is needed by itself.
// REMARK-DAG: [Missed] Accumulator {{.*}}Function=declined {{.*}}the callee is public
// REMARK-DAG: [Missed] Accumulator {{.*}}Function=declined {{.*}}most calls of the callee have no sum to pass
// CHECK-LABEL: @declined
// CHECK-COUNT-4: graph.call @{{.*}}(%{{[a-z0-9]+}}) :
// CHECK-NEXT: graph.add_n %0, %1, %2, %3, %4 :
graph.func @declined(%a: !t) -> (!t, !t) {
  %g0 = graph.sin %a : !t
  %g1 = graph.call @exported(%a) : (!t) -> !t
  %g2 = graph.call @seldom_summed(%a) : (!t) -> !t
  %g3 = graph.call @seldom_summed(%a) : (!t) -> !t
  %g4 = graph.call @seldom_summed(%g3) : (!t) -> !t
  %sum = graph.add_n %g0, %g1, %g2, %g3, %g4 : !t
  graph.return %sum, %g4 : !t, !t
}

// Others may make or call the closures in the signature of a declaration.
// REMARK-DAG: [Missed] Accumulator {{.*}}Function=open {{.*}}cross a public function
// CHECK-LABEL: @open
// CHECK: graph.apply %{{.*}}(%arg0) :
graph.func private @open(%a: tensor<f32>) -> tensor<f32> {
  %g0 = graph.sin %a : tensor<f32>
  %back = graph.partial @callee() : () -> !graph.closure<(tensor<f32>) -> tensor<f32>>
  %g1 = graph.apply %back(%a) : (tensor<f32>) -> tensor<f32>
  %sum = graph.add %g0, %g1 : tensor<f32>
  graph.return %sum : tensor<f32>
}

graph.func private @callee(%dy: tensor<f32>) -> tensor<f32> {
  graph.return %dy : tensor<f32>
}

graph.func private @elsewhere(!graph.closure<(tensor<f32>) -> tensor<f32>>)
