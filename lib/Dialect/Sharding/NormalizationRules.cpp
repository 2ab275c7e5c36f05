// Batch normalization over a split batch, with the whole batch's statistics or
// each rank's own.

#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Sharding/ShardingRule.h"
#include "graph/Dialect/Sizes.h"

using namespace mlir;
using namespace mlir::graph;

static void addBatchNormFactors(StringRef format, ShardingRule &rule) {
  int64_t rank = rule.getShape(0).size();
  for (int64_t dim : llvm::seq(rank)) {
    SmallVector<ShardingRule::Place> places;
    for (unsigned tensor : llvm::seq<unsigned>(rule.tensors.size())) {
      if (rule.getShape(tensor).size() > 1)
        places.push_back({tensor, dim});
      else if (dim == getChannelAxis(format, rank))
        places.push_back({tensor, 0});
    }
    rule.link(places);
  }
  rule.batch = 0;
  rule.takesStatistics = true;
}

namespace {

/// Arithmetic on images and per-channel vectors in the statistics' type.
class Statistics {
public:
  Statistics(LocalOp &local, Value x, Value scale, StringRef format)
      : local(local), builder(local.builder), image(getTensorType(x)),
        element(getTensorType(scale).getElementType()),
        channelAxis(getChannelAxis(format, image.getRank())) {
    for (auto [dim, split] : llvm::enumerate(local.getOperandLayout(0).dims)) {
      if (std::cmp_equal(dim, channelAxis))
        continue;
      dims.push_back(dim);
      bool isApart = dim == 0 && local.hasOwnStatistics();
      llvm::append_range(isApart ? apart : axes, split);
    }
  }

  bool isPadded() const {
    return llvm::any_of(dims,
                        [&](int64_t dim) { return local.getPadding(0, dim); });
  }
  /// Whether the op measures the right elements as it is.
  bool isPlain() const { return axes.empty() && !isPadded(); }
  bool hasRanksApart() const { return !apart.empty(); }

  template <typename Op, typename... Operands>
  Value make(Operands... operands) {
    return Op::create(builder, Value(operands)...);
  }
  Value number(double value) { return local.getScalar(element, value); }
  Value widen(Value x) { return builder.createOrFold<CastOp>(x, element); }
  Value narrow(Value x) {
    return builder.createOrFold<CastOp>(x, image.getElementType());
  }
  /// Shapes a vector so that it broadcasts over the channels.
  Value spread(Value vector) {
    return local.appendUnitDims(vector, image.getRank() - channelAxis - 1);
  }
  Value sumRanks(Value x) { return local.allReduce(x, axes); }
  Value countRanks() { return number(static_cast<double>(countParts(axes))); }
  /// How many elements a channel has on each rank.
  Value countHere(Value x) {
    return builder.createOrFold<CastOp>(local.countElements(x, dims), element);
  }
  /// How many it has on all the ranks that measure together, without padding.
  Value countAll(Value x) {
    Value count = make<MulOp>(countHere(x), countRanks());
    for (int64_t dim : dims) {
      if (local.getPadding(0, dim) == 0)
        continue;
      auto size = static_cast<double>(local.rule.getShape(0)[dim]);
      auto room = static_cast<double>(local.getOwnSize(0, dim));
      Value filled = number(size / static_cast<double>(countParts(
                                       local.getOperandLayout(0).dims[dim])));
      if (dim == 0 && hasRanksApart())
        filled = ReduceSumOp::create(
            builder, widen(local.isFilled(0, 0)),
            llvm::to_vector(llvm::seq(image.getRank())), /*keep_dims=*/false);
      count = make<MulOp>(make<DivOp>(count, number(room)), filled);
    }
    return count;
  }
  Value atLeastOne(Value count) { return make<MaximumOp>(count, number(1)); }

