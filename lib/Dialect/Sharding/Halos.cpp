// Splits the sides of an image under a sliding window.

#include "Halos.h"

#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Sizes.h"

using namespace mlir;
using namespace mlir::graph;

std::pair<int64_t, int64_t> Halos::getHalo(size_t side) const {
  int64_t low = window.pads[2 * side];
  return {low, std::max<int64_t>(window.getSpan(side, taps[side]) -
                                     window.strides[side] - low,
                                 0)};
}

/// The most equal blocks of `places` that have `least` places each.
static int64_t countBlocks(int64_t places, int64_t least) {
  for (int64_t blocks =
           std::min(places / std::max<int64_t>(least, 1), maxDevices);
       blocks > 1; --blocks)
    if (places % blocks == 0)
      return blocks;
  return 1;
}

void Halos::addFactors(ShardingRule &rule) const {
  for (size_t side : llvm::seq(window.countSides())) {
    int64_t dim = getDim(side), stride = window.strides[side];
    int64_t places = rule.getShape(outputs.front())[dim];
    SmallVector<ShardingRule::Place> all;
    bool fits = places > 1 && taps[side] > 0 &&
                window.pads[2 * side] < window.getSpan(side, taps[side]);
    for (unsigned tensor : llvm::concat<const unsigned>(images, outputs)) {
      all.push_back({tensor, dim});
      int64_t size = rule.getShape(tensor)[dim],
              each = llvm::is_contained(images, tensor) ? stride : 1;
      fits &= size % each == 0 && size / each == places;
    }
    if (!fits)
      continue;
    auto [low, high] = getHalo(side);
    int64_t blocks = countBlocks(
        places, llvm::divideCeilSigned(std::max(low, high), stride));
    if (blocks == 1)
      continue;
    bool isSummed = llvm::none_of(all, [&](ShardingRule::Place place) {
      return place.tensor == rule.numOperands;
    });
    rule.append(all, {.size = blocks,
                      .kind = Factor::Blocks,
                      .isSummed = isSummed,
                      .takesPadding = false});
    for (ShardingRule::Place place : all)
      if (int64_t rest = rule.getShape(place.tensor)[dim] / blocks; rest > 1)
        rule.append(place, {rest, Factor::Whole});
  }
}

namespace {

/// One split side of one rank's image.
struct Side {
  Value exchange(Value x, int64_t before, int64_t after) const;
  Value addHalo(Value x, double filling) const;
  Value foldHalo(Value gradient) const;

  LocalOp &local;
  unsigned image;
  int64_t dim, low, high;
};

} // namespace

Value Side::exchange(Value x, int64_t before, int64_t after) const {
  return NeighborExchangeOp::create(
      local.builder, x, local.getGroups(local.getLayout(image).dims[dim]),
      static_cast<uint64_t>(dim), static_cast<uint64_t>(before),
      static_cast<uint64_t>(after));
}

Value Side::addHalo(Value x, double filling) const {
  x = exchange(x, low, high);
  if (filling == 0)
    return x;
  ImplicitLocOpBuilder &builder = local.builder;
  Type i64 = builder.getI64Type();
  Value indices = local.getIndices(image, dim, low, high);
  Value isAfterStart = CompareOp::create(builder, "ge", indices,
                                         local.getScalar(i64, int64_t(0)));
  Value isBeforeEnd =
      CompareOp::create(builder, "lt", indices,
                        local.getScalar(i64, local.rule.getShape(image)[dim]));
  Value isInside = LogicalAndOp::create(builder, isAfterStart, isBeforeEnd);
  return SelectOp::create(builder, x.getType(), isInside, x,
                          local.getScalar(getElementTypeOrSelf(x), filling));
}

/// The previous rank's high halo lies on the start of this block, and the next
/// one's low halo on its end.
Value Side::foldHalo(Value gradient) const {
  ImplicitLocOpBuilder &builder = local.builder;
  int64_t size = local.getOwnSize(image, dim), all = size + (2 * (low + high));
  Value exchanged = exchange(gradient, high, low);
  Value sum = padAlong(builder, gradient, dim, -low, -high);
  auto add = [&](int64_t first, int64_t count, int64_t place) {
    if (count == 0)
      return;
    Value piece =
        padAlong(builder, exchanged, dim, -first, first + count - all);
    sum = AddOp::create(
        builder, sum,
        padAlong(builder, piece, dim, place, size - place - count));
  };
  add(0, high, 0);
  add(all - low, low, size - low);
  return sum;
}

void Halos::exchange(Operation *op, LocalOp &local, double filling) const {
  const ShardingRule &rule = local.rule;
  SmallVector<int64_t> pads(window.pads), growth(window.format.size());
  SmallVector<Side> sides;
  for (size_t side : llvm::seq(window.countSides())) {
    int64_t dim = getDim(side);
    if (local.getLayout(images.front()).dims[dim].empty())
      continue;
    pads[2 * side] = pads[(2 * side) + 1] = 0;
    auto [low, high] = getHalo(side);
    if ((growth[dim] = low + high))
      sides.push_back({local, images.front(), dim, low, high});
  }
  if (window.pads != ArrayRef(pads))
    op->setAttr("pads", local.builder.getDenseI64ArrayAttr(pads));
  for (const Side &side : sides)
    if (images.front() < rule.numOperands)
      op->setOperand(images.front(),
                     side.addHalo(op->getOperand(images.front()), filling));
  if (sides.empty() || images.back() != rule.numOperands)
    return;

  ImplicitLocOpBuilder &builder = local.builder;
  if (rule.resultSizes)
    op->setOperand(*rule.resultSizes,
                   builder.createOrFold<AddOp>(
                       op->getOperand(*rule.resultSizes),
                       createSizes(builder, op->getLoc(), growth)));
  Operation *wider = builder.clone(*op);
  if (rule.accumulator)
    wider->eraseOperand(*rule.accumulator);
  Value gradient = wider->getResult(0);
  SmallVector<int64_t> shape(getTensorType(gradient).getShape());
  for (const Side &side : sides)
    shape[side.dim] += growth[side.dim];
  gradient.setType(getTensorType(gradient).clone(shape));
  for (const Side &side : sides)
    gradient = side.foldHalo(gradient);
  if (rule.accumulator)
    gradient =
        AddOp::create(builder, op->getOperand(*rule.accumulator), gradient);
  local.replaceWith(gradient);
}
