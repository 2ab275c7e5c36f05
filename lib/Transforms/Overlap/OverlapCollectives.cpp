// --overlap-collectives: hides collectives behind compute.

#include "BlockScheduler.h"
#include "graph/Analysis/FunctionGraph.h"
#include "graph/Analysis/ProgramOrder.h"
#include "graph/Dialect/CollectiveOps.h"
#include "graph/Transforms/Overlap/Passes.h"

namespace mlir::graph {

#define GEN_PASS_DEF_OVERLAPCOLLECTIVES
#include "graph/Transforms/Overlap/Passes.h.inc"

namespace {

bool hasWaits(ModuleOp module) {
  return module.walk([](WaitOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

struct OverlapCollectives : impl::OverlapCollectivesBase<OverlapCollectives> {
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
    if (!hasCollectives(root))
      return markAllAnalysesPreserved();

    for (ModuleOp module : listModules(root))
      schedule(module, *machine);
  }

  void schedule(ModuleOp module, const Machine &machine) {
    Simulator simulator(module, machine);
    Replication replication(module);
    Lockstep lockstep(module, replication);
    BlockScheduler scheduler(simulator, lockstep, memoryLimit, keepOrder);
    bool isScheduled = hasWaits(module);
    if (memoryLimit >= 0 && memoryLimit < scheduler.getPeakBytes())
      emitWarning(module.getLoc())
          << "the program already holds " << scheduler.getPeakBytes()
          << " bytes, which is past the memory limit of "
          << int64_t(memoryLimit) << "; scheduling adds nothing to that";
    for (FunctionOpInterface function : simulator.getCallees().getBottomUp()) {
      Remarks remarks(getArgument(), function);
      if (isScheduled) {
        if (hasCollectives(function))
          remarks.declined(function.getLoc(), "Function",
                           "its module is already scheduled");
        continue;
      }
      if (listInProgramOrder(function))
        scheduler.run(function, &remarks);
      else
        remarks.declinedUnordered(function.getLoc());
    }
  }
};

} // namespace
} // namespace mlir::graph
