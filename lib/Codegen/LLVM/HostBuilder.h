// Emits the pieces of a host function: numbers, addresses and runtime calls.

#ifndef GRAPH_LIB_CODEGEN_LLVM_HOSTBUILDER_H
#define GRAPH_LIB_CODEGEN_LLVM_HOSTBUILDER_H

#include "Externals.h"
#include "graph/Codegen/Kernels/Buffer.h"

#include <map>

namespace mlir::graph {

/// What stands for a value in a call or at a region's edge: a pointer for a
/// static memref; for a dynamic one a struct of that and its dynamic sizes.
Type getPassedType(Type type);

class HostBuilder : public ImplicitLocOpBuilder {
public:
  HostBuilder(Block &entry, Externals &externals);

  Type getPointerType() { return getType<LLVM::LLVMPointerType>(); }
  Value getString(StringRef text) { return externals.getString(*this, text); }
  Value callRuntime(StringRef name, ValueRange arguments, Type result = {}) {
    return externals.call(*this, name, arguments, result);
  }

  /// These give i64.
  Value getNumber(int64_t number);
  Value getNumber(const Product &product);
  /// The sizes that the type leaves open.
  SmallVector<Value> getDynamicSizes(Type type, const Buffer &buffer);

  Value getElementAddress(const Buffer &buffer, Type element,
                          ArrayRef<Extent> position);
  Value pack(Type type, const Buffer &buffer);
  /// From an address and the i64 sizes that the type leaves open.
  Buffer makeBuffer(Type type, Value address, ValueRange sizes);
  Buffer unpack(Type type, Value passed);

  /// A stack array that each call of the runtime fills anew.
  class Array {
  public:
    /// Stores the values first, and leaves `extra` slots for results.
    Value fill(HostBuilder &builder, ValueRange values, size_t extra = 0);
    Value read(HostBuilder &builder, size_t slot, Type type);

  private:
    LLVM::AllocaOp storage;
    SmallVector<Value> slots;
  };
  Array addresses, numbers;

private:
  Externals &externals;
  /// Constants go before it, and the arrays after.
  Operation *anchor;
  std::map<int64_t, Value> constants;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_LLVM_HOSTBUILDER_H
