// Functions of two floats, from the math library.

#ifndef GRAPH_DIALECT_MATHOPS_TD
#define GRAPH_DIALECT_MATHOPS_TD

include "graph/Dialect/GraphBase.td"
include "graph/Dialect/GraphInterfaces.td"

class Graph_MathOp<string mnemonic, string text>
    : Graph_InferredOp<mnemonic, [Graph_Pointwise, Graph_ShardingOpInterface]> {
  let summary = text;
  let arguments = (ins Graph_FloatTensor:$lhs, Graph_FloatTensor:$rhs);
  let results = (outs Graph_FloatTensor:$result);
  let assemblyFormat = "operands" # Graph_Signature<>.text;
  let definitions = [{
    ::llvm::LogicalResult $cppClass::infer(Adaptor op, TypeInference &types) {
      return inferPointwise(op.getOperands(), types);
    }
  }];
}

def Graph_Atan2Op : Graph_MathOp<"atan2",
    "The angle of the point with the ordinate lhs and the abscissa rhs">;
def Graph_FmodOp : Graph_MathOp<"fmod",
    "The exact remainder of lhs / rhs, with the sign of lhs">;

#endif // GRAPH_DIALECT_MATHOPS_TD
