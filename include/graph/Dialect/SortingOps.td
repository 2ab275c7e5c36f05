// Sorting.

#ifndef GRAPH_DIALECT_SORTINGOPS_TD
#define GRAPH_DIALECT_SORTINGOPS_TD

include "graph/Dialect/GraphBase.td"
include "graph/Dialect/GraphInterfaces.td"

def Graph_ArgsortOp : Graph_InferredOp<"argsort", [Graph_Sharded]> {
  let summary = "The positions along an axis, in the order that sorts x";
  let description = [{
    Equal elements keep their order, with `descending` too. The two zeros are
    equal, and so are all NaNs, which are larger than any number. With `count`,
    which may not exceed the axis, only so many positions are given.
    `gather_elements` fetches the sorted values.

    Only the `cpu` target sorts. The others compare all pairs along the axis.

    ```mlir
    %best = graph.argsort %x axis 1 descending count 2 : (tensor<4x8xf32>) -> tensor<4x2xi64>
    ```
  }];
  let arguments = (ins Graph_NumberTensor:$x, I64Attr:$axis, UnitAttr:$descending,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>:$count);
  let results = (outs RankedTensorOf<[I64]>:$result);
  let assemblyFormat = "$x `axis` $axis (`descending` $descending^)? "
                       "(`count` $count^)?" # Graph_Signature<>.text;
}

#endif // GRAPH_DIALECT_SORTINGOPS_TD
