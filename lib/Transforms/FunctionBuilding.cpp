// For the passes that move a block's ops into new functions.

#include "graph/Transforms/FunctionBuilding.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::graph;

SmallVector<Value> graph::getInputs(Operation *op) {
  SmallVector<Value> inputs(op->getOperands());
  visitUsedValuesDefinedAbove(
      op->getRegions(), [&](OpOperand *use) { inputs.push_back(use->get()); });
  return inputs;
}

DenseSet<Operation *> graph::findAncestors(Block &block, ValueRange values) {
  DenseSet<Operation *> found;
  for (SmallVector<Value> open(values); !open.empty();)
    if (Operation *op = open.pop_back_val().getDefiningOp();
        op && op->getBlock() == &block && found.insert(op).second)
      open.append(getInputs(op));
  return found;
}

BlockArgument graph::addArgument(FuncOp function, Type type) {
  return function.front().addArgument(type, UnknownLoc::get(type.getContext()));
}

void graph::setResults(FuncOp function, ValueRange results) {
  auto builder = OpBuilder::atBlockEnd(&function.front());
  ReturnOp::create(builder, function.getLoc(), results);
  function.setType(builder.getFunctionType(function.front().getArgumentTypes(),
                                           results.getTypes()));
}

OwningOpRef<FuncOp> graph::createPrivateFunction(Location loc, StringRef name) {
  OpBuilder builder(loc.getContext());
  auto function =
      FuncOp::create(builder, loc, name, builder.getFunctionType({}, {}));
  function.setPrivate();
  function.addEntryBlock();
  return function;
}
