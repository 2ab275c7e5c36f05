// --delegate-collectives: hands collectives to the caller's library, as prims.

#include "graph/Dialect/CollectiveOps.h"
#include "graph/Transforms/Collectives/Passes.h"

namespace mlir::graph {

#define GEN_PASS_DEF_DELEGATECOLLECTIVES
#include "graph/Transforms/Collectives/Passes.h.inc"

namespace {

void delegateToPrims(CollectiveOpInterface op, int64_t ticket) {
  OpBuilder builder(op);
  NamedAttrList own;
  op->getName().populateInherentAttrs(op, own);
  own.erase("groups");
  own.erase("start");
  own.set("kind", builder.getStringAttr(op->getName().stripDialect()));
  own.set("ranks", builder.getI64ArrayAttr(
                       llvm::to_vector(op.getGroups().getValues<int64_t>())));
  own.set("ticket", builder.getI64IntegerAttr(ticket));
  auto create = [&](StringRef name, TypeRange results, ValueRange operands) {
    return PrimOp::create(builder, op.getLoc(), results, name, operands,
                          own.getDictionary(op.getContext()),
                          /*side_effects=*/true);
  };
  create("StartCollective", {}, op->getOperands());
  Operation *end = op.isStarted() ? *op->user_begin() : op.getOperation();
  builder.setInsertionPoint(end);
  bool isStatic = getTensorType(op->getResult(0)).hasStaticShape();
  end->replaceAllUsesWith(
      create(isStatic ? "WaitCollective" : "WaitDynamicCollective",
             op->getResultTypes(), op->getOperands().take_front(!isStatic)));
  if (end != op)
    end->erase();
  op.erase();
}

struct DelegateCollectives
    : impl::DelegateCollectivesBase<DelegateCollectives> {
  void runOnUnlinked() override {
    if (failed(verifyWaits(getOperation())))
      return signalPassFailure();
    SmallVector<CollectiveOpInterface> ops;
    getOperation().walk([&](CollectiveOpInterface op) { ops.push_back(op); });
    for (CollectiveOpInterface op : ops)
      if (!op.canStart() || op.getGroups().size() != op.getGroupSize()) {
        op.emitOpError(
            "can be delegated only if it can start, and has one group");
        return signalPassFailure();
      }
    for (auto [ticket, op] : llvm::enumerate(ops))
      delegateToPrims(op, static_cast<int64_t>(ticket));
  }
};

} // namespace
} // namespace mlir::graph
