// Saves a module's strategies as JSON, and puts them on a module again.

#ifndef GRAPH_TRANSFORMS_PARTITION_STRATEGYFILE_H
#define GRAPH_TRANSFORMS_PARTITION_STRATEGYFILE_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// docs/many-devices.md describes the format.
std::string saveStrategies(ModuleOp module);

/// On failure it has emitted an error, and some marks may have been set.
/// Errors give `origin` as the text's name.
LogicalResult loadStrategies(ModuleOp module, StringRef json, StringRef origin);

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_PARTITION_STRATEGYFILE_H
