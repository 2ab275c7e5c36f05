// What passes may ask of an op without knowing its name.

#ifndef GRAPH_INTERFACES_TD
#define GRAPH_INTERFACES_TD

include "mlir/IR/OpBase.td"

class Graph_Trait<string name> : NativeOpTrait<name> {
  let cppNamespace = "::mlir::graph";
}

// Each result element depends on the operands' elements at its own position,
// after NumPy broadcasting.
def Graph_Pointwise : Graph_Trait<"Pointwise">;

// The result is the sum of the operands.
def Graph_Sum : Graph_Trait<"Sum">;

// The result is a tuple or a closure that holds the operands.
def Graph_Bundling : Graph_Trait<"Bundling">;

// The result is the first operand, or an element of that tuple.
def Graph_Forwarding : Graph_Trait<"Forwarding">;

// The result has each of the first operand's elements once, in another shape or
// order.
def Graph_Rearranging : Graph_Trait<"Rearranging">;

// Each result element is the one of the first operand that an index picks.
def Graph_Gathering : Graph_Trait<"Gathering">;

// Normalizes the first operand by its statistics for each channel, and folds
// those into running ones.
def Graph_UpdatesStatistics : Graph_Trait<"UpdatesStatistics">;

// Stands for the host's work before the launch of a kernel.
def Graph_HostPhase : Graph_Trait<"HostPhase">;

// Gives each rank another result, without communicating.
def Graph_RankDependent : Graph_Trait<"RankDependent">;

// One end of a message, which only its two ranks need to issue.
def Graph_PointToPoint : Graph_Trait<"PointToPoint">;

// A collective that gives all ranks of a group the same result.
def Graph_SameWithinGroup : Graph_Trait<"SameWithinGroup">;

// A collective whose result, at each position, depends only on the ranks'
// elements at that position.
def Graph_PointwiseAcrossRanks : Graph_Trait<"PointwiseAcrossRanks">;

def Graph_AccumulatingOpInterface : OpInterface<"AccumulatingOpInterface"> {
  let cppNamespace = "::mlir::graph";
  let description = [{
    An op with an optional `acc` operand. With it, the result is
    `acc + op(...)`, which a library computes in `acc`'s buffer with beta 1.
  }];
  let methods = [
    InterfaceMethod<"The accumulator, or null.",
      "::mlir::TypedValue<::mlir::RankedTensorType>", "getAcc">,
    InterfaceMethod<"The accumulator as a range of at most one operand.",
      "::mlir::MutableOperandRange", "getAccMutable">,
    InterfaceMethod<[{
        The channels of the gradient that a convolution reads; 0 for other ops.
        Among ops that are free to go first, the one with most covers.
      }],
      "int64_t", "getGradientChannels", (ins), "", "return 0;">,
  ];
}

def Graph_FormattedOpInterface : OpInterface<"FormattedOpInterface"> {
  let cppNamespace = "::mlir::graph";
  let description = [{
    An op with a `format` attribute, which gives the layout of each of its
    operands and results above rank 1: NCHW (OIHW for filters) or NHWC (OHWI).
  }];
  let methods = [
    InterfaceMethod<"NCHW or NHWC.", "::llvm::StringRef", "getFormat">,
    InterfaceMethod<"Sets the attribute alone.", "void", "setFormat",
      (ins "::llvm::StringRef":$format)>,
    InterfaceMethod<"The operand that lists the result's sizes, or null.",
      "::mlir::OpOperand *", "getResultSizesOperand", (ins), "",
      "return nullptr;">,
  ];
}

