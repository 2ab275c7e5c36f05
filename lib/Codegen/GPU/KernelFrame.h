// The function of a GPU kernel while it is built: its parameters, and the
// arithmetic of its positions.

#ifndef GRAPH_LIB_CODEGEN_GPU_KERNELFRAME_H
#define GRAPH_LIB_CODEGEN_GPU_KERNELFRAME_H

#include "ThreadPlan.h"
#include "graph/Codegen/Kernels/Kernel.h"
#include "graph/Conversion/GraphToLinalg/Scalar.h"

namespace mlir::graph {

/// Positions are Scalars of 32 or 64 bits, as the plan says.
class KernelFrame {
public:
  KernelFrame(linalg::GenericOp op, const LoopNest &nest,
              const Buffers &buffers);

  /// A static number is compiled in: a division by it is then a multiplication.
  Scalar getNumber(const Product &number);
  Scalar getNumber(int64_t number) { return getNumber(Product(number)); }
  Scalar toPosition(Value integer);
  /// Unsigned, which is quicker, since positions are not negative.
  static Scalar divide(Scalar a, Scalar b);
  static Scalar getRemainder(Scalar a, Scalar b);
  Scalar divideUp(Scalar a, int64_t b) {
    return divide(a + getNumber(b - 1), getNumber(b));
  }

  /// The kernel's own value for a buffer or a scalar from outside, or null.
  Value getOwn(Value outer) const { return outside.lookupOrNull(outer); }
  Scalar getThreadCount() { return toPosition(threadCount); }
  /// Claims a part of the block's shared memory.
  Value allocateShared(int64_t bytes);
  void emitIf(Scalar condition, function_ref<void()> body,
              function_ref<void()> otherwise = nullptr);
  SmallVector<Value>
  emitLoop(Scalar begin, Scalar end, int64_t step, ValueRange initial,
           int64_t unrolled,
           function_ref<SmallVector<Value>(Scalar, ValueRange)> body);

  Kernel finish();

  linalg::GenericOp op;
  const LoopNest &nest;
  const Buffers &buffers;
  const ThreadPlan plan;
  ImplicitLocOpBuilder builder;
  Kernel kernel;

private:
  Value addParameter();

  Block *entry;
  IRMapping outside;
  Value threadCount;
  SmallVector<Value> numbers;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_GPU_KERNELFRAME_H
