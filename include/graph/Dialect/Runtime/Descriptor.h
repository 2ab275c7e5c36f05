// The text by which a program describes a call or itself to the runtime.

#ifndef GRAPH_DIALECT_RUNTIME_DESCRIPTOR_H
#define GRAPH_DIALECT_RUNTIME_DESCRIPTOR_H

#include "graph/Dialect/Runtime/RuntimeAttrs.h"

namespace mlir::graph {

/// docs/runtime.md gives the format. Reports on `op` what it cannot hold.
FailureOr<std::string> writeDescriptor(Operation *op, StringRef routine,
                                       TypeRange inputs, TypeRange outputs,
                                       ArrayRef<NamedAttribute> options);
FailureOr<std::string> writeDescriptor(Operation *op, rt::Routine routine,
                                       TypeRange inputs, TypeRange outputs,
                                       Attribute options);

} // namespace mlir::graph

#endif // GRAPH_DIALECT_RUNTIME_DESCRIPTOR_H
