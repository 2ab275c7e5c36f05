// The passes that keep the logits of a whole batch from existing.

#ifndef GRAPH_TRANSFORMS_LOSSES_PASSES_TD
#define GRAPH_TRANSFORMS_LOSSES_PASSES_TD

include "graph/Transforms/DynamicShapes/UnlinkedPass.td"

def ChunkCrossEntropy : Graph_UnlinkedPass<"chunk-cross-entropy"> {
  let summary = "Joins an output layer, its loss and their gradients, to run in chunks";
  let description = [{
    Finds a matrix product that only `cross_entropy` reads, and the products and the
    sum that read `cross_entropy_grad`. Between them may stand a bias, casts,
    constant factors, reshapes of the rows, and one slice of the rows with the pad
    that undoes it.

    ```mlir
    %logits = graph.matmul %x, %w transpose_b
    %loss, %logs = graph.cross_entropy %logits, %labels reduction sum
    %dlogits = graph.cross_entropy_grad %slope, %logs, %labels reduction sum
    %dx = graph.matmul %dlogits, %w
    %dw = graph.matmul %dlogits, %x transpose_a
    ```

    becomes

    ```mlir
    %losses, %dx, %dw = graph.linear_cross_entropy %x, %w, %labels slopes %slope chunk 512 x_grad w_grad
    %loss = graph.reduce_sum %losses axes [0]
    ```

    If the slope depends on the loss, a second op computes the logits again for the
    gradients. `--split-micro-batches` runs this pass first.

    Not handled: logits, log-probabilities or a gradient of them that have another
    reader, as with label smoothing; other functions of the logits; a product with
    batch dimensions or a weight of dynamic shape; a gradient in another block; and
    ops that carry a mark.
  }];
  let options = [
    Option<"rows", "rows", "int64_t", "512", "The most rows of a chunk (default 512)">,
    Option<"minLogits", "min-logits", "int64_t", "1 << 20",
           "Leave a layer whose chunk has fewer logits (default 1048576). A dynamic "
           "count of rows fills a chunk">];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

def LoopOverChunks : Pass<"graph-loop-over-chunks", "::mlir::ModuleOp"> {
  let summary = "Lowers linear_cross_entropy to a loop over chunks of rows";
  let description = [{
    The rows are cut into the fewest chunks of one size. The first chunk writes the
    weight's gradient, and an `scf.for` adds the others to it in place. If that
    gradient only joins a sum that is ready, the first chunk adds to the sum.

    ```mlir
    %losses, %dw = graph.linear_cross_entropy %x, %w, %labels slopes %slope chunk 512 w_grad
    %total = graph.add %sum, %dw
    ```

    becomes, for 2048 rows,

    ```mlir
    %first = graph.matmul %dlogits, %rows acc %sum transpose_a
    %total = scf.for %chunk = %c1 to %c4 step %c1 iter_args(%dw = %first) {
      %next = graph.matmul %dlogits, %rows acc %dw transpose_a
      scf.yield %next
    }
    ```

    An op whose weight has a dynamic shape is expanded whole.
  }];
  let options = [
    Option<"skipsIgnored", "skip-ignored", "bool", "false",
           "Fill the chunks with the rows that have a label or are not finite, and "
           "run only those chunks. The host must read their count">];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::graph::GraphDialect",
                           "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"];
}

#endif // GRAPH_TRANSFORMS_LOSSES_PASSES_TD
