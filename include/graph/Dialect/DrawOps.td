// Random numbers at given positions.

#ifndef GRAPH_DIALECT_DRAWOPS_TD
#define GRAPH_DIALECT_DRAWOPS_TD

include "graph/Dialect/GraphBase.td"
include "graph/Dialect/GraphInterfaces.td"

def Graph_RandomAtOp : Graph_InferredOp<"random_at",
    [Graph_Pointwise, Graph_ShardingOpInterface]> {
  let summary = "The f32 number in [0, 1) that a seed has at a row and a column";
  let description = [{
    The operands broadcast. Seeds, rows or columns that differ at all give
    unrelated numbers, but only a column's low 32 bits count. The numbers are the
    same on every target.
  }];
  let arguments = (ins RankedTensorOf<[I64]>:$seed, RankedTensorOf<[I64]>:$row,
                       RankedTensorOf<[I64]>:$column);
  let results = (outs RankedTensorOf<[F32]>:$result);
  let assemblyFormat = "operands" # Graph_Signature<>.text;
}

#endif // GRAPH_DIALECT_DRAWOPS_TD
