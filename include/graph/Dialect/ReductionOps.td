// Reductions over a set of axes.

#ifndef GRAPH_REDUCTION_OPS_TD
#define GRAPH_REDUCTION_OPS_TD

include "graph/Dialect/GraphBase.td"
include "graph/Dialect/GraphInterfaces.td"

class Graph_ReduceOp<string mnemonic, string text, Type type>
    : Graph_InferredOp<mnemonic, [Graph_Permutable<Graph_AxisMaps>,
                                  Graph_ShardedAndLocalized]> {
  let summary = text;
  let description = [{
    Negative axes count from the end; an empty list reduces nothing. With
    `keep_dims` the reduced axes stay, with size 1.
  }];
  let arguments = (ins type:$x, DenseI64ArrayAttr:$axes, UnitAttr:$keep_dims);
  let results = (outs type:$result);
  let assemblyFormat =
      "$x `axes` $axes (`keep_dims` $keep_dims^)?" # Graph_Signature<>.text;
  let hasFolder = 1;
  let definitions = [{
    ::llvm::LogicalResult $cppClass::infer(Adaptor op, TypeInference &types) {
      return inferReduction(op.getX(), op.getAxes(), op.getKeepDims(), types);
    }
    ::mlir::OpFoldResult $cppClass::fold(FoldAdaptor) {
      return foldReduction(getX(), getType());
    }
    std::optional<int64_t> $cppClass::getResultAxis(int64_t axis) {
      auto kept = getKeptAxes(getX().getType().getRank(), getAxes(), getKeepDims());
      const int64_t *place = ::llvm::find(kept, axis);
      return place == kept.end() ? noAxis : place - kept.begin();
    }
    std::optional<int64_t> $cppClass::getOperandAxis(int64_t axis) {
      return getKeptAxes(getX().getType().getRank(), getAxes(), getKeepDims())[axis];
    }
    void $cppClass::moveAxisLast(::mlir::OpBuilder &, int64_t axis, int64_t) {
      setAxes(getAxesAfterMove(getAxes(), getX().getType().getRank(), axis));
    }
  }];
}

def Graph_ReduceSumOp : Graph_ReduceOp<"reduce_sum", "The sum", Graph_NumberTensor>;
def Graph_ReduceMeanOp : Graph_ReduceOp<"reduce_mean", "The mean", Graph_FloatTensor>;
def Graph_ReduceMaxOp : Graph_ReduceOp<"reduce_max", "The maximum; NaN wins",
                                       Graph_NumberTensor>;

def Graph_CumsumOp : Graph_InferredOp<"cumsum", [Graph_Sharded]> {
  let summary = "The sum of each element and all before it along an axis";
  let description = [{ Sums are as wide as those of `reduce_sum` until the end. }];
  let arguments = (ins Graph_NumberTensor:$x, I64Attr:$axis);
  let results = (outs Graph_NumberTensor:$result);
  let assemblyFormat = "operands `axis` $axis" # Graph_Signature<>.text;
}

#endif // GRAPH_REDUCTION_OPS_TD
