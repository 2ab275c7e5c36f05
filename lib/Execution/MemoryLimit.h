// Lowers a module so that its runs stay within a number of bytes.

#ifndef GRAPH_LIB_EXECUTION_MEMORYLIMIT_H
#define GRAPH_LIB_EXECUTION_MEMORYLIMIT_H

#include "PeakMeter.h"
#include "graph/Execution/Executable.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::graph {

/// Returns a lowered copy of `source` that recomputes about as little as
/// `options.memoryLimit` allows. Otherwise it returns null, and an error gives
/// the least limit, which is the same whatever limit was asked for.
OwningOpRef<ModuleOp>
lowerWithinLimit(ModuleOp source, const CompileOptions &options,
                 PeakMeter &meter, function_ref<LogicalResult(ModuleOp)> lower);

} // namespace mlir::graph

#endif // GRAPH_LIB_EXECUTION_MEMORYLIMIT_H
