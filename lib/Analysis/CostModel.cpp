// The time and the memory that one op takes.

#include "graph/Analysis/CostModel.h"

#include "graph/Analysis/Bytes.h"
#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/PhaseOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::graph;

static double countElements(ArrayRef<int64_t> shape) {
  double count = 1;
  for (int64_t size : shape)
    if (ShapedType::isStatic(size))
      count *= size;
  return count;
}

/// `image` is the convolution's result, whichever op has it as what.
static double countConvolutionFlops(Value image, Value filter) {
  return 2 * countElements(cast<ShapedType>(image.getType()).getShape()) *
         countElements(
             cast<ShapedType>(filter.getType()).getShape().drop_front());
}

double graph::countFlops(Operation *op) {
  return TypeSwitch<Operation *, double>(op)
      .Case([](MatmulOp product) {
        ArrayRef<int64_t> a = product.getA().getType().getShape();
        return 2 * countElements(product.getType().getShape()) *
               countElements(a[a.size() - 1 - product.getTransposeA()]);
      })
      .Case([&](Conv2DOp) {
        return countConvolutionFlops(op->getResult(0), op->getOperand(1));
      })
      .Case([&](Conv2DBackpropInputOp) {
        return countConvolutionFlops(op->getOperand(0), op->getOperand(1));
      })
      .Case([&](Conv2DBackpropFilterOp) {
        return countConvolutionFlops(op->getOperand(0), op->getResult(0));
      })
      .Default(0.0);
}

bool graph::isBookkeeping(Operation *op) {
  return op->hasTrait<OpTrait::ConstantLike>() ||
         op->hasTrait<OpTrait::IsTerminator>() ||
         isa<DependOp, ReshapeOp, ShapeOp, MakeTupleOp, TupleGetItemOp,
             PartialOp, InferOp, InitOp, WaitOp>(op);
}

double graph::countTouchedBytes(Operation *op) {
  if (isBookkeeping(op) || op->getNumRegions() ||
      isa<CallOpInterface, CollectiveOpInterface>(op))
    return 0;
  double written = 0, read = 0;
  for (Type type : op->getResultTypes())
    written += countBytes(type);
  for (Type type : op->getOperandTypes())
    read += countBytes(type);
  bool readsOnlyWhatItWrites =
      isa<StridedSliceOp, LocalSliceOp, GatherOp, GatherElementsOp>(op);
  return written + (readsOnlyWhatItWrites ? written : read);
}

double graph::getKernelTime(Operation *op, const Machine &machine) {
  return std::max(countFlops(op) / machine.computeRate,
                  countTouchedBytes(op) / machine.memoryBandwidth);
}

TransferCost graph::getTransferCost(Operation *op, const Machine &machine) {
  auto collective = dyn_cast<CollectiveOpInterface>(op);
  if (!collective)
    return {};
  std::optional<int64_t> bytes = collective.getBytesMoved();
  if (!bytes)
    bytes = countBytes(op->getOperand(0).getType());
  // An all-reduce is a reduce-scatter and then an all-gather.
  unsigned rounds = llvm::Log2_64_Ceil(collective.getGroupSize()) *
                    (isa<AllReduceOp>(op) ? 2 : 1);
  return {*bytes, rounds * machine.linkLatency, *bytes / machine.linkBandwidth};
}
