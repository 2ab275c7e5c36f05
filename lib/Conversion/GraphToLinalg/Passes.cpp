// The passes that compute sizes on the host, and turn graph ops into linalg.

#include "graph/Conversion/GraphToLinalg/Passes.h"

#include "Barriers.h"
#include "graph/Conversion/GraphToLinalg/Indexing.h"
#include "graph/Conversion/GraphToLinalg/LowerOps.h"
#include "graph/Conversion/GraphToLinalg/Shapes/Phases.h"
#include "graph/Conversion/GraphToLinalg/Stage.h"
#include "graph/Transforms/DeadOps.h"
#include "graph/Transforms/EachFunction.h"

namespace mlir::graph {

#define GEN_PASS_DEF_BARRIERSTOCALLS
#define GEN_PASS_DEF_ERASEBARRIERS
#define GEN_PASS_DEF_ERASEDEADOPS
#define GEN_PASS_DEF_HOISTPHASES
#define GEN_PASS_DEF_INFERSIZES
#define GEN_PASS_DEF_LOWERTOKERNELS
#define GEN_PASS_DEF_LOWERTOLINALG
#include "graph/Conversion/GraphToLinalg/Passes.h.inc"

namespace {

struct EraseDeadOps : impl::EraseDeadOpsBase<EraseDeadOps> {
  void runOnOperation() override { eraseDeadOps(getOperation()); }
};

struct EraseBarriers : impl::EraseBarriersBase<EraseBarriers> {
  using Base::Base;

  void runOnOperation() override {
    if (eraseBarriers(getOperation()) && marksModule)
      getOperation()->setAttr(rt::checkpointsMark,
                              UnitAttr::get(&getContext()));
  }
};

struct BarriersToCalls : impl::BarriersToCallsBase<BarriersToCalls> {
  void runOnOperation() override { lowerBarriersToCalls(getOperation()); }
};

struct InferSizes : impl::InferSizesBase<InferSizes> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    module.walk([](rt::SizesOp earlier) { earlier.erase(); });
    FailureOr<ShapeTable> shapes = inferOnHost(module);
    if (failed(shapes) ||
        (guardsKernels && failed(guardKernels(module, *shapes))))
      return signalPassFailure();
    shapes->putInto(module);
  }
};

ReductionStyle getReductionStyle(Target target) {
  switch (target) {
  case Target::Cpu:
    return {.useF64 = true, .minTasks = 16};
  case Target::Cuda:
    return {.useF64 = false, .storesTerms = true};
  case Target::Reference:
    return {};
  }
  llvm_unreachable("unknown target");
}

struct LowerToKernels : impl::LowerToKernelsBase<LowerToKernels> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(rt::checkNotLowered(module)))
      return signalPassFailure();
    FailureOr<ShapeTable> shapes = ShapeTable::takeFrom(module);
    if (failed(shapes) ||
        failed(lowerOpsToLinalg(module, *shapes, getReductionStyle(target))))
      return signalPassFailure();
    rt::setTarget(module, rt::kernelsMark, target);
  }
};

struct LowerToLinalg : impl::LowerToLinalgBase<LowerToLinalg> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<ShapeTable> shapes = ShapeTable::takeFrom(module);
    if (failed(shapes) || failed(lowerOpsToLinalg(module, *shapes, {})))
      return signalPassFailure();
    module.walk([&](Operation *op) {
      if (isOrderedUpdate(op))
        lowerUpdateToLoops(op, *shapes);
    });
    module.walk([](rt::CheckOp check) {
      OpBuilder builder(check);
      cf::AssertOp::create(builder, check.getLoc(), check.getCondition(),
                           check.getMessage());
      check.erase();
    });
  }
};

struct HoistPhases : impl::HoistPhasesBase<HoistPhases> {
  void runOnOperation() override {
    forEachFunction(getOperation(), hoistPhases);
  }
};

} // namespace
} // namespace mlir::graph
