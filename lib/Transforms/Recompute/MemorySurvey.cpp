// Measures blocks from the callees up, and their surroundings from the top
// down.

#include "MemorySurvey.h"

#include "graph/Analysis/ProgramOrder.h"
#include "graph/Dialect/GraphOps.h"

using namespace mlir;
using namespace mlir::graph;

/// Keeps sums along a chain of calls within 64 bits.
constexpr int64_t mostSurveyedBytes = int64_t(1) << 56;

SmallVector<MemorySurvey::Body *> MemorySurvey::listInner(Operation *op) const {
  SmallVector<Body *> inner;
  auto add = [&](Operation *holder) {
    for (Region &region : holder->getRegions())
      for (Block &block : region)
        if (Body *body = byBlock.lookup(&block))
          inner.push_back(body);
  };
  add(op);
  llvm::for_each(callees.lookup(op), add);
  return inner;
}

int64_t MemorySurvey::getInnerBytes(Operation *op) const {
  int64_t bytes = 0;
  for (Body *body : listInner(op))
    bytes = std::max(bytes, body->asItIs.peakBytes);
  return std::min(bytes, mostSurveyedBytes);
}

LaunchList MemorySurvey::listLaunches(Operation *partial, Block &backward) {
  auto getInner = [&](Operation *op) { return getInnerBytes(op); };
  LaunchList list(partial, backward, {machine, sizes, held, getInner});
  list.closures = aliveClosures.lookup_or(partial->getResult(0).getType(), 1);
  return list;
}

void MemorySurvey::countClosures(const LaunchList &list) {
  DenseMap<Type, int64_t> alive;
  for (auto [number, launch] : llvm::enumerate(list.launches)) {
    for (unsigned output : launch.getOutputs())
      if (const LaunchList::Buffer &buffer = list.buffers[output];
          isa<ClosureType>(buffer.value.getType()) && !buffer.readers.empty()) {
        int64_t &most = aliveClosures[buffer.value.getType()];
        most = std::max(most, ++alive[buffer.value.getType()]);
      }
    for (unsigned input : launch.inputs)
      if (const LaunchList::Buffer &buffer = list.buffers[input];
          isa<ClosureType>(buffer.value.getType()) &&
          buffer.readers.back() == number)
        --alive[buffer.value.getType()];
  }
}

MemorySurvey::MemorySurvey(ModuleOp module, const Machine &machine)
    : machine(machine), callees(module), sizes(module), held(callees, sizes) {
  auto getInner = [&](Operation *op) { return getInnerBytes(op); };
  for (FunctionOpInterface function : callees.getBottomUp()) {
    if (!listInProgramOrder(function))
      continue;
    function->walk([&](Block *block) {
      Operation *owner = block->getParentOp();
      // The region of a linalg op is a scalar's worth of work.
      if (!block->getParent()->hasOneBlock() || !block->mightHaveTerminator() ||
          (owner != function && !isa<RegionBranchOpInterface>(owner)))
        return;
      LaunchList list(*block, {machine, sizes, held, getInner});
      EvictionPlan asItIs = keepEverything(list);
      countClosures(list);
      byBlock[block] =
          &bodies.emplace_back(Body{block, std::move(list), std::move(asItIs)});
    });
  }

  DenseSet<const Body *> settled;
  for (const Body &body : llvm::reverse(bodies)) {
    settled.insert(&body);
    peakBytes = std::max(peakBytes, body.getTotalBytes());
    for (auto [launch, bytes] :
         llvm::zip_equal(body.list.launches, body.asItIs.heldBytes))
      for (Body *inner : listInner(launch.op))
        if (!settled.contains(inner))
          inner->outerBytes = std::clamp(body.outerBytes + bytes,
                                         inner->outerBytes, mostSurveyedBytes);
  }
}
