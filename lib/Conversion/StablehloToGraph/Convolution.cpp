// StableHLO's convolution, which also spells both gradients of one.
//
// Any convolution can be computed in the forward form, so the choice of a
// gradient's op decides only speed, and what the passes can do with it.

#include "Site.h"
#include "graph/Dialect/VolumeOps.h"

namespace mlir::graph::hlo {
namespace {

/// Works on images [batch, sides..., channel] and filters [filter, sides...,
/// channel], with two or three sides.
class Convolution {
public:
  explicit Convolution(Site &site) : site(site), e(site.e) {}

  Results import();

private:
  bool readAttributes();
  Expr arrange(Expr x, unsigned operand) const;
  Numbers getSides(Expr x) const {
    return Numbers(x.getShape().drop_front().drop_back());
  }
  Numbers listSideAxes() const {
    return llvm::to_vector(llvm::seq<int64_t>(1, std::ssize(sides) + 1));
  }
  Expr swapEnds(Expr x) const {
    return permute(x, join({x.getRank() - 1, listSideAxes(), 0}));
  }
  Expr padSides(Expr x, ArrayRef<int64_t> before, ArrayRef<int64_t> after,
                ArrayRef<int64_t> between) const {
    return pad(x, x.constant(0), join({0, before, 0}), join({0, after, 0}),
               join({0, between, 0}));
  }
  Expr cropNegativePads(Expr x, Numbers &before, Numbers &after) const;

  template <typename Flat, typename Volume>
  Expr create(ArrayRef<Expr> operands, ArrayRef<int64_t> steps,
              ArrayRef<int64_t> before, ArrayRef<int64_t> after,
              ArrayRef<int64_t> gaps, int64_t groups);
  Expr asForward(Expr x, Expr w);
  Expr asInputGradient(Expr dy, Expr reversed);
  Expr asFilterGradient(Expr x, Expr dy);

