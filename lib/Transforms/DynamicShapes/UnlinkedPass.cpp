// The base of the passes that rewrite kernels.

#include "graph/Transforms/DynamicShapes/UnlinkedPass.h"

#include "graph/Transforms/DynamicShapes/Link.h"

using namespace mlir;

void graph::UnlinkedPass::runOnOperation() {
  bool wasLinked = unlinkPhases(getOperation());
  runOnUnlinked();
  if (!wasLinked)
    return;
  linkPhases(getOperation());
  // The pass speaks only for its own changes.
  getPassState().preservedAnalyses = {};
}
