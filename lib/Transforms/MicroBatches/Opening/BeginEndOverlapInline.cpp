// --begin-end-overlap-inline: opens the first and the last micro-batch.

#include "GainEstimator.h"

#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "graph/Transforms/MicroBatches/Passes.h"
#include "graph/Transforms/Remarks.h"

namespace mlir::graph {

#define GEN_PASS_DEF_BEGINENDOVERLAPINLINE
#include "graph/Transforms/MicroBatches/Passes.h.inc"

namespace {

bool hasBriefCollectives(ModuleOp module) {
  auto find = [](Operation *op) {
    return op->hasAttr(marks::brief) ? WalkResult::interrupt()
                                     : WalkResult::advance();
  };
  return module.walk(find).wasInterrupted();
}

struct BeginEndOverlapInline
    : impl::BeginEndOverlapInlineBase<BeginEndOverlapInline> {
  using Base::Base;

  void runOnUnlinked() override {
    ModuleOp root = getOperation();
    if (select != "ends" && select != "cost") {
      emitError(root.getLoc(), "select is '")
          << select.getValue() << "'; it must be 'ends' or 'cost'";
      return signalPassFailure();
    }
    FailureOr<Machine> machine = resolveMachine(
        root.getLoc(), machineFile,
        {computeRate, memoryBandwidth, linkLatency, linkBandwidth});
    if (failed(machine))
      return signalPassFailure();

    GrowthBudget growth(root, "opening micro-batches");
    for (ModuleOp module : listModules(root)) {
      FunctionGraph functions(module);
      EndOpener opener(functions, requireBackward, growth);
      bool areCellsCommunicating = hasBriefCollectives(module);
      std::optional<GainEstimator> gains;
      if (select == "cost")
        gains.emplace(module, opener, *machine);
      for (FunctionOpInterface function : functions.getBottomUp()) {
        auto decisions = opener.open(function, [&] {
          if (areCellsCommunicating)
            return EndSelection::none(
                "gathers brief weights itself, and opened would hold their "
                "gradients twice");
          return gains ? gains->select(function) : EndSelection::all();
        });
        if (growth.isExhausted())
          return signalPassFailure();
        report(function, decisions);
      }
    }
  }

  void report(FunctionOpInterface function,
              const std::optional<std::vector<Decision>> &decisions) {
    Remarks remarks(getArgument(), function);
    if (!decisions)
      return remarks.declinedUnordered(function.getLoc());
    for (const Decision &decision : *decisions) {
      if (decision.isMade)
        remarks.saved(decision.loc, decision.name, decision.reason, 0);
      else
        remarks.declined(decision.loc, decision.name, decision.reason);
    }
  }
};

} // namespace
} // namespace mlir::graph
