// The external models that tie ops to the runtime, by family.

#ifndef GRAPH_LIB_CONVERSION_GRAPHTORUNTIME_MODELS_MODELS_H
#define GRAPH_LIB_CONVERSION_GRAPHTORUNTIME_MODELS_MODELS_H

#include "graph/Dialect/Runtime/LibraryInterfaces.h"

namespace mlir::graph {

/// The libraries take floats, at least one and fewer than 2^31 of them.
bool fitsLibrary(Operation *op, Target target);

template <typename Op>
rt::Format getLibraryFormat(Op op) {
  return *rt::symbolizeFormat(op.getFormat());
}

template <typename Model, typename Op>
using LibraryModel = rt::LibraryOpInterface::ExternalModel<Model, Op>;

void attachAttentionModels(MLIRContext &context);
void attachDataModels(MLIRContext &context);
void attachLayerModels(MLIRContext &context);
void attachProductModels(MLIRContext &context);
void attachBufferization(MLIRContext &context);

} // namespace mlir::graph

#endif // GRAPH_LIB_CONVERSION_GRAPHTORUNTIME_MODELS_MODELS_H
