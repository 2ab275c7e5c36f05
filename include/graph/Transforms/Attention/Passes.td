// The pass that simplifies attention's masks and heads.

#ifndef GRAPH_TRANSFORMS_ATTENTION_PASSES_TD
#define GRAPH_TRANSFORMS_ATTENTION_PASSES_TD

include "graph/Transforms/DynamicShapes/UnlinkedPass.td"

def SimplifyAttention : Graph_UnlinkedPass<"simplify-attention"> {
  let summary = "Finds the causality in attention's masks, and shares repeated heads";
  let description = [{
    A mask that hides each key after its query makes the op `causal`, and loses
    that part. What is left is computed without its broadcasts, so a mask of
    padding has one row for all queries. A float mask of 0 and minus infinity
    becomes boolean. The results stay the same wherever the scores are finite.

    ```mlir
    %past = graph.compare le %keys, %queries      // two iotas
    %mask = graph.logical_and %past, %unpadded    // 2x1x64x64 from 2x1x1x64
    %y, %l = graph.attention %q, %k, %v, %mask
    ```

    becomes

    ```mlir
    %y, %l = graph.attention %q, %k, %v, %unpadded causal
    ```

    A mask that hides by a finite number, such as the least float, gives a query
    that sees no key the mean of all values, later ones too. It becomes `causal`
    only if the number is below -1e30 and the mask does nothing else.

    Where `k` and `v` repeat each of their heads by a `broadcast_to` and a
    `reshape`, the op takes them unrepeated, and the other tensors get an axis for
    the repeats. The gradient then stands for the sums over that axis too.

    Not handled: masks that come as arguments or constants, positions with an
    offset, as a cache has them, dynamic sizes that are not provably the op's
    own, a dynamic number of heads, and ops that carry attributes.
  }];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

#endif // GRAPH_TRANSFORMS_ATTENTION_PASSES_TD
