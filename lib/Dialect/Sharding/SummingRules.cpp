// Sharding rules of matmul, the reductions and cumsum.

#include "graph/Dialect/Axes.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Sharding/ShardingRule.h"

using namespace mlir;
using namespace mlir::graph;

void MatmulOp::getShardingRule(ShardingRule &rule) {
  int64_t a = getA().getType().getRank(), b = getB().getType().getRank();
  int64_t rank = getType().getRank();
  for (int64_t dim : llvm::seq(rank - 2))
    rule.link({rule.in(0, dim - rank + a), rule.in(1, dim - rank + b),
               rule.out(dim)});
  int64_t flipA = getTransposeA(), flipB = getTransposeB();
  rule.link({rule.in(0, a - 2 + flipA), rule.out(rank - 2)});
  rule.sum({rule.in(0, a - 1 - flipA), rule.in(1, b - 2 + flipB)});
  rule.link({rule.in(1, b - 1 - flipB), rule.out(rank - 1)});
  rule.setAccumulator(2);
  rule.linear = {{0}, {1}};
  // A weight's gradient has the batch as its summed factor.
  rule.batch = rank == 2 && flipA ? 1 : 0;
}

template <typename Op>
static void addReductionFactors(Op op, ShardingRule &rule, bool isSum) {
  int64_t rank = op.getX().getType().getRank();
  SmallVector<int64_t> kept = getKeptAxes(rank, op.getAxes(), false);
  for (int64_t dim : llvm::seq(rank)) {
    if (const int64_t *place = llvm::find(kept, dim); place != kept.end())
      rule.link({rule.in(0, dim),
                 rule.out(op.getKeepDims() ? dim : place - kept.begin())});
    else
      rule.factors[rule.link(rule.in(0, dim))].isSummed = isSum;
  }
  if (isSum)
    rule.linear = {{0}};
}

/// The axes that split the dimensions that a reduction removes.
static MeshAxes getReducedAxes(LocalOp &local) {
  return subtract(local.getOperandLayout(0).getSplitAxes(),
                  local.getResultLayout(0).getSplitAxes());
}

void ReduceSumOp::getShardingRule(ShardingRule &rule) {
  addReductionFactors(*this, rule, /*isSum=*/true);
}

void ReduceSumOp::localize(LocalOp &) {}

void ReduceMeanOp::getShardingRule(ShardingRule &rule) {
  addReductionFactors(*this, rule, /*isSum=*/true);
}

void ReduceMeanOp::localize(LocalOp &local) {
  int64_t parts = countParts(getReducedAxes(local));
  if (parts == 1)
    return;
  Value mean = local.builder.clone(**this)->getResult(0);
  auto divisor = static_cast<double>(parts);
  // The zeros of padding have counted.
  for (auto [dim, size] : llvm::enumerate(local.rule.getShape(0)))
    if (int64_t padding = local.getPadding(0, dim);
        padding && !local.rule.has(1, local.rule.tensors[0][dim].front()))
      divisor *=
          static_cast<double>(size) / static_cast<double>(size + padding);
  ImplicitLocOpBuilder &builder = local.builder;
  Type element = getType().getElementType(), wide = element;
  if (divisor != static_cast<double>(parts) && !element.isF64())
    wide = builder.getF32Type();
  Value share = DivOp::create(builder, getType().clone(wide),
                              builder.createOrFold<CastOp>(mean, wide),
                              local.getScalar(wide, divisor));
  local.replaceWith(builder.createOrFold<CastOp>(share, element));
}

void ReduceMaxOp::getShardingRule(ShardingRule &rule) {
  addReductionFactors(*this, rule, /*isSum=*/false);
  rule.fillings = {{0, -INFINITY}};
}

void ReduceMaxOp::localize(LocalOp &local) {
  if (MeshAxes axes = getReducedAxes(local); !axes.empty())
    local.replaceWith(local.allReduce(local.builder.clone(**this)->getResult(0),
                                      axes, "max"));
}

void CumsumOp::getShardingRule(ShardingRule &rule) {
  int64_t rank = getType().getRank();
  for (int64_t dim : llvm::seq(rank))
    if (dim != normalizeAxis(getAxis(), rank))
      rule.link({rule.in(0, dim), rule.out(dim)});
  rule.linear = {{0}};
}
