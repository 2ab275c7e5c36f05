// The external models that tie ops to the runtime, by family.

#include "Models.h"

#include "graph/Conversion/GraphToRuntime/Passes.h"
#include "graph/Dialect/GraphOps.h"

using namespace mlir;
using namespace mlir::graph;

bool graph::fitsLibrary(Operation *op, Target target) {
  auto fits = [&](Value value) {
    auto type = dyn_cast<RankedTensorType>(value.getType());
    return type &&
           (!type.hasStaticShape() ||
            (type.getNumElements() > 0 && type.getNumElements() <= INT32_MAX));
  };
  if (target == Target::Reference || !llvm::all_of(op->getOperands(), fits) ||
      !llvm::all_of(op->getResults(), fits))
    return false;
  Type element = getTensorType(op->getResult(0)).getElementType();
  return isa<FloatType>(element) &&
         (target == Target::Cuda || !element.isF64());
}

void graph::registerRuntimeModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, GraphDialect *) {
    attachAttentionModels(*context);
    attachDataModels(*context);
    attachLayerModels(*context);
    attachProductModels(*context);
  });
  registry.addExtension(+[](MLIRContext *context, rt::RuntimeDialect *) {
    attachBufferization(*context);
  });
}
