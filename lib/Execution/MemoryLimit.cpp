// Searches for the limit of --recompute at which the lowered plan just fits.
//
// The cost model knows neither gaps in a frame nor scratch space, and only
// foresees fusion. So each attempt is lowered and measured.

#include "MemoryLimit.h"

#include "graph/Dialect/Planning.h"
#include "graph/Execution/CompileCache.h"
#include "graph/Transforms/DynamicShapes/Link.h"
#include "graph/Transforms/Recompute/Passes.h"

using namespace mlir;
using namespace mlir::graph;

/// Between the plan that recomputes nothing and the one that holds least.
constexpr unsigned mostInterpolations = 4;
/// A plan within this share of the limit ends the search.
constexpr int64_t closeEnoughShare = 32;

namespace {

struct Attempt {
  OwningOpRef<ModuleOp> lowered;
  RemarkLog remarks;
  /// What the cost model was asked for, or reached if that is more.
  int64_t modelBytes = 0;
  PeakMeter::Peak peak{};
};

} // namespace

/// Only the ratio of the two speeds decides what is cheap to repeat.
static Machine getTypicalMachine(Target target) {
  return target == Target::Cuda
             ? Machine()
             : Machine{.computeRate = 2e11, .memoryBandwidth = 2e10};
}

static LogicalResult checkPlanned(FunctionOpInterface entry) {
  for (BlockArgument argument : entry.getArguments()) {
    SmallVector<Type> leaves;
    TupleType::get(entry.getContext(), argument.getType())
        .getFlattenedTypes(leaves);
    auto isDynamic = [](Type type) {
      return isa<ShapedType>(type) && !cast<ShapedType>(type).hasStaticShape();
    };
    if (llvm::any_of(leaves, isDynamic) &&
        !getPlannedMark(entry, argument.getArgNumber()))
      return emitError(argument.getLoc())
             << "a memory limit needs the sizes to plan for, but argument "
             << argument.getArgNumber() << ", a " << argument.getType()
             << ", has no mark '" << marks::planned << "'";
  }
  return success();
}

/// The model's limit for a plan of `bytes`. A byte of the model is seldom worth
/// more than one of the plan, and worth nothing where the lowering would have
/// recomputed the value anyway.
static int64_t interpolate(const Attempt &low, const Attempt &high,
                           int64_t bytes, bool isFirst) {
  double slope = static_cast<double>(high.modelBytes - low.modelBytes) /
                 static_cast<double>(high.peak.bytes - low.peak.bytes);
  return low.modelBytes +
         static_cast<int64_t>(static_cast<double>(bytes - low.peak.bytes) *
                              (isFirst ? std::min(slope, 1.0) : slope));
}

OwningOpRef<ModuleOp>
graph::lowerWithinLimit(ModuleOp source, const CompileOptions &options,
                        PeakMeter &meter,
                        function_ref<LogicalResult(ModuleOp)> lower) {
  if (failed(checkPlanned(
          source.lookupSymbol<FunctionOpInterface>(options.entry))))
    return nullptr;
  unlinkPhases(source);
  RemarkLog unkept,
      *kept = options.cache ? options.cache->getRemarks() : nullptr;
  RemarkLog &log = kept ? *kept : unkept;
  auto attempt = [&](int64_t modelLimit) {
    Attempt made{source.clone()};
    RemarkLog earlier = std::exchange(log, {});
    made.modelBytes = recomputeWithin(*made.lowered, modelLimit,
                                      getTypicalMachine(options.target));
    if (modelLimit != INT64_MAX)
      made.modelBytes = std::max(made.modelBytes, modelLimit);
    if (succeeded(lower(*made.lowered)))
      made.peak = meter.measure(*made.lowered, options.entry);
    else
      made.lowered = nullptr;
    made.remarks = std::exchange(log, std::move(earlier));
    return made;
  };
  int64_t limit = *options.memoryLimit, slack = limit / closeEnoughShare;
  auto accept = [&](Attempt &chosen) {
    llvm::append_range(log, chosen.remarks);
    if (Operation *op = chosen.peak.guessed)
      emitWarning(op->getLoc(), "only a run can tell how much memory this "
                                "takes, so the memory limit rests on a guess");
    return std::move(chosen.lowered);
  };

  Attempt high = attempt(INT64_MAX);
  if (!high.lowered || high.peak.bytes <= limit)
    return accept(high);
  Attempt low = attempt(0);
  if (!low.lowered)
    return nullptr;
  if (low.peak.bytes > limit) {
    emitError(source.getLoc())
        << "the memory limit of " << limit
        << " bytes cannot be met; the least that can be is "
        << std::min(low.peak.bytes, high.peak.bytes) << " bytes";
    return nullptr;
  }
  for (unsigned count = 0;
       count < mostInterpolations && low.peak.bytes < limit - slack; ++count) {
    int64_t modelLimit =
        interpolate(low, high, limit - (slack / 2), count == 0);
    if (modelLimit <= low.modelBytes || modelLimit >= high.modelBytes)
      break;
    Attempt next = attempt(modelLimit);
    if (!next.lowered)
      return nullptr;
    (next.peak.bytes <= limit ? low : high) = std::move(next);
  }
  return accept(low);
}
