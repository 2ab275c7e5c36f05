// Sharding rules of the ops that make tensors or move their elements.

#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Sharding/ShardingRule.h"
#include "graph/Dialect/Sizes.h"

using namespace mlir;
using namespace mlir::graph;

using Entries = SmallVector<std::optional<int64_t>>;

/// What is constant of a list, which may be a concat of constants and others.
static Entries getKnownEntries(Value list) {
  auto concat = list.getDefiningOp<ConcatOp>();
  Entries entries;
  for (Value part : concat ? concat.getValues() : ValueRange(list)) {
    RankedTensorType type = getTensorType(part);
    if (!type.hasStaticShape())
      return Entries(getTensorType(list).getNumElements());
    if (auto known = matchSizes(part))
      llvm::append_range(entries, *known);
    else
      entries.append(type.getNumElements(), std::nullopt);
  }
  return entries;
}

void IotaOp::getShardingRule(ShardingRule &rule) {
  int64_t rank = getType().getRank();
  for (int64_t dim : llvm::seq(rank))
    if (dim != normalizeAxis(getAxis(), rank))
      rule.link(rule.out(dim));
  if (getShape())
    rule.resultSizes = 0;
}

void ShapeOp::getShardingRule(ShardingRule &rule) { rule.unread = {0}; }

void ShapeOp::localize(LocalOp &local) {
  const TensorLayout &layout = local.getOperandLayout(0);
  if (layout.getSplitAxes().empty())
    return;
  Value parts = createSizes(local.builder, getLoc(),
                            llvm::map_to_vector(layout.dims, countParts));
  Value own = ShapeOp::create(local.builder, getX());
  Value whole = MulOp::create(local.builder, own, parts);
  auto padding = llvm::map_to_vector(
      llvm::seq(getX().getType().getRank()),
      [&](int64_t dim) { return local.getPadding(0, dim); });
  if (llvm::sum_of(padding))
    whole = SubOp::create(local.builder, whole,
                          createSizes(local.builder, getLoc(), padding));
  local.replaceWith(whole);
}

void ReshapeOp::getShardingRule(ShardingRule &rule) {
  rule.resultSizes = 1;
  ArrayRef<int64_t> from = getX().getType().getShape();
  ArrayRef<int64_t> to = getType().getShape();
  if (llvm::is_contained(from, 0) || llvm::is_contained(to, 0))
    return;
  auto common = ReshapeFactors::get(from, to);
  rule.factors = common.factors;
  rule.tensors[0] = common.from;
  rule.tensors[rule.numOperands] = common.to;
  rule.linear = {{0}};
  rule.isReshape = true;
}

void BroadcastToOp::getShardingRule(ShardingRule &rule) {
  int64_t added = getType().getRank() - getX().getType().getRank();
  for (int64_t dim : llvm::seq(getType().getRank()))
    rule.link({rule.in(0, dim - added), rule.out(dim)});
  rule.resultSizes = 1;
}

void TransposeOp::getShardingRule(ShardingRule &rule) {
  ArrayRef<int64_t> order = getPermutation();
  for (int64_t dim : llvm::seq(std::ssize(order)))
    rule.link(
        {rule.in(0, dim), rule.out(llvm::find(order, dim) - order.begin())});
  rule.linear = {{0}};
}

void ConcatOp::getShardingRule(ShardingRule &rule) {
  int64_t rank = getType().getRank();
  for (int64_t dim : llvm::seq(rank)) {
    SmallVector<ShardingRule::Place> places;
    for (unsigned tensor : llvm::seq(getNumOperands() + 1))
      places.push_back({tensor, dim});
    if (dim != normalizeAxis(getAxis(), rank)) {
      rule.link(places);
      continue;
    }
    // Operands of one size can be split alike, which interleaves the result.
    int64_t size = rule.getShape(0)[dim], count = getNumOperands();
    if (size > 1 && getType().getDimSize(dim) == size * count &&
        llvm::all_equal(getOperandTypes())) {
      rule.append(rule.out(dim), {count, Factor::Whole});
      rule.append(places, {size});
    }
  }
  llvm::append_range(rule.linear.emplace_back(), llvm::seq(getNumOperands()));
}

