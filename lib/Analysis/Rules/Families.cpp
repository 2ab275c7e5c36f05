// Gives the ops of every family their shape rules and their costs.

#include "Families.h"
#include "graph/Analysis/Bytes.h"

using namespace mlir;
using namespace mlir::graph;

#include "graph/Analysis/OpRules.cpp.inc"

double graph::countStaticElements(ArrayRef<int64_t> shape) {
  double count = 1;
  for (int64_t size : shape)
    if (ShapedType::isStatic(size))
      count *= size;
  return count;
}

double graph::sumBytes(TypeRange types) {
  double bytes = 0;
  for (Type type : types)
    bytes += countBytes(type);
  return bytes;
}

void graph::registerOpRules(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, GraphDialect *) {
    addRules<AnyPointwiseOp>(*context, streams,
                             [](Operation *op, ShapeRules &rules) {
                               return rules.broadcastAll(op->getOperands());
                             });
    addCollectiveRules(*context);
    addCompositeRules(*context);
    addExpertRules(*context);
    addIndexingRules(*context);
    addMovementRules(*context);
    addNormalizationRules(*context);
    addRecurrentRules(*context);
    addReductionRules(*context);
    addStructureRules(*context);
    addWindowRules(*context);
  });
}
