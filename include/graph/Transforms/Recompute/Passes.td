// The pass that trades memory for computing values again.

#ifndef GRAPH_TRANSFORMS_RECOMPUTE_PASSES_TD
#define GRAPH_TRANSFORMS_RECOMPUTE_PASSES_TD

include "graph/Analysis/Machine.td"
include "graph/Transforms/DynamicShapes/UnlinkedPass.td"

def Recompute : Graph_UnlinkedPass<"recompute"> {
  let summary = "Computes values again in place of keeping them";
  let description = [{
    Plays the step through on the cost model, at the planned sizes. Where its values
    pass `memory-limit`, it lets go of the one that takes least time for each byte,
    and computes that again in front of its next reader. Arguments and results do
    not count. A limit that cannot be met gets the lowest peak found, and a warning.

    ```mlir
    %h = graph.tanh %x
    %y = graph.matmul %h, %w
    ...
    %dw = graph.matmul %h, %dy transpose_a
    ```

    becomes

    ```mlir
    %h = graph.tanh %x
    %y = graph.matmul %h, %w
    ...
    %late = graph.depend %x after(%dy) {graph.recompute}
    %again = graph.tanh %late
    %dw = graph.matmul %again, %dy transpose_a
    ```

    A lazy cell is planned together with the function of the closure that it
    returns, which then captures less.

    Not handled: repeating calls, prims, collectives, ops with effects or regions,
    ops whose shapes only a launch tells, and other dialects' ops; cells that make
    several closures.
  }];
  let options = Graph_MachineOptions # [
    Option<"memoryLimit", "memory-limit", "int64_t", "-1",
           "The most bytes that intermediate values may hold at once (default "
           "no limit)">];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

#endif // GRAPH_TRANSFORMS_RECOMPUTE_PASSES_TD
