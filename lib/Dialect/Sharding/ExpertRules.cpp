// Sharding rules of the grouped products. Splitting the matrices by group is
// expert parallelism.

#include "graph/Dialect/ExpertOps.h"
#include "graph/Dialect/Sharding/ShardingRule.h"

using namespace mlir;
using namespace mlir::graph;

/// Counts the groups from this rank's first. Those of other ranks are then out
/// of range, which gives zeros.
static void localizeGroups(OpOperand &groups, int64_t ownCount,
                           ArrayRef<MeshAxis> axes, LocalOp &local) {
  if (axes.empty())
    return;
  ImplicitLocOpBuilder &builder = local.builder;
  Value count = local.getScalar(builder.getI64Type(), ownCount);
  Value first = MulOp::create(builder, local.getPosition(axes), count);
  groups.set(SubOp::create(builder, groups.get(), first));
}

void GroupedMatmulOp::getShardingRule(ShardingRule &rule) {
  int64_t flip = getTransposeB();
  rule.batch = rule.link({rule.in(0, 0), rule.in(2, 0), rule.out(0)});
  rule.sum({rule.in(0, 1), rule.in(1, 1 + flip)});
  rule.link({rule.in(1, 2 - flip), rule.out(1)});
  if (!getB().getType().isDynamicDim(0))
    rule.sum(rule.in(1, 0), Factor::Blocks);
  rule.linear = {{0}, {1}};
}

void GroupedMatmulOp::localize(LocalOp &local) {
  localizeGroups(getGroupsMutable(), getB().getType().getDimSize(0),
                 local.getOperandLayout(1).dims[0], local);
}

void GroupedMatmulGradOp::getShardingRule(ShardingRule &rule) {
  rule.batch = rule.sum({rule.in(0, 0), rule.in(1, 0), rule.in(2, 0)});
  rule.link({rule.in(0, 1), rule.out(1)});
  rule.link({rule.in(1, 1), rule.out(2)});
  if (!getType().isDynamicDim(0))
    rule.link(rule.out(0), Factor::Blocks);
  rule.setAccumulator(3);
  rule.linear = {{0}, {1}};
}

void GroupedMatmulGradOp::localize(LocalOp &local) {
  const MeshAxes &axes = local.getResultLayout(0).dims[0];
  if (!axes.empty())
    setCount(getType().getDimSize(0));
  localizeGroups(getGroupsMutable(), getCountAttr().getInt(), axes, local);
}
