// Sharding rules of the recurrences. Only the rows are independent: each step
// needs all of the state that the one before it left.

#include "graph/Dialect/RecurrentOps.h"
#include "graph/Dialect/Sharding/ShardingRule.h"

using namespace mlir;
using namespace mlir::graph;

static void linkRecurrentRows(Operation *op, bool isBatchFirst,
                              ShardingRule &rule) {
  SmallVector<ShardingRule::Place> rows;
  for (auto [number, tensor] : llvm::enumerate(llvm::concat<Value>(
           ValueRange(op->getOperands()), ValueRange(op->getResults()))))
    if (number != recurrentWeightOperand)
      rows.push_back(
          {static_cast<unsigned>(number), isSequence(tensor) && !isBatchFirst});
  rule.batch = rule.link(rows);
}

void RecurrenceOp::getShardingRule(ShardingRule &rule) {
  linkRecurrentRows(*this, getBatchFirst(), rule);
}

void RecurrenceGradOp::getShardingRule(ShardingRule &rule) {
  linkRecurrentRows(*this, getBatchFirst(), rule);
}
