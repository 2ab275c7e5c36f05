// Where collectives may change without the ranks' orders coming apart.

#include "graph/Transforms/Collectives/Lockstep.h"

#include "graph/Dialect/Sharding/Marks.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::graph;

bool graph::isPlainCollective(Operation *op) {
  auto collective = dyn_cast<CollectiveOpInterface>(op);
  return collective && collective.canStart() && !collective.isStarted();
}

bool graph::hasCollectives(Operation *root) {
  return root
      ->walk([](CollectiveOpInterface) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

static bool mayDiverge(Operation *op, Replication &replication) {
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    return !function.isExternal() && !function.getFunctionBody().hasOneBlock();
  if (op->hasAttr(marks::pipelineRank))
    return false;
  if (!isa<scf::IfOp, scf::ForOp>(op))
    return op->getNumRegions() > 0;
  auto loop = dyn_cast<scf::ForOp>(op);
  return !llvm::all_of(
      op->getOperands().take_front(loop ? loop.getNumControlOperands() : 1),
      [&](Value control) { return replication.isEqualEverywhere(control); });
}

void Lockstep::findDivergence(Replication &replication) {
  SmallVector<Operation *> work;
  auto add = [&](Operation *op) {
    if (op && divergent.insert(op).second)
      work.push_back(op);
  };
  bool closuresDiverge = false;
  auto addClosures = [&] {
    if (!std::exchange(closuresDiverge, true))
      llvm::for_each(captured, add);
  };
  module.getBodyRegion().walk([&](Operation *op) {
    if (mayDiverge(op, replication))
      add(op);
  });
  while (!work.empty()) {
    Operation *outer = work.pop_back_val();
    auto function = dyn_cast<FunctionOpInterface>(outer);
    // Ranks may leave with different closures.
    if (llvm::any_of(function ? TypeRange(function.getResultTypes())
                              : TypeRange(outer->getResultTypes()),
                     llvm::IsaPred<ClosureType, TupleType>))
      addClosures();
    for (Region &region : outer->getRegions()) {
      for (Operation &op : region.getOps()) {
        FunctionOpInterface callee = findCallee(&op, symbols);
        add(op.getNumRegions() ? &op : callee.getOperation());
        if (isa<CallOpInterface>(op) && !callee)
          addClosures();
      }
    }
  }
}

void Lockstep::findBarriers() {
  SmallVector<Operation *> work, applies;
  DenseMap<Operation *, SmallVector<Operation *>> callers;
  auto add = [&](Operation *op) {
    if (op != module && barriers.insert(op).second)
      work.push_back(op);
  };
  module.getBodyRegion().walk([&](Operation *op) {
    if (auto function = dyn_cast<FunctionOpInterface>(op)) {
      if (function.isExternal())
        add(op);
    } else if (isa<ApplyOp>(op)) {
      applies.push_back(op);
    } else if (isa<CallOpInterface>(op)) {
      if (FunctionOpInterface callee = findCallee(op, symbols))
        callers[callee].push_back(op);
      else
        add(op);
    } else if (isPlainCollective(op)) {
      if (divergent.contains(op->getParentOp()))
        add(op);
    } else if (!isa<scf::IfOp, scf::ForOp>(op) && !isMemoryEffectFree(op)) {
      add(op);
    }
  });
  DenseSet<Operation *> targets(llvm::from_range, captured);
  while (!work.empty()) {
    Operation *op = work.pop_back_val();
    add(op->getParentOp());
    llvm::for_each(callers.lookup(op), add);
    if (targets.contains(op))
      llvm::for_each(std::exchange(applies, {}), add);
  }
}

Lockstep::Lockstep(ModuleOp module, Replication &replication) : module(module) {
  module.walk([&](PartialOp partial) {
    captured.push_back(findCallee(partial, symbols));
  });
  findDivergence(replication);
  findBarriers();
}

void Lockstep::forEachBlock(
    StringRef pass, function_ref<void(Block &, const Remarks &)> visit) const {
  for (auto function : ModuleOp(module).getOps<FunctionOpInterface>()) {
    Remarks remarks(pass, function);
    llvm::MapVector<Block *, Location> blocks;
    function.walk([&](Operation *op) {
      if (isPlainCollective(op))
        blocks.try_emplace(op->getBlock(), op->getLoc());
    });
    for (auto [block, loc] : blocks) {
      if (!isRunByAllRanks(*block))
        remarks.declined(loc, "Block", "not all ranks are sure to run it");
      else
        visit(*block, remarks);
    }
  }
}

DenseMap<Operation *, unsigned> Lockstep::numberSegments(Block &block) const {
  DenseMap<Operation *, unsigned> segments;
  unsigned count = 0;
  for (Operation &op : block)
    segments[&op] = count += isBarrier(&op);
  return segments;
}
