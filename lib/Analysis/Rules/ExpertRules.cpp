// Shapes and costs of the grouped products.

#include "Families.h"
#include "graph/Dialect/ExpertOps.h"

using namespace mlir;
using namespace mlir::graph;

/// Returns the type of a.
template <typename Op>
static SymbolicType requireGroupForEachRow(Op op, ShapeRules &rules) {
  SymbolicType a = rules.getType(op.getA()),
               groups = rules.getType(op.getGroups());
  rules.requireEqual(a.shape[0], groups.shape[0],
                     "needs one group for each row", {a, groups});
  return a;
}

/// Each element of a meets one row of the result's width.
template <typename Op>
static OpCost getGroupedCost(Op op) {
  OpCost cost = streams(op);
  cost.flops = 2 * countStaticElements(op.getA().getType().getShape()) *
               countStaticElements(op.getType().getShape().back());
  return cost;
}

void graph::addExpertRules(MLIRContext &context) {
  auto cost = [](auto op) { return getGroupedCost(op); };
  addRules<GroupedMatmulOp>(
      context, cost, [](GroupedMatmulOp op, ShapeRules &rules) {
        SymbolicType a = requireGroupForEachRow(op, rules),
                     b = rules.getType(op.getB());
        bool flip = op.getTransposeB();
        rules.requireEqual(a.shape[1], b.shape[flip ? 2 : 1],
                           "contracts dimensions of different sizes", {a, b});
        return SymbolicShape{a.shape[0], b.shape[flip ? 1 : 2]};
      });
  addRules<GroupedMatmulGradOp>(
      context, cost, [](GroupedMatmulGradOp op, ShapeRules &rules) {
        SymbolicType a = requireGroupForEachRow(op, rules),
                     b = rules.getType(op.getB());
        rules.requireEqual(a.shape[0], b.shape[0],
                           "contracts dimensions of different sizes", {a, b});
        return SymbolicShape{rules.getNumber(op.getCountAttr().getInt()),
                             a.shape[1], b.shape[1]};
      });
}