  Site &site;
  expr::Expansion &e;
  /// The axes of the operands and of the result, in the order above.
  Numbers orders[3];
  Numbers sides, strides, low, high, spreads, dilations, reversed;
  int64_t featureGroups = 1, batchGroups = 1;
  Type element;
};

} // namespace

/// Of a list such as "[b, 0, 1, f]".
static Numbers readOrder(StringRef text, StringRef ends, int64_t rank) {
  SmallVector<StringRef> names;
  text.split('[').second.split(']').first.split(names, ',');
  Numbers order(rank, -1);
  for (auto [axis, spaced] : llvm::enumerate(names)) {
    StringRef name = spaced.trim();
    int64_t place = name == ends.take_front() ? 0 : rank - 1;
    if (!name.getAsInteger(10, place))
      ++place;
    if (place >= 0 && place < rank && std::ssize(names) == rank)
      order[place] = static_cast<int64_t>(axis);
  }
  return order;
}

bool Convolution::readAttributes() {
  int64_t rank = site.inputs[0].getRank(), count = rank - 2;
  element = site.getType().getElementType();
  if (!site.require(count >= 0 && count <= 3 &&
                        site.inputs[1].getRank() == rank &&
                        site.getType().getRank() == rank,
                    "is imported with up to three spatial dimensions"))
    return false;
  if (!isa<FloatType>(element)) {
    // These sum exactly in f64.
    for (Expr x : site.inputs)
      site.require(x.getElementType().isInteger(8) ||
                       x.getElementType().isInteger(16),
                   "is imported only for floats, and integers of 8 or 16 bits");
    element = e.getBuilder().getF64Type();
  }
  std::string text = site.getText("dimension_numbers");
  StringRef rest = text;
  for (auto [order, ends] :
       llvm::zip_equal(orders, std::array{"bf", "oi", "bf"})) {
    order = readOrder(rest, ends, rank);
    rest = rest.split(']').second;
    site.require(
        !llvm::is_contained(order, -1),
        "needs dimension_numbers such as [b, 0, f]x[0, i, o]->[b, 0, f]");
  }
  if (!site.isSound())
    return false;
  for (unsigned number : {0, 1})
    if (Type own = site.inputs[number].getElementType();
        isa<FloatType>(own) &&
        own.getIntOrFloatBitWidth() > element.getIntOrFloatBitWidth())
      element = own;
  // Missing sides come first, with a size of 1.
  int64_t missing = std::max<int64_t>(2 - count, 0);
  auto complete = [&](ArrayRef<int64_t> given, int64_t neutral) {
    return join({Numbers(missing, neutral), given});
  };
  Numbers result = pick(site.getType().getShape(), orders[2]);
  sides = complete(ArrayRef(result).slice(1, count), 1);
  strides = complete(site.getList("window_strides", count, 1, 1), 1);
  spreads = complete(site.getList("lhs_dilation", count, 1, 1), 1);
  dilations = complete(site.getList("rhs_dilation", count, 1, 1), 1);
  std::tie(low, high) = site.getPadding(count);
  low = complete(low, 0);
  high = complete(high, 0);
  reversed = site.getList("window_reversal", count, 0);
  featureGroups = site.getNumber("feature_group_count", 1, 1, Site::maxNumber);
  batchGroups = site.getNumber("batch_group_count", 1, 1, Site::maxNumber);
  return site.require(featureGroups == 1 || batchGroups == 1,
                      "cannot have groups of both features and the batch");
}

Expr Convolution::arrange(Expr x, unsigned operand) const {
  x = permute(convertElements(x, site.isUnsigned(operand), element),
              orders[operand]);
  Numbers shape(x.getShape());
  shape.insert(shape.begin() + 1, sides.size() + 2 - shape.size(), 1);
  return reshapeTo(x, shape);
}

Expr Convolution::cropNegativePads(Expr x, Numbers &before,
                                   Numbers &after) const {
  // A crop may reach into the other side's pad, which must then be there.
  for (auto [size, first, last] : llvm::zip_equal(getSides(x), before, after))
    if (size + std::min<int64_t>(first, 0) + std::min<int64_t>(last, 0) <= 0) {
      Numbers none(sides.size());
      return padSides(x, std::exchange(before, none),
                      std::exchange(after, none), none);
    }
  auto takeNegative = [](Numbers &counts) {
    return llvm::map_to_vector(counts, [](int64_t &count) {
      return count < 0 ? std::exchange(count, 0) : 0;
    });
  };
  return padSides(x, takeNegative(before), takeNegative(after),
                  Numbers(sides.size()));
}

template <typename Flat, typename Volume>
Expr Convolution::create(ArrayRef<Expr> operands, ArrayRef<int64_t> steps,
                         ArrayRef<int64_t> before, ArrayRef<int64_t> after,
                         ArrayRef<int64_t> gaps, int64_t groups) {
  Numbers pads;
  for (auto [first, last] : llvm::zip_equal(before, after))
    pads.append({first, last});
  bool isFlat = sides.size() == 2;
  NamedAttribute attributes[] = {
      listAttribute(e, "strides", steps),
      listAttribute(e, "pads", pads),
      listAttribute(e, "dilations", gaps),
      e.attribute("groups", groups),
      {"format", e.getBuilder().getStringAttr(isFlat ? "NHWC" : "NDHWC")}};
  return isFlat ? e.create<Flat>(operands, attributes)
                : e.create<Volume>(operands, attributes);
}

Expr Convolution::asForward(Expr x, Expr w) {
  x = cropNegativePads(x, low, high);
  return create<Conv2DOp, Conv3DOp>({x, w}, strides, low, high, dilations,
                                    featureGroups);
}

/// The forward op's trailing pad, for its windows to be `count`. Less than a
/// stride at the image's end is left over by itself.
static int64_t findTrailingPad(int64_t image, int64_t before, int64_t count,
                               int64_t stride, int64_t span) {
  int64_t after = stride * (count - 1) + span - image - before;
  return after < 0 && after > -stride ? 0 : after;
}

/// Null if the forward op would need a negative pad.
Expr Convolution::asInputGradient(Expr dy, Expr reversed) {
  Numbers before, after, taps = getSides(reversed);
  for (auto [side, count] : llvm::enumerate(getSides(dy))) {
    int64_t span = dilations[side] * (taps[side] - 1) + 1;
    before.push_back(span - 1 - low[side]);
    after.push_back(
        findTrailingPad(sides[side], before[side], count, spreads[side], span));
    if (before[side] < 0 || after[side] < 0)
      return {};
  }
  // Within each group, filters and channels change places.
  int64_t channels = reversed.getShape().front(),
          filters = reversed.getShape().back(), own = channels / featureGroups;
  Expr w =
      featureGroups == 1
          ? swapEnds(reversed)
          : reshapeTo(permute(reshapeTo(reversed, {featureGroups, own,
                                                   multiplyAll(taps), filters}),
                              {0, 3, 2, 1}),
                      join({featureGroups * filters, taps, own}));
  return create<Conv2DBackpropInputOp, Conv3DBackpropInputOp>(
      {dy, w, list(e, join({dy.getShape().front(), sides, channels}))}, spreads,
      before, after, dilations, featureGroups);
}

/// Both come with the forward op's batch as their channels.
Expr Convolution::asFilterGradient(Expr x, Expr dy) {
  Numbers image = getSides(x), after;
  for (auto [side, count] : llvm::enumerate(getSides(dy)))
    after.push_back(findTrailingPad(image[side], low[side], count,
                                    dilations[side],
                                    strides[side] * (sides[side] - 1) + 1));
  Numbers sizes =
      join({dy.getShape().front(), sides, x.getShape().front() / batchGroups});
  x = cropNegativePads(swapEnds(x), low, after);
  return swapEnds(create<Conv2DBackpropFilterOp, Conv3DBackpropFilterOp>(
      {swapEnds(dy), x, list(e, sizes)}, dilations, low, after, strides,
      batchGroups));
}

Results Convolution::import() {
  if (!readAttributes())
    return {};
  RankedTensorType type = site.getType();
  if (llvm::any_of(site.inputs,
                   [](Expr x) { return !multiplyAll(x.getShape()); }) ||
      type.getNumElements() == 0)
    return {
        broadcastTo(convertElements(e.integer(0), false, type.getElementType()),
                    type.getShape())};
  Numbers spatial(ArrayRef(orders[1]).drop_front().drop_back()), flipped;
  for (auto [axis, isReversed] : llvm::zip_equal(spatial, reversed))
    if (isReversed)
      flipped.push_back(axis);
  Expr given = reverse(site.inputs[1], flipped), unreversed = {};
  if (Operation *source = site.findSource(1, "stablehlo.reverse");
      source && flipped.empty() &&
      std::ranges::is_permutation(site.getList("dimensions", source), spatial))
    unreversed = site.read(source->getOperand(0));

  Expr x = arrange(site.inputs[0], 0), y = {};
  if ((unreversed || !areAll(spreads, 1)) && areAll(strides, 1) &&
      batchGroups == 1 && site.isSound())
    y = asInputGradient(
        x, arrange(unreversed ? unreversed : reverse(given, spatial), 1));
  if (!y) {
    Numbers none(sides.size());
    x = padSides(x, none, none,
                 llvm::map_to_vector(spreads, [](int64_t n) { return n - 1; }));
    Expr w = arrange(given, 1);
    if (!site.isSound())
      return {};
    bool isChannelFirst = orders[0].back() < orders[0].front();
    y = batchGroups > 1 || (isChannelFirst && featureGroups == 1)
            ? asFilterGradient(x, w)
            : asForward(x, w);
  }
  y = reshapeTo(y, pick(type.getShape(), orders[2]));
  if (!isa<FloatType>(type.getElementType()))
    y = y.to(e.getIndexType());
  return {
      convertElements(unpermute(y, orders[2]), false, type.getElementType())};
}

void addConvolutionRules(Rules &rules) {
  rules["stablehlo.convolution"] = {
      [](Site &site) { return Convolution(site).import(); }, 2};
}

} // namespace mlir::graph::hlo
