// --graph-report: writes a page with the simulated step and the rewrites.

#include "Page.h"

#include "graph/Analysis/Simulation.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Report/Passes.h"
#include "graph/Support/Output.h"
#include "graph/Support/Source.h"

namespace mlir::graph {

#define GEN_PASS_DEF_GRAPHREPORT
#include "graph/Report/Passes.h.inc"

namespace {

/// `main`, or else the only public function with a body; empty without either.
StringRef findEntry(ModuleOp module) {
  SmallVector<StringRef> candidates;
  for (auto function : module.getOps<FunctionOpInterface>()) {
    if (function.isExternal())
      continue;
    if (function.getName() == "main")
      return function.getName();
    if (function.isPublic())
      candidates.push_back(function.getName());
  }
  return candidates.size() == 1 ? candidates.front() : "";
}

llvm::StringSet<> listTensorNames(ModuleOp module) {
  llvm::StringSet<> names;
  for (auto function : module.getOps<FunctionOpInterface>())
    if (function.isPublic() && !function.isExternal())
      for (BlockArgument argument : function.getArguments())
        if (auto name = argument.getLoc()->findInstanceOf<NameLoc>())
          names.insert(name.getName());
  return names;
}

struct GraphReport : impl::GraphReportBase<GraphReport> {
  using Base::Base;

  /// A pass manager calls this before it runs any pass of the pipeline.
  LogicalResult initialize(MLIRContext *context) override {
    Location loc = UnknownLoc::get(context);
    if (file.empty())
      return emitError(loc, "--graph-report needs the option file=F.html");
    FailureOr<Machine> resolved = resolveMachine(
        loc, machineFile,
        {computeRate, memoryBandwidth, linkLatency, linkBandwidth});
    if (failed(resolved))
      return failure();
    machine = *resolved;
    if (!profileFile.empty())
      if (llvm::Error error = readProfile(profileFile).moveInto(profile))
        return emitFileError(context, profileFile)
               << llvm::toString(std::move(error));
    journal = openJournal(context);
    return success();
  }

  void runOnOperation() override {
    markAllAnalysesPreserved();
    Journal remarks = takeEntries(&getContext(), *journal);
    Report report{.machine = machine,
                  .profile = profile,
                  .remarks = remarks,
                  .tensorNames = listTensorNames(getOperation())};
    if (remarks.empty())
      report.remarksNotice =
          "No remarks were collected. Only the passes of graph-opt that run "
          "before --graph-report in the same command, or in the same call of "
          "run_passes, are heard, and none of those made or declined a "
          "rewrite.";
    if (failed(addTimeline(report)))
      return signalPassFailure();
    if (llvm::Error error = writeOutput(file, [&](raw_ostream &out) {
          writePage(report, out);
          return llvm::Error::success();
        })) {
      emitError(getOperation().getLoc(), "cannot write the report ")
          << llvm::toString(std::move(error));
      signalPassFailure();
    }
  }

  LogicalResult addTimeline(Report &report) {
    report.entry = entry.empty() ? findEntry(getOperation()).str() : entry;
    if (report.entry.empty()) {
      report.timelineNotice =
          "There is no timeline: the module has neither @main nor exactly one "
          "public function. Name the function with the option entry=NAME.";
      return success();
    }
    FailureOr<Timeline> timeline =
        simulate(getOperation(), report.entry, machine);
    if (failed(timeline))
      return failure();
    if (timeline->totals.time > 0)
      report.timeline = std::move(*timeline);
    else
      report.timelineNotice =
          "There is no timeline: nothing in @" + report.entry +
          " takes time in the cost model. It reads the graph dialect, so "
          "--graph-report must come before the lowering.";
    return success();
  }

  Machine machine;
  std::optional<Profile> profile;
  std::shared_ptr<Journal> journal;
};

} // namespace
} // namespace mlir::graph
