// Ops that make tensors or move their elements.

#ifndef GRAPH_SHAPE_OPS_TD
#define GRAPH_SHAPE_OPS_TD

include "graph/Dialect/GraphBase.td"
include "graph/Dialect/GraphInterfaces.td"

def Graph_ConstantOp : Graph_Op<"constant", [
    ConstantLike, Pure, AllTypesMatch<["value", "result"]>]> {
  let summary = "A constant tensor";
  let arguments = (ins ElementsAttr:$value);
  let results = (outs Graph_Tensor:$result);
  let assemblyFormat = "attr-dict $value";
  let hasFolder = 1;
}

def Graph_IotaOp : Graph_Op<"iota", [Pure, Graph_ShapeFromValues<0>,
    Graph_Sharded]> {
  let summary = "Each element's index along an axis";
  let description = [{ A dynamic result needs the list of its sizes. }];
  let arguments = (ins Optional<Graph_Sizes>:$shape, I64Attr:$axis);
  let results = (outs Graph_NumberTensor:$result);
  let assemblyFormat = [{
    (`(` $shape^ `:` type($shape) `)`)? `axis` $axis attr-dict `:` type($result)
  }];
  let hasVerifier = 1;
}

def Graph_ShapeOp : Graph_InferredOp<"shape", [Graph_ShardedAndLocalized]> {
  let summary = "The list of a tensor's sizes";
  let arguments = (ins Graph_Tensor:$x);
  let results = (outs Graph_Sizes:$result);
  let assemblyFormat = "operands" # Graph_Signature<>.text;
  let hasFolder = 1;
}

def Graph_ReshapeOp : Graph_InferredOp<"reshape", [Graph_ShapeFromValues<1>,
    Graph_Rearranging,
    Graph_Permutable<Graph_AxisMaps>, Graph_Sharded]> {
  let summary = "The same elements in another shape";
  let description = [{ One size may be -1, and is then worked out. }];
  let arguments = (ins Graph_Tensor:$x, Graph_Sizes:$shape);
  let results = (outs Graph_Tensor:$result);
  let assemblyFormat = "operands" # Graph_Signature<>.text;
  let hasFolder = 1;
}

def Graph_BroadcastToOp : Graph_InferredOp<"broadcast_to", [Graph_ShapeFromValues<1>,
    Graph_Permutable<Graph_AxisMaps>, Graph_Sharded]> {
  let summary = "Repeats a tensor to a shape, by NumPy's rules";
  let arguments = (ins Graph_Tensor:$x, Graph_Sizes:$shape);
  let results = (outs Graph_Tensor:$result);
  let assemblyFormat = "operands" # Graph_Signature<>.text;
  let hasFolder = 1;
}

def Graph_TransposeOp : Graph_InferredOp<"transpose", [Graph_Rearranging, Graph_Sharded]> {
  let summary = "Result dimension i is dimension permutation[i] of x";
  let arguments = (ins Graph_Tensor:$x, DenseI64ArrayAttr:$permutation);
  let results = (outs Graph_Tensor:$result);
  let assemblyFormat = "$x $permutation" # Graph_Signature<>.text;
  let hasFolder = 1;
}

def Graph_ConcatOp : Graph_InferredOp<"concat", [
    Graph_Permutable<["getNumPermutedOperands"]>, Graph_Sharded]> {
  let summary = "Joins tensors along an axis";
  let arguments = (ins Variadic<Graph_Tensor>:$values, I64Attr:$axis);
  let results = (outs Graph_Tensor:$result);
  let assemblyFormat = "$values `axis` $axis" # Graph_Signature<>.text;
  let hasFolder = 1;
}

def Graph_StridedSliceOp : Graph_InferredOp<"strided_slice", [
    Graph_ShapeFromValues<1, 3>,
    Graph_Permutable<Graph_AxisMaps>, Graph_ShardedAndLocalized]> {
  let summary = "x[begin:end:strides] in each dimension, by Python's rules";
  let description = [{
    Negative positions count from the end, and positions past either end are
    clamped. Dimensions beyond the lists' length are kept whole.
  }];
  let arguments = (ins Graph_Tensor:$x, Graph_Sizes:$begin, Graph_Sizes:$end,
                       Graph_Sizes:$strides);
  let results = (outs Graph_Tensor:$result);
  let assemblyFormat = "operands" # Graph_Signature<>.text;
  let declarations = [{
    /// One range for each dimension, if x is static and the lists constant.
    std::optional<::llvm::SmallVector<SliceRange>> getStaticRanges();
  }];
  let hasFolder = 1;
}

def Graph_PadOp : Graph_InferredOp<"pad", [Graph_ShapeFromValues<1, 2>,
    Graph_Permutable<>, Graph_Sharded]> {
  let summary = "Surrounds a tensor with a value";
  let description = [{
    `low` and `high` give the elements to add before and after each dimension;
    negative counts crop. `interior` gives those to add between neighbours,
    which makes the op the gradient of a strided slice.
  }];
  let arguments = (ins Graph_Tensor:$x, Graph_Sizes:$low, Graph_Sizes:$high,
                       OptionalAttr<DenseI64ArrayAttr>:$interior,
                       DefaultValuedAttr<F64Attr, "::llvm::APFloat(0.0)">:$value);
  let results = (outs Graph_Tensor:$result);
  let assemblyFormat = [{
    operands (`interior` $interior^)? oilist(`value` custom<Real>($value))
  }] # Graph_Signature<>.text;
  let hasFolder = 1;
}

#endif // GRAPH_SHAPE_OPS_TD
