// The pass that flattens tuples and closures.

#ifndef GRAPH_CONVERSION_CLOSURES_PASSES_TD
#define GRAPH_CONVERSION_CLOSURES_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertClosures : Pass<"graph-convert-closures", "::mlir::ModuleOp"> {
  let summary = "Flatten tuples and closures into plain values and calls";
  let description = [{
    The first step of every lowering. Func-graphs become `func.func`; a tuple
    becomes its elements; a closure becomes its captures, with a tag to
    dispatch on if it has several possible targets. A private function no
    longer returns its own arguments, constants, or one value twice. `depend`
    goes, since the order of ops already satisfies it, unless it is marked
    `graph.recompute`.

    Not handled: a closure that can capture one of its own target, whose size
    has no bound, and closures in the signature of a function that nothing in
    the module calls.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"];
}

#endif // GRAPH_CONVERSION_CLOSURES_PASSES_TD
