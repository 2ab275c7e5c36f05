// Sharding rules of convolution and pooling.

#include "Halos.h"
#include "graph/Dialect/Convolution.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

/// The rule's tensors in the roles of the forward convolution.
struct ConvolutionRoles {
  ConvolutionRoles(const Convolution &op, const ShardingRule &rule) {
    unsigned result = rule.numOperands;
    std::tie(x, w, y) =
        op.pass == Convolution::Forward         ? std::tuple(0U, 1U, result)
        : op.pass == Convolution::ImageGradient ? std::tuple(result, 1U, 0U)
                                                : std::tuple(1U, result, 0U);
    halos = {op.window,
             ImageDims<int64_t>::read(rule.getShape(w), op.window.format).sides,
             {x},
             {y}};
  }

  unsigned x, w, y;
  Halos halos;
};

} // namespace

/// Each factor is summed over if the result lacks it.
static void addChannelFactors(const Convolution &op, ShardingRule &rule,
                              unsigned x, unsigned w, unsigned y) {
  int64_t c = getChannelAxis(op.window.format, std::ssize(rule.getShape(x))),
          groups = op.groups;
  auto add = [&](ArrayRef<ShardingRule::Place> places, unsigned lacking) {
    rule.factors[rule.link(places)].isSummed = lacking == rule.numOperands;
  };
  add({{x, 0}, {y, 0}}, w);
  rule.batch = 0;
  if (groups == 1) {
    add({{x, c}, {w, c}}, y);
    add({{w, 0}, {y, c}}, x);
    return;
  }
  const ShardingRule::Place channels[] = {{x, c}, {w, 0}, {y, c}};
  auto getSize = [&](ShardingRule::Place place) {
    return rule.getShape(place.tensor)[place.dim];
  };
  if (llvm::any_of(channels, [&](auto place) { return getSize(place) < 1; }))
    return;
  rule.append(channels, {.size = groups, .takesPadding = false});
  for (ShardingRule::Place place : channels)
    rule.append(place, {getSize(place) / groups, Factor::Whole});
}

void Convolution::getShardingRule(ShardingRule &rule) const {
  auto [image, filter, output, halos] = ConvolutionRoles(*this, rule);
  addChannelFactors(*this, rule, image, filter, output);
  halos.addFactors(rule);
  if (pass == Forward)
    return;
  rule.resultSizes = 2;
  rule.setAccumulator(3);
}

int64_t Convolution::countLocalGroups(const LocalOp &local) const {
  return groups /
         countParts(
             local.getLayout(ConvolutionRoles(*this, local.rule).w).dims[0]);
}

void Convolution::exchangeHalos(Operation *op, LocalOp &local) const {
  ConvolutionRoles(*this, local.rule).halos.exchange(op, local);
}

template <typename Op>
static Halos getHalos(Op op, ArrayRef<unsigned> images,
                      ArrayRef<unsigned> outputs) {
  return {Window::get(op), SmallVector<int64_t, 3>(op.getKernel()),
          SmallVector<unsigned, 2>(images), SmallVector<unsigned, 2>(outputs)};
}

static Halos getHalos(MaxPoolOp op) { return getHalos(op, 0, 1); }
static Halos getHalos(MaxPoolGradOp op) {
  return getHalos(op, {0, op->getNumOperands()}, {1, 2});
}
static Halos getHalos(AvgPoolOp op) { return getHalos(op, 0, 1); }
static Halos getHalos(AvgPoolGradOp op) { return getHalos(op, 2, 0); }

static void addPoolingFactors(const Halos &halos, ShardingRule &rule) {
  for (int64_t dim : {int64_t(0), getChannelAxis(halos.window.format, 4)}) {
    SmallVector<ShardingRule::Place> places;
    for (unsigned tensor : llvm::seq<unsigned>(rule.tensors.size()))
      if (rule.getShape(tensor).size() == 4)
        places.push_back({tensor, dim});
    rule.link(places);
  }
  rule.batch = 0;
  halos.addFactors(rule);
}

void MaxPoolOp::getShardingRule(ShardingRule &rule) {
  addPoolingFactors(getHalos(*this), rule);
}

void MaxPoolOp::localize(LocalOp &local) {
  getHalos(*this).exchange(*this, local, -INFINITY);
}

void MaxPoolGradOp::getShardingRule(ShardingRule &rule) {
  addPoolingFactors(getHalos(*this), rule);
  rule.setAccumulator(3);
}

void MaxPoolGradOp::localize(LocalOp &local) {
  getHalos(*this).exchange(*this, local, -INFINITY);
}

/// A mean has counted the zeros of a halo past the image's ends. This scales a
/// result, or its gradient, as if it had not.
static Value uncountBorders(const Halos &halos, LocalOp &local, Value y) {
  ImplicitLocOpBuilder &builder = local.builder;
  Type element = getElementTypeOrSelf(y);
  Type wide = element.isF64() ? element : builder.getF32Type();
  auto number = [&](int64_t value) {
    return local.getScalar(builder.getI64Type(), value);
  };
  for (auto [side, taps] : llvm::enumerate(halos.taps)) {
    int64_t dim = halos.getDim(side);
    auto [low, high] = halos.getHalo(side);
    if (low + high == 0 ||
        local.getLayout(halos.outputs.front()).dims[dim].empty())
      continue;
    Value places = local.getIndices(halos.outputs.front(), dim);
    Value first =
        MulOp::create(builder, places, number(halos.window.strides[side]));
    Value end = AddOp::create(builder, first, number(taps - low));
    end = MinimumOp::create(
        builder, end, number(local.rule.getShape(halos.images.front())[dim]));
    first = SubOp::create(builder, first, number(low));
    first = MaximumOp::create(builder, first, number(0));
    Value count = builder.createOrFold<CastOp>(
        Value(SubOp::create(builder, end, first)), wide);
    Value gain = DivOp::create(builder, local.getScalar(wide, taps), count);
    y = MulOp::create(builder, builder.createOrFold<CastOp>(y, wide), gain);
  }
  return builder.createOrFold<CastOp>(y, element);
}

void AvgPoolOp::getShardingRule(ShardingRule &rule) {
  addPoolingFactors(getHalos(*this), rule);
}

void AvgPoolOp::localize(LocalOp &local) {
  Halos halos = getHalos(*this);
  halos.exchange(*this, local);
  if (!getIncludePad())
    local.replaceWith(uncountBorders(
        halos, local, local.builder.clone(**this)->getResult(0)));
}

void AvgPoolGradOp::getShardingRule(ShardingRule &rule) {
  addPoolingFactors(getHalos(*this), rule);
  rule.resultSizes = 1;
}

void AvgPoolGradOp::localize(LocalOp &local) {
  Halos halos = getHalos(*this);
  if (!getIncludePad())
    getDyMutable().assign(uncountBorders(halos, local, getDy()));
  halos.exchange(*this, local);
}
