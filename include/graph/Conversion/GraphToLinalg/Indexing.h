// The scatters and cumsum update their first operand element by element, in an
// order, which no linalg op on tensors can express.

#ifndef GRAPH_CONVERSION_GRAPHTOLINALG_INDEXING_H
#define GRAPH_CONVERSION_GRAPHTOLINALG_INDEXING_H

#include "graph/Conversion/GraphToLinalg/Shapes/ShapeTable.h"
#include "graph/Dialect/GraphOps.h"

namespace mlir::graph {

inline bool isOrderedUpdate(Operation *op) {
  return isa<ScatterAddOp, ScatterElementsOp, CumsumOp>(op);
}

/// Replaces the op by scf.for and tensor.insert, for other pipelines.
void lowerUpdateToLoops(Operation *op, ShapeTable &shapes);

/// The numbers of the tasks that should share each line of a scatter, or null.
/// Each reads all the indices, and makes the updates of the places that are its
/// own, so those keep their order.
DenseElementsAttr listOwners(Operation *op);

/// A kernel that updates the first of `buffers`, which stand for the operands.
/// `owners`, unless null, holds the result of `listOwners`.
void createUpdateKernel(Operation *op, ValueRange buffers, Value owners,
                        ImplicitLocOpBuilder &outside);

} // namespace mlir::graph

#endif // GRAPH_CONVERSION_GRAPHTOLINALG_INDEXING_H
