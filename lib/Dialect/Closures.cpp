// Follows a closure back to the op that makes it.

#include "graph/Dialect/Closures.h"

using namespace mlir;
using namespace mlir::graph;

static PartialOp findMakerWithin(Value closure, int calls,
                                 function_ref<Operation *(StringAttr)> lookUp) {
  Operation *op = closure.getDefiningOp();
  if (!op || isa<PartialOp>(op) || calls == 0)
    return dyn_cast_or_null<PartialOp>(op);
  FlatSymbolRefAttr name;
  if (auto call = dyn_cast<CallOp>(op))
    name = call.getCalleeAttr();
  else if (auto apply = dyn_cast<ApplyOp>(op))
    if (PartialOp maker =
            findMakerWithin(apply.getClosure(), calls - 1, lookUp))
      name = maker.getCalleeAttr();
  auto callee =
      dyn_cast_or_null<FuncOp>(name ? lookUp(name.getAttr()) : nullptr);
  if (!callee || callee.isExternal() || !callee.front().mightHaveTerminator())
    return {};
  Operation &exit = callee.front().back();
  unsigned number = cast<OpResult>(closure).getResultNumber();
  return number < exit.getNumOperands()
             ? findMakerWithin(exit.getOperand(number), calls - 1, lookUp)
             : nullptr;
}

PartialOp graph::findMaker(Value closure,
                           function_ref<Operation *(StringAttr)> lookUp) {
  constexpr int mostCalls = 4;
  return findMakerWithin(closure, mostCalls, lookUp);
}
