// Shapes and costs of the ops that make tensors or move their elements.

#include "Families.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::graph;

static SymbolicShape inferResult(ReshapeOp op, ShapeRules &rules) {
  constexpr StringLiteral complaint =
      "cannot arrange the elements of one type as the other";
  SymbolicType x = rules.getType(op->getOperand(0));
  SymbolicType listed{rules.shapes.getElements(op->getOperand(1)), x.element};
  Size one = rules.getNumber(1), have = one, given = one, open = one - 1;
  for (Size size : x.shape)
    have = have * size;
  // Any size that is not known yet may turn out to be the -1.
  for (Size size : listed.shape) {
    rules.requireNonNegative(size + 1, complaint, {x, listed});
    given = given * ifNegative(size, one, size);
    open = open + ifNegative(size, one, one - 1);
  }
  rules.requireNonNegative(one - open, complaint, {x, listed});
  rules.requireNonNegative(ifNegative(open * -1, given - 1, one), complaint,
                           {x, listed});

  SymbolicShape result;
  Size want = one;
  for (Size size : listed.shape) {
    result.push_back(ifNegative(size, floorDiv(have, given), size));
    want = want * result.back();
  }
  rules.requireEqual(have, want, complaint, {x, listed});
  return result;
}

static SymbolicShape inferResult(ConcatOp op, ShapeRules &rules) {
  SymbolicType first = rules.getType(op->getOperand(0));
  size_t axis = normalizeAxis(op.getAxis(), first.shape.size());
  SymbolicShape result = first.shape;
  for (Value value : op->getOperands().drop_front()) {
    SymbolicType next = rules.getType(value);
    for (auto [dim, size] : llvm::enumerate(next.shape))
      if (dim != axis)
        rules.requireEqual(size, first.shape[dim],
                           "joins tensors that differ in another dimension",
                           {first, next});
    result[axis] = result[axis] + next.shape[axis];
  }
  return result;
}

static SymbolicShape inferResult(BroadcastToOp op, ShapeRules &rules) {
  SymbolicType x = rules.getType(op.getX()),
               to = rules.getListedType(op, op.getShape());
  for (auto [have, want] :
       llvm::zip(llvm::reverse(x.shape), llvm::reverse(to.shape)))
    rules.requireBroadcast(have, want, {x, to});
  return to.shape;
}

static SymbolicShape inferResult(TransposeOp op, ShapeRules &rules) {
  SymbolicShape x = rules.shapes.getShape(op.getX());
  return SymbolicShape(
      applyPermutation(ArrayRef<Size>(x), op.getPermutation()));
}

static SymbolicShape inferResult(StridedSliceOp op, ShapeRules &rules) {
  for (Size step : rules.shapes.getElements(op.getStrides()))
    rules.requireNonNegative(ifNegative(step, step * 0, step - 1),
                             "is given a stride of 0",
                             rules.getType(op.getX()));
  return llvm::map_to_vector<4>(rules.shapes.getRanges(op),
                                [](SymbolicRange range) { return range.size; });
}

static SymbolicShape inferResult(PadOp op, ShapeRules &rules) {
  SymbolicType x = rules.getType(op.getX()), result = x;
  for (auto [dim, size, low, high] :
       llvm::enumerate(result.shape, rules.shapes.getElements(op.getLow()),
                       rules.shapes.getElements(op.getHigh()))) {
    int64_t interior = op.getInterior() ? (*op.getInterior())[dim] : 0;
    size = size + max(size - 1, size * 0) * interior + low + high;
  }
  for (Size size : result.shape)
    rules.requireNonNegative(size, "crops more than there is", {x, result});
  return result.shape;
}

void graph::addMovementRules(MLIRContext &context) {
  auto infer = [](auto op, ShapeRules &rules) {
    return inferResult(op, rules);
  };
  addRules<ConstantOp, ShapeOp>(context, costsNothing, asDeclared);
  addRules<ReshapeOp>(context, costsNothing, infer);
  addRules<BroadcastToOp, TransposeOp, ConcatOp, PadOp>(context, streams,
                                                        infer);
  addRules<StridedSliceOp>(context, picks, infer);
  addRules<NextSeedOp>(context, streams, asDeclared);
  addRules<IotaOp, RandomUniformOp>(context, streams, asListed);
}
