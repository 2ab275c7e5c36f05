// Shapes and costs of the ops that read or write at indices, or find them.

#include "Families.h"
#include "graph/Dialect/SortingOps.h"

using namespace mlir;
using namespace mlir::graph;

template <typename Op>
static SymbolicType getSlices(Op op, ShapeRules &rules) {
  SymbolicType slices = rules.getType(op.getX());
  Size *axis =
      slices.shape.begin() + normalizeAxis(op.getAxis(), slices.shape.size());
  SymbolicShape indices = rules.shapes.getShape(op.getIndices());
  slices.shape.insert(slices.shape.erase(axis), indices.begin(), indices.end());
  return slices;
}

template <typename Op>
static SymbolicType getPicked(Op op, ShapeRules &rules) {
  SymbolicType x = rules.getType(op.getX()),
               indices = rules.getType(op.getIndices());
  size_t axis = normalizeAxis(op.getAxis(), x.shape.size());
  for (auto [dim, size] : llvm::enumerate(x.shape))
    if (dim != axis)
      rules.requireEqual(size, indices.shape[dim],
                         "has indices that differ from x in another dimension",
                         {x, indices});
  return {indices.shape, x.element};
}

static SymbolicShape inferOrder(ArgsortOp op, ShapeRules &rules) {
  SymbolicType x = rules.getType(op.getX());
  SymbolicShape order = x.shape;
  if (IntegerAttr given = op.getCountAttr()) {
    Size count = rules.getNumber(given.getInt()),
         &size = order[normalizeAxis(op.getAxis(), order.size())];
    rules.requireNonNegative(size - count, "has a count that exceeds its axis",
                             {x});
    size = count;
  }
  return order;
}

void graph::addIndexingRules(MLIRContext &context) {
  addRules<ArgsortOp>(context, streams, [](ArgsortOp op, ShapeRules &rules) {
    return inferOrder(op, rules);
  });
  addRules<GatherOp>(context, picks, [](GatherOp op, ShapeRules &rules) {
    return getSlices(op, rules).shape;
  });
  addRules<ScatterAddOp>(
      context, streams, [](ScatterAddOp op, ShapeRules &rules) {
        rules.requireSame(rules.getType(op.getUpdates()), getSlices(op, rules),
                          "has updates unlike the indexed slices");
        return rules.shapes.getShape(op.getX());
      });
  addRules<GatherElementsOp>(context, picks,
                             [](GatherElementsOp op, ShapeRules &rules) {
                               return getPicked(op, rules).shape;
                             });
  addRules<ScatterElementsOp>(
      context, streams, [](ScatterElementsOp op, ShapeRules &rules) {
        rules.requireSame(rules.getType(op.getUpdates()), getPicked(op, rules),
                          "has updates unlike its indices");
        return rules.shapes.getShape(op.getX());
      });
  addRules<UniqueOp>(context, streams, [](UniqueOp op, ShapeRules &rules) {
    SymbolicResults results{rules.shapes.getShape(op.getValues()),
                            rules.shapes.getShape(op.getX())};
    results.resize(op->getNumResults());
    return results;
  });
  addRules<NonZeroOp>(context, streams, asDeclared);
  addRules<MaskedSelectOp>(context, streams,
                           [](Operation *op, ShapeRules &rules) {
                             rules.broadcastAll(op->getOperands());
                             return SymbolicResults();
                           });
}
