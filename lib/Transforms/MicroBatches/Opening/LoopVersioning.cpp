// Makes two versions of a loop, each with the communication around it: a
// scheduler overlaps only what lies in one block.

#include "LoopVersioning.h"

#include "graph/Dialect/CollectiveOps.h"

using namespace mlir;
using namespace mlir::graph;

/// Whether the op may join a loop's neighbourhood. A start and its wait must
/// stay in one block.
static bool canDuplicate(Operation *op) {
  if (auto collective = dyn_cast_if_present<CollectiveOpInterface>(op))
    return !collective.isStarted();
  return op && !op->getNumRegions() && !op->hasTrait<OpTrait::IsTerminator>() &&
         !isa<CallOpInterface, WaitOp>(op);
}

Neighbourhood graph::gatherNeighbourhood(scf::ForOp loop) {
  Neighbourhood around{loop, loop};
  for (Operation *op = loop->getNextNode(); canDuplicate(op);
       op = op->getNextNode())
    if (isa<CollectiveOpInterface>(op))
      around.last = op;

  DenseSet<Operation *> needed{loop.getLowerBound().getDefiningOp(),
                               loop.getUpperBound().getDefiningOp(),
                               loop.getStep().getDefiningOp()};
  // The ops that the bounds need, the latest first, and how many must move.
  SmallVector<Operation *> sources;
  size_t overtaken = 0;
  for (Operation *op = loop->getPrevNode(); canDuplicate(op);
       op = op->getPrevNode()) {
    if (needed.contains(op)) {
      if (!isPure(op))
        break;
      sources.push_back(op);
      for (Value operand : op->getOperands())
        needed.insert(operand.getDefiningOp());
    } else if (isa<CollectiveOpInterface>(op)) {
      around.first = op;
      overtaken = sources.size();
    }
  }
  for (Operation *op : llvm::reverse(ArrayRef(sources).take_front(overtaken)))
    op->moveBefore(around.first);
  return around;
}

IRMapping graph::duplicateUnder(Value condition, Neighbourhood ops) {
  Block *outer = ops.first->getBlock();
  Block::iterator after = std::next(ops.last->getIterator());
  auto *body = new Block;
  body->getOperations().splice(body->end(), outer->getOperations(),
                               ops.first->getIterator(), after);
  auto isOutside = [&](OpOperand &use) {
    return !body->findAncestorOpInBlock(*use.getOwner());
  };
  SmallVector<Value> escaping;
  for (Operation &op : *body)
    for (Value result : op.getResults())
      if (llvm::any_of(result.getUses(), isOutside))
        escaping.push_back(result);

  ImplicitLocOpBuilder builder(condition.getLoc(), outer, after);
  auto guard =
      scf::IfOp::create(builder, ValueRange(escaping).getTypes(), condition,
                        /*addThenBlock=*/false, /*addElseBlock=*/false);
  guard.getThenRegion().push_back(body);
  for (auto [inner, result] : llvm::zip_equal(escaping, guard.getResults()))
    inner.replaceUsesWithIf(result, isOutside);
  builder.setInsertionPointToEnd(body);
  scf::YieldOp::create(builder, escaping);

  IRMapping mapping;
  guard.getThenRegion().cloneInto(&guard.getElseRegion(), mapping);
  return mapping;
}
