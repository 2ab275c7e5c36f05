// The buffers that hold tensors.

#include "graph/Dialect/Runtime/BufferTypes.h"

using namespace mlir;

MemRefType graph::getBufferType(Type tensorType) {
  auto type = cast<ShapedType>(tensorType);
  return MemRefType::get(type.getShape(), type.getElementType());
}

int64_t graph::getBytes(ShapedType type) {
  return type.getNumElements() *
         llvm::divideCeil(type.getElementTypeBitWidth(), 8);
}
