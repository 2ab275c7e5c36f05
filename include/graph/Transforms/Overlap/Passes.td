// The passes that schedule communication and simulate the result.

#ifndef GRAPH_TRANSFORMS_OVERLAP_PASSES_TD
#define GRAPH_TRANSFORMS_OVERLAP_PASSES_TD

include "graph/Analysis/Machine.td"
include "graph/Transforms/DynamicShapes/UnlinkedPass.td"

def OverlapCollectives : Graph_UnlinkedPass<"overlap-collectives"> {
  let summary = "Hides collectives behind compute";
  let description = [{
    Splits collectives into a start and a wait, and list-schedules each block
    against the cost model. A collective starts as soon as its operand can be
    ready, and the rank waits for it just before its result is needed.

    ```mlir
    %dw = graph.matmul %x, %dy transpose_a
    %dx = graph.matmul %dy, %w transpose_b
    %sum = graph.all_reduce %dw groups [[0, 1]]
    ```

    becomes

    ```mlir
    %dw = graph.matmul %x, %dy transpose_a
    %flight = graph.all_reduce start %dw groups [[0, 1]]
    %dx = graph.matmul %dy, %w transpose_b
    %sum = graph.wait %flight
    ```

    Not handled: blocks that only some ranks may run, modules that already have
    a `graph.wait`, and overlap across side effects, `send` and `receive`, or
    the end of a block.
  }];
  let options = Graph_MachineOptions # [
    Option<"memoryLimit", "memory-limit", "int64_t", "-1",
           "The most bytes that the program's values may hold at once (default "
           "their present peak, plus a tenth or 64 MiB, whichever is more)">,
    Option<"keepOrder", "keep-order", "bool", "false",
           "Start collectives in their present order, as other ranks' programs may">];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

def Simulate : Pass<"graph-simulate", "::mlir::ModuleOp"> {
  let summary = "Writes the trace of a simulated step";
  let description = [{
    Plays one rank's step through on the cost model, and writes it in the Trace
    Event Format that Perfetto reads, with the totals under `otherData`. It
    changes nothing and runs nothing, so it serves any device count.
  }];
  let options = Graph_MachineOptions # [
    Option<"entry", "entry", "std::string", "\"main\"",
           "The function to simulate (default main)">,
    Option<"trace", "trace", "std::string", "", "The JSON file to write (required)">];
}

#endif // GRAPH_TRANSFORMS_OVERLAP_PASSES_TD