  /// This rank's mean, and its sum of squared distances from that. A batch norm
  /// finds both in one pass over the image, whatever the mean.
  template <typename Op>
  std::pair<Value, Value> measureHere(Op op) {
    Value scale = op.getScale();
    Value zeros = builder.createOrFold<BroadcastToOp>(
        scale.getType(), number(0), builder.createOrFold<ShapeOp>(scale));
    auto own = BatchNormOp::create(
        builder, op->getResultTypes(),
        ValueRange{op.getX(), scale, op.getBias(), zeros, zeros});
    own.setEpsilonAttr(op.getEpsilonAttr());
    own.setFormatAttr(op.getFormatAttr());
    own.setMomentumAttr(builder.getF64FloatAttr(1));
    // A library's unbiased variance of one element may be NaN.
    Value others = make<SubOp>(countHere(op.getX()), number(1));
    Value hasOthers = CompareOp::create(builder, "gt", others, number(0));
    return {own.getMean(),
            make<SelectOp>(hasOthers,
                           make<MulOp>(own.getNewRunningVariance(), others),
                           zeros)};
  }

  /// As `measureHere`, for all that measure together. The variance takes a
  /// second round, since a sum of squares would cancel.
  template <typename Op>
  std::pair<Value, Value> measure(Op op, Value count) {
    if (isPadded()) {
      Value x = widen(op.getX());
      Value mean = make<DivOp>(sumFilled(x), atLeastOne(count));
      Value centered = make<SubOp>(x, spread(mean));
      return {mean, sumFilled(make<MulOp>(centered, centered))};
    }
    auto [ownMean, ownSquares] = measureHere(op);
    Value mean = make<DivOp>(sumRanks(ownMean), countRanks());
    Value offset = make<SubOp>(ownMean, mean);
    Value shift =
        make<MulOp>(make<MulOp>(offset, offset), countHere(op.getX()));
    return {mean, sumRanks(make<AddOp>(ownSquares, shift))};
  }

  std::pair<Value, Value> sumRanks(Value a, Value b) {
    return sumBoth(a, b, axes);
  }
  std::pair<Value, Value> sumRanksApart(Value a, Value b) {
    return sumBoth(a, b, apart);
  }

private:
  Value sumFilled(Value x) {
    for (int64_t dim : dims)
      x = local.fillPadding(x, 0, dim, 0);
    return sumRanks(ReduceSumOp::create(builder, x, dims, /*keep_dims=*/false));
  }

  /// Sums two vectors over ranks, in one collective where it can.
  std::pair<Value, Value> sumBoth(Value a, Value b, ArrayRef<MeshAxis> along) {
    int64_t size = image.getDimSize(channelAxis);
    if (ShapedType::isDynamic(size) || along.empty())
      return {local.allReduce(a, along), local.allReduce(b, along)};
    Value both = local.allReduce(
        ConcatOp::create(builder, RankedTensorType::get(2 * size, element),
                         ValueRange{a, b}, /*axis=*/0),
        along);
    Value step = createSizes(builder, builder.getLoc(), 1);
    auto take = [&](int64_t first) {
      Value begin = createSizes(builder, builder.getLoc(), first);
      Value end = createSizes(builder, builder.getLoc(), first + size);
      return make<StridedSliceOp>(both, begin, end, step);
    };
    return {take(0), take(size)};
  }

  LocalOp &local;
  ImplicitLocOpBuilder &builder;
  RankedTensorType image;
  Type element;
  int64_t channelAxis;
  SmallVector<int64_t> dims;
  /// Those along which ranks measure together, and each by itself.
  MeshAxes axes, apart;
};

} // namespace

