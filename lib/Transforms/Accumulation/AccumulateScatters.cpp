// --accumulate-scatters: lets a scatter add into the rest of its sum.

#include "graph/Analysis/Bytes.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Transforms/Accumulation/Passes.h"
#include "graph/Transforms/EachFunction.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::graph;

/// A longer chain stays, or a series of sums would walk it in square time.
constexpr size_t maxChainedScatters = 16;

/// In half precision, each update would be rounded into the sum.
static bool canTakeScatter(Operation *sum) {
  auto type = cast<RankedTensorType>(sum->getResult(0).getType());
  return sum->getNumOperands() > 1 && sum->getDiscardableAttrs().empty() &&
         type.hasStaticShape() && type.getElementTypeBitWidth() >= 32 &&
         llvm::all_of(sum->getOperandTypes(),
                      [&](Type own) { return own == type; });
}

static bool isZeroTable(Value table) {
  if (auto repeat = table.getDefiningOp<BroadcastToOp>())
    table = repeat.getX();
  return matchPattern(table, m_AnyZeroFloat()) || matchPattern(table, m_Zero());
}

static void moveSumIntoScatter(Operation *sum, const Remarks &remarks) {
  auto getSource = [&](Value value) {
    Operation *op = value.getDefiningOp();
    return op && op->getBlock() == sum->getBlock() ? op : nullptr;
  };
  auto isEarlier = [&](Value a, Value b) {
    return getSource(b) &&
           (!getSource(a) || getSource(a)->isBeforeInBlock(getSource(b)));
  };
  SmallVector<Value> terms(sum->getOperands());
  // The scatters that come after all other terms, from the last on. Each adds
  // into the next, and none has to wait.
  SmallVector<ScatterAddOp> chain;
  while (true) {
    Value *last = llvm::max_element(terms, isEarlier);
    auto scatter = dyn_cast_or_null<ScatterAddOp>(getSource(*last));
    if (!scatter || !last->hasOneUse() || terms.size() == 1 ||
        scatter.getX().getType() != last->getType() ||
        !scatter->getDiscardableAttrs().empty())
      break;
    if (chain.size() == maxChainedScatters)
      return;
    chain.push_back(scatter);
    *last = scatter.getX();
    if (isZeroTable(*last))
      terms.erase(last);
  }
  if (chain.empty())
    return;

  ImplicitLocOpBuilder builder(sum->getLoc(), chain.back());
  Type type = sum->getResult(0).getType();
  Value table = terms.front();
  if (terms.size() == 2)
    table = AddOp::create(builder, type, terms[0], terms[1]);
  else if (terms.size() > 2)
    table = AddNOp::create(builder, type, terms);
  for (ScatterAddOp scatter : llvm::reverse(chain)) {
    Operation *old = scatter.getX().getDefiningOp();
    scatter.getXMutable().assign(table);
    table = scatter;
    if (old && !isa<ScatterAddOp>(old) && isOpTriviallyDead(old))
      old->erase();
  }
  remarks.saved(sum->getLoc(), "Scatter",
                "graph.scatter_add adds into the other terms",
                countBytes(type));
  sum->replaceAllUsesWith(ValueRange(table));
  sum->erase();
}

namespace mlir::graph {

#define GEN_PASS_DEF_ACCUMULATESCATTERS
#include "graph/Transforms/Accumulation/Passes.h.inc"

namespace {

struct AccumulateScatters : impl::AccumulateScattersBase<AccumulateScatters> {
  void runOnUnlinked() override {
    rewriteEach(listFunctions(getOperation()), getArgument(),
                [](FunctionOpInterface function, const Remarks &remarks) {
                  SmallVector<Operation *> sums;
                  function.walk([&](Operation *op) {
                    if (op->hasTrait<Sum>() && canTakeScatter(op))
                      sums.push_back(op);
                  });
                  for (Operation *sum : sums)
                    moveSumIntoScatter(sum, remarks);
                });
  }
};

} // namespace
} // namespace mlir::graph
