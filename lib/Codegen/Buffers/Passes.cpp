// The passes that give tensors buffers, and buffers places.

#include "graph/Codegen/Buffers/Passes.h"

#include "Bufferize.h"
#include "Frames.h"
#include "OrderUpdates.h"
#include "graph/Conversion/GraphToLinalg/Stage.h"

namespace mlir::graph {

#define GEN_PASS_DEF_ASSIGNBUFFERS
#define GEN_PASS_DEF_ORDERUPDATES
#define GEN_PASS_DEF_PLACEBUFFERS
#include "graph/Codegen/Buffers/Passes.h.inc"

namespace {

std::optional<Target> getTargetOfKernels(ModuleOp module) {
  std::optional<Target> target = rt::getTarget(module, rt::kernelsMark);
  if (!target)
    emitError(module.getLoc(), "run --convert-graph-to-dnnl, -cudnn or "
                               "-reference with plan-buffers=false first");
  return target;
}

struct OrderUpdates : impl::OrderUpdatesBase<OrderUpdates> {
  using Base::Base;

  void runOnOperation() override {
    std::optional<Target> target = getTargetOfKernels(getOperation());
    if (!target)
      return signalPassFailure();
    orderUpdates(getOperation(), *target,
                 category.empty() ? getArgument() : StringRef(category));
  }
};

struct AssignBuffers : impl::AssignBuffersBase<AssignBuffers> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    std::optional<Target> target = getTargetOfKernels(module);
    if (!target)
      return signalPassFailure();
    if (failed(bufferize(module,
                         {.reuseInputs = target != Target::Reference,
                          .sharesScatters = target == Target::Cuda,
                          .passName = category.empty() ? getArgument()
                                                       : StringRef(category)})))
      return signalPassFailure();
    rt::setTarget(module, rt::buffersMark, *target);
  }
};

struct PlaceBuffers : impl::PlaceBuffersBase<PlaceBuffers> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    std::optional<Target> target = rt::getTarget(module, rt::buffersMark);
    if (!target) {
      emitError(module.getLoc(), "run --graph-bufferize first");
      return signalPassFailure();
    }
    planBuffers(module, /*useFrames=*/target != Target::Reference,
                reservesPlanned,
                category.empty() ? getArgument() : StringRef(category));
    rt::setTarget(module, rt::targetMark, *target);
  }
};

} // namespace
} // namespace mlir::graph
