// The passes that turn recurrences and open loops into counted loops.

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

def CountWhileLoops : Pass<"graph-count-while-loops", "::mlir::ModuleOp"> {
  let summary = "Lowers scf.while to the loops and branches that buffers are planned for";
  let description = [{
    The trips go in rounds of 1, 2, 4 and so on. A trip does nothing once the
    condition has failed, and later rounds are empty. So there are no more idle
    trips than real ones.

    ```mlir
    %last = scf.while (%x = %first) { ...; scf.condition(%more) %x } do { ... }
    ```

    becomes

    ```mlir
    scf.for %round = %c0 to %c63 step %c1 iter_args(%more = ..., %x = %first) {
      %trips = arith.select %more, %power_of_two, %c0
      scf.for %trip = %c0 to %trips step %c1 iter_args(...) {
        scf.if %more { /* the body, and then the condition */ }
      }
    }
    ```
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::scf::SCFDialect"];
}

#endif // GRAPH_CONVERSION_RECURRENCES_PASSES_TD
