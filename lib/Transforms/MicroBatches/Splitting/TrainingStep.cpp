// A training step, and what one micro-batch takes from it and gives to it.

#include "TrainingStep.h"

#include "graph/Dialect/Gradients.h"
#include "graph/Dialect/Marks.h"

using namespace mlir;
using namespace mlir::graph;

BlockArgument TrainingStep::getUpdated(unsigned result) {
  auto mark = function.getResultAttrOfType<IntegerAttr>(result, marks::updates);
  return mark ? function.getArgument(mark.getInt()) : BlockArgument();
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
