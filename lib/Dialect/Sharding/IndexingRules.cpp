// Sharding rules of the gathers, the scatters and argsort.

#include "graph/Dialect/Axes.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Sharding/ShardingRule.h"
#include "graph/Dialect/SortingOps.h"

using namespace mlir;
using namespace mlir::graph;

template <typename Op>
static int64_t getIndexedAxis(Op op) {
  return normalizeAxis(op.getAxis(), op.getX().getType().getRank());
}

/// Lets each rank hold a block of the axis that the indices point into.
template <typename Op>
static void addIndexedFactor(Op op, ShardingRule &rule, unsigned table,
                             bool isScatter) {
  RankedTensorType type = op.getX().getType();
  int64_t axis = getIndexedAxis(op);
  if (!type.isDynamicDim(axis) && !type.getElementType().isInteger(1))
    rule.factors[rule.link({{table, axis}}, Factor::Blocks)].isSummed =
        !isScatter;
  rule.fillings = {{1, 0}};
  // No index points into the table's padding.
  if (!isScatter)
    rule.fillings.emplace_back(0, std::nullopt);
}

/// Links a table, the indices into it (operand 1) and the slices that they
/// pick. `table` and `slices` are tensors of the rule.
template <typename Op>
static void addLookupFactors(Op op, ShardingRule &rule, unsigned table,
                             unsigned slices, bool isScatter) {
  int64_t axis = getIndexedAxis(op);
  int64_t indexRank = op.getIndices().getType().getRank();
  for (int64_t dim : llvm::seq(op.getX().getType().getRank())) {
    if (dim != axis) {
      rule.link(
          {{table, dim}, {slices, dim < axis ? dim : dim + indexRank - 1}});
      continue;
    }
    for (int64_t own : llvm::seq(indexRank))
      rule.factors[rule.link({rule.in(1, own), {slices, axis + own}})]
          .isSummed = isScatter;
    addIndexedFactor(op, rule, table, isScatter);
  }
}

namespace {

struct LocalIndices {
  /// Counted from this rank's first row.
  Value offsets;
  Value isHere;
};

} // namespace

/// Checks the indices against the whole axis, which the local op cannot do.
template <typename Op>
static LocalIndices localizeIndices(Op op, LocalOp &local, Value indices,
                                    ArrayRef<MeshAxis> axes) {
  ImplicitLocOpBuilder &builder = local.builder;
  Type i64 = builder.getI64Type();
  int64_t axis = getIndexedAxis(op),
          rows = op.getX().getType().getDimSize(axis);
  Value zero = local.getScalar(i64, int64_t(0));
  Value own = local.getScalar(i64, rows);
  Value all = local.getScalar(i64, local.rule.getShape(0)[axis]);
  Value index = CheckIndexOp::create(
      builder, indices.getType(), indices, all, getIndexSubject(op),
      /*from_end=*/true, /*except=*/IntegerAttr());
  Value isNegative = CompareOp::create(builder, "lt", index, zero);
  Value fromEnd = AddOp::create(builder, index, all);
  index = SelectOp::create(builder, isNegative, fromEnd, index);
  Value first = MulOp::create(builder, local.getPosition(axes), own);
  Value offsets = SubOp::create(builder, index, first);
  Value isAfterStart = CompareOp::create(builder, "ge", offsets, zero);
  Value isBeforeEnd = CompareOp::create(builder, "lt", offsets, own);
  return {offsets, LogicalAndOp::create(builder, isAfterStart, isBeforeEnd)};
}

/// A rank gives zeros for the rows of others. The result has `trailing`
/// dimensions after those of the indices.
template <typename Op>
static void localizeGather(Op op, LocalOp &local, int64_t trailing) {
  const MeshAxes &axes = local.getOperandLayout(0).dims[getIndexedAxis(op)];
  if (axes.empty())
    return;
  ImplicitLocOpBuilder &builder = local.builder;
  Type i64 = builder.getI64Type();
  auto [offsets, isHere] = localizeIndices(
      op, local, builder.createOrFold<CastOp>(op.getIndices(), i64), axes);
  Value firstRow = local.getScalar(i64, int64_t(0));
  Value indices = SelectOp::create(builder, isHere, offsets, firstRow);
  Value picked =
      Op::create(builder, op.getType(), op.getX(), indices, op.getAxis());
  Value mask = local.appendUnitDims(isHere, trailing);
  Value zero = local.getScalar(op.getType().getElementType(), int64_t(0));
  local.replaceWith(SelectOp::create(builder, op.getType(), mask, picked, zero)
                        ->getResults());
}

