// The linalg form of each family of ops.

#ifndef GRAPH_LIB_CONVERSION_GRAPHTOLINALG_LOWERINGS_H
#define GRAPH_LIB_CONVERSION_GRAPHTOLINALG_LOWERINGS_H

#include "graph/Conversion/GraphToLinalg/Emitter.h"

namespace mlir::graph {

/// The replacements for an op's results; nothing if it is of another family.
using Lowered = std::optional<Tensors>;

Lowered lowerElementwise(Operation *op, Emitter &emit);
Lowered lowerShape(Operation *op, Emitter &emit);
Lowered lowerIndexing(Operation *op, Emitter &emit);
Lowered lowerReduction(Operation *op, Emitter &emit);
Lowered lowerConvolution(Operation *op, Emitter &emit);
Lowered lowerPooling(Operation *op, Emitter &emit);
Lowered lowerNormalization(Operation *op, Emitter &emit);

/// Computes each element of an op that may have an accumulator.
Value mapOnto(Value acc, Value result, ArrayRef<Read> reads,
              function_ref<Scalar(ArrayRef<Scalar>)> body, Emitter &emit);

} // namespace mlir::graph

#endif // GRAPH_LIB_CONVERSION_GRAPHTOLINALG_LOWERINGS_H
