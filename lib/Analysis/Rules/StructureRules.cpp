// Shapes and costs of functions, closures, tuples and what orders ops.

#include "Families.h"
#include "graph/Dialect/PhaseOps.h"

using namespace mlir;
using namespace mlir::graph;

void graph::addStructureRules(MLIRContext &context) {
  addRules<FuncOp, ReturnOp, CallOp, PartialOp, ApplyOp, MakeTupleOp,
           TupleGetItemOp, InferOp, InitOp>(context, costsNothing, asDeclared);
  addRules<DependOp>(context, costsNothing, [](DependOp op, ShapeRules &rules) {
    if (!isa<RankedTensorType>(op.getType()))
      return SymbolicResults();
    return SymbolicResults{rules.shapes.getShape(op.getValue())};
  });
  // Nothing is known of a primitive but its types.
  addRules<PrimOp>(context, streams, asDeclared);
}
