// The time and the memory that one op takes.

#include "graph/Analysis/CostModel.h"

#include "Rules/Families.h"
#include "graph/Analysis/Bytes.h"
#include "graph/Dialect/CollectiveOps.h"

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

double graph::countFlops(Operation *op) { return getOpCost(op).flops; }

double graph::getKernelTime(Operation *op, const Machine &machine) {
  OpCost cost = getOpCost(op);
  return std::max(cost.flops / machine.computeRate,
                  cost.bytes / machine.memoryBandwidth);
}

TransferCost graph::getTransferCost(Operation *op, const Machine &machine) {
  auto collective = dyn_cast<CollectiveOpInterface>(op);
  if (!collective)
    return {};
  std::optional<int64_t> bytes = collective.getBytesMoved();
  if (!bytes)
    bytes = countBytes(op->getOperand(0).getType());
  unsigned rounds =
      llvm::Log2_64_Ceil(collective.getGroupSize()) * getOpCost(op).treePasses;
  return {*bytes, rounds * machine.linkLatency, *bytes / machine.linkBandwidth};
}
