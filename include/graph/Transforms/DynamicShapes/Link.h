// Adds and removes the infer and init phases of dynamic kernels.

#ifndef GRAPH_TRANSFORMS_DYNAMICSHAPES_LINK_H
#define GRAPH_TRANSFORMS_DYNAMICSHAPES_LINK_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// What --link-custom-op does. Phases that exist are made anew.
void linkPhases(ModuleOp module);

/// Removes the phases and their edges. Returns whether there were any.
bool unlinkPhases(ModuleOp module);

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_DYNAMICSHAPES_LINK_H
