// The passes that compute sizes on the host, and turn graph ops into linalg.

#ifndef GRAPH_CONVERSION_GRAPHTOLINALG_PASSES_TD
#define GRAPH_CONVERSION_GRAPHTOLINALG_PASSES_TD

include "graph/Conversion/GraphToLinalg/Stage.td"

def EraseDeadOps : Graph_Stage<"graph-erase-dead-ops"> {
  let summary = "Erase the ops whose results nothing needs";
  let description = [{
    One sweep from the last op to the first. Unlike `--canonicalize` and `--cse` it
    merges and moves nothing, so a schedule and what is recomputed stay as they are.
  }];
}

def EraseBarriers : Graph_Stage<"graph-erase-barriers"> {
  let summary = "Drop the barriers in front of what is computed again";
  let description = [{
    Follows `--graph-convert-closures`, which leaves no `depend` but those marked
    `graph.recompute`. The later stages of our own targets neither merge nor hoist
    kernels, so the readers take the barrier's operand.
  }];
  let options = [
    Option<"marksModule", "mark", "bool", "false",
           "If there were any, tell --graph-recompute-kernels by graph_rt.checkpoints">];
}

def BarriersToCalls : Graph_Stage<"graph-barriers-to-calls"> {
  let summary = "Turn those barriers into calls that upstream cannot see through";
  let description = [{
    Each `depend` becomes a call of a `no_inline` identity, one for each type.
  }];
}

def InferSizes : Graph_Stage<"graph-infer-sizes"> {
  let summary = "Compute and check dynamic sizes with the host's arithmetic";
  let description = [{
    Follows `--graph-convert-closures`. What ops require of their sizes becomes
    `graph_rt.check`. Each dynamic tensor gets a `graph_rt.sizes` at the end of its
    block, which the passes that replace graph ops read.

    ```mlir
    %y = graph.concat %x, %x axis 0 : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
    ```

    gains

    ```mlir
    %rows = tensor.dim %x, %c0
    %twice = arith.muli %c2, %rows
    graph_rt.sizes %x [%rows, 4]
    graph_rt.sizes %y [%twice, 4]
    ```

    Not handled: tensors of more than 2^40 elements, and graph ops outside the
    functions of the outermost module.
  }];
  let options = [
    Option<"guardsKernels", "guard-kernels", "bool", "true",
           "Also check the divisions and reads inside linalg ops">];
}

def LowerToKernels : Graph_Stage<"graph-lower-to-kernels"> {
  let summary = "Turn the remaining graph ops into linalg for one of our targets";
  let description = [{
    Follows `--graph-infer-sizes` and the passes that make calls. The target decides
    how reductions are split, and in which type they sum. The module gets the mark
    `graph_rt.kernels`, and loses its `graph_rt.sizes`.

    The scatters and `cumsum` stay until `--graph-bufferize`, as they update a buffer
    in an order. Not handled: collectives, primitives and composites.
  }];
  let options = [Graph_TargetOption];
}

def LowerToLinalg : Graph_Stage<"graph-lower-to-linalg"> {
  let summary = "Turn the remaining graph ops into upstream's alone";
  let description = [{
    As `--graph-lower-to-kernels` for `reference`, but the scatters and `cumsum`
    become `scf.for`, checks become `cf.assert`, and the module gets no mark.
  }];
}

def HoistPhases : Graph_Stage<"graph-hoist-phases"> {
  let summary = "Run the host's part of each op as early as it can";
  let description = [{
    Size arithmetic, `graph_rt.check` and `graph_rt.init` move up to the launch whose
    result they read, or to the start of their block. So the host stays ahead of
    the device.
  }];
}

#endif // GRAPH_CONVERSION_GRAPHTOLINALG_PASSES_TD
