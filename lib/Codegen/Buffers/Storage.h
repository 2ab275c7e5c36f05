// Tracks which buffer holds each tensor of a function, and may be overwritten.

#ifndef GRAPH_LIB_CODEGEN_BUFFERS_STORAGE_H
#define GRAPH_LIB_CODEGEN_BUFFERS_STORAGE_H

#include "graph/Analysis/BufferLiveness.h"
#include "graph/Conversion/GraphToLinalg/Extent.h"
#include "graph/Dialect/Runtime/BufferTypes.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::graph {

/// Whether a buffer that is no view comes from the runtime and must be freed or
/// passed on: any but a static allocation, a constant and a function's
/// argument.
bool isRuntimeOwned(Value base);

/// One memref.global for each distinct constant of a module.
class Globals {
public:
  explicit Globals(ModuleOp module) : symbols(module) {}
  Value get(ElementsAttr value, ImplicitLocOpBuilder &builder);

private:
  SymbolTable symbols;
  DenseMap<Attribute, StringAttr> names;
};

class BufferStorage {
public:
  BufferStorage(func::FuncOp function, Globals &globals,
                ImplicitLocOpBuilder &builder)
      : liveness(function), globals(globals), builder(builder) {}

  /// The buffer of a tensor, or the copy of any other value.
  Value get(Value value);
  SmallVector<Value> get(ValueRange values);
  void set(Value value, Value buffer) { mapping.map(value, buffer); }
  IRMapping &getMapping() { return mapping; }

  Extents getShape(Value tensor);
  Value allocate(Type tensorType, ArrayRef<Extent> shape);
  /// A buffer for a tensor like this one. Unless its shape is static, the
  /// tensor must have been rewritten.
  Value allocateLike(Value tensor) {
    return allocate(tensor.getType(), getShape(tensor));
  }
  Value getConstant(ElementsAttr value) { return globals.get(value, builder); }
  Value clone(Value tensor);
  /// The same elements in another shape.
  Value view(Value buffer, MemRefType type, ArrayRef<Extent> shape);
  /// What a buffer is a view of, or itself.
  static Value getBase(Value buffer);

  /// Why `operand`'s owner may not write over it; empty if it may. With
  /// `isSameRead`, other operands that it accepts are no obstacle.
  StringRef findObstacle(OpOperand &operand,
                         function_ref<bool(OpOperand &)> isSameRead = nullptr);
  /// As `findObstacle`, but blind to the owner's other operands.
  StringRef findObstacleOutside(OpOperand &operand);
  bool isReadAfter(Value tensor, Operation *op) const {
    return liveness.getLastUse(tensor) > liveness.getStart(op);
  }
  /// What a tensor is a view of, or itself.
  Value getRoot(Value tensor) const { return liveness.getRoot(tensor); }
  /// Lets the function write over an argument that its callers give away.
  void adopt(Value argument) { adopted.insert(argument); }

private:
  DenseSet<Value> adopted;
  Liveness liveness;
  Globals &globals;
  ImplicitLocOpBuilder &builder;
  IRMapping mapping;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_BUFFERS_STORAGE_H
