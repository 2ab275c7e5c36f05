// Finds the loops over micro-batches among the imported ones.

#include "Importer.h"
#include "graph/Dialect/Marks.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::graph::hlo {

/// The ops of the body that follow from a float that one trip hands the next.
static DenseSet<Operation *> findRecurrentOps(scf::ForOp loop) {
  DenseSet<Operation *> found;
  SmallVector<Value> open;
  for (Value carried : loop.getRegionIterArgs())
    if (isa<FloatType>(getElementTypeOrSelf(carried)))
      open.push_back(carried);
  while (!open.empty())
    for (Operation *user : open.pop_back_val().getUsers())
      if (Operation *op = loop.getBody()->findAncestorOpInBlock(*user);
          found.insert(op).second)
        llvm::append_range(open, op->getResults());
  return found;
}

/// A loop back through time adds to its weights' gradients too, but there each
/// addend follows from the trip before.
static bool accumulatesGradient(scf::ForOp loop) {
  SetVector<Value> outer;
  getUsedValuesDefinedAbove(loop.getRegion(), outer);
  DenseSet<ArrayRef<int64_t>> weightShapes;
  for (Value value : outer)
    if (auto type = dyn_cast<RankedTensorType>(value.getType());
        type && type.getRank() > 0 && !matchPattern(value, m_Constant()))
      weightShapes.insert(type.getShape());
  DenseSet<Operation *> recurrent = findRecurrentOps(loop);
  for (auto [sum, next] :
       llvm::zip_equal(loop.getRegionIterArgs(), loop.getYieldedValues())) {
    auto add = next.getDefiningOp<AddOp>();
    if (!add || !sum.hasOneUse() || *sum.user_begin() != add ||
        !isa<FloatType>(getElementTypeOrSelf(sum)) ||
        !weightShapes.contains(add.getType().getShape()))
      continue;
    Operation *source = add->getOperand(add.getLhs() == sum).getDefiningOp();
    if (source && loop->isAncestor(source) && !recurrent.contains(source))
      return true;
  }
  return false;
}

void markMicroBatchLoops(ModuleOp module) {
  module.walk<WalkOrder::PreOrder>([](scf::ForOp loop) {
    if (!accumulatesGradient(loop))
      return WalkResult::advance();
    loop->setAttr(marks::microBatches, UnitAttr::get(loop.getContext()));
    return WalkResult::skip();
  });
}

} // namespace mlir::graph::hlo
