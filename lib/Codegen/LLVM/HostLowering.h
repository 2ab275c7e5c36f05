// Rewrites one function from memrefs to addresses and calls of the runtime.

#ifndef GRAPH_LIB_CODEGEN_LLVM_HOSTLOWERING_H
#define GRAPH_LIB_CODEGEN_LLVM_HOSTLOWERING_H

#include "HostBuilder.h"
#include "HostCode.h"
#include "graph/Codegen/GPU/KernelBatch.h"
#include "graph/Dialect/Runtime/CommitOps.h"

namespace mlir::graph {

class HostLowering {
public:
  using Values = SmallVector<Value>;

  HostLowering(func::FuncOp function, HostContext &context)
      : function(function), context(context),
        builder(function.front(), context.externals) {}

  LogicalResult run();

private:
  LogicalResult lowerOp(Operation *op);
  bool lowerMemoryOp(Operation *op);
  LogicalResult lowerKernel(linalg::GenericOp op);
  void launch(Kernel &kernel);
  /// Launches the kernels that wait for company, in the place of the last.
  void launchBatch();
  template <typename Op>
  FailureOr<Value> describe(Op op, TypeRange inputs, TypeRange outputs);
  LogicalResult lowerLibraryCall(rt::CallOp call);
  LogicalResult lowerInit(rt::InitOp init);
  LogicalResult lowerProduce(rt::ProduceOp produce);
  void lowerCheck(rt::CheckOp check);
  LogicalResult lowerChecksIn(linalg::GenericOp kernel);
  void lowerCall(func::CallOp call);
  /// For an op that stays, and only passes memrefs on.
  void lowerCarrier(Operation *op);
  void unpackInPlace(ValueRange values);

  Values getAddresses(ValueRange memrefs);
  Values getDynamicSizes(ValueRange memrefs);
  Values getPassed(ValueRange values);
  Values toNumbers(ValueRange indices);
  Value getByteCount(Value memref);
  void setBuffer(Value memref, Value address, ValueRange sizes) {
    Extents shape = getExtents(cast<ShapedType>(memref.getType()), sizes);
    buffers[memref] = {address, shape, shape};
  }

  func::FuncOp function;
  HostContext &context;
  HostBuilder builder;
  Buffers buffers;
  KernelBatch batch;
  Operation *lastInBatch = nullptr;
  /// From memrefs that keep their place to what they will be, once no op needs
  /// their types any more.
  SmallVector<UnrealizedConversionCastOp> retypings;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_LLVM_HOSTLOWERING_H