template <typename Op>
static void localizeForward(Op op, LocalOp &local, Value z, bool activates) {
  Statistics s(local, op.getX(), op.getScale(), op.getFormat());
  if (s.isPlain())
    return;
  Value count = s.countAll(op.getX());
  auto [mean, squares] = s.measure(op, count);
  Value variance = s.make<DivOp>(squares, s.atLeastOne(count));
  Value invStd = s.make<RsqrtOp>(
      s.make<AddOp>(variance, s.number(op.getEpsilon().convertToDouble())));
  Value centered = s.make<SubOp>(s.widen(op.getX()), s.spread(mean));
  Value y =
      s.make<MulOp>(centered, s.spread(s.make<MulOp>(invStd, op.getScale())));
  y = s.make<AddOp>(y, s.spread(op.getBias()));
  if (z)
    y = s.make<AddOp>(y, s.widen(z));
  if (activates)
    y = s.make<ReluOp>(y);

  double momentum = op.getMomentum().convertToDouble();
  auto blend = [&](Value running, Value batch) {
    Value kept = s.make<MulOp>(running, s.number(1 - momentum));
    return s.make<AddOp>(kept, s.make<MulOp>(batch, s.number(momentum)));
  };
  Value unbiased =
      s.make<DivOp>(squares, s.atLeastOne(s.make<SubOp>(count, s.number(1))));
  local.replaceWith({s.narrow(y), mean, invStd,
                     blend(op.getRunningMean(), mean),
                     blend(op.getRunningVariance(), unbiased)});
}

template <typename Op>
static void localizeBackward(Op op, LocalOp &local, Value y) {
  Statistics s(local, op.getX(), op.getScale(), op.getFormat());
  if (s.isPlain()) {
    if (!s.hasRanksApart())
      return;
    SmallVector<Value> results(local.builder.clone(*op)->getResults());
    std::tie(results[1], results[2]) = s.sumRanksApart(results[1], results[2]);
    return local.replaceWith(results);
  }
  Value dz = y ? s.make<ReluGradOp>(op.getDy(), y) : op.getDy();
  // With the whole batch's statistics, its sums are this rank's share.
  auto own =
      BatchNormGradOp::create(local.builder, dz, op.getX(), op.getScale(),
                              op.getMean(), op.getInvStd(), op.getFormat());
  auto [dscale, dbias] = s.sumRanks(own.getDscale(), own.getDbias());
  Value count = s.atLeastOne(s.countAll(op.getX()));
  // Not x - mean, which CSE would keep from the forward pass beside x.
  Value below = s.make<SubOp>(s.spread(op.getMean()), s.widen(op.getX()));
  Value slope = s.make<MulOp>(s.make<DivOp>(dscale, count), op.getInvStd());
  Value dx = s.make<SubOp>(s.widen(dz), s.spread(s.make<DivOp>(dbias, count)));
  dx = s.make<AddOp>(dx, s.make<MulOp>(below, s.spread(slope)));
  dx =
      s.make<MulOp>(dx, s.spread(s.make<MulOp>(op.getScale(), op.getInvStd())));
  std::tie(dscale, dbias) = s.sumRanksApart(dscale, dbias);
  SmallVector<Value> results{s.narrow(dx), dscale, dbias};
  if (y)
    results.push_back(dz);
  local.replaceWith(results);
}

void BatchNormOp::getShardingRule(ShardingRule &rule) {
  addBatchNormFactors(getFormat(), rule);
}

void BatchNormOp::localize(LocalOp &local) {
  localizeForward(*this, local, /*z=*/{}, /*activates=*/false);
}

void BatchNormWithAddAndActivationOp::getShardingRule(ShardingRule &rule) {
  addBatchNormFactors(getFormat(), rule);
}

void BatchNormWithAddAndActivationOp::localize(LocalOp &local) {
  localizeForward(*this, local, getZ(), /*activates=*/true);
}

void BatchNormGradOp::getShardingRule(ShardingRule &rule) {
  addBatchNormFactors(getFormat(), rule);
}

void BatchNormGradOp::localize(LocalOp &local) {
  localizeBackward(*this, local, /*y=*/{});
}

void BatchNormGradWithAddAndActivationOp::getShardingRule(ShardingRule &rule) {
  addBatchNormFactors(getFormat(), rule);
}

void BatchNormGradWithAddAndActivationOp::localize(LocalOp &local) {
  localizeBackward(*this, local, getY());
}
