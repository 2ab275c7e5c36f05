// The passes that accumulate gradients in place.

#ifndef GRAPH_TRANSFORMS_ACCUMULATION_PASSES_TD
#define GRAPH_TRANSFORMS_ACCUMULATION_PASSES_TD

include "graph/Transforms/DynamicShapes/UnlinkedPass.td"

def AccumulateAcrossCalls : Graph_UnlinkedPass<"accumulate-across-calls"> {
  let summary = "Lets closed calls add their results to running sums";
  let description = [{
    Where a call's result only joins a sum, the callee takes the sum so far as
    one more argument and returns the new one. Memory then no longer grows with
    the number of micro-batches.

    ```mlir
    %g1 = graph.apply %back1(%dy)
    %g2 = graph.apply %back2(%dy)
    %sum = graph.add_n %g0, %g1, %g2, %g3
    ```

    becomes

    ```mlir
    %s1 = graph.apply %back1(%dy, %g0)
    %s2 = graph.apply %back2(%dy, %s1)
    %sum = graph.add %s2, %g3
    ```

    and the backward function ends in an add, which `--cudnn-inplace-aggregate`
    turns into an accumulation. Lazy cells stay closed.

    Not handled: a callee that is public, has several blocks or is named by other
    ops than calls and `partial`; closures whose type occurs in a public or
    declared signature or at an unknown op; calls with a strategy, layouts or
    attributes for their operands or results; and sums that broadcast, have a
    dynamic shape or carry a mark.
  }];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

def AccumulateScatters : Graph_UnlinkedPass<"accumulate-scatters"> {
  let summary = "Lets scatter_add add into the other terms of its sum";
  let description = [{
    An embedding's gradient then touches only the rows that were looked up, in the
    buffer of a tied output layer's gradient or of the micro-batches' sum so far.

    ```mlir
    %rows = graph.scatter_add %zeros, %tokens, %dy axis 0
    %sum = graph.add %dw, %rows
    ```

    becomes

    ```mlir
    %sum = graph.scatter_add %dw, %tokens, %dy axis 0
    ```

    Not handled: a scatter that has another reader or comes before another term, more
    than 16 in a row, types of under 32 bits, and sums that broadcast, have a dynamic
    shape or carry a mark.
  }];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

def CudnnInplaceAggregate
    : Graph_UnlinkedPass<"cudnn-inplace-aggregate"> {
  let summary = "Turns gradient sums into cover and accumulation groups";
  let description = [{
    In each tree of `add` and `add_n`, one addend covers a buffer and the others
    accumulate into it. An op with an `acc` operand can accumulate if the sum is
    its only reader. Any value can cover if its other readers can run first.

    ```mlir
    %a = graph.conv2d_backprop_input %dy64, %w64, %sizes
    %b = graph.conv2d_backprop_input %dy256, %w256, %sizes
    %dx = graph.add %a, %b
    ```

    becomes

    ```mlir
    %b = graph.conv2d_backprop_input %dy256, %w256, %sizes {graph.inplace_algo = "cover"}
    %dx = graph.conv2d_backprop_input %dy64, %w64, %sizes acc %b {graph.inplace_algo = "accumulation"}
    ```

    If several addends cannot accumulate, their sum stays and covers.

    Not handled: sums that broadcast, dynamic shapes that are not provably
    equal, and producers that would have to wait for a closed micro-batch. A
    producer in another block, or behind a cast, transpose, tuple or `depend`,
    can only cover.
  }];
  let options = [
    Option<"markOnly", "mark-only", "bool", "false",
           "Keep the adds, and give each group as marks and depend edges">,
    Option<"fuseBatchNorm", "fuse-batch-norm", "bool", "true",
           "Run --graph-fuse-batch-norm first (default true)">];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

def FuseBatchNorm : Graph_UnlinkedPass<"graph-fuse-batch-norm"> {
  let summary = "Folds a residual add and a ReLU into batch norm";
  let description = [{
    Turns `relu(batch_norm(x) + z)` and `batch_norm_grad(relu_grad(dy, y))` into
    the fused ops, in any format.

    ```mlir
    %n:5 = graph.batch_norm %x, %scale, %bias, %running_mean, %running_variance
    %sum = graph.add %n#0, %z
    %y = graph.relu %sum
    %dz = graph.relu_grad %dy, %y
    %g:3 = graph.batch_norm_grad %dz, %x, %scale, %n#1, %n#2
    ```

    becomes

    ```mlir
    %n:5 = graph.batch_norm_with_add_and_activation %x, %scale, %bias, %running_mean, %running_variance plus %z
    %g:4 = graph.batch_norm_grad_with_add_and_activation %dy, %x, %scale, %n#1, %n#2, %n#0
    ```

    The add is optional, and its operands come in either order. Other readers of
    `%dz`, such as a shortcut's batch norm, get `%g#3`.

    Not handled: a value before the ReLU that has another reader, operands that
    broadcast, an addend that depends on the batch norm, ops in different
    blocks, and ops that carry a mark of the dialect.
  }];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

#endif // GRAPH_TRANSFORMS_ACCUMULATION_PASSES_TD
