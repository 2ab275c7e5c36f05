// --simplify-attention: visits each attention and gradient of one.

#include "Rewrites.h"
#include "graph/Analysis/ProgramOrder.h"
#include "graph/Transforms/Attention/Passes.h"
#include "graph/Transforms/DeadOps.h"
#include "graph/Transforms/EachFunction.h"

namespace mlir::graph {
#define GEN_PASS_DEF_SIMPLIFYATTENTION
#include "graph/Transforms/Attention/Passes.h.inc"
} // namespace mlir::graph

using namespace mlir;
using namespace mlir::graph;

static void simplifyAll(FunctionOpInterface function, const Remarks &remarks) {
  SmallVector<AttentionOpInterface> attentions;
  function.walk([&](AttentionOpInterface op) {
    if (op->getDiscardableAttrDictionary().empty())
      attentions.push_back(op);
    else
      remarks.declined(op.getLoc(), "Attention", "it carries attributes");
  });
  if (attentions.empty())
    return;
  std::optional<std::vector<Operation *>> ops = listInProgramOrder(function);
  if (!ops)
    return remarks.declinedUnordered(function.getLoc());

  // This knows values by their address, so none is erased before the end.
  SymbolicShapes shapes(*ops);
  bool isChanged = false;
  for (AttentionOpInterface op : attentions) {
    isChanged |= simplifyMask(op, shapes, remarks);
    isChanged |= shareRepeatedHeads(op, shapes, remarks);
  }
  if (isChanged)
    eraseDeadOps(function);
}

namespace {
struct SimplifyAttention
    : graph::impl::SimplifyAttentionBase<SimplifyAttention> {
  void runOnUnlinked() override {
    rewriteEach(listFunctions(getOperation()), getArgument(), simplifyAll);
  }
};
} // namespace
