// Products in which each row chooses its matrix, as in a mixture of experts.

#ifndef GRAPH_DIALECT_EXPERTOPS_TD
#define GRAPH_DIALECT_EXPERTOPS_TD

include "graph/Dialect/GraphBase.td"
include "graph/Dialect/GraphInterfaces.td"

class Graph_FloatsOfRank<int rank> : RankedTensorOf<
    [Graph_Float], [HasAnyRankOfPred<[rank]>], "rank-" # rank # " tensor">;
def Graph_RowGroups : RankedTensorOf<[I64], [HasAnyRankOfPred<[1]>],
                                     "rank-1 tensor">;

def Graph_GroupedMatmulOp : Graph_InferredOp<"grouped_matmul",
    [Graph_ShardedAndLocalized]> {
  let summary = "Each row of a, times the matrix of its group";
  let description = [{
    `result[i] = a[i] * b[groups[i]]`, where `transpose_b` transposes each
    matrix. The rows may come in any order. One whose group is negative, or
    beyond the last matrix, gives zeros.

    ```mlir
    %y = graph.grouped_matmul %x, %w, %experts transpose_b : (tensor<9x4xf32>, tensor<3x5x4xf32>, tensor<9xi64>) -> tensor<9x5xf32>
    ```
  }];
  let arguments = (ins Graph_FloatsOfRank<2>:$a, Graph_FloatsOfRank<3>:$b,
                       Graph_RowGroups:$groups, UnitAttr:$transpose_b);
  let results = (outs Graph_FloatsOfRank<2>:$result);
  let assemblyFormat =
      "operands (`transpose_b` $transpose_b^)?" # Graph_Signature<>.text;
}

def Graph_GroupedMatmulGradOp : Graph_InferredOp<"grouped_matmul_grad",
    [Graph_AccumulatingOpInterface, Graph_ShardedAndLocalized]> {
  let summary = "[acc +] the gradient of grouped_matmul's matrices";
  let description = [{
    For each of `count` groups, the transpose of its rows of `a` times its rows
    of `b`. A group without rows gives zeros, and a row of no group is ignored.
  }];
  let arguments = (ins Graph_FloatsOfRank<2>:$a, Graph_FloatsOfRank<2>:$b,
                       Graph_RowGroups:$groups,
                       Optional<Graph_FloatsOfRank<3>>:$acc,
                       ConfinedAttr<I64Attr, [IntNonNegative]>:$count);
  let results = (outs Graph_FloatsOfRank<3>:$result);
  let assemblyFormat = "$a `,` $b `,` $groups (`acc` $acc^)? `count` $count" #
                       Graph_Signature<>.text;
}

#endif // GRAPH_DIALECT_EXPERTOPS_TD
