// Lowers batch norm to two passes over the image, forward and backward alike:
// one for the sums, and one that also applies the residual add and the ReLU.

#include "Lowerings.h"
#include "graph/Dialect/GraphOps.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

struct Channels {
  template <typename Op>
  Channels(Op op, Emitter &emit)
      : emit(emit), image(emit.getShape(op.getX())),
        axis(getChannelAxis(op.getFormat(), image.size())),
        statisticType(op.getScale().getType().getElementType()),
        sumType(emit.getSumType(statisticType)) {
    for (auto [dim, size] : llvm::enumerate(image))
      if (static_cast<int64_t>(dim) != axis) {
        otherAxes.push_back(dim);
        otherSizes.push_back(size);
      }
  }

  Read perChannel(Value tensor) const { return Read(tensor, axis); }
  /// The elements of one channel, or 1 if there are none: a NaN among the
  /// statistics would reach the scale's gradient.
  Scalar getCount() const {
    Scalar count = emit.countElements(otherSizes).to(sumType);
    return max(count, count.like(1));
  }

  /// `count` sums for each channel.
  Tensors sum(unsigned count, ArrayRef<Read> reads, Emitter::Body body) const {
    return emit.reduce(image, otherAxes, Emitter::Combiner::Sum, sumType, count,
                       reads, body);
  }

  /// `results` numbers for each channel, from operands in the sums' type.
  Tensors map(unsigned results, ArrayRef<Read> reads,
              Emitter::Body body) const {
    return emit.map(image[axis], SmallVector<Type>(results, statisticType),
                    reads, [&](ArrayRef<Scalar> in) {
                      return body(llvm::map_to_vector(
                          in, [&](Scalar value) { return value.to(sumType); }));
                    });
  }

  Emitter &emit;
  Extents image;
  int64_t axis;
  Type statisticType, sumType;
  SmallVector<int64_t> otherAxes;
  Extents otherSizes;
};

} // namespace

/// The sum in each channel over a part of the batch, and which part that is.
static std::pair<Value, int64_t> sumSample(Value x, const Channels &channels) {
  Extents shape = channels.image;
  int64_t parts = shape.front().isStatic() && channels.axis != 0 ? 16 : 1;
  while (parts > 1 && shape.front().number % parts != 0)
    --parts;
  Read read(x);
  if (parts > 1) {
    shape.front() = shape.front().number / parts;
    Extents cut = shape;
    cut.insert(cut.begin(), parts);
    read = {channels.emit.reshape(x, cut),
            llvm::to_vector(llvm::seq(Read::first, std::ssize(shape)))};
  }
  return {
      channels.emit.reduce(shape, channels.otherAxes, Emitter::Combiner::Sum,
                           channels.sumType, 1, read,
                           [](ArrayRef<Scalar> in) { return Scalars(in); })[0],
      parts};
}

/// The number in each channel from which distances are summed, so that a large
/// mean does not cancel in the variance. Any element is near enough if the sums
/// are wider than the statistics: even an outlier costs only as many digits as
/// the count has. Otherwise it takes the mean of a 16th of the elements, which
/// on any data lies within 4 deviations of the mean of all.
static Value chooseOrigin(Value x, const Channels &channels) {
  Emitter &emit = channels.emit;
  Tensors total;
  int64_t parts = 1;
  if (channels.sumType == channels.statisticType)
    std::tie(total.emplace_back(), parts) = sumSample(x, channels);
  auto choose = [&](ArrayRef<Scalar> in) {
    Scalars first(channels.image.size(), emit.index(0));
    first[channels.axis] = emit.getPosition(1)[0];
    Scalar origin = in.empty() ? emit.loadIfAny(x, first, 0)
                               : in[0] / (channels.getCount() / parts);
    // From an infinite origin, an infinite mean would come out as NaN.
    Scalar isFinite = (origin - origin).compare("eq", origin.like(0));
    return Scalars{select(isFinite, origin, origin.like(0))};
  };
  return channels.map(1, SmallVector<Read>(total.begin(), total.end()), choose)
      .front();
}

static Scalar normalize(Scalar x, Scalar mean, Scalar factor, Scalar bias) {
  return (x - mean) * factor + bias;
}

template <typename Op>
static Tensors lowerForward(Op op, Value z, bool hasRelu, Emitter &emit) {
  Channels channels(op, emit);
  Value origin = chooseOrigin(op.getX(), channels);
  Tensors sums = channels.sum(2, {Read(op.getX()), channels.perChannel(origin)},
                              [&](ArrayRef<Scalar> in) {
                                Scalar distance = in[0].to(channels.sumType) -
                                                  in[1].to(channels.sumType);
                                return Scalars{distance, distance * distance};
                              });

  double momentum = op.getMomentum().convertToDouble();
  Tensors statistics = channels.map(
      5,
      {sums[0], sums[1], origin, op.getScale(), op.getRunningMean(),
       op.getRunningVariance()},
      [&](ArrayRef<Scalar> in) {
        Scalar count = channels.getCount();
        Scalar offset = in[0] / count, mean = in[2] + offset;
        Scalar variance = max(in[1] / count - offset * offset, mean.like(0));
        Scalar invStd =
            mean.like(1) / (variance + op.getEpsilon().convertToDouble())
                               .template apply<math::SqrtOp>();
        Scalar unbiased = variance * count / max(count - 1, count.like(1));
        return Scalars{mean, invStd, in[4] * (1 - momentum) + mean * momentum,
                       in[5] * (1 - momentum) + unbiased * momentum,
                       in[3] * invStd};
      });

  SmallVector<Read> reads{op.getX(), channels.perChannel(statistics[0]),
                          channels.perChannel(statistics.pop_back_val()),
                          channels.perChannel(op.getBias())};
  if (z)
    reads.push_back(z);
  statistics.insert(statistics.begin(),
                    emit.map(op.getX(), reads, [&](ArrayRef<Scalar> in) {
                      Scalar y = normalize(in[0], in[1], in[2], in[3]);
                      y = z ? y + in[4] : y;
                      return hasRelu ? relu(y) : y;
                    }));
  return statistics;
}

