// --recompute: shares a memory limit out among the blocks of a module.

#include "CellPair.h"
#include "MemorySurvey.h"
#include "Repeater.h"
#include "graph/Analysis/FunctionGraph.h"
#include "graph/Transforms/DeadOps.h"
#include "graph/Transforms/Recompute/Passes.h"
#include "graph/Transforms/Remarks.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::graph;

/// Each level of calls or loops takes one, and so may what a plan misjudged.
constexpr unsigned mostRecomputeSweeps = 8;
/// A buffer below this share of the peak is not worth a launch.
constexpr int64_t smallestShare = 4096;
/// A plan that misses its budget must still lower the peak by this share.
constexpr int64_t leastGainShare = 100;

namespace {

/// Plans each block that is past the limit, unless one that it runs has just
/// changed, which outdates its figures.
class RecomputeSweep {
public:
  RecomputeSweep(MemorySurvey &survey, int64_t limit)
      : survey(survey), limit(limit) {}

  /// Returns whether anything has changed.
  bool run(ModuleOp module);

private:
  using Body = MemorySurvey::Body;

  bool isOutdated(const Body &body);
  std::optional<EvictionPlan> plan(const LaunchList &list,
                                   int64_t totalBytes) const;
  void shrink(const Body &body);
  void shrink(CellPair pair, const Body &cell, const Body &backward);

  MemorySurvey &survey;
  int64_t limit;
  DenseSet<const Body *> outdated;
  /// The IR changes only once all plans are made, as they refer to its ops.
  std::vector<llvm::unique_function<void()>> rewrites;
};

} // namespace

static void reportChoices(const LaunchList &list, const EvictionPlan &plan) {
  for (auto [number, time] : plan.choices) {
    const LaunchList::Buffer &buffer = list.buffers[number];
    Operation *op = list.launches[buffer.launch].op;
    Remarks("recompute", op->getParentOfType<FunctionOpInterface>())
        .saved(op->getLoc(), "Recomputed",
               llvm::formatv("the result of '{0}' is computed again for its "
                             "later readers, in {1:f1} us",
                             op->getName().getStringRef(), time * 1e6),
               buffer.bytes);
  }
}

bool RecomputeSweep::isOutdated(const Body &body) {
  for (const LaunchList::Launch &launch : body.list.launches)
    for (const Body *inner : survey.listInner(launch.op))
      if (outdated.contains(inner))
        outdated.insert(&body);
  return outdated.contains(&body);
}

/// `totalBytes` includes what is held around the block.
std::optional<EvictionPlan> RecomputeSweep::plan(const LaunchList &list,
                                                 int64_t totalBytes) const {
  int64_t before = keepEverything(list).peakBytes;
  int64_t budget = std::max<int64_t>(before - (totalBytes - limit), 0);
  EvictionPlan plan = planEvictions(
      list, budget, std::max<int64_t>(totalBytes / smallestShare, 1));
  if (plan.repetitions.empty() ||
      (plan.peakBytes > budget &&
       before - plan.peakBytes < totalBytes / leastGainShare))
    return std::nullopt;
  reportChoices(list, plan);
  return plan;
}

void RecomputeSweep::shrink(const Body &body) {
  if (isOutdated(body) || body.getTotalBytes() <= limit)
    return;
  std::optional<EvictionPlan> found = plan(body.list, body.getTotalBytes());
  if (!found)
    return;
  outdated.insert(&body);
  rewrites.emplace_back([&body, found = std::move(*found)] {
    repeatLaunches(body.list, found);
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*body.block)))
      if (isOpTriviallyDead(&op))
        op.erase();
  });
}

void RecomputeSweep::shrink(CellPair pair, const Body &cell,
                            const Body &backward) {
  int64_t totalBytes = std::max(cell.getTotalBytes(), backward.getTotalBytes());
  if (isOutdated(cell) || isOutdated(backward)) {
    outdated.insert_range(std::array{&cell, &backward});
    return;
  }
  if (totalBytes <= limit)
    return;
  LaunchList list = survey.listLaunches(pair.partial, *backward.block);
  std::optional<EvictionPlan> found = plan(list, totalBytes);
  if (!found)
    return;
  outdated.insert_range(std::array{&cell, &backward});
  rewrites.emplace_back(
      [pair, list = std::move(list), found = std::move(*found)]() mutable {
        pair.rewriteJoined([&] { repeatLaunches(list, found); });
      });
}

bool RecomputeSweep::run(ModuleOp module) {
  // A pair is planned when the later of its two bodies comes up.
  struct Half {
    CellPair pair;
    const Body *cell, *backward;
  };
  DenseMap<const Body *, Half> halves;
  for (CellPair pair : findCellPairs(module, survey.getCallees())) {
    Half half{pair, survey.find(pair.cell.front()),
              survey.find(pair.backward.front())};
    if (half.cell && half.backward)
      halves[half.cell] = halves[half.backward] = half;
  }
  DenseSet<const Body *> begun;
  for (const Body &body : survey.getBodies()) {
    auto found = halves.find(&body);
    if (found == halves.end())
      shrink(body);
    else if (Half &half = found->second; !begun.insert(half.cell).second)
      shrink(half.pair, *half.cell, *half.backward);
  }
  for (llvm::unique_function<void()> &rewrite : rewrites)
    rewrite();
  return !rewrites.empty();
}

int64_t graph::recomputeWithin(ModuleOp module, int64_t limit,
                               const Machine &machine) {
  for (unsigned sweeps = 0;; ++sweeps) {
    MemorySurvey survey(module, machine);
    if (survey.getPeakBytes() <= limit || sweeps == mostRecomputeSweeps ||
        !RecomputeSweep(survey, limit).run(module))
      return survey.getPeakBytes();
  }
}

namespace mlir::graph {

#define GEN_PASS_DEF_RECOMPUTE
#include "graph/Transforms/Recompute/Passes.h.inc"

namespace {

struct Recompute : impl::RecomputeBase<Recompute> {
  using Base::Base;

  void runOnUnlinked() override {
    ModuleOp root = getOperation();
    FailureOr<Machine> machine = resolveMachine(
        root.getLoc(), machineFile,
        {computeRate, memoryBandwidth, linkLatency, linkBandwidth});
    if (failed(machine))
      return signalPassFailure();
    if (memoryLimit < -1) {
      emitError(root.getLoc(), "memory-limit is ")
          << int64_t(memoryLimit) << "; it must be a number of bytes";
      return signalPassFailure();
    }
    if (memoryLimit == -1)
      return markAllAnalysesPreserved();

    for (ModuleOp module : listModules(root))
      if (int64_t peak = recomputeWithin(module, memoryLimit, *machine);
          peak > memoryLimit)
        emitWarning(module.getLoc())
            << "recomputation brings the intermediate values down to " << peak
            << " bytes, which is past the memory limit of "
            << int64_t(memoryLimit);
  }
};

} // namespace
} // namespace mlir::graph
