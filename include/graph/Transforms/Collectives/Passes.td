// Passes that rewrite the collectives of a partitioned program.

#ifndef GRAPH_TRANSFORMS_COLLECTIVES_PASSES_TD
#define GRAPH_TRANSFORMS_COLLECTIVES_PASSES_TD

include "graph/Transforms/DynamicShapes/UnlinkedPass.td"

class Communication_Pass<string name> : Graph_UnlinkedPass<name> {
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

def CastBeforeGather : Communication_Pass<"cast-before-gather"> {
  let summary = "Moves a narrowing cast ahead of a gather";
  let description = [{
    If every use of a gathered tensor is a cast to one narrower type, also behind
    reshapes, transposes, slices, calls and captures, the shard is cast instead.

    ```mlir
    %w = graph.all_gather %shard groups [[0, 1]] : (tensor<4xf32>) -> tensor<8xf32>
    %h = graph.cast %w : (tensor<8xf32>) -> tensor<8xbf16>
    ```

    becomes

    ```mlir
    %narrow = graph.cast %shard : (tensor<4xf32>) -> tensor<4xbf16>
    %h = graph.all_gather %narrow groups [[0, 1]] : (tensor<4xbf16>) -> tensor<8xbf16>
    ```

    Not handled: a tensor that is returned, put in a tuple, carried by a loop or
    passed to a closure.
  }];
}

def AllReducePullDown : Communication_Pass<"allreduce-pull-down"> {
  let summary = "Sinks sums over ranks past linear ops, and merges them";
  let description = [{
    An `all_reduce` or `reduce_scatter` of sums with one reader moves behind it,
    if the reader is linear in it, its other operands are equal throughout each
    group, and no more bytes move. A bias is added on one rank of the group.

    ```mlir
    %x = graph.all_reduce %a groups [[0, 1]] : (tensor<4xf32>) -> tensor<4xf32>
    %y = graph.all_reduce %b groups [[0, 1]] : (tensor<4xf32>) -> tensor<4xf32>
    %z = graph.add %x, %y : tensor<4xf32>
    ```

    becomes

    ```mlir
    %part = graph.add %a, %b : tensor<4xf32>
    %z = graph.all_reduce %part groups [[0, 1]] : (tensor<4xf32>) -> tensor<4xf32>
    ```

    Not handled: casts, matmuls and convolutions, and readers in another block.
  }];
  let options = [
    Option<"onlyGains", "only-gains", "bool", "false",
           "Sink a reduction only as far as it merges with another or shrinks">];
}

def FuseCollectives : Communication_Pass<"fuse-collectives"> {
  let summary = "Joins small collectives into buckets";
  let description = [{
    Independent `all_reduce`, `all_gather` or `reduce_scatter` ops with the same
    groups, reduction and element type become one, on the concatenation of their
    operands. A bucket holds those of one `graph.fusion` label, or else
    neighbours in the order in which they are needed or ready.
    Buckets are small at both ends of that order, so that none delays the first
    transfer or lengthens the last.

    Not handled: dynamic shapes, and collectives in different blocks.
  }];
  let options = [
    Option<"bucketBytes", "bucket-bytes", "int64_t", "4194304",
           "The most bytes in a bucket without a label (default 4 MiB)">,
    Option<"firstBytes", "first-bytes", "int64_t", "131072",
           "The bytes that a bucket may hold even at an end of the order "
           "(default 128 KiB)">];
}

def InterleaveCollectives : Communication_Pass<"interleave-collectives"> {
  let summary = "Splits a collective and the compute beside it into chunks";
  let description = [{
    A chain of ops with a collective and a matmul or convolution is repeated for
    each chunk of one dimension. No chunk depends on another, so
    `--overlap-collectives` can run one's collective during the next's compute.

    Not handled: dynamic shapes, and a dimension that is summed over or that the
    chunks do not divide.
  }];
  let options = [
    Option<"chunks", "chunks", "int64_t", "0",
           "How many, at most 64 (default the size of the mesh's "
           "interleaved_parallel axis; without either, nothing changes)">];
}

def DelegateCollectives : Communication_Pass<"delegate-collectives"> {
  let summary = "Hands collectives to the caller's own library, through prims";
  let description = [{
    Each becomes two prims with side effects, which the caller binds. Their attributes
    are the op's own, its `kind`, the `ranks` of its one group, and a `ticket` that
    pairs them. A dynamic result comes from `WaitDynamicCollective`, which gets the operand again.

    ```mlir
    %y = graph.all_reduce %x groups [[0, 1]]
    ```

    becomes

    ```mlir
    graph.prim "StartCollective"(%x) attrs {kind = "all_reduce", ranks = [0, 1], ticket = 0} side_effects
    %y = graph.prim "WaitCollective"() attrs {kind = "all_reduce", ranks = [0, 1], ticket = 0} side_effects
    ```

    Not handled, and an error: several groups, and collectives that cannot start.
  }];
}

#endif // GRAPH_TRANSFORMS_COLLECTIVES_PASSES_TD
