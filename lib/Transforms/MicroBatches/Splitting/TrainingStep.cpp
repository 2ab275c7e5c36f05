// A training step, and what one micro-batch takes from it and gives to it.

#include "TrainingStep.h"

#include "graph/Dialect/Gradients.h"
#include "graph/Dialect/Marks.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::graph;

BlockArgument TrainingStep::getUpdated(unsigned result) {
  auto mark = function.getResultAttrOfType<IntegerAttr>(result, marks::updates);
  return mark ? function.getArgument(mark.getInt()) : BlockArgument();
}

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

void graph::eraseUnused(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    if (isOpTriviallyDead(&op))
      op.erase();
}

void DimensionNames::name(BlockArgument argument, ArrayRef<Size> shape,
                          int64_t cut) {
  RankedTensorType type = getTensorType(argument);
  if (type.hasStaticShape())
    return;
  Builder builder(argument.getContext());
  SmallVector<Attribute> names;
  for (auto [dim, size] : llvm::enumerate(shape)) {
    std::pair key(size.getKey(), unsigned(std::cmp_equal(dim, cut)));
    unsigned number = numbers.try_emplace(key, numbers.size()).first->second;
    names.push_back(builder.getStringAttr(
        type.isDynamicDim(dim) ? "size" + std::to_string(number) : ""));
  }
  cast<FuncOp>(argument.getOwner()->getParentOp())
      .setArgAttr(argument.getArgNumber(), marks::dims,
                  builder.getArrayAttr(names));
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
