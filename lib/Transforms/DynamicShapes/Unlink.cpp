// --graph-unlink: removes what --link-custom-op adds.

#include "graph/Dialect/PhaseOps.h"
#include "graph/Transforms/DynamicShapes/Link.h"
#include "graph/Transforms/DynamicShapes/Passes.h"

namespace mlir::graph {

#define GEN_PASS_DEF_UNLINK
#include "graph/Transforms/DynamicShapes/Passes.h.inc"

static bool isPhase(Operation *op) { return op && op->hasTrait<HostPhase>(); }

static void dropPhases(DependOp depend) {
  auto others = llvm::filter_to_vector(depend.getAfter(), [](Value earlier) {
    return !isPhase(earlier.getDefiningOp());
  });
  if (others.size() == depend.getAfter().size())
    return;
  depend.getAfterMutable().assign(others);
  if (others.empty() && depend.getValue() != depend.getResult()) {
    depend.replaceAllUsesWith(depend.getValue());
    depend.erase();
  }
}

bool unlinkPhases(ModuleOp module) {
  SmallVector<Operation *> phases;
  module.walk([&](Operation *op) {
    if (isPhase(op))
      phases.push_back(op);
    else if (auto depend = dyn_cast<DependOp>(op))
      dropPhases(depend);
  });
  for (Operation *phase : phases)
    if (auto infer = dyn_cast<InferOp>(phase))
      infer.getAfterMutable().clear();
  // Inits go first. A phase that some other op reads stays.
  llvm::partition(phases, llvm::IsaPred<InitOp>);
  for (Operation *phase : phases)
    if (phase->use_empty())
      phase->erase();
  return !phases.empty();
}

namespace {

struct Unlink : impl::UnlinkBase<Unlink> {
  void runOnOperation() override { unlinkPhases(getOperation()); }
};

} // namespace
} // namespace mlir::graph
