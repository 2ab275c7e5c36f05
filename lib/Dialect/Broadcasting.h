// The result type of an op whose operands broadcast.

#ifndef GRAPH_LIB_DIALECT_BROADCASTING_H
#define GRAPH_LIB_DIALECT_BROADCASTING_H

#include "graph/Dialect/TypeInference.h"

namespace mlir::graph {

LogicalResult yieldBroadcast(ValueRange operands, Type elementType,
                             TypeInference &types);

} // namespace mlir::graph

#endif // GRAPH_LIB_DIALECT_BROADCASTING_H
