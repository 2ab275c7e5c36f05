// The pass that makes images channels-last.

#ifndef GRAPH_TRANSFORMS_LAYOUT_PASSES_TD
#define GRAPH_TRANSFORMS_LAYOUT_PASSES_TD

include "graph/Transforms/DynamicShapes/UnlinkedPass.td"

def ChannelsLast : Graph_UnlinkedPass<"graph-channels-last"> {
  let summary = "Makes convolution, pooling and normalization work in NHWC";
  let description = [{
    Rewrites each rank-4 NCHW op to NHWC, and carries the layout through
    pointwise ops, `acc`, and the ops with `PermutableOpInterface`. Transposes
    that meet cancel. Those on the arguments and results of a private function
    that is only called directly move out to its callers.

    ```mlir
    %a = graph.conv2d %x, %w
    %y = graph.relu %a
    ```

    becomes

    ```mlir
    %tx = graph.transpose %x [0, 2, 3, 1]
    %tw = graph.transpose %w [0, 2, 3, 1]
    %a = graph.conv2d %tx, %tw format NHWC
    %b = graph.relu %a
    %y = graph.transpose %b [0, 3, 1, 2]
    ```

    Not handled, and so given the old layout: other ops, tuples, captures, the
    arguments and results of regions and of recursive functions, slices whose
    bounds are not constant, reshapes of dynamic tensors, and tensors of 64 or
    more dimensions.
  }];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

#endif // GRAPH_TRANSFORMS_LAYOUT_PASSES_TD
