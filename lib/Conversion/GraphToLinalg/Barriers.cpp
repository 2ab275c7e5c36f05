// Lowers the barriers in front of what a program's source computes again.

#include "Barriers.h"

#include "graph/Dialect/GraphOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::graph;

// --convert-closures has left no depend but the barriers.

bool graph::eraseBarriers(ModuleOp module) {
  bool found = false;
  module.walk([&](DependOp barrier) {
    barrier.replaceAllUsesWith(barrier.getValue());
    barrier.erase();
    found = true;
  });
  return found;
}

static func::FuncOp createBarrierFunction(DependOp barrier) {
  OpBuilder builder(barrier.getContext());
  Type type = barrier.getType();
  auto identity =
      func::FuncOp::create(builder, barrier.getLoc(), "recompute_barrier",
                           builder.getFunctionType(type, type));
  identity.setPrivate();
  identity.setNoInline(true);
  builder.setInsertionPointToStart(identity.addEntryBlock());
  func::ReturnOp::create(builder, barrier.getLoc(), identity.getArgument(0));
  return identity;
}

void graph::lowerBarriersToCalls(ModuleOp module) {
  SmallVector<DependOp> barriers;
  module.walk([&](DependOp barrier) { barriers.push_back(barrier); });
  SymbolTableCollection symbols;
  DenseMap<std::pair<Operation *, Type>, func::FuncOp> identities;
  for (DependOp barrier : barriers) {
    Operation *owner = SymbolTable::getNearestSymbolTable(barrier);
    func::FuncOp &identity = identities[{owner, barrier.getType()}];
    if (!identity) {
      identity = createBarrierFunction(barrier);
      symbols.getSymbolTable(owner).insert(identity);
    }
    OpBuilder builder(barrier);
    barrier->replaceAllUsesWith(func::CallOp::create(
        builder, barrier.getLoc(), identity, barrier.getValue()));
    barrier.erase();
  }
}
