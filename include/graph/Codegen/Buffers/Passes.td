// The passes that give tensors buffers, and buffers places.

#ifndef GRAPH_CODEGEN_BUFFERS_PASSES_TD
#define GRAPH_CODEGEN_BUFFERS_PASSES_TD

include "graph/Conversion/GraphToLinalg/Stage.td"

def OrderUpdates : Graph_Stage<"graph-order-updates"> {
  let summary = "Let kernels write updates in place, once nothing can fail";
  let description = [{
    Takes a module marked `graph_rt.kernels`. The caller may give a static result marked
    `graph.updates` its argument's memory. The pass picks the kernel that writes each,
    and moves it to the first place after its operands, after all other reads of the
    old value, and after the *commit*: the last op that can fail. So a gradient is
    consumed as soon as it is complete, or on a GPU with the next 64 MiB of them.

    Checks of data and Python primitives always precede the commit, and checks of
    indices move up for that. Library calls, checks of sizes and allocations may
    follow it in a function marked `graph_rt.rehearsed`, which the runtime first goes
    through without computing. That takes a host that reads no tensor, and neither
    collectives nor recursion. On a GPU, `graph_rt.no_fault` guards each write.

    A new value that no elementwise kernel can write there is copied, with a remark.
    On `reference` all are copied at the end.
  }];
  let options = [Graph_CategoryOption];
}

def AssignBuffers : Graph_Stage<"graph-bufferize"> {
  let summary = "Give each tensor a buffer";
  let description = [{
    Takes a module marked `graph_rt.kernels`, and marks it `graph_rt.buffers`. Results
    of static shape become trailing arguments. Every other buffer is a
    `memref.alloc` that nothing frees yet. An accumulator is overwritten only at its
    last use, and never if it is a public function's argument or a constant;
    otherwise it is copied, with a remark. Except on `reference`, an elementwise
    kernel writes over an input that dies in it.

    Not handled: functions of several blocks, calls of functions without a body,
    and regions other than those of `scf.if`, `scf.for` and kernels.
  }];
  let options = [Graph_CategoryOption];
}

def PlaceBuffers : Graph_Stage<"graph-place-buffers"> {
  let summary = "Give each buffer a place and a lifetime";
  let description = [{
    Takes a module marked `graph_rt.buffers`, and marks it `graph_rt.target`. A
    function's static allocations become views of one more argument, its frame,
    which the caller takes out of its own. A remark compares each frame with the
    most bytes that are alive in it. Dynamic buffers, and on `reference` all, are
    freed after their last use.

    With `reserve-planned`, a dynamic buffer gets a part of the frame for its size
    at `graph.planned`, and is allocated only if it does not fit there. That leaves
    out those that pass through a branch, a loop or a recursion.
  }];
  let options = [Graph_CategoryOption,
    Option<"reservesPlanned", "reserve-planned", "bool", "false",
           "Place dynamic buffers in the frames, at the planned sizes">];
}

#endif // GRAPH_CODEGEN_BUFFERS_PASSES_TD