void StridedSliceOp::getShardingRule(ShardingRule &rule) {
  Entries begin = getKnownEntries(getBegin()), end = getKnownEntries(getEnd()),
          steps = getKnownEntries(getStrides());
  auto ranges = getStaticRanges();
  for (int64_t dim : llvm::seq(getType().getRank())) {
    int64_t extent = getX().getType().getDimSize(dim);
    // No tensor is this long, so a slice up to there ends where the tensor
    // does.
    int64_t last = ShapedType::isDynamic(extent) ? INT64_MAX / 2 : extent;
    if (dim >= std::ssize(begin) ||
        (begin[dim] == 0 && steps[dim] == 1 && end[dim].value_or(0) >= last)) {
      rule.link({rule.in(0, dim), rule.out(dim)});
      continue;
    }
    // One of several equal pieces, such as a micro-batch.
    SliceRange range = ranges ? (*ranges)[dim] : SliceRange{};
    if (range.step == 1 && range.size > 1 && extent % range.size == 0 &&
        range.start % range.size == 0 && getType().hasStaticShape()) {
      rule.append(rule.in(0, dim), {extent / range.size, Factor::Whole});
      rule.append({rule.in(0, dim), rule.out(dim)}, {range.size});
    }
  }
  // Only a constant end can be moved past the padding.
  if (!matchSizes(getBegin()) || !matchSizes(getEnd()))
    rule.refusePadding();
  rule.linear = {{0}};
}

/// Replaces the list by a constant, and keeps the edges that it may carry.
static void setList(LocalOp &local, OpOperand &list, ArrayRef<int64_t> values) {
  Value constant = createSizes(local.builder, list.get().getLoc(), values);
  if (list.get().getDefiningOp<DependOp>())
    constant = DependOp::create(local.builder, constant, list.get());
  list.set(constant);
}

void StridedSliceOp::localize(LocalOp &local) {
  const TensorLayout &layout = local.getResultLayout(0);
  auto begin = matchSizes(getBegin()), end = matchSizes(getEnd());
  if (!begin || !end || layout.getSplitAxes().empty())
    return;
  for (size_t dim : llvm::seq(begin->size())) {
    int64_t parts = countParts(layout.dims[dim]);
    if (parts == 1 || getX().getType().isDynamicDim(dim))
      continue;
    if (local.getPadding(0, dim)) {
      (*end)[dim] = getX().getType().getDimSize(dim);
      continue;
    }
    auto range = SliceRange::get((*begin)[dim], (*end)[dim], 1,
                                 getX().getType().getDimSize(dim) * parts);
    (*begin)[dim] = range.start / parts;
    (*end)[dim] = (range.start + range.size) / parts;
  }
  setList(local, getBeginMutable(), *begin);
  setList(local, getEndMutable(), *end);
}

void PadOp::getShardingRule(ShardingRule &rule) {
  Entries low = getKnownEntries(getLow()), high = getKnownEntries(getHigh());
  for (int64_t dim : llvm::seq(getType().getRank()))
    if (low[dim] == 0 && high[dim] == 0 &&
        (!getInterior() || (*getInterior())[dim] == 0))
      rule.link({rule.in(0, dim), rule.out(dim)});
  if (getValue().isZero())
    rule.linear = {{0}};
}

void RandomUniformOp::getShardingRule(ShardingRule &rule) {
  // Only then does a rank draw a run of consecutive numbers.
  if (getType().getRank() > 0)
    rule.link(rule.out(0), Factor::Blocks);
  rule.resultSizes = 2;
}

void RandomUniformOp::localize(LocalOp &local) {
  MeshAxes axes = local.getResultLayout(0).getSplitAxes();
  if (axes.empty())
    return;
  ImplicitLocOpBuilder &builder = local.builder;
  Value skipped = local.getPosition(axes);
  auto list = [&](ArrayRef<int64_t> values) {
    return createSizes(builder, getLoc(), values);
  };
  for (auto [dim, known] : llvm::enumerate(getType().getShape())) {
    Value size;
    if (ShapedType::isStatic(known)) {
      size = local.getScalar(builder.getI64Type(), known);
    } else {
      Value begin = list(dim), end = list(dim + 1), step = list(1);
      size = StridedSliceOp::create(builder, getShape(), begin, end, step);
      size = ReshapeOp::create(builder, skipped.getType(), size, list({}));
    }
    skipped = MulOp::create(builder, skipped, size);
  }
  getOffsetMutable().assign(AddOp::create(builder, getOffset(), skipped));
}