/// The forward op's bias, if with it the gradient can compute `y` again to the
/// last bit, and so need not read it.
template <typename Op>
static Value findBias(Op op, Value y, const Channels &channels) {
  auto forward = y.getDefiningOp<BatchNormWithAddAndActivationOp>();
  bool matches = forward && !forward.getZ() && forward.getX() == op.getX() &&
                 forward.getScale() == op.getScale() &&
                 forward.getMean() == op.getMean() &&
                 forward.getInvStd() == op.getInvStd() &&
                 forward.getFormat() == op.getFormat() &&
                 channels.sumType == channels.statisticType;
  return matches ? forward.getBias() : Value();
}

/// `y` is the output of the forward op's ReLU, or null.
template <typename Op>
static Tensors lowerBackward(Op op, Value y, bool needsDz, Emitter &emit) {
  Channels channels(op, emit);
  Type element = op.getX().getType().getElementType();
  auto createDz = [&] {
    return emit.map(op.getX(), {op.getDy(), y},
                    [](ArrayRef<Scalar> in) { return reluGrad(in[0], in[1]); });
  };
  // If the first pass stores dz, the second reads it in place of dy and y.
  Value earlyDz = needsDz && emit.getStyle().storesTerms ? createDz() : Value();
  Value bias = y && !earlyDz ? findBias(op, y, channels) : Value();
  SmallVector<Read> reads{earlyDz ? earlyDz : op.getDy(), op.getX(),
                          channels.perChannel(op.getMean())};
  if (bias)
    for (Value vector : {Value(op.getScale()), Value(op.getInvStd()), bias})
      reads.push_back(channels.perChannel(vector));
  else if (y && !earlyDz)
    reads.push_back(y);
  auto getDz = [&](ArrayRef<Scalar> in) {
    if (!bias)
      return y && !earlyDz ? reluGrad(in[0], in[3]) : in[0];
    Scalar again = normalize(in[1], in[2], in[3] * in[4], in[5]).to(element);
    return reluGrad(in[0], emit.widen(again.get()));
  };
  Tensors sums = channels.sum(2, reads, [&](ArrayRef<Scalar> in) {
    Scalar dz = getDz(in);
    return Scalars{dz, dz * (in[1] - in[2])};
  });

  Tensors factors =
      channels.map(5, {sums[0], sums[1], op.getScale(), op.getInvStd()},
                   [&](ArrayRef<Scalar> in) {
                     Scalar count = channels.getCount(), dscale = in[1] * in[3];
                     return Scalars{dscale, in[0], in[0] / count,
                                    dscale * in[3] / count, in[2] * in[3]};
                   });

  // A rank of a split batch wants only the sums. Alone, dz can fuse into its
  // reader, and it stands in for dx.
  if (needsDz && op.getDx().use_empty()) {
    Value dz = earlyDz ? earlyDz : createDz();
    return {dz, factors[0], factors[1], dz};
  }
  needsDz &= !earlyDz;
  for (Value factor : ArrayRef(factors).take_back(3))
    reads.push_back(channels.perChannel(factor));
  Tensors images =
      emit.map(channels.image, SmallVector<Type>(1 + needsDz, element), reads,
               [&](ArrayRef<Scalar> in) {
                 ArrayRef<Scalar> factor = in.take_back(3);
                 Scalar dz = getDz(in);
                 Scalar dx =
                     (dz - factor[0] - (in[1] - in[2]) * factor[1]) * factor[2];
                 return needsDz ? Scalars{dx, dz} : Scalars{dx};
               });
  Tensors results{images.front(), factors[0], factors[1]};
  // An unused dz has no tensor; any of its type stands in.
  if (y)
    results.push_back(earlyDz ? earlyDz : images.back());
  return results;
}

void graph::addNormalizationLowerings(MLIRContext &context) {
  addLowering<BatchNormOp>(context, [](auto op, Emitter &emit) {
    return lowerForward(op, {}, false, emit);
  });
  addLowering<BatchNormWithAddAndActivationOp>(
      context, [](auto op, Emitter &emit) {
        return lowerForward(op, op.getZ(), true, emit);
      });
  addLowering<BatchNormGradOp>(context, [](auto op, Emitter &emit) {
    return lowerBackward(op, {}, false, emit);
  });
  addLowering<BatchNormGradWithAddAndActivationOp>(
      context, [](auto op, Emitter &emit) {
        return lowerBackward(op, op.getY(), !op.getDz().use_empty(), emit);
      });
}
