// --graph-verify-schedule: checks order, aliasing and shape readiness.

#include "Checks.h"
#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "graph/Verifier/Passes.h"

namespace mlir::graph {

#define GEN_PASS_DEF_VERIFYSCHEDULE
#include "graph/Verifier/Passes.h.inc"

namespace {

struct VerifySchedule : impl::VerifyScheduleBase<VerifySchedule> {
  void runOnOperation() override {
    SymbolTableCollection symbols;
    getOperation().walk([&](FunctionOpInterface function) {
      bool isPlanned = function->getParentOp()->hasAttr(rt::targetMark);
      if (failed(verifyWaits(function)) ||
          failed(verifier::checkPhases(function, symbols)) ||
          (isPlanned && failed(verifier::checkBuffers(function, symbols))))
        signalPassFailure();
    });
    getOperation().walk([&](ModuleOp module) {
      if (failed(verifier::checkOrder(module, symbols)))
        signalPassFailure();
    });
    markAllAnalysesPreserved();
  }
};

} // namespace
} // namespace mlir::graph
