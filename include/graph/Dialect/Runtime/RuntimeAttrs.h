// The routines of the runtime, and their options.

#ifndef GRAPH_DIALECT_RUNTIME_RUNTIMEATTRS_H
#define GRAPH_DIALECT_RUNTIME_RUNTIMEATTRS_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"

#include "graph/Dialect/Runtime/RuntimeDialect.h.inc"
#include "graph/Dialect/Runtime/RuntimeEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "graph/Dialect/Runtime/RuntimeAttrs.h.inc"

namespace mlir::graph::rt {

/// Whether the routine allocates its results, and so needs `graph_rt.produce`.
bool isProducer(Routine routine);

} // namespace mlir::graph::rt

#endif // GRAPH_DIALECT_RUNTIME_RUNTIMEATTRS_H
