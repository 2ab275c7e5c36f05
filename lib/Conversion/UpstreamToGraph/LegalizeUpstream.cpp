// --graph-legalize-upstream: rewrites the ops that no target has a kernel for.

#include "Moves.h"
#include "graph/Conversion/UpstreamToGraph/Passes.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "graph/Transforms/DeadOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::graph {

#define GEN_PASS_DEF_LEGALIZEUPSTREAM
#include "graph/Conversion/UpstreamToGraph/Passes.h.inc"

namespace {

void decomposeAggregates(Operation *root) {
  IRRewriter rewriter(root->getContext());
  root->walk([&](linalg::AggregatedOpInterface op) {
    if (op->getNumResults() == 0)
      return;
    FailureOr<SmallVector<Value>> results = op.decomposeOperation(rewriter);
    if (succeeded(results))
      rewriter.replaceOp(op, *results);
  });
}

struct LegalizeUpstream : impl::LegalizeUpstreamBase<LegalizeUpstream> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(rt::checkNotLowered(module)))
      return signalPassFailure();
    raiseMoves(module);
    decomposeAggregates(module);
    eraseDeadOps(module);
    module.walk([](cf::AssertOp assertion) {
      OpBuilder builder(assertion);
      rt::CheckOp::create(builder, assertion.getLoc(), assertion.getArg(),
                          assertion.getMsg(), ValueRange());
      assertion.erase();
    });
  }
};

} // namespace
} // namespace mlir::graph
