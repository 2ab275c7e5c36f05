// The buffers that hold tensors.

#ifndef GRAPH_DIALECT_RUNTIME_BUFFERTYPES_H
#define GRAPH_DIALECT_RUNTIME_BUFFERTYPES_H

#include "mlir/IR/BuiltinTypes.h"

namespace mlir::graph {

MemRefType getBufferType(Type tensorType);

/// The bytes of a statically shaped tensor or buffer.
int64_t getBytes(ShapedType type);

} // namespace mlir::graph

#endif // GRAPH_DIALECT_RUNTIME_BUFFERTYPES_H
