// Passes that rewrite the graph dialect.

#ifndef GRAPH_TRANSFORMS_PASSES_TD
#define GRAPH_TRANSFORMS_PASSES_TD

include "graph/Analysis/Machine.td"

def SplitMicroBatches : Pass<"split-micro-batches", "::mlir::ModuleOp"> {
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

    It first inlines calls, and expands the composites that it cannot follow.

    Refused, naming the op, unless `loss=mean`: a loss that couples the samples,
    and rows that reach a region, a lazy cell or a prim without a
    `graph.sharding_rule`.
  }];
  let options = [
    Option<"count", "count", "int64_t", "2",
           "The most micro-batches, up to 4096 (default 2)">,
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
    : Pass<"begin-end-overlap-inline", "::mlir::ModuleOp"> {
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
    region, and closures made more than 16 calls down.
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

def StepParallel : Pass<"step-parallel", "::mlir::ModuleOp"> {
  let summary = "Turns a few strategies into one program for every rank";
  let description = [{
    Propagates the strategies to every op, gives each value the type of one
    rank's slice, and reduces and redistributes between ops. Without a strategy
    on any op, the batch is split over the devices that no argument's layout
    uses. Composites are expanded, and functions stay closed.

    ```mlir
    %y = graph.matmul %x, %w {graph.strategy = [[2, 2], [2, 1]]}
        : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
    ```

    becomes, on four devices,

    ```mlir
    %part = graph.matmul %x, %w : (tensor<4x4xf32>, tensor<4x8xf32>) -> tensor<4x8xf32>
    %y = graph.all_reduce %part groups [[0, 1], [2, 3]] : (tensor<4x8xf32>) -> tensor<4x8xf32>
    ```

    Not handled, and so replicated: ops without a sharding rule, regions other
    than those of `scf.if` and `scf.for`, declarations, and the height and width
    of a convolution or a pooling. Nested modules are left alone.
  }];
  let options = [
    Option<"devices", "devices", "int64_t", "0",
           "The device count, in place of the module's graph.devices">,
    Option<"load", "load", "std::string", "", "A strategy file to read first">,
    Option<"save", "save", "std::string", "",
           "A strategy file to write the module's annotations to">,
    Option<"fullBatch", "full-batch", "bool", "false",
           "Pass every rank the whole batch, and not only its block of rows">,
    Option<"shardOptimizer", "shard-optimizer", "bool", "false",
           "Each replica keeps a shard of each weight and of its gradient">,
    Option<"shardThreshold", "shard-threshold", "int64_t", "-1",
           "With shard-optimizer, the bytes below which a weight stays whole "
           "(default graph.shard_threshold, or else 65536)">,
    Option<"shardSize", "shard-size", "int64_t", "-1",
           "With shard-optimizer, the replicas that share one copy, or 0 for all "
           "(default graph.shard_size, or else 0)">,
    Option<"ifNeeded", "if-needed", "bool", "false",
           "Skip a module with no device count, or with collectives and no "
           "annotations; graph.devices then goes before the option devices">];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

def AccumulateAcrossCalls : Pass<"accumulate-across-calls", "::mlir::ModuleOp"> {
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

def CudnnInplaceAggregate
    : Pass<"cudnn-inplace-aggregate", "::mlir::ModuleOp"> {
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

def FuseBatchNorm : Pass<"graph-fuse-batch-norm", "::mlir::ModuleOp"> {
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

def MergeConcatSlice : Pass<"merge-concat-slice", "::mlir::ModuleOp"> {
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

def LinkCustomOp : Pass<"link-custom-op", "::mlir::ModuleOp"> {
  let summary = "Splits dynamic-shape kernels into infer, init and launch";
  let description = [{
    Each kernel with a dynamic operand or result gets a `graph.infer`, which
    computes its result shapes, and a `graph.init`, which prepares its descriptors
    and workspace. Both stand as early in the kernel's block as their edges allow.

    ```mlir
    %u = graph.unique %x
    %y = graph.relu %u
    ```

    becomes

    ```mlir
    %s0 = graph.infer "graph.unique" id 0 after(%x)
    %r0 = graph.init %s0
    %x0 = graph.depend %x after(%r0)
    %u = graph.unique %x0
    %s1 = graph.infer "graph.relu" id 1 after(%u)
    %r1 = graph.init %s1
    %u1 = graph.depend %u after(%r1)
    %y = graph.relu %u1
    ```

    Not handled: ops of other dialects get no phases, and a shape that a callee
    or a region computes is known only once that has run.
  }];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

def Unlink : Pass<"graph-unlink", "::mlir::ModuleOp"> {
  let summary = "Removes the phases and edges of --link-custom-op";
  let description = [{
    Erases each `graph.infer` and `graph.init`, and the `graph.depend` edges on
    them. Other edges stay, and so does a phase that some other op reads.
  }];
}

def VerifySchedule : Pass<"graph-verify-schedule", "::mlir::ModuleOp"> {
  let summary = "Checks order, aliasing and shape readiness";
  let description = [{
    Changes nothing, and shares no analysis with the passes that it judges. It
    rejects:

    - in a linked function, a launch without its init, and an infer ahead of a
      shape or value that it needs;
    - once buffers are planned, a read of a buffer that was reused or freed, and
      an accumulation into one that was never covered;
    - a started collective without its wait, or whose buffers are touched before
      it;
    - ranks that issue their collectives in different orders.
  }];
}

def GraphInline : Pass<"graph-inline", "::mlir::ModuleOp"> {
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

def ChannelsLast : Pass<"graph-channels-last", "::mlir::ModuleOp"> {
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

#endif // GRAPH_TRANSFORMS_PASSES_TD
