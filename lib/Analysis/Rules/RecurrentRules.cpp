// Shapes and costs of the recurrences.

#include "Families.h"
#include "graph/Dialect/RecurrentOps.h"

using namespace mlir;
using namespace mlir::graph;

/// Each row of each step meets the whole weight, which each step reads again.
template <typename Op>
static OpCost getRecurrentCost(Op op) {
  ArrayRef<int64_t> gates = getTensorType(op->getOperand(0)).getShape();
  double steps = countStaticElements(gates[op.getBatchFirst()]);
  OpCost cost = streams(op);
  cost.flops = 2 * countStaticElements(gates.take_front(2)) *
               countStaticElements(op.getW().getType().getShape());
  cost.bytes += (steps - 1) * sumBytes(op.getW().getType());
  return cost;
}

/// `gatesResult` is as wide as the first operand, and the rest as a state.
template <typename Op>
static SymbolicResults inferRecurrence(Op op, Value gatesResult,
                                       ShapeRules &rules) {
  SymbolicType gates = rules.getType(op->getOperand(0));
  Size width = rules.getNumber(op.getW().getType().getDimSize(1));
  auto getExpected = [&](Value tensor) -> SymbolicShape {
    if (tensor == gatesResult)
      return gates.shape;
    if (isSequence(tensor))
      return {gates.shape[0], gates.shape[1], width};
    return {gates.shape[!op.getBatchFirst()], width};
  };
  for (Value operand : op->getOperands().drop_front(recurrentWeightOperand + 1))
    rules.requireSame(rules.getType(operand),
                      {getExpected(operand), gates.element},
                      "has an operand that does not fit its gates");
  SymbolicResults results;
  for (Value result : op->getResults())
    results.push_back(getExpected(result));
  return results;
}

void graph::addRecurrentRules(MLIRContext &context) {
  auto cost = [](auto op) { return getRecurrentCost(op); };
  addRules<RecurrenceOp>(context, cost, [](RecurrenceOp op, ShapeRules &rules) {
    return inferRecurrence(op, op.getGates(), rules);
  });
  addRules<RecurrenceGradOp>(
      context, cost, [](RecurrenceGradOp op, ShapeRules &rules) {
        return inferRecurrence(op, op.getDdriven(), rules);
      });
}
