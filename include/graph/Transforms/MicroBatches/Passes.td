// The passes that make micro-batches, and open the first and the last.

#ifndef GRAPH_TRANSFORMS_MICROBATCHES_PASSES_TD
#define GRAPH_TRANSFORMS_MICROBATCHES_PASSES_TD

include "graph/Analysis/Machine.td"
include "graph/Transforms/DynamicShapes/UnlinkedPass.td"

def CancelSorts : Graph_UnlinkedPass<"cancel-sorts"> {
  let summary = "Drops a sort whose order makes no difference";
  let description = [{
    A mixture of experts sorts its tokens by expert, works on each by itself,
    and puts them back. If everything that a sort has reordered is scattered back
    or summed over its rows, the rows can stay as they are. Micro-batches and
    ranks can then split them. Sums may round differently.

    ```mlir
    %order = graph.argsort %experts axis 0
    %rows = graph.gather %x, %order axis 0
    %groups = graph.gather %experts, %order axis 0
    %y = graph.grouped_matmul %rows, %w, %groups
    %back = graph.scatter_add %zeros, %order, %y axis 0
    ```

    becomes

    ```mlir
    %y = graph.grouped_matmul %x, %w, %experts
    %back = graph.add %zeros, %y
    ```

    A gather at `%order` divided by a constant becomes a broadcast, and its
    gradient a sum.

    Not handled: sorts of a rank above 1 or with a `count`, rows that leave the
    first dimension, their block or their function, and rows that meet those of
    another sort or random numbers.
  }];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

def SplitMicroBatches : Graph_UnlinkedPass<"split-micro-batches"> {
  let summary = "Runs a step in micro-batches, with the whole batch's results";
  let description = [{
    `@main` gives a loss, then gradients and the results marked `graph.updates`.
    The pass follows the arguments marked `graph.batch` to the sums over the
    batch. The ops on the way become a lazy cell and its backward closure, which
    `@main` calls for each micro-batch. Normalizers and terms that do not depend
    on the batch stay in `@main`, and so count once.

    ```mlir
    %losses = graph.mul %errors, %mask : tensor<8xf32>
    %sum = graph.reduce_sum %losses axes [0]
    %count = graph.reduce_sum %mask axes [0]
    %loss = graph.div %sum, %count
    ```

    becomes, with `count=2`,

    ```mlir
    %count = graph.reduce_sum %mask axes [0]
    %sum0, %back0 = graph.call @cell(%w, %x0, %mask0, %count) {graph.micro = 0}
    %dw0 = graph.apply %back0() {graph.micro = 0}
    %sum1, %back1 = graph.call @cell(%w, %x1, %mask1, %count) {graph.micro = 1}
    %dw1 = graph.apply %back1() {graph.micro = 1}
    %sum = graph.add_n %sum0, %sum1
    %loss = graph.div %sum, %count
    ```

    It first inlines calls, expands the composites that it cannot follow, and
    runs `--cancel-sorts`.

    With `ranks`, `@main` becomes one rank's step: each has all weights, and any
    count of rows of any length. The batch must be dynamic. All-reduces make each
    sum, maximum and count over the rows that of all ranks, as late as linear ops
    allow. Each rank has its own batch statistics and random numbers, and all take
    the new buffers of the first that has rows.

    Refused, naming the op, unless `loss=mean`: a loss that couples the samples,
    and rows that reach a region, a lazy cell or a prim without a
    `graph.sharding_rule`.
  }];
  let options = [
    Option<"count", "count", "int64_t", "2",
           "The most micro-batches, up to 4096 (default 2)">,
    Option<"ranks", "ranks", "int64_t", "1",
           "The ranks that share the batch, each in `count` micro-batches">,
    Option<"loss", "loss", "std::string", "\"whole\"",
           "'whole' (the default) keeps the whole batch's results. 'mean' runs "
           "@main on each micro-batch and gives the means; it implies from-part">,
    Option<"fromPart", "from-part", "bool", "false",
           "A static @main is written for one micro-batch, and its batch grows">,
    Option<"rows", "rows", "int64_t", "0",
           "The rows that it grows to (default: count times its own). Uneven "
           "parts need loss=mean, and @main_shorter for one row less">,
    ListOption<"dims", "dims", "int64_t",
               "The batch's dimension, or -1, in each of the last arguments, in "
               "place of their marks">
  ];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

def BeginEndOverlapInline
    : Graph_UnlinkedPass<"begin-end-overlap-inline"> {
  let summary = "Opens the first and last micro-batch, forward and backward";
  let description = [{
    A lazy cell, a function marked `no_inline`, is compiled once and called for
    each micro-batch. The pass inlines the first and the last micro-batch, so
    that a scheduler sees their kernels, and marks the calls of the others
    `graph.keep_closed`. Where calls carry `graph.micro`, the lowest and the
    highest label say which those are.

    ```mlir
    %y0, %back0 = graph.call @cell(%x0)
    %g0 = graph.apply %back0(%y0)
    %y1, %back1 = graph.call @cell(%x1)
    %g1 = graph.apply %back1(%y1)
    %y2, %back2 = graph.call @cell(%x2)
    %g2 = graph.apply %back2(%y2)
    ```

    becomes

    ```mlir
    %y0 = graph.relu %x0
    %g0 = graph.relu_grad %y0, %y0
    %y1, %back1 = graph.call @cell(%x1) {graph.keep_closed}
    %g1 = graph.apply %back1(%y1) {graph.keep_closed}
    %y2 = graph.relu %x2
    %g2 = graph.relu_grad %y2, %y2
    ```

    Where the micro-batches are the trips of an `scf.for`, it peels and opens the
    first and the last, behind an `scf.if` if the trip count is dynamic. With
    `select=cost`, it opens only those of the first and last forward and backward
    that shorten the scheduled step in the cost model.

    Not handled, and so not counted: declarations, recursive functions,
    functions of several blocks, closures that are arguments or come out of a
    region, and closures made more than 16 calls down. A module with the brief weights
    of `--shard-weights` stays closed.
  }];
  let options = [
    Option<"requireBackward", "require-backward", "bool", "true",
           "Change only functions that apply two closures of lazy cells (default true)">,
    Option<"select", "select", "std::string", "\"ends\"",
           "'ends' (the default) opens both ends, and 'cost' only those that hide "
           "communication on the machine that the next options describe">
  ] # Graph_MachineOptions;
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

#endif // GRAPH_TRANSFORMS_MICROBATCHES_PASSES_TD
