// --graph-channels-last: makes image ops work in NHWC.

#include "ChannelsLastSteps.h"
#include "graph/Transforms/EachFunction.h"

#include "graph/Analysis/ProgramOrder.h"
#include "graph/Dialect/Sizes.h"
#include "graph/Transforms/Layout/Passes.h"

namespace mlir::graph {

#define GEN_PASS_DEF_CHANNELSLAST
#include "graph/Transforms/Layout/Passes.h.inc"

/// Lists the sizes of a transpose from those of its operand, so that no
/// elements move for the sake of a shape.
static bool bypassTransposes(FunctionOpInterface function) {
  SmallVector<ShapeOp> reads;
  function.walk([&](ShapeOp read) { reads.push_back(read); });
  bool changed = false;
  for (ShapeOp read : reads) {
    TransposeOp transpose = asPlainTranspose(read.getX().getDefiningOp());
    if (!transpose || transpose.getPermutation().empty())
      continue;
    OpBuilder builder(read);
    Location loc = read.getLoc();
    Value sizes = ShapeOp::create(builder, loc, transpose.getX());
    Value step = createSizes(builder, loc, {1});
    SmallVector<Value> parts;
    for (int64_t axis : transpose.getPermutation()) {
      Value begin = createSizes(builder, loc, {axis});
      Value end = createSizes(builder, loc, {axis + 1});
      parts.push_back(
          StridedSliceOp::create(builder, loc, sizes, begin, end, step));
    }
    read.getResult().replaceAllUsesWith(
        ConcatOp::create(builder, loc, read.getType(), parts, /*axis=*/0));
    read.erase();
    if (transpose->use_empty())
      transpose.erase();
    changed = true;
  }
  return changed;
}

/// Callees come in earlier levels than their callers, except within a cycle.
static SmallVector<SmallVector<FunctionOpInterface, 1>>
listLevels(const FunctionGraph &functions) {
  SmallVector<SmallVector<FunctionOpInterface, 1>> levels;
  DenseMap<Operation *, size_t> earliest;
  for (FunctionOpInterface function : functions.getBottomUp()) {
    size_t level = earliest.lookup(function);
    if (level == levels.size())
      levels.emplace_back();
    levels[level].push_back(function);
    for (Operation *caller : functions.getCalls(function)) {
      while (caller->getParentOp() != function->getParentOp())
        caller = caller->getParentOp();
      earliest[caller] = std::max(earliest[caller], level + 1);
    }
  }
  return levels;
}

namespace {

/// One rewrite can make another profitable. Networks settle in two rounds.
constexpr int maxLayoutRounds = 8;

/// What the latest round found in a function.
struct RoundOutcome {
  bool isOrdered = true;
  bool changed = false;
  SmallVector<Location, 0> unprofitable;
};

RoundOutcome rewriteBody(FunctionOpInterface function, const Remarks &remarks) {
  RoundOutcome outcome;
  auto ops = listInProgramOrder(function);
  if (!ops) {
    remarks.declinedUnordered(function.getLoc());
    return {.isOrdered = false};
  }
  outcome.changed =
      applyLayout(*ops, planLayout(*ops, outcome.unprofitable), remarks);
  outcome.changed |= bypassTransposes(function);
  return outcome;
}

struct ChannelsLast : impl::ChannelsLastBase<ChannelsLast> {
  void runOnUnlinked() override {
    // Callees go first, so that each caller sees all that they hand out.
    for (ModuleOp module : listModules(getOperation())) {
      FunctionGraph functions(module);
      for (auto &level : listLevels(functions))
        settle(level, functions);
    }
  }

  /// Bodies change in parallel. Edges take turns, as they change the callers.
  void settle(SmallVectorImpl<FunctionOpInterface> &unsettled,
              const FunctionGraph &functions) {
    llvm::SmallDenseMap<Operation *, RoundOutcome> outcomes;
    for (FunctionOpInterface function : unsettled)
      outcomes.try_emplace(function);
    for (int round = 1; !unsettled.empty(); ++round) {
      rewriteEach(unsettled, getArgument(),
                  [&](FunctionOpInterface function, const Remarks &remarks) {
                    outcomes.find(function)->second =
                        rewriteBody(function, remarks);
                  });
      for (FunctionOpInterface &function : unsettled) {
        Remarks remarks(getArgument(), function);
        RoundOutcome &outcome = outcomes[function];
        if (outcome.isOrdered)
          outcome.changed |=
              moveTransposesToCallers(function, functions, remarks);
        if (outcome.changed && round < maxLayoutRounds)
          continue;
        for (Location loc : outcome.unprofitable)
          remarks.declined(
              loc, "Transpose",
              "the ops next to it would transpose no less in NHWC");
        function = nullptr;
      }
      llvm::erase(unsettled, FunctionOpInterface());
    }
  }
};

} // namespace
} // namespace mlir::graph
