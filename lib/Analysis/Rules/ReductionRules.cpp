// Shapes and costs of reductions and matrix products.

#include "Families.h"
#include "graph/Dialect/Axes.h"

using namespace mlir;
using namespace mlir::graph;

static SymbolicShape inferProduct(MatmulOp op, ShapeRules &rules) {
  SymbolicType a = rules.getType(op.getA()), b = rules.getType(op.getB());
  ArrayRef<Size> left = ArrayRef(a.shape).take_back(2),
                 right = ArrayRef(b.shape).take_back(2);
  bool flipA = op.getTransposeA(), flipB = op.getTransposeB();
  rules.requireEqual(left[!flipA], right[flipB],
                     "contracts dimensions of different sizes", {a, b});
  SymbolicShape result = rules.broadcastShapes(
      ArrayRef(a.shape).drop_back(2), ArrayRef(b.shape).drop_back(2), {a, b});
  result.append({left[flipA], right[!flipB]});
  return result;
}

static OpCost getProductCost(MatmulOp op) {
  OpCost cost = streams(op);
  ArrayRef<int64_t> a = op.getA().getType().getShape();
  cost.flops = 2 * countStaticElements(op.getType().getShape()) *
               countStaticElements(a[a.size() - 1 - op.getTransposeA()]);
  return cost;
}

void graph::addReductionRules(MLIRContext &context) {
  addRules<MatmulOp>(
      context, [](MatmulOp op) { return getProductCost(op); },
      [](MatmulOp op, ShapeRules &rules) { return inferProduct(op, rules); });
  addRules<CumsumOp>(context, streams, likeFirstOperand);
  addRules<ReduceSumOp, ReduceMeanOp, ReduceMaxOp>(
      context, streams, [](auto op, ShapeRules &rules) {
        SymbolicShape x = rules.shapes.getShape(op.getX()), result;
        for (int64_t axis : op.getAxes())
          x[normalizeAxis(axis, x.size())] = rules.getNumber(1);
        for (int64_t axis :
             getKeptAxes(x.size(), op.getAxes(), op.getKeepDims()))
          result.push_back(x[axis]);
        return result;
      });
}
