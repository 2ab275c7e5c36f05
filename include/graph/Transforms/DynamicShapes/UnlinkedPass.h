// The base of the passes that rewrite kernels.

#ifndef GRAPH_TRANSFORMS_DYNAMICSHAPES_UNLINKEDPASS_H
#define GRAPH_TRANSFORMS_DYNAMICSHAPES_UNLINKEDPASS_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::graph {

/// A pass that knows only the normal form of a module, which has no phases.
/// Pipelines keep that form from their first pass to their last, but a user may
/// hand any pass a linked file. It then gets the phases of its new kernels.
class UnlinkedPass : public OperationPass<ModuleOp> {
protected:
  using OperationPass::OperationPass;

  virtual void runOnUnlinked() = 0;

private:
  void runOnOperation() final;
};

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_DYNAMICSHAPES_UNLINKEDPASS_H
