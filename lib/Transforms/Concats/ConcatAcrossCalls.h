// Moves concats through calls, to the functions that slice them.

#ifndef GRAPH_LIB_TRANSFORMS_CONCATS_CONCATACROSSCALLS_H
#define GRAPH_LIB_TRANSFORMS_CONCATS_CONCATACROSSCALLS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// Where a result or an argument is a concat on its way to a slice, its pieces
/// take its place, and are joined again on the other side of the call.
void moveConcatsAcrossCalls(ModuleOp module, StringRef passName);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_CONCATS_CONCATACROSSCALLS_H
