// The least work that an op of a lowered program stands for.

#include "Work.h"

#include "graph/Dialect/Runtime/BufferTypes.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::graph;

static bool isWritten(OpOperand &operand) {
  if (auto op = dyn_cast<DestinationStyleOpInterface>(operand.getOwner()))
    return op.isDpsInit(&operand);
  auto copy = dyn_cast<memref::CopyOp>(operand.getOwner());
  return copy && &operand == &copy.getTargetMutable();
}

static bool isRead(OpOperand &operand) {
  if (!isWritten(operand))
    return true;
  if (auto kernel = dyn_cast<linalg::GenericOp>(operand.getOwner()))
    return kernel.payloadUsesValueFromOperand(&operand);
  auto call = dyn_cast<rt::CallOp>(operand.getOwner());
  return call && call.accumulates();
}

/// Whether the buffer lies in working memory, unlike an argument or a result.
static bool isIntermediate(Value buffer) {
  while (auto view = buffer.getDefiningOp<ViewLikeOpInterface>()) {
    if (isa<memref::ViewOp>(*view))
      return true;
    buffer = view.getViewSource();
  }
  return !isa<BlockArgument>(buffer);
}

std::optional<LeastWork> LeastWork::of(Operation *lowered) {
  LeastWork work;
  // Fused with the ops before and after, a kernel would take one tensor and
  // hand on one in registers. A product needs its operands in memory.
  double takenOver = 0, handedOn = 0;
  DenseSet<std::pair<Value, int>> counted;
  for (OpOperand &operand : lowered->getOpOperands()) {
    auto type = dyn_cast<MemRefType>(operand.get().getType());
    if (!type)
      continue;
    if (!type.hasStaticShape())
      return std::nullopt;
    auto count = [&](bool writes, double &largest) {
      if (!counted.insert({operand.get(), writes}).second)
        return;
      auto bytes = static_cast<double>(getBytes(type));
      work.bytes += bytes;
      // An intermediate may lie in the result that is computed from it.
      auto overwrites = [&](OpOperand &other) {
        return other.get() == operand.get() && isWritten(other);
      };
      if (isIntermediate(operand.get()) ||
          (!writes && llvm::any_of(lowered->getOpOperands(), overwrites)))
        largest = std::max(largest, bytes);
    };
    if (isRead(operand))
      count(/*writes=*/false, takenOver);
    if (isWritten(operand))
      count(/*writes=*/true, handedOn);
  }
  if (auto call = dyn_cast<rt::CallOp>(lowered))
    work.flops = call.countFlops();
  if (work.flops > 0)
    work.element =
        llvm::to_string(getElementTypeOrSelf(lowered->getOperand(0)));
  else
    work.bytes -= takenOver + handedOn;
  return work;
}

std::string graph::describeTensors(Operation *lowered) {
  SmallVector<std::string> inputs, outputs;
  for (OpOperand &operand : lowered->getOpOperands())
    if (auto type = dyn_cast<MemRefType>(operand.get().getType())) {
      std::string &text =
          (isWritten(operand) ? outputs : inputs).emplace_back();
      for (int64_t size : type.getShape())
        text += (ShapedType::isDynamic(size) ? "?" : llvm::itostr(size)) + "x";
      text += llvm::to_string(type.getElementType());
    }
  return llvm::join(inputs, ", ") + " -> " + llvm::join(outputs, ", ");
}
