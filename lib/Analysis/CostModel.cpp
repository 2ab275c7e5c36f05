// The time and the memory that one op takes.

#include "graph/Analysis/CostModel.h"

#include "Rules/Families.h"
#include "graph/Analysis/Bytes.h"
#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Composites/Composite.h"
#include "mlir/IR/OwningOpRef.h"

using namespace mlir;
using namespace mlir::graph;

/// An op of another dialect is taken for one pass over its tensors, if it
/// computes anything itself.
static OpCost getOpCost(Operation *op) {
  if (auto rule = findRule<CostOpInterface>(op))
    return rule.getCost();
  if (op->hasTrait<OpTrait::ConstantLike>() ||
      op->hasTrait<OpTrait::IsTerminator>() || op->getNumRegions() ||
      isa<CallOpInterface>(op))
    return {};
  return streams(op);
}

static bool hasFittingOperands(Operation *op) {
  SmallVector<Type> results;
  return succeeded(cast<InferTypeOpInterface>(op).inferReturnTypes(
      op->getContext(), std::nullopt, op->getOperands(),
      op->getRawDictionaryAttrs(), op->getPropertiesStorage(), op->getRegions(),
      results));
}

/// Asks `measure` about the op with the planned sizes in its types, so that no
/// op's rule need know of them.
template <typename Measure>
static auto measureAsPlanned(Operation *op, const PlannedSizes &sizes,
                             Measure measure) {
  if (sizes.empty() || op->getNumRegions() || !hasRunTimeShapes(op))
    return measure(op);
  Block operands;
  OwningOpRef<Operation *> copy = op->clone();
  for (OpOperand &operand : copy.get()->getOpOperands())
    if (Type type = sizes.getType(operand.get());
        type != operand.get().getType())
      operand.set(operands.addArgument(type, op->getLoc()));
  for (auto [own, result] :
       llvm::zip_equal(copy.get()->getResults(), op->getResults()))
    own.setType(sizes.getType(result));
  // A size that nothing explains counts as 1, which may not fit the others.
  return measure(
      isa<CompositeOpInterface>(op) && !hasFittingOperands(*copy) ? op : *copy);
}

double graph::countFlops(Operation *op, const PlannedSizes &sizes) {
  return measureAsPlanned(op, sizes, getOpCost).flops;
}

double graph::getKernelTime(Operation *op, const Machine &machine,
                            const PlannedSizes &sizes) {
  OpCost cost = measureAsPlanned(op, sizes, getOpCost);
  return std::max(cost.flops / machine.computeRate,
                  cost.bytes / machine.memoryBandwidth);
}

static int64_t countBytesMoved(Operation *op) {
  std::optional<int64_t> bytes =
      cast<CollectiveOpInterface>(op).getBytesMoved();
  return bytes ? *bytes : countBytes(op->getOperand(0).getType());
}

TransferCost graph::getTransferCost(Operation *op, const Machine &machine,
                                    const PlannedSizes &sizes) {
  auto collective = dyn_cast<CollectiveOpInterface>(op);
  if (!collective)
    return {};
  int64_t bytes = measureAsPlanned(op, sizes, countBytesMoved);
  unsigned rounds =
      llvm::Log2_64_Ceil(collective.getGroupSize()) * getOpCost(op).treePasses;
  return {bytes, rounds * machine.linkLatency, bytes / machine.linkBandwidth};
}