def Graph_PermutableOpInterface : OpInterface<"PermutableOpInterface"> {
  let cppNamespace = "::mlir::graph";
  let description = [{
    An op of one result that can work on tensors in which one axis has moved to
    the end. An axis may also be `noAxis` or `broadcastAxis` of Axes.h, and is
    nothing where the op cannot follow the move.
  }];
  let methods = [
    InterfaceMethod<"How many leading operands take the layout.",
      "unsigned", "getNumPermutedOperands", (ins), "", "return 1;">,
    InterfaceMethod<"The result's axis that moves with the operands' `axis`.",
      "std::optional<int64_t>", "getResultAxis", (ins "int64_t":$axis), "",
      "return axis;">,
    InterfaceMethod<"The operands' axis that moves with the result's `axis`.",
      "std::optional<int64_t>", "getOperandAxis", (ins "int64_t":$axis), "",
      "return axis;">,
    InterfaceMethod<[{
        Rewrites the attributes and lists that name axes, inserting at the
        builder. The caller then changes the permuted operands and the type.
      }],
      "void", "moveAxisLast", (ins "::mlir::OpBuilder &":$builder,
      "int64_t":$operandAxis, "int64_t":$resultAxis), "", "return;">,
  ];
}

class Graph_Permutable<list<string> overrides = []>
    : DeclareOpInterfaceMethods<Graph_PermutableOpInterface,
                                overrides # ["moveAxisLast"]>;
defvar Graph_AxisMaps = ["getResultAxis", "getOperandAxis"];

def Graph_ShardingOpInterface : OpInterface<"ShardingOpInterface"> {
  let cppNamespace = "::mlir::graph";
  let description = [{
    An op that can work on slices of its tensors. Any other op is replicated.
    lib/Sharding holds the definitions, a file for each family of ops.
  }];
  let methods = [
    InterfaceMethod<"Says which dimensions go together; pointwise by default.",
      "void", "getShardingRule", (ins "::mlir::graph::ShardingRule &":$rule), "",
      "::mlir::graph::addPointwiseFactors($_op, rule);">,
    InterfaceMethod<[{
        Finishes the op once its operands and result types are one rank's. Most
        ops are right as they are.
      }],
      "void", "localize", (ins "::mlir::graph::LocalOp &":$local), "", "return;">,
  ];
}

defvar Graph_Sharded =
    DeclareOpInterfaceMethods<Graph_ShardingOpInterface, ["getShardingRule"]>;
defvar Graph_ShardedAndLocalized = DeclareOpInterfaceMethods<
    Graph_ShardingOpInterface, ["getShardingRule", "localize"]>;

def Graph_ShapeDependenceOpInterface : OpInterface<"ShapeDependenceOpInterface"> {
  let cppNamespace = "::mlir::graph";
  let description = [{
    An op whose results' shapes need more than its operands' shapes.
  }];
  let methods = [
    InterfaceMethod<"Whether they need the value of this operand.",
      "bool", "shapeNeedsValueOf", (ins "unsigned":$operand), "", "return false;">,
    InterfaceMethod<"Whether they are known only once the op has run.",
      "bool", "isShapeKnownAfterLaunch", (ins), "", "return false;">,
  ];
}

// The values of the operands from `first` to `last` decide the result's shape.
class Graph_ShapeFromValuesTrait<int first, int last> : NativeOpTrait<
    "ShapeFromValues", [], "bool shapeNeedsValueOf(unsigned operand) { return "
    "operand >= " # first # " && operand <= " # last # "; }"> {
  let cppNamespace = "::mlir::graph";
}
class Graph_ShapeFromValues<int first, int last = first> : TraitList<[
    Graph_ShapeDependenceOpInterface, Graph_ShapeFromValuesTrait<first, last>]>;

def Graph_ShapeAfterLaunchTrait : NativeOpTrait<"ShapeAfterLaunch", [],
    "bool isShapeKnownAfterLaunch() { return true; }"> {
  let cppNamespace = "::mlir::graph";
}
def Graph_ShapeAfterLaunch : TraitList<[
    Graph_ShapeDependenceOpInterface, Graph_ShapeAfterLaunchTrait]>;

#endif // GRAPH_INTERFACES_TD
