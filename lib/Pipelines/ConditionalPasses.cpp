// The passes that run other passes only where a module needs them.

#include "graph/Conversion/Closures/Passes.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Pipelines/Passes.h"
#include "graph/Transforms/Layout/Passes.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::graph {

#define GEN_PASS_DEF_FINISHCHANNELSLAST
#define GEN_PASS_DEF_LOWERTOSA
#include "graph/Pipelines/Passes.h.inc"

namespace {

/// Whether the module has images, and none that --graph-channels-last converts.
bool isChannelsLast(ModuleOp module) {
  bool hasNhwc = false, hasNchw = false;
  module.walk([&](FormattedOpInterface op) {
    if (cast<ShapedType>(op->getOperand(0).getType()).getRank() == 4)
      (op.getFormat() == "NHWC" ? hasNhwc : hasNchw) = true;
  });
  return hasNhwc && !hasNchw;
}

bool hasTosa(ModuleOp module) {
  Dialect *tosa = module.getContext()->getLoadedDialect("tosa");
  auto find = [&](Operation *op) {
    return op->getDialect() == tosa ? WalkResult::interrupt()
                                    : WalkResult::advance();
  };
  return tosa && module.walk(find).wasInterrupted();
}

OpPassManager getTosaLowering() {
  OpPassManager passes(ModuleOp::getOperationName());
  // This makes every function a func.func.
  passes.addPass(createConvertClosures());
  OpPassManager &onFunctions = passes.nest<func::FuncOp>();
  onFunctions.addPass(tosa::createTosaOptionalDecompositionsPass());
  onFunctions.addPass(tosa::createTosaToLinalgNamed());
  onFunctions.addPass(tosa::createTosaToLinalg());
  passes.addPass(createTosaToArithPass({.includeApplyRescale = true}));
  passes.addPass(createTosaToTensorPass());
  passes.addPass(createCanonicalizerPass());
  return passes;
}

struct LowerTosa : impl::LowerTosaBase<LowerTosa> {
  void getDependentDialects(DialectRegistry &registry) const override {
    getTosaLowering().getDependentDialects(registry);
  }

  void runOnOperation() override {
    if (!hasTosa(getOperation()))
      return markAllAnalysesPreserved();
    OpPassManager passes = getTosaLowering();
    if (failed(runPipeline(passes, getOperation())))
      signalPassFailure();
  }
};

struct FinishChannelsLast : impl::FinishChannelsLastBase<FinishChannelsLast> {
  void runOnOperation() override {
    if (!isChannelsLast(getOperation()))
      return markAllAnalysesPreserved();
    OpPassManager passes(ModuleOp::getOperationName());
    passes.addPass(createChannelsLast());
    if (failed(runPipeline(passes, getOperation())))
      signalPassFailure();
  }
};

} // namespace
} // namespace mlir::graph
