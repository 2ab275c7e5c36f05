// Cuts static tensors into pieces, and joins them again.

#ifndef GRAPH_LIB_TRANSFORMS_COLLECTIVES_STATICSLICING_H
#define GRAPH_LIB_TRANSFORMS_COLLECTIVES_STATICSLICING_H

#include "mlir/IR/Builders.h"

namespace mlir::graph {

/// Gives `x` itself if it has the shape.
Value reshapeTo(ImplicitLocOpBuilder &builder, Value x,
                ArrayRef<int64_t> shape);
Value slicePiece(ImplicitLocOpBuilder &builder, Value x, unsigned dim,
                 int64_t begin, int64_t size);
Value joinPieces(ImplicitLocOpBuilder &builder, ValueRange pieces,
                 unsigned dim);

/// Whether all the op's operands and results are static tensors with elements.
bool isStaticAndFilled(Operation *op);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_COLLECTIVES_STATICSLICING_H
