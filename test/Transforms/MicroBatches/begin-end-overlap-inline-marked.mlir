// RUN: graph-opt %s --begin-end-overlap-inline --begin-end-overlap-inline | FileCheck %s --implicit-check-not=graph.micro_batches
// RUN: graph-run %s --check=begin-end-overlap-inline

// CHECK:         graph.matmul
// CHECK:         scf.for
// CHECK-NEXT:    graph.matmul
// CHECK-NEXT:    scf.yield
// CHECK:         graph.matmul
// CHECK-NEXT:    return
!t = tensor<3x3xf32>
func.func @main(%x: !t, %zeros: !t) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %total = scf.for %i = %c0 to %c5 step %c1 iter_args(%sum = %zeros) -> !t {
    %next = graph.matmul %x, %x acc %sum : (!t, !t, !t) -> !t
    scf.yield %next : !t
  } {graph.micro_batches}
  return %total : !t
}
