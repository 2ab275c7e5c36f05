// --recover-composites: sweeps each function for each kind of composite.

#include "Recoveries.h"
#include "View.h"
#include "graph/Conversion/StablehloToGraph/Passes.h"
#include "graph/Transforms/DeadOps.h"
#include "graph/Transforms/EachFunction.h"

namespace mlir::graph {

#define GEN_PASS_DEF_RECOVERCOMPOSITES
#include "graph/Conversion/StablehloToGraph/Passes.h.inc"

namespace {

void recoverAll(FunctionOpInterface function, const Remarks &remarks) {
  auto sweep = [&]<typename Op>(Op, auto recover) {
    SmallVector<Op> anchors;
    function.walk([&](Op op) {
      if (hlo::isPlain(op))
        anchors.push_back(op);
    });
    for (Op anchor : anchors)
      recover(anchor, remarks);
    // A dead reader would keep the next composite in its pieces.
    eraseDeadOps(function);
  };
  eraseDeadOps(function);
  sweep(RsqrtOp(), hlo::recoverNorm);
  sweep(SqrtOp(), hlo::recoverNorm);
  sweep(ExpOp(), hlo::recoverSoftmax);
  sweep(SoftmaxOp(), hlo::recoverAttention);
}

struct RecoverComposites : impl::RecoverCompositesBase<RecoverComposites> {
  void runOnUnlinked() override {
    rewriteEach(listFunctions(getOperation()), getArgument(), recoverAll);
  }
};

} // namespace
} // namespace mlir::graph
