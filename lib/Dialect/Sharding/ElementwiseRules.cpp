// Sharding rules of the pointwise ops, depend and prim.

#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "graph/Dialect/Sharding/ShardingRule.h"

using namespace mlir;
using namespace mlir::graph;

void graph::addPointwiseFactors(Operation *op, ShardingRule &rule) {
  int64_t rank = rule.getShape(rule.numOperands).size();
  for (int64_t dim : llvm::seq(rank)) {
    SmallVector<ShardingRule::Place> places;
    for (unsigned tensor : llvm::seq<unsigned>(rule.tensors.size()))
      places.push_back(
          {tensor, dim - rank + std::ssize(rule.getShape(tensor))});
    rule.link(places);
  }
}

static void addLinearRule(Operation *op, ShardingRule &rule) {
  addPointwiseFactors(op, rule);
  llvm::append_range(rule.linear.emplace_back(),
                     llvm::seq(op->getNumOperands()));
}

void AddOp::getShardingRule(ShardingRule &rule) { addLinearRule(*this, rule); }
void AddNOp::getShardingRule(ShardingRule &rule) { addLinearRule(*this, rule); }
void SubOp::getShardingRule(ShardingRule &rule) { addLinearRule(*this, rule); }
void NegOp::getShardingRule(ShardingRule &rule) { addLinearRule(*this, rule); }

void MulOp::getShardingRule(ShardingRule &rule) {
  addPointwiseFactors(*this, rule);
  rule.linear = {{0}, {1}};
}

static bool holdsFloats(Value tensor) {
  return isa<FloatType>(getTensorType(tensor).getElementType());
}

void DivOp::getShardingRule(ShardingRule &rule) {
  addPointwiseFactors(*this, rule);
  if (holdsFloats(getLhs()))
    rule.linear = {{0}};
  else
    rule.fillings = {{1, 1}};
}

void SelectOp::getShardingRule(ShardingRule &rule) {
  addPointwiseFactors(*this, rule);
  rule.linear = {{1, 2}};
}

void CastOp::getShardingRule(ShardingRule &rule) {
  addPointwiseFactors(*this, rule);
  if (holdsFloats(getX()) && holdsFloats(getResult()))
    rule.linear = {{0}};
}

void DependOp::getShardingRule(ShardingRule &rule) {
  for (int64_t dim : llvm::seq(std::ssize(rule.getShape(0))))
    rule.link({rule.in(0, dim), rule.out(dim)});
  rule.linear = {{0}};
  llvm::append_range(rule.unread, llvm::seq(1U, getNumOperands()));
}

void PrimOp::getShardingRule(ShardingRule &rule) {
  // Only a tensor can be a slice or a partial sum.
  if (!llvm::all_of(getResultTypes(), llvm::IsaPred<RankedTensorType>))
    return;
  // The verifier has read the rule before.
  if (auto text = (*this)->getAttrOfType<StringAttr>(marks::shardingRule))
    (void)parseShardingRule(text, rule, [&] { return emitOpError(); });
}
