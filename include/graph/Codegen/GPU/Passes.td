// The passes that prepare kernels and calls for a GPU.

#ifndef GRAPH_CODEGEN_GPU_PASSES_TD
#define GRAPH_CODEGEN_GPU_PASSES_TD

include "graph/Conversion/GraphToLinalg/Stage.td"

def IntroduceCombines : Graph_Stage<"graph-introduce-combines"> {
  let summary = "Spell sums, maxima and minima with graph_rt.combine";
  let description = [{
    `graph_rt.combine` takes its terms in any order, so the threads of a block can
    share them. Other reductions stay with one thread for each result.
  }];
}

def MergeReductions : Graph_Stage<"graph-merge-reductions"> {
  let summary = "Merge a kernel that combines with its neighbours over the same rows";
  let description = [{
    Follows `--graph-introduce-combines`. A layer norm or a softmax then reads its
    input once, in one kernel.
  }];
}

def SplitReductions : Graph_Stage<"graph-split-reductions"> {
  let summary = "Cut a long reduction with few results into parts";
  let description = [{
    Follows `--graph-introduce-combines`. Each part goes to a block of threads, and a
    second kernel combines the parts. There are no atomics, so the order of a sum is
    fixed.
  }];
}

def PadProducts : Graph_Stage<"graph-pad-products"> {
  let summary = "Pad the matrices of large half-precision products";
  let description = [{
    Stands between `--graph-bufferize` and `--graph-place-buffers`. cuBLAS's fast
    kernels need rows of whole 16-byte vectors, which a vocabulary of 50,257 does not
    give. A matrix that only kernels and such products touch becomes a box in a
    larger buffer; any other is copied to or from one.

    Not handled: batches, sides below 64 or dynamic, and fewer than 2^28
    multiplications.
  }];
}

#endif // GRAPH_CODEGEN_GPU_PASSES_TD
