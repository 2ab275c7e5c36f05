// The pass that opens ordinary calls.

#ifndef GRAPH_TRANSFORMS_INLINING_PASSES_TD
#define GRAPH_TRANSFORMS_INLINING_PASSES_TD

include "graph/Transforms/DynamicShapes/UnlinkedPass.td"

def GraphInline : Graph_UnlinkedPass<"graph-inline"> {
  let summary = "Opens ordinary calls, in linear time and within a limit";
  let description = [{
    Replaces each direct call by its callee's body, erases the private functions
    that this leaves unused, and canonicalizes. An apply of a known closure thus
    becomes a call, which the next of at most 8 rounds opens. The growth is worked
    out first, and refused if it is past the limit.

    Unlike upstream's `--inline`, it leaves recursive functions as calls. Lazy
    cells, calls marked `graph.keep_closed`, and functions of several blocks or
    with `affine` or `llvm` ops stay too.
  }];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

#endif // GRAPH_TRANSFORMS_INLINING_PASSES_TD
