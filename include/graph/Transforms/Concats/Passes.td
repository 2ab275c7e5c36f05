// The pass that cancels concats against slices.

#ifndef GRAPH_TRANSFORMS_CONCATS_PASSES_TD
#define GRAPH_TRANSFORMS_CONCATS_PASSES_TD

include "graph/Transforms/DynamicShapes/UnlinkedPass.td"

def MergeConcatSlice : Graph_UnlinkedPass<"merge-concat-slice"> {
  let summary = "Takes slices of a concat from its pieces";
  let description = [{
    A slice that lies in one piece becomes a slice of that piece, or the piece
    itself. Slices that span pieces become concats of slices, if the large
    concat then goes and they read no more than it holds. Positions may be
    unaligned or negative, strides may be anything, and a slice may be empty.

    ```mlir
    %c = graph.concat %a, %b axis 0     // 4 and 4 elements
    %x = graph.strided_slice %c, [4], [8], [1]
    %y = graph.strided_slice %c, [-5], [0], [-2]
    ```

    becomes

    ```mlir
    // %x is %b
    %y = graph.strided_slice %a, [3], [0], [-2]
    ```

    Where a private function returns a concat that is sliced later, or slices
    one that all its callers pass, the pieces take its place in the signature.
    Other readers get a new concat, and lazy cells stay closed.

    Not handled: positions that are not constant, pieces of dynamic size along
    the axis, concats inside tuples or captures, recursive functions, and ops,
    calls, arguments and results that carry attributes.
  }];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

#endif // GRAPH_TRANSFORMS_CONCATS_PASSES_TD
