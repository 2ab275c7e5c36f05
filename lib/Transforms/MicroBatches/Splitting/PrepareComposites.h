// Finds the composites that need no expanding before a batch is split.

#ifndef GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_PREPARECOMPOSITES_H
#define GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_PREPARECOMPOSITES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// The names of the module's composites that can be split as they are. For
/// that, a mean over labels is first spelled as a sum and a division.
SmallVector<std::string> prepareComposites(ModuleOp module);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_PREPARECOMPOSITES_H
