// Writes a function again, on buffers.

#ifndef GRAPH_LIB_CODEGEN_BUFFERS_BUFFERIZER_H
#define GRAPH_LIB_CODEGEN_BUFFERS_BUFFERIZER_H

#include "Bufferize.h"
#include "Storage.h"
#include "Updates.h"
#include "graph/Analysis/InPlaceResults.h"
#include "graph/Dialect/Runtime/CommitOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::graph {

inline bool isTensor(Value value) { return isa<TensorType>(value.getType()); }

/// A static tensor crosses a call or a region's edge in a buffer that its
/// reader provides. A dynamic one is handed over in its own buffer, like a
/// scalar.
inline bool isStaticTensor(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  return tensor && tensor.hasStaticShape();
}

inline Type getRewrittenType(Type type) {
  return isa<TensorType>(type) ? getBufferType(type) : type;
}

class Bufferizer {
public:
  using Values = SmallVector<Value>;

  Bufferizer(func::FuncOp function, Globals &globals, const Updates &updates,
             const BufferizeOptions &options)
      : function(function), builder(function.getLoc(), function),
        storage(function, globals, builder), updates(updates), options(options),
        inPlace(listInPlaceResults(function)) {}

  LogicalResult run();

private:
  /// Leaves the terminator to the caller.
  LogicalResult rewriteBlock(Block &block);
  LogicalResult rewriteOp(Operation *op);
  void rewriteKernel(linalg::GenericOp kernel);
  void rewriteLibraryCall(rt::CallOp call);
  void rewriteCall(func::CallOp call);
  void rewriteUpdate(Operation *update);
  void rewriteConcat(tensor::ConcatOp concat);
  LogicalResult rewriteIf(scf::IfOp branch);
  LogicalResult rewriteFor(scf::ForOp loop);
  void rewriteReturn(Operation *exit, ValueRange destinations);

  /// A buffer with `init`'s contents that its owner may write to.
  Value takeOver(OpOperand &init);
  Value takeOver(OpOperand &init, StringRef obstacle);
  Value findDyingInput(linalg::GenericOp kernel, OpOperand &init,
                       ValueRange taken);
  /// The caller's buffer if the kernel is to write that output there, or null.
  Value findInPlaceBuffer(linalg::GenericOp kernel, OpOperand &init);
  /// Fills the buffers that the caller may have put on top of arguments.
  void copyInPlaceResults(Operation *exit);
  Values allocateStatic(ValueRange values);
  /// A scalar as it is; a dynamic tensor in a buffer that this block gives
  /// away.
  Value handOver(Value value, DenseSet<Value> &given);
  /// Copies the static tensors among `values`, and hands over the others.
  Values passOn(ValueRange values, ValueRange destinations);
  void setResults(ValueRange values, ValueRange buffers, ValueRange handed);
  void copy(Value from, Value to) { memref::CopyOp::create(builder, from, to); }

  func::FuncOp function;
  ImplicitLocOpBuilder builder;
  BufferStorage storage;
  const Updates &updates;
  const BufferizeOptions &options;
  InPlaceResults inPlace;
  /// The caller's buffer for each of those results.
  DenseMap<unsigned, Value> inPlaceBuffers;
  /// The buffers that each started collective reads.
  DenseMap<Operation *, Values> inputsInFlight;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_BUFFERS_BUFFERIZER_H
