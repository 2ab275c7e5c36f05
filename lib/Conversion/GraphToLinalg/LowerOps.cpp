// Replaces a module's graph ops by linalg.

#include "graph/Conversion/GraphToLinalg/LowerOps.h"

#include "Lowerings.h"
#include "graph/Dialect/GraphOps.h"

using namespace mlir;
using namespace mlir::graph;

#include "graph/Conversion/GraphToLinalg/LoweringInterface.cpp.inc"

void graph::registerLinalgLowerings(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, GraphDialect *) {
    addConvolutionLowerings(*context);
    addElementwiseLowerings(*context);
    addExpertLowerings(*context);
    addIndexingLowerings(*context);
    addNormalizationLowerings(*context);
    addPoolingLowerings(*context);
    addReductionLowerings(*context);
    addRandomLowerings(*context);
    addShapeLowerings(*context);
    addSortingLowerings(*context);
  });
}

static LogicalResult lowerOp(Operation *op, ShapeTable &shapes,
                             ReductionStyle style) {
  if (auto lowering = dyn_cast<LinalgLoweringOpInterface>(op)) {
    Emitter emit(op, shapes, style);
    shapes.replace(op, lowering.lowerToLinalg(emit));
    return success();
  }
  if (auto prim = dyn_cast<PrimOp>(op))
    return op->emitOpError() << "cannot be lowered: primitive "
                             << prim.getNameAttr() << " has no implementation";

  return op->emitOpError("has no linalg form");
}

LogicalResult graph::lowerOpsToLinalg(ModuleOp module, ShapeTable &shapes,
                                      ReductionStyle style) {
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (isa_and_nonnull<GraphDialect>(op->getDialect()))
      ops.push_back(op);
  });
  // Readers go first, which leaves most lists of sizes dead.
  for (Operation *op : llvm::reverse(ops)) {
    if (isOpTriviallyDead(op))
      op->erase();
    else if (failed(lowerOp(op, shapes, style)))
      return failure();
  }
  return success();
}
