// Shapes and costs of the collectives.

#include "Families.h"
#include "graph/Dialect/CollectiveOps.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

/// The type of a collective's operand, on its way to that of the result.
class Exchanged {
public:
  template <typename Op>
  Exchanged(Op op, ShapeRules &rules)
      : type(rules.getType(op->getOperand(0))),
        parts(getGroupSize(op.getGroupsAttr())), rules(rules) {}

  Size &along(int64_t axis) {
    return type.shape[normalizeAxis(axis, std::ssize(type.shape))];
  }

  Exchanged &join(int64_t axis) {
    along(axis) = along(axis) * parts;
    return *this;
  }

  Exchanged &split(int64_t axis) {
    SymbolicType given = type;
    Size whole = along(axis);
    along(axis) = whole / parts;
    rules.requireEqual(along(axis) * parts, whole,
                       "cannot split one type evenly into blocks of the other",
                       {given, type});
    return *this;
  }

  SymbolicType type;

private:
  int64_t parts;
  ShapeRules &rules;
};

} // namespace

void graph::addCollectiveRules(MLIRContext &context) {
  auto transfers = [](Operation *) { return OpCost{.treePasses = 1}; };
  auto split = [](auto op, ShapeRules &rules) {
    return Exchanged(op, rules).split(op.getAxis()).type.shape;
  };
  addRules<RankOp>(context, streams, asDeclared);
  addRules<LocalSliceOp>(context, picks, split);
  addRules<WaitOp>(context, costsNothing, likeFirstOperand);
  // It is a reduce-scatter and then an all-gather.
  addRules<AllReduceOp>(
      context, [](Operation *) { return OpCost{.treePasses = 2}; },
      likeFirstOperand);
  addRules<BroadcastOp, CollectivePermuteOp>(context, transfers,
                                             likeFirstOperand);
  addRules<SendOp>(context, transfers, asDeclared);
  addRules<ReceiveOp>(context, transfers, asListed);
  addRules<ReduceScatterOp, CollectiveScatterOp>(context, transfers, split);
  addRules<AllGatherOp, CollectiveGatherOp>(
      context, transfers, [](auto op, ShapeRules &rules) {
        return Exchanged(op, rules).join(op.getAxis()).type.shape;
      });
  addRules<AllToAllOp>(context, transfers,
                       [](AllToAllOp op, ShapeRules &rules) {
                         return Exchanged(op, rules)
                             .split(op.getSplitAxis())
                             .join(op.getConcatAxis())
                             .type.shape;
                       });
  addRules<AllToAllVOp>(
      context, transfers, [](AllToAllVOp op, ShapeRules &rules) {
        SymbolicShape shape = rules.shapes.getShape(op->getOperand(0));
        int64_t axis = normalizeAxis(op.getAxis(), std::ssize(shape));
        shape[axis] = rules.shapes.getOwnSize(op.getResult(), axis);
        return shape;
      });
  addRules<NeighborExchangeOp>(
      context, transfers, [](NeighborExchangeOp op, ShapeRules &rules) {
        Exchanged x(op, rules);
        Size &size = x.along(op.getAxis());
        rules.requireNonNegative(size - std::max(op.getLow(), op.getHigh()),
                                 "has a halo wider than its operand", x.type);
        size = size + op.getLow() + op.getHigh();
        return x.type.shape;
      });
}
