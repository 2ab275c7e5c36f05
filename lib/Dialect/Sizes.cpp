// Lists of sizes and positions, which ops take as 1-D i64 tensors.

#include "graph/Dialect/Sizes.h"

#include "graph/Dialect/GraphOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

bool graph::isSizeList(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && type.getElementType().isInteger(64) && type.getRank() <= 1 &&
         type.hasStaticShape() && type.getNumElements() <= maxRank;
}

Value graph::createSizes(OpBuilder &builder, Location loc,
                         ArrayRef<int64_t> sizes) {
  return ConstantOp::create(builder, loc, builder.getI64TensorAttr(sizes));
}

std::optional<SmallVector<int64_t>> graph::matchSizes(Value sizes) {
  // Verifiers call this before dominance is checked, so a chain may be a
  // cycle, and an op in it malformed.
  SmallPtrSet<Operation *, 4> seen;
  while (auto depend = sizes.getDefiningOp<DependOp>()) {
    if (depend->getNumOperands() == 0 || !seen.insert(depend).second)
      return std::nullopt;
    sizes = depend.getValue();
  }
  Operation *constant = sizes.getDefiningOp();
  if (!constant || !matchPattern(constant, m_Constant()))
    return std::nullopt;
  auto elements = constant->getAttrOfType<DenseIntElementsAttr>("value");
  if (!elements || elements.getType() != sizes.getType() ||
      !elements.getElementType().isInteger(64) || elements.size() > maxRank)
    return std::nullopt;
  return llvm::to_vector(elements.getValues<int64_t>());
}
