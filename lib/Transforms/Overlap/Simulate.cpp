// --graph-simulate: writes the trace of a simulated step.

#include "graph/Analysis/Simulation.h"
#include "graph/Transforms/Overlap/Passes.h"

namespace mlir::graph {

#define GEN_PASS_DEF_SIMULATE
#include "graph/Transforms/Overlap/Passes.h.inc"

namespace {

struct Simulate : impl::SimulateBase<Simulate> {
  using Base::Base;

  void runOnOperation() override {
    markAllAnalysesPreserved();
    if (failed(write(getOperation())))
      signalPassFailure();
  }

  LogicalResult write(ModuleOp module) {
    if (trace.empty())
      return emitError(module.getLoc(), "graph-simulate needs trace=FILE");
    FailureOr<Machine> machine = resolveMachine(
        module.getLoc(), machineFile,
        {computeRate, memoryBandwidth, linkLatency, linkBandwidth});
    if (failed(machine))
      return failure();
    FailureOr<Timeline> timeline = simulate(module, entry, *machine);
    if (failed(timeline))
      return failure();
    if (llvm::Error error = writeTrace(*timeline, trace))
      return emitError(module.getLoc(), llvm::toString(std::move(error)));
    return success();
  }
};

} // namespace
} // namespace mlir::graph
