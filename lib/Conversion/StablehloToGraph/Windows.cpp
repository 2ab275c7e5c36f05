// StableHLO's reduce_window and select_and_scatter.

#include "Site.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::graph::hlo {

/// Up to this, each tap of a window is a slice, and all fuse into one kernel.
constexpr int64_t maxSlicedTaps = 64;
/// Selecting is sequential, so each of its taps takes some ops.
constexpr int64_t maxSelectedTaps = 4096;

namespace {

struct Window {
  Window(Site &site, int64_t rank)
      : sizes(site.getList("window_dimensions", rank, 1, 1)),
        strides(site.getList("window_strides", rank, 1, 1)),
        spreads(site.getList("base_dilations", rank, 1, 1)),
        dilations(site.getList("window_dilations", rank, 1, 1)) {
    std::tie(low, high) = site.getPadding(rank);
  }

  bool hasTapsUpTo(int64_t most) const {
    return llvm::product_of(sizes, 1.0) <= static_cast<double>(most);
  }
  bool isPlainAlong(int64_t axis) const {
    return sizes[axis] == 1 && strides[axis] == 1 && !low[axis] && !high[axis];
  }
  /// The attributes of max_pool, if that has such a window.
  SmallVector<NamedAttribute> describePooling(expr::Expansion &e) const;
  Expr surround(Expr x, Expr value) const {
    return pad(x, value, low, high,
               llvm::map_to_vector(spreads, [](int64_t n) { return n - 1; }));
  }
  /// One tap of every window, by its place in row-major order.
  Expr takeTap(Expr padded, int64_t tap, ArrayRef<int64_t> counts) const;
  /// The taps along a new first axis.
  Expr gatherTaps(Expr padded, ArrayRef<int64_t> counts) const;

  Numbers sizes, strides, spreads, dilations, low, high;
};

} // namespace

SmallVector<NamedAttribute> Window::describePooling(expr::Expansion &e) const {
  if (sizes.size() != 4 || !areAll(spreads, 1) || !areAll(dilations, 1) ||
      !isPlainAlong(0) || (!isPlainAlong(1) && !isPlainAlong(3)))
    return {};
  bool isChannelsLast = isPlainAlong(3);
  Numbers sides = isChannelsLast ? Numbers{1, 2} : Numbers{2, 3}, pads;
  for (int64_t axis : sides)
    for (int64_t count : {low[axis], high[axis]}) {
      if (count < 0 || count >= sizes[axis])
        return {};
      pads.push_back(count);
    }
  return {listAttribute(e, "kernel", pick(sizes, sides)),
          listAttribute(e, "strides", pick(strides, sides)),
          listAttribute(e, "pads", pads),
          {"format",
           e.getBuilder().getStringAttr(isChannelsLast ? "NHWC" : "NCHW")}};
}

Expr Window::takeTap(Expr padded, int64_t tap, ArrayRef<int64_t> counts) const {
  Numbers begin = delinearize(tap, computeStrides(sizes)), end;
  for (auto [axis, first] : llvm::enumerate(begin)) {
    first *= dilations[axis];
    end.push_back(first + (counts[axis] - 1) * strides[axis] + 1);
  }
  return stridedSlice(padded, begin, end, strides);
}

Expr Window::gatherTaps(Expr padded, ArrayRef<int64_t> counts) const {
  expr::Expansion &e = *padded.expansion;
  Numbers taps, places;
  for (int64_t axis : llvm::seq(std::ssize(sizes))) {
    Expr indices =
        countAlong(e, sizes[axis], 0, 2) * e.integer(dilations[axis]) +
        countAlong(e, counts[axis], 1, 2) * e.integer(strides[axis]);
    padded = takeAlong(padded, indices, 2 * axis);
    taps.push_back(2 * axis);
    places.push_back(2 * axis + 1);
  }
  return reshapeTo(permute(padded, join({taps, places})),
                   join({multiplyAll(sizes), counts}));
}

/// Of a window that holds each element and all before it, or else -1.
static int64_t findRunningAxis(const Window &window, ArrayRef<int64_t> shape) {
  Numbers moving =
      llvm::filter_to_vector(llvm::seq(std::ssize(shape)), [&](int64_t axis) {
        return !window.isPlainAlong(axis);
      });
  if (moving.size() != 1 || !areAll(window.spreads, 1) ||
      !areAll(window.dilations, 1) || !areAll(window.strides, 1))
    return -1;
  int64_t axis = moving.front();
  return window.sizes[axis] == shape[axis] &&
                 window.low[axis] == shape[axis] - 1 && window.high[axis] == 0
             ? axis
             : -1;
}

