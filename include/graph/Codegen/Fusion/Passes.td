// The passes that form kernels on tensors, for every target.

#ifndef GRAPH_CODEGEN_FUSION_PASSES_TD
#define GRAPH_CODEGEN_FUSION_PASSES_TD

include "graph/Conversion/GraphToLinalg/Stage.td"

def GeneralizeKernels : Graph_Stage<"graph-generalize-kernels"> {
  let summary = "Make every kernel a linalg.generic";
  let description = [{
    Named linalg ops, and tensors made from one scalar, become `linalg.generic`. That
    is the one form of a kernel from here on, on the CPU and on a GPU.
  }];
}

def FuseWidenings : Graph_Stage<"graph-fuse-widenings"> {
  let summary = "Repeat each cast to a wider type in all its readers";
  let description = [{
    Even in those that broadcast it: that costs less than a launch, or than keeping
    the wider tensor. A mask's choice between two numbers, as in dropout, counts too.
  }];
}

def MergeUpdates : Graph_Stage<"graph-merge-updates"> {
  let summary = "Compute the new values of a parameter and its state in one kernel";
  let description = [{
    Takes the elementwise kernels and transposes that serve only results marked
    `graph.updates`. Those that read each other, or an argument that one of them
    updates, become one kernel with several results, which reads each tensor once.

    Not handled: dynamic shapes, bodies with positions, loops or checks, a tensor that
    is read in two orders, and more than 256 kernels or 32 operands.
  }];
}

def FuseKernels : Graph_Stage<"graph-fuse-kernels"> {
  let summary = "Compute elementwise kernels inside their readers";
  let description = [{
    A kernel with one reader joins it. One with several is repeated in each if it is
    cheap, and that adds no traffic; the original stays for `--graph-erase-dead-ops`.

    Not handled: kernels of more than 16 operands or 128 ops, producers with inner
    loops, and moves into another block, below the wait of a collective that the
    kernel hides, or below a call that overwrites what it reads.
  }];
}

def RecomputeKernels : Graph_Stage<"graph-recompute-kernels"> {
  let summary = "Compute cheap tensors again in place of keeping them";
  let description = [{
    Repeats an elementwise kernel of at least 64 KiB in front of the readers that come
    after a pause of 32 ops, if the one large tensor that it reads lives until then
    anyway. So an activation is not kept from the forward pass for the backward
    one. In a module marked `graph_rt.checkpoints` the peak lies within a checkpoint,
    so a pause of 2 ops counts; the pass removes that mark.
  }];
  let options = [Graph_CategoryOption];
}

#endif // GRAPH_CODEGEN_FUSION_PASSES_TD
