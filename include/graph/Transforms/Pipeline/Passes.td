// The passes that cut a step into stages, and give each rank its program.

#ifndef GRAPH_TRANSFORMS_PIPELINE_PASSES_TD
#define GRAPH_TRANSFORMS_PIPELINE_PASSES_TD

include "graph/Analysis/Machine.td"
include "graph/Transforms/DynamicShapes/UnlinkedPass.td"

def SplitStages : Graph_UnlinkedPass<"split-stages"> {
  let summary = "Cuts each micro-batch into the stages of a pipeline";
  let description = [{
    The micro-batches are the calls in `@main` that carry `graph.micro`. Without
    any, all of `@main` is one. The ops that lead to the loss, which is the first
    result, are cut by their `graph.stage` marks, at the layers that `at` names, or
    else so that the stages take equally long on the cost model. Gradients follow
    their forward ops. The result still runs on one device.

    ```mlir
    %loss, %back = graph.call @cell(%w0, %w1, %x) {graph.micro = 0}
    %dw0, %dw1 = graph.apply %back() {graph.micro = 0}
    ```

    becomes

    ```mlir
    %h, %back0 = graph.call @cell_forward0(%w0, %x) {graph.micro = 0, graph.stage = 0}
    %loss, %back1 = graph.call @cell_forward1(%w1, %h) {graph.micro = 0, graph.stage = 1}
    %dh, %dw1 = graph.apply %back1() {graph.micro = 0, graph.stage = 1}
    %dw0 = graph.apply %back0(%dh) {graph.micro = 0, graph.stage = 0}
    ```

    Not handled: cuts inside a region or a lazy cell, micro-batches that are the
    trips of a loop, and cells that return their closure in a tuple.
  }];
  let options = [
    Option<"stages", "stages", "int64_t", "0",
           "How many (default: as the marks say, or as the devices can take)">,
    ListOption<"at", "at", "std::string",
               "The layers at which stages 1, 2, ... begin">,
    Option<"devices", "devices", "int64_t", "0",
           "The ranks of the pipeline, each of which stands for the module's "
           "`graph.devices` (default: as the stages need)">,
    Option<"schedule", "schedule", "std::string", "",
           "The schedule that is to follow, which decides the stages of a rank">,
    ListOption<"holders", "holders", "int64_t",
               "For each parameter, the stage that must hold it, or -1">,
    Option<"memoryLimit", "memory-limit", "int64_t", "-1",
           "The bytes that a rank's gradients and saved activations should keep "
           "within, if any cut allows that">,
    Option<"ifNeeded", "if-needed", "bool", "false",
           "Leave a module alone whose marks ask for no pipeline">
  ] # Graph_MachineOptions;
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

def SchedulePipeline : Graph_UnlinkedPass<"schedule-pipeline"> {
  let summary = "Orders each rank's stages, and adds the sends and receives";
  let description = [{
    Follows `--split-stages`. Each rank gets a function that calls its stages in
    the schedule's order, and `@main` branches to it. The other ops go to the rank
    that has their largest operand, so a weight is updated where it is held. The
    zero-bubble schedules first split each backward function in two, of which
    the second has the weights' gradients.

    ```mlir
    graph.func private @main_rank0(%w0, %x0, %x1) {
      %h0, %back0 = graph.call @cell_forward0(%w0, %x0) {graph.micro = 0}
      graph.send %h0 groups [[0, 1]] tag 0
      %h1, %back1 = graph.call @cell_forward0(%w0, %x1) {graph.micro = 1}
      graph.send %h1 groups [[0, 1]] tag 1
      %dh0 = graph.receive groups [[1, 0]] tag 2
      %dw0 = graph.apply %back0(%dh0) {graph.micro = 0}
      ...
    ```

    Sends go as early and receives as late as they can without a deadlock among
    sends that block.

    Not handled: tuples and closures that cross between ranks, and a
    `graph.next_seed` inside a region or another function.
  }];
  let options = [
    Option<"schedule", "schedule", "std::string", "",
           "gpipe, 1f1b, interleaved, zero-bubble or zero-bubble-v (default: "
           "`graph.schedule`, or the one with the least bubble for a rank's stages)">,
    Option<"rank", "rank", "int64_t", "-1",
           "Write only this pipeline rank's program. Other ranks' weights, state "
           "and gradients become empty tensors, and all get the other results">,
    Option<"ifNeeded", "if-needed", "bool", "false",
           "Leave a module alone that is not cut into stages">
  ] # Graph_MachineOptions;
  let dependentDialects = ["::mlir::graph::GraphDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"];
}

#endif // GRAPH_TRANSFORMS_PIPELINE_PASSES_TD
