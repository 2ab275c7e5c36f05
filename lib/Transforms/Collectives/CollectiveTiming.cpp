// When a block's collectives can really start, and when they are really needed.

#include "CollectiveTiming.h"

#include "graph/Transforms/Collectives/Lockstep.h"

using namespace mlir;
using namespace mlir::graph;

constexpr int64_t never = INT64_MAX, nobody = -1, several = -2;

void graph::forEachUser(Operation *op, function_ref<void(Operation *)> visit) {
  for (Operation *user : op->getUsers())
    if (Operation *outer = op->getBlock()->findAncestorOpInBlock(*user))
      visit(outer);
}

bool graph::isHeavy(Operation *op) {
  return isa<AccumulatingOpInterface, FormattedOpInterface>(op);
}

static bool isWork(Operation *op) {
  if (isPlainCollective(op) || op->hasTrait<OpTrait::IsTerminator>())
    return false;
  return isHeavy(op) || isa<CallOpInterface, PrimOp>(op) ||
         op->getNumRegions() > 0 || !isMemoryEffectFree(op);
}

namespace {

struct OpTiming {
  Operation *op;
  bool isWork, isCollective;
  SmallVector<int64_t, 2> users;
  int64_t lastWork = -1, firstNeed = never;
  /// The most collectives on a path to the op, and on one from it.
  int64_t above = 0, below = 0;
  /// The one collective that all of a pure op's results lead to.
  int64_t owner = nobody;
  std::pair<int64_t, int64_t> ready{-1, 0};
};

} // namespace

static std::vector<OpTiming> listOps(Block &block) {
  std::vector<OpTiming> all;
  DenseMap<Operation *, int64_t> positions;
  for (Operation &op : block) {
    positions[&op] = std::ssize(all);
    all.push_back({&op, isWork(&op), isPlainCollective(&op)});
  }
  for (OpTiming &facts : all)
    forEachUser(facts.op, [&](Operation *user) {
      facts.users.push_back(positions.at(user));
    });
  return all;
}

static void sweepBackwards(MutableArrayRef<OpTiming> all) {
  for (int64_t position : llvm::reverse(llvm::seq(std::ssize(all)))) {
    OpTiming &facts = all[position];
    for (int64_t index : facts.users) {
      const OpTiming &user = all[index];
      facts.firstNeed =
          std::min(facts.firstNeed, user.isWork ? index : user.firstNeed);
      facts.below = std::max(facts.below, user.below + user.isCollective);
      facts.owner = facts.owner == nobody || facts.owner == user.owner
                        ? user.owner
                        : several;
    }
    if (facts.isCollective)
      facts.owner = position;
    else if (facts.owner == nobody || isa<CallOpInterface>(facts.op) ||
             !isMemoryEffectFree(facts.op))
      facts.owner = several;
  }
}

static void sweepForwards(MutableArrayRef<OpTiming> all) {
  for (int64_t position : llvm::seq(std::ssize(all))) {
    OpTiming &facts = all[position];
    if (facts.isWork) {
      facts.lastWork = position;
      if (facts.owner >= 0)
        ++all[facts.owner].ready.second;
    }
    for (int64_t index : facts.users) {
      OpTiming &user = all[index];
      user.lastWork = std::max(user.lastWork, facts.lastWork);
      user.above = std::max(user.above, facts.above + facts.isCollective);
      if (user.owner < 0 || user.owner == facts.owner)
        continue;
      // A gradient's second reduction is ready about when its first is.
      std::pair<int64_t, int64_t> &ready = all[user.owner].ready;
      if (facts.isCollective && facts.firstNeed == never)
        ready = std::max(ready, facts.ready);
      else
        ready.first = std::max(ready.first, facts.lastWork);
    }
  }
}

std::vector<CollectiveTiming> graph::timeCollectives(Block &block) {
  std::vector<OpTiming> all = listOps(block);
  sweepBackwards(all);
  sweepForwards(all);
  std::vector<CollectiveTiming> timings;
  for (const OpTiming &facts : all) {
    if (!facts.isCollective)
      continue;
    CollectiveTiming::Role role =
        facts.firstNeed == never ? CollectiveTiming::Drain
        : facts.lastWork < 0     ? CollectiveTiming::Prefetch
                                 : CollectiveTiming::Critical;
    timings.push_back(
        {facts.op, role,
         role == CollectiveTiming::Drain ? -facts.below : facts.above,
         facts.lastWork, facts.firstNeed, facts.ready});
  }
  return timings;
}
