// The verifier skips the IR between two stages, but never a lowering's result.

// RUN: not graph-opt %s --graph-lower-to-kernels --graph-generalize-kernels 2>&1 | FileCheck %s
// RUN: not graph-opt %s --graph-lower-to-kernels --graph-generalize-kernels --mlir-print-ir-after-failure --verify-each 2>&1 | FileCheck %s --check-prefix=EACH

// CHECK: error: operand #0 does not dominate this use
// EACH:  error: operand #0 does not dominate this use
// EACH:  IR Dump After LowerToKernels Failed

// The size comes too late for the op that needs it.
!t = tensor<?xf32>
func.func @main(%x: !t) -> !t {
  %y = graph.relu %x : !t
  %first = arith.constant 0 : index
  %size = tensor.dim %x, %first : !t
  graph_rt.sizes %x [%size] : !t
  graph_rt.sizes %y [%size] : !t
  return %y : !t
}