static Results importReduceWindow(Site &site) {
  ArrayRef<Expr> inputs = site.inputs,
                 tensors = inputs.take_front(inputs.size() / 2),
                 initial = inputs.drop_front(tensors.size());
  Expr x = tensors.front();
  Window window(site, x.getRank());
  ArrayRef<int64_t> counts = site.getType().getShape();
  if (!site.require(initial.size() == tensors.size() &&
                        std::ssize(counts) == x.getRank(),
                    "needs an initial value for each tensor, and results of "
                    "their rank"))
    return {};
  auto results = llvm::map_to_vector<3>(
      initial, [&](Expr value) { return broadcastTo(value, counts); });
  if (multiplyAll(counts) == 0)
    return results;
  if (auto pooling = window.describePooling(site.e);
      !pooling.empty() && site.combinesWith(0, "maximum") &&
      matchNumber(initial[0]) == -INFINITY)
    return {site.e.create<MaxPoolOp>(x, pooling)};

  bool isSmall = window.hasTapsUpTo(maxSlicedTaps);
  if (int64_t axis = findRunningAxis(window, x.getShape());
      !isSmall && axis >= 0 && site.combinesWith(0, "add") &&
      matchNumber(initial[0]) == 0 && !x.getElementType().isInteger(1))
    return {site.e.create<CumsumOp>(x, site.e.attribute("axis", axis))};
  Results padded;
  for (auto [tensor, value] : llvm::zip_equal(tensors, initial))
    padded.push_back(window.surround(tensor, value));
  if (!isSmall) {
    if (site.require(window.hasTapsUpTo(Site::maxNumber),
                     "has too large a window"))
      for (Expr &tensor : padded)
        tensor = window.gatherTaps(tensor, counts);
    return site.isSound() ? reduceFirstAxis(site, padded, initial) : Results();
  }
  for (int64_t tap : llvm::seq(multiplyAll(window.sizes))) {
    for (Expr tensor : padded)
      results.push_back(window.takeTap(tensor, tap, counts));
    results = site.applyRegion(0, results, padded.size());
  }
  return results;
}

/// Max pooling's gradient, or null. For the CPU, JAX pads the image itself.
static Expr raisePoolingGradient(Site &site, Window window) {
  Expr x = site.inputs[0];
  Operation *selecting = site.findCombiner(0);
  if (!selecting || !isa<FloatType>(x.getElementType()) ||
      !site.combinesWith(1, "add") || matchNumber(site.inputs[2]) != 0 ||
      !StringRef(site.getText("comparison_direction", selecting))
           .ends_with("GE>"))
    return {};
  Numbers none(x.getRank()), low = none, high = none;
  if (Operation *padding = site.findSource(0, "stablehlo.pad");
      padding && !site.importer.hasFailed && areAll(window.low, 0) &&
      areAll(window.high, 0) &&
      matchNumber(site.read(padding->getOperand(1))) == -INFINITY &&
      areAll(site.getList("interior_padding", padding), 0)) {
    window.low = low = site.getList("edge_padding_low", padding);
    window.high = high = site.getList("edge_padding_high", padding);
    x = site.read(padding->getOperand(0));
  }
  if (low.size() != none.size() || high.size() != none.size())
    return {};
  SmallVector<NamedAttribute> pooling = window.describePooling(site.e);
  if (pooling.empty())
    return {};
  Expr dx = site.e.create<MaxPoolGradOp>(
      {x, site.e.create<MaxPoolOp>(x, pooling), site.inputs[1]}, pooling);
  return pad(dx, dx.constant(0), low, high, none);
}

static Results importSelectAndScatter(Site &site) {
  Expr x = site.inputs[0], source = site.inputs[1], initial = site.inputs[2];
  Window window(site, x.getRank());
  if (Expr dx = raisePoolingGradient(site, window))
    return {dx};
  if (!site.require(source.getRank() == x.getRank() &&
                        window.hasTapsUpTo(maxSelectedTaps),
                    "needs a source of its operand's rank, and a window of at "
                    "most " +
                        Twine(maxSelectedTaps) + " elements"))
    return {};
  int64_t size = multiplyAll(x.getShape()),
          windows = multiplyAll(source.getShape());
  if (windows == 0)
    return {broadcastTo(initial, x.getShape())};
  // The padding has no place, and is never chosen.
  Expr nowhere = site.e.integer(graph::nowhere),
       padded = window.surround(x, initial);
  Expr places = window.surround(
      reshapeTo(countAlong(site.e, size, 0, 1), x.getShape()), nowhere);
  Expr best = window.takeTap(padded, 0, source.getShape()),
       place = window.takeTap(places, 0, source.getShape());
  for (int64_t tap = 1; tap < multiplyAll(window.sizes); ++tap) {
    Expr next = window.takeTap(padded, tap, source.getShape()),
         nextPlace = window.takeTap(places, tap, source.getShape());
    Expr stays = site.e.create<LogicalOrOp>(
        {nextPlace == nowhere,
         (place != nowhere) & site.applyRegion(0, {best, next}, 1).front()});
    best = select(stays, best, next);
    place = select(stays, place, nextPlace);
  }
  return {reshapeTo(scatterRows(site, 1, broadcastTo(initial, {size, 1}),
                                reshapeTo(place, {windows, 1}),
                                reshapeTo(source, {windows, 1, 1}),
                                /*areDistinct=*/false),
                    x.getShape())};
}

void addWindowRules(Rules &rules) {
  rules["stablehlo.reduce_window"] = {importReduceWindow, 2, 1};
  rules["stablehlo.select_and_scatter"] = {importSelectAndScatter, 3, 2};
}

} // namespace mlir::graph::hlo