/// A rank drops the updates for the rows of others.
template <typename Op>
static void localizeScatter(Op op, LocalOp &local) {
  const MeshAxes &axes = local.getResultLayout(0).dims[getIndexedAxis(op)];
  if (axes.empty())
    return;
  ImplicitLocOpBuilder &builder = local.builder;
  Type i64 = builder.getI64Type();
  Value indices = builder.createOrFold<CastOp>(op.getIndices(), i64);
  Value noPlace = local.getScalar(i64, nowhere);
  Value firstRow = local.getScalar(i64, int64_t(0));
  Value hasPlace = CompareOp::create(builder, "lt", indices, noPlace);
  auto [offsets, isHere] = localizeIndices(
      op, local, SelectOp::create(builder, hasPlace, indices, firstRow), axes);
  Value isKept = LogicalAndOp::create(builder, hasPlace, isHere);
  op.getIndicesMutable().assign(
      SelectOp::create(builder, isKept, offsets, noPlace).getResult());
}

void CheckIndexOp::getShardingRule(ShardingRule &rule) {
  addPointwiseFactors(*this, rule);
  rule.fillings = {{0, 0}};
}

void GatherOp::getShardingRule(ShardingRule &rule) {
  addLookupFactors(*this, rule, 0, rule.numOperands, /*isScatter=*/false);
}

void GatherOp::localize(LocalOp &local) {
  localizeGather(*this, local,
                 getX().getType().getRank() - getIndexedAxis(*this) - 1);
}

void ScatterAddOp::getShardingRule(ShardingRule &rule) {
  addLookupFactors(*this, rule, rule.numOperands, 2, /*isScatter=*/true);
  rule.setAccumulator(0);
  rule.linear = {{2}};
}

void ScatterAddOp::localize(LocalOp &local) { localizeScatter(*this, local); }

void GatherElementsOp::getShardingRule(ShardingRule &rule) {
  for (int64_t dim : llvm::seq(getType().getRank())) {
    if (dim != getIndexedAxis(*this)) {
      rule.link({rule.in(0, dim), rule.in(1, dim), rule.out(dim)});
      continue;
    }
    rule.link({rule.in(1, dim), rule.out(dim)});
    addIndexedFactor(*this, rule, 0, /*isScatter=*/false);
  }
}

void GatherElementsOp::localize(LocalOp &local) {
  localizeGather(*this, local, /*trailing=*/0);
}

void ScatterElementsOp::getShardingRule(ShardingRule &rule) {
  for (int64_t dim : llvm::seq(getType().getRank())) {
    if (dim != getIndexedAxis(*this)) {
      rule.link({rule.in(1, dim), rule.in(2, dim), rule.out(dim)});
      continue;
    }
    // Only a rank that has all updates can tell which one comes last.
    if (getAdd())
      rule.sum({rule.in(1, dim), rule.in(2, dim)});
    addIndexedFactor(*this, rule, rule.numOperands, /*isScatter=*/true);
  }
  if (!getAdd()) {
    rule.tensors[0] = rule.tensors[rule.numOperands];
    return;
  }
  rule.setAccumulator(0);
  rule.linear = {{2}};
}

void ScatterElementsOp::localize(LocalOp &local) {
  localizeScatter(*this, local);
}

void ArgsortOp::getShardingRule(ShardingRule &rule) {
  for (int64_t dim : llvm::seq(getType().getRank()))
    if (dim != getIndexedAxis(*this))
      rule.link({rule.in(0, dim), rule.out(dim)});
}
