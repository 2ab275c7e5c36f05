// Ops that work element by element, with NumPy's broadcasting.

#ifndef GRAPH_ELEMENTWISE_OPS_TD
#define GRAPH_ELEMENTWISE_OPS_TD

include "graph/Dialect/GraphBase.td"
include "graph/Dialect/GraphInterfaces.td"

// Operands and result have one element type. The custom form gives one type
// if they all share it: `graph.add %a, %b : tensor<4xf32>`.
class Graph_PointwiseOp<string mnemonic, string text, list<Trait> traits = []>
    : Graph_InferredOp<mnemonic, traits # [Graph_Pointwise,
                                           Graph_ShardingOpInterface]> {
  let summary = text;
  let hasCustomAssemblyFormat = 1;
  let definitions = [{
    ::llvm::LogicalResult $cppClass::infer(Adaptor op, TypeInference &types) {
      return inferPointwise(op.getOperands(), types);
    }
    ::mlir::ParseResult $cppClass::parse(::mlir::OpAsmParser &parser,
                                         ::mlir::OperationState &state) {
      return parsePointwise(parser, state);
    }
    void $cppClass::print(::mlir::OpAsmPrinter &printer) {
      printPointwise(printer, getOperation());
    }
  }];
}

class Graph_UnaryOp<string mnemonic, string text, Type type = Graph_FloatTensor,
                    list<Trait> traits = []>
    : Graph_PointwiseOp<mnemonic, text, traits> {
  let arguments = (ins type:$x);
  let results = (outs type:$result);
}

class Graph_BinaryOp<string mnemonic, string text,
                     Type type = Graph_NumberTensor, list<Trait> traits = []>
    : Graph_PointwiseOp<mnemonic, text, traits> {
  let arguments = (ins type:$lhs, type:$rhs);
  let results = (outs type:$result);
}

// These are linear in some operands, so partial sums can pass through them.
defvar Graph_OwnRule = "void getShardingRule(ShardingRule &rule);";

let hasFolder = 1, declarations = Graph_OwnRule in {
def Graph_AddOp : Graph_BinaryOp<"add", "lhs + rhs", Graph_NumberTensor, [Graph_Sum]>;
def Graph_SubOp : Graph_BinaryOp<"sub", "lhs - rhs">;
def Graph_MulOp : Graph_BinaryOp<"mul", "lhs * rhs">;
def Graph_DivOp : Graph_BinaryOp<"div",
    "lhs / rhs; integers round towards zero, and an rhs of 0 ends the run">;
def Graph_NegOp : Graph_UnaryOp<"neg", "-x", Graph_NumberTensor>;
}

let hasFolder = 1 in
def Graph_ReluOp : Graph_UnaryOp<"relu", "max(x, 0); NaN stays NaN">;
def Graph_MaximumOp : Graph_BinaryOp<"maximum", "The larger operand; NaN wins">;
def Graph_MinimumOp : Graph_BinaryOp<"minimum", "The smaller operand; NaN wins">;
def Graph_PowOp : Graph_BinaryOp<"pow", "lhs to the power of rhs", Graph_FloatTensor>;
def Graph_LogicalAndOp : Graph_BinaryOp<"logical_and", "lhs and rhs", Graph_BoolTensor>;
def Graph_LogicalOrOp : Graph_BinaryOp<"logical_or", "lhs or rhs", Graph_BoolTensor>;
def Graph_LogicalNotOp : Graph_UnaryOp<"logical_not", "not x", Graph_BoolTensor>;

def Graph_AbsOp : Graph_UnaryOp<"abs", "|x|", Graph_NumberTensor>;
def Graph_FloorOp : Graph_UnaryOp<"floor", "x rounded down">;
def Graph_SqrtOp : Graph_UnaryOp<"sqrt", "The square root">;
def Graph_RsqrtOp : Graph_UnaryOp<"rsqrt", "1 / sqrt(x)">;
def Graph_ExpOp : Graph_UnaryOp<"exp", "e to the power of x">;
def Graph_Expm1Op : Graph_UnaryOp<"expm1", "exp(x) - 1, accurate near 0">;
def Graph_LogOp : Graph_UnaryOp<"log", "The natural logarithm">;
def Graph_Log1pOp : Graph_UnaryOp<"log1p", "log(1 + x), accurate near 0">;
def Graph_TanhOp : Graph_UnaryOp<"tanh", "The hyperbolic tangent">;
def Graph_ErfOp : Graph_UnaryOp<"erf", "The error function">;
def Graph_ErfcOp : Graph_UnaryOp<"erfc", "1 - erf(x), accurate for large x">;
def Graph_SinOp : Graph_UnaryOp<"sin", "The sine">;
def Graph_CosOp : Graph_UnaryOp<"cos", "The cosine">;

def Graph_ReluGradOp : Graph_PointwiseOp<"relu_grad", "0 where y <= 0, else dy"> {
  let arguments = (ins Graph_FloatTensor:$dy, Graph_FloatTensor:$y);
  let results = (outs Graph_FloatTensor:$result);
}

def Graph_AddNOp : Graph_PointwiseOp<"add_n", "The sum of one or more tensors",
                                     [Graph_Sum]> {
  let arguments = (ins Variadic<Graph_NumberTensor>:$addends);
  let declarations = Graph_OwnRule;
  let results = (outs Graph_NumberTensor:$result);
  let hasFolder = 1;
}

def Graph_CompareOp : Graph_InferredOp<"compare", [Graph_Pointwise,
    Graph_ShardingOpInterface]> {
  let summary = "Compares two tensors; with a NaN only `ne` holds";
  let arguments = (ins
      Graph_KeywordAttr<["eq", "ne", "lt", "le", "gt", "ge"]>:$predicate,
      Graph_Tensor:$lhs, Graph_Tensor:$rhs);
  let results = (outs Graph_BoolTensor:$result);
  let assemblyFormat =
      "custom<Keyword>($predicate) $lhs `,` $rhs" # Graph_Signature<>.text;
}

def Graph_SelectOp : Graph_InferredOp<"select", [Graph_Pointwise, Graph_Sharded]> {
  let summary = "on_true where the condition holds, else on_false";
  let arguments = (ins Graph_BoolTensor:$condition, Graph_Tensor:$on_true,
                       Graph_Tensor:$on_false);
  let results = (outs Graph_Tensor:$result);
  let assemblyFormat = "operands" # Graph_Signature<>.text;
  let hasFolder = 1;
}

def Graph_CastOp : Graph_Op<"cast", [
    Pure, Graph_Pointwise, Graph_Sharded, SameOperandsAndResultShape]> {
  let summary = "Converts to the result's element type";
  let description = [{
    Floats round to the nearest float. They round towards zero to an integer,
    saturating, and NaN gives 0. Anything but zero becomes true.
  }];
  let arguments = (ins Graph_Tensor:$x);
  let results = (outs Graph_Tensor:$result);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$x, "::mlir::Type":$elementType), [{
      auto type = ::llvm::cast<::mlir::RankedTensorType>(x.getType());
      build($_builder, $_state, type.clone(elementType), x);
    }]>];
  let assemblyFormat = "$x" # Graph_Signature<>.text;
  let hasFolder = 1;
}

#endif // GRAPH_ELEMENTWISE_OPS_TD
