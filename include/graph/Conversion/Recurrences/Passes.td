// The pass that turns recurrences into loops.

#ifndef GRAPH_CONVERSION_RECURRENCES_PASSES_TD
#define GRAPH_CONVERSION_RECURRENCES_PASSES_TD

include "mlir/Pass/PassBase.td"

def LoopOverSteps : Pass<"graph-loop-over-steps", "::mlir::ModuleOp"> {
  let summary = "Lowers recurrence and recurrence_grad to loops over their steps";
  let description = [{
    The loop carries the states, and each resulting sequence that has a reader. A step
    gathers its slices and writes its own in place, so time and memory are linear in
    the length, and the code does not depend on it.

    ```mlir
    %y, %gates, %earlier, %last = graph.recurrence %driven, %w, %h0 cell tanh
    ```

    becomes

    ```mlir
    %last, %y = scf.for %step = %c0 to %steps step %c1 iter_args(%h = %h0, %ys = %zeros) {
      %now = graph.gather %driven, %time axis 0
      %product = graph.matmul %h, %w transpose_b
      %sum = graph.add %now, %product
      %new = graph.tanh %sum
      %more = graph.scatter_add %ys, %time, %new axis 0
      scf.yield %new, %more
    }
    ```
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::graph::GraphDialect",
                           "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"];
}

#endif // GRAPH_CONVERSION_RECURRENCES_PASSES_TD
