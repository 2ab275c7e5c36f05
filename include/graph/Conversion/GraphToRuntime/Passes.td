// The passes that turn graph ops into calls of the runtime.

#ifndef GRAPH_CONVERSION_GRAPHTORUNTIME_PASSES_TD
#define GRAPH_CONVERSION_GRAPHTORUNTIME_PASSES_TD

include "graph/Conversion/GraphToLinalg/Stage.td"

def CallFusedAttention : Graph_Stage<"graph-call-fused-attention"> {
  let summary = "Hand attention and its gradient to cuDNN's fused kernels";
  let description = [{
    The calls read and write heads that lie side by side, as a linear layer has
    them, so the transposes around an attention go. A boolean mask becomes a bias.
    For dropout, each call is given a 1 or a 0 for every score, which a kernel draws
    just before it.

    Not handled: float masks, dynamic shapes, types other than bf16 and f16, fewer
    than 64 positions, heads of more than 128 features or of no multiple of 8, and
    masks or dropout with keys of no multiple of 8.
  }];
}

def CallPython : Graph_Stage<"graph-call-python"> {
  let summary = "Hand the primitives that are bound to Python to the runtime";
  let description = [{
    Each `graph.prim` becomes a call of the routine `foreign`. The dynamic sizes of
    its results come from an earlier call with `infer = true`, so this pass precedes
    `--graph-infer-sizes`. An unbound primitive is an error.
  }];
}

def CallCollectives : Graph_Stage<"graph-call-collectives"> {
  let summary = "Hand the collectives to the runtime";
  let description = [{
    Follows `--graph-infer-sizes`. Each collective, `rank` and `local_slice` becomes a
    call of the routine of its name, which every target has. A `graph.wait` becomes
    a call of `wait` on the tensors of its collective.
  }];
}

def CallLibraries : Graph_Stage<"graph-call-libraries"> {
  let summary = "Hand ops to the routines of a target";
  let description = [{
    Follows `--graph-infer-sizes`. An op chooses its routine through
    `LibraryOpInterface`. The ops around it are still graph ops, so they can join
    the call: an accumulator becomes its output, casts from half precision in front
    of a product go, and so do the bias and the rounding after a matmul or, on `cuda`, a convolution.

    ```mlir
    %y = graph.matmul %a, %b acc %c
    ```

    becomes

    ```mlir
    %y = graph_rt.call dnnl_matmul<beta = 1> ins(%a, %b) outs(%c)
    ```

    A call of dynamic shape gets a `graph_rt.init`. An op whose shapes only its run
    tells becomes a `graph_rt.produce`.

    Not handled, and so left to kernels: integers, f64 products on the CPU, and
    tensors of no elements or of 2^31 and more.
  }];
  let options = [Graph_TargetOption];
}

def CallProducts : Graph_Stage<"graph-call-products"> {
  let summary = "Hand convolutions and matmuls to oneDNN, for upstream's bufferization";
  let description = [{
    As `--graph-call-libraries` for `cpu`, for those ops alone and with no
    `graph_rt.init`. `--one-shot-bufferize` turns the result into calls of
    `libgraph_runtime_cpu.so`.
  }];
}

#endif // GRAPH_CONVERSION_GRAPHTORUNTIME_PASSES_TD
