// Ops that pick elements by the values of a tensor.

#ifndef GRAPH_INDEXING_OPS_TD
#define GRAPH_INDEXING_OPS_TD

include "graph/Dialect/GraphBase.td"
include "graph/Dialect/GraphInterfaces.td"

def Graph_Indices : RankedTensorOf<[I32, I64]>;

def Graph_CheckIndexOp : Graph_InferredOp<"check_index",
    [Graph_Pointwise, Graph_Sharded]> {
  let summary = "The indices as they are, or an error if one is out of range";
  let description = [{
    The range is `[0, size)`, or `[-size, size)` with `from_end`. An index equal
    to `except` passes too. Any other ends the run with a message that begins
    with `subject`. Like any pure op, it is dropped if its result is not used.
  }];
  let arguments = (ins Graph_Indices:$indices, Graph_ScalarI64:$size,
                       StrAttr:$subject, UnitAttr:$from_end,
                       OptionalAttr<I64Attr>:$except);
  let results = (outs Graph_Indices:$result);
  let assemblyFormat = "operands $subject (`from_end` $from_end^)? "
                       "(`except` $except^)?" # Graph_Signature<>.text;
}

def Graph_GatherOp : Graph_InferredOp<"gather", [Graph_Gathering, Graph_ShardedAndLocalized]> {
  let summary = "NumPy's take: the slices of x at some indices along an axis";
  let description = [{
    The dimensions of `indices` replace `axis`. A negative index counts from
    the end; one out of range ends the run with an error.
  }];
  let arguments = (ins Graph_Tensor:$x, Graph_Indices:$indices, I64Attr:$axis);
  let results = (outs Graph_Tensor:$result);
  let assemblyFormat = "operands `axis` $axis" # Graph_Signature<>.text;
}

def Graph_ScatterAddOp : Graph_InferredOp<"scatter_add",
    [Graph_ShardedAndLocalized]> {
  let summary = "x with slices added at some indices: the gradient of gather";
  let description = [{
    `updates` has the shape that `gather` would give. Slices for one index are
    added in their order. An index of 2^62 or more stands for no place, and its
    slice is dropped. Any other out of range ends the run with an error.
  }];
  let arguments = (ins Graph_NumberTensor:$x, Graph_Indices:$indices,
                       Graph_NumberTensor:$updates, I64Attr:$axis);
  let results = (outs Graph_NumberTensor:$result);
  let assemblyFormat = "operands `axis` $axis" # Graph_Signature<>.text;
}

def Graph_GatherElementsOp : Graph_InferredOp<"gather_elements",
    [Graph_Gathering, Graph_ShardedAndLocalized]> {
  let summary = "NumPy's take_along_axis: an element of x for each index";
  let description = [{
    `indices` has the sizes of `x`, but along `axis`, and gives the result its
    shape. Along axis 1, `result[i, j] = x[i, indices[i, j]]`. Negative indices
    and those out of range are treated as by `gather`.
  }];
  let arguments = (ins Graph_Tensor:$x, Graph_Indices:$indices, I64Attr:$axis);
  let results = (outs Graph_Tensor:$result);
  let assemblyFormat = "operands `axis` $axis" # Graph_Signature<>.text;
}

def Graph_ScatterElementsOp : Graph_InferredOp<"scatter_elements",
    [Graph_ShardedAndLocalized]> {
  let summary = "x with an update written where gather_elements would read";
  let description = [{
    `updates` has the shape of `indices`. Of several for one element the last
    stays; with `add`, which takes no booleans, all are added to it in their
    order. Indices are treated as by `scatter_add`.
  }];
  let arguments = (ins Graph_Tensor:$x, Graph_Indices:$indices,
                       Graph_Tensor:$updates, I64Attr:$axis, UnitAttr:$add);
  let results = (outs Graph_Tensor:$result);
  let assemblyFormat =
      "operands `axis` $axis (`add` $add^)?" # Graph_Signature<>.text;
}

def Graph_UniqueOp : Graph_Op<"unique", [Pure, Graph_ShapeAfterLaunch]> {
  let summary = "The distinct elements, in ascending order";
  let description = [{
    All NaNs count as one element, which comes last. With `first_seen` the
    order is that of their first appearance in `x`. The optional second result
    has the shape of `x`, and gives each element's place in the first.
  }];
  let arguments = (ins Graph_Tensor:$x, UnitAttr:$first_seen);
  let results = (outs Graph_Tensor:$values, Optional<Graph_Indices>:$inverse);
  let assemblyFormat = "$x (`first_seen` $first_seen^)?" # Graph_Signature<>.text;
  let hasVerifier = 1;
}

def Graph_NonZeroOp : Graph_InferredOp<"non_zero", [Graph_ShapeAfterLaunch]> {
  let summary = "The position of each element that is not zero, one a row";
  let arguments = (ins Graph_Tensor:$x);
  let results = (outs RankedTensorOf<[I64]>:$result);
  let assemblyFormat = "operands" # Graph_Signature<>.text;
}

def Graph_MaskedSelectOp
    : Graph_InferredOp<"masked_select", [Graph_ShapeAfterLaunch]> {
  let summary = "The elements where the mask holds; both broadcast";
  let arguments = (ins Graph_Tensor:$x, Graph_BoolTensor:$mask);
  let results = (outs Graph_Tensor:$result);
  let assemblyFormat = "operands" # Graph_Signature<>.text;
}

#endif // GRAPH_INDEXING_OPS_TD
