// Raises linalg's convolutions of one or two dimensions, in any layout.
//
// linalg has no transposed convolution. It is a convolution of stride 1 whose
// filter is reversed, and whose image has zeros around and between its pixels.

#include "Raiser.h"
#include "Sources.h"
#include "graph/Dialect/Window.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

using Dims = SmallVector<int64_t, 2>;

/// One spatial axis: the image is read at stride * pixel + dilation * tap.
struct Slide {
  int64_t imageDim, filterDim, resultDim, stride, dilation;
};

/// What each dimension of the three tensors is for.
struct WindowedProduct {
  static std::optional<WindowedProduct> match(ArrayRef<AffineMap> maps);

  struct {
    Dims batch, groups, channels;
  } image, result;
  struct {
    Dims groups, outputs, inputs;
  } filter;
  SmallVector<Slide, 2> slides;
};

/// The attributes of a graph op, for its height and width.
struct Placement {
  SmallVector<int64_t> strides{1, 1}, dilations{1, 1}, pads{0, 0, 0, 0};
};

} // namespace

/// Reads `loop` or `loop * factor`.
static std::pair<AffineExpr, int64_t> splitFactor(AffineExpr term) {
  auto product = dyn_cast<AffineBinaryOpExpr>(term);
  if (product && product.getKind() == AffineExprKind::Mul)
    if (auto factor = dyn_cast<AffineConstantExpr>(product.getRHS()))
      return {product.getLHS(), factor.getValue()};
  return {term, 1};
}

static std::optional<Slide> matchSlide(ArrayRef<AffineMap> maps, int64_t dim) {
  auto sum = dyn_cast<AffineBinaryOpExpr>(maps[0].getResult(dim));
  if (!sum || sum.getKind() != AffineExprKind::Add)
    return std::nullopt;
  auto pixel = splitFactor(sum.getLHS()), tap = splitFactor(sum.getRHS());
  if (maps[1].getResultPosition(pixel.first))
    std::swap(pixel, tap);
  auto inResult = maps[2].getResultPosition(pixel.first),
       inFilter = maps[1].getResultPosition(tap.first);
  if (!inResult || !inFilter || std::min(pixel.second, tap.second) < 1 ||
      std::max(pixel.second, tap.second) > INT32_MAX)
    return std::nullopt;
  return Slide{dim, *inFilter, *inResult, pixel.second, tap.second};
}

std::optional<WindowedProduct>
WindowedProduct::match(ArrayRef<AffineMap> maps) {
  if (!maps[1].isProjectedPermutation() || !maps[2].isProjectedPermutation())
    return std::nullopt;
  WindowedProduct found;
  for (auto [dim, index] : llvm::enumerate(maps[0].getResults())) {
    auto inFilter = maps[1].getResultPosition(index),
         inResult = maps[2].getResultPosition(index);
    if (inFilter && inResult) {
      found.image.groups.push_back(dim);
      found.filter.groups.push_back(*inFilter);
      found.result.groups.push_back(*inResult);
    } else if (inFilter) {
      found.image.channels.push_back(dim);
      found.filter.inputs.push_back(*inFilter);
    } else if (inResult) {
      found.image.batch.push_back(dim);
      found.result.batch.push_back(*inResult);
    } else if (std::optional<Slide> slide = matchSlide(maps, dim)) {
      found.slides.push_back(*slide);
    } else {
      return std::nullopt;
    }
  }
  for (auto [dim, index] : llvm::enumerate(maps[1].getResults()))
    if (auto inResult = maps[2].getResultPosition(index);
        inResult && !maps[0].isFunctionOfDim(maps[1].getDimPosition(dim))) {
      found.filter.outputs.push_back(dim);
      found.result.channels.push_back(*inResult);
    }
  // Each loop has one of these roles, and no second.
  size_t uses = 0;
  for (AffineExpr index : maps[0].getResults())
    index.walk([&](AffineExpr part) { uses += isa<AffineDimExpr>(part); });
  size_t inImage = llvm::count_if(llvm::seq(maps[0].getNumDims()), [&](auto d) {
    return maps[0].isFunctionOfDim(d);
  });
  size_t windows = found.slides.size(),
         shared = found.filter.groups.size() + found.filter.outputs.size();
  if (windows > 2 || uses != inImage ||
      inImage + found.filter.outputs.size() != maps[0].getNumDims() ||
      shared + found.filter.inputs.size() + windows !=
          maps[1].getNumResults() ||
      shared + found.result.batch.size() + windows != maps[2].getNumResults())
    return std::nullopt;
  return found;
}

namespace {

class ConvolutionRaiser {
public:
  ConvolutionRaiser(const WindowedProduct &product, Value image, Value filter,
                    RankedTensorType type, Raiser &raiser)
      : product(product), image(image), filter(Rearranged::find(filter)),
        taps(getTensorType(filter).getShape()), type(type), raiser(raiser),
        format(product.slides.back().imageDim + 1 ==
                           getTensorType(image).getRank() &&
                       !product.image.channels.empty()
                   ? "NCHW"
                   : "NHWC") {}

  Value run();

private:
  std::optional<Placement> placeForward(const Spread &spread);
  std::optional<Placement> placeTransposed(const Spread &spread);
  Value emit(Value x, const Placement &placement, bool isTransposed);
  Raiser::Groups lay(Dims outer, Dims groups, const Dims &channels,
                     int64_t Slide::*dim) const;
  /// The first of the graph op's two axes that the product has.
  size_t getFirstAxis() const { return 2 - product.slides.size(); }

  const WindowedProduct &product;
  Value image;
  Rearranged filter;
  ArrayRef<int64_t> taps;
  RankedTensorType type;
  Raiser &raiser;
  StringRef format;
};

} // namespace

Raiser::Groups ConvolutionRaiser::lay(Dims outer, Dims groups,
                                      const Dims &channels,
                                      int64_t Slide::*dim) const {
  groups.append(channels);
  ImageDims<Dims> dims{
      outer, groups, {Dims(), Dims{product.slides.back().*dim}}};
  if (product.slides.size() == 2)
    dims.sides[0] = {product.slides.front().*dim};
  return Raiser::Groups(ArrayRef(dims.write(format)));
}

std::optional<Placement> ConvolutionRaiser::placeForward(const Spread &spread) {
  Placement placement;
  size_t axis = getFirstAxis();
  for (const Slide &slide : product.slides) {
    int64_t padded = getTensorType(image).getDimSize(slide.imageDim),
            size = getTensorType(spread.source).getDimSize(slide.imageDim),
            before = spread.offsets[slide.imageDim],
            span = (taps[slide.filterDim] - 1) * slide.dilation + 1;
    if (spread.steps[slide.imageDim] != 1 ||
        (padded - span) / slide.stride + 1 != type.getDimSize(slide.resultDim))
      return std::nullopt;
    placement.strides[axis] = slide.stride;
    placement.dilations[axis] = slide.dilation;
    placement.pads[2 * axis] = before;
    placement.pads[2 * axis++ + 1] = padded - size - before;
  }
  return placement;
}

std::optional<Placement>
ConvolutionRaiser::placeTransposed(const Spread &spread) {
  Placement placement;
  size_t axis = getFirstAxis();
  bool isMeant = false;
  for (const Slide &slide : product.slides) {
    int64_t step = spread.steps[slide.imageDim],
            size = getTensorType(spread.source).getDimSize(slide.imageDim),
            reach = (taps[slide.filterDim] - 1) * slide.dilation,
            before = reach - spread.offsets[slide.imageDim],
            after = (size - 1) * step + reach + 1 - before -
                    type.getDimSize(slide.resultDim);
    // A gradient may end in less than a stride that no window reaches.
    if (slide.stride != 1 || before < 0 || after <= -step)
      return std::nullopt;
    isMeant |= step > 1 || filter.isReversed[slide.filterDim];
    placement.strides[axis] = step;
    placement.dilations[axis] = slide.dilation;
    placement.pads[2 * axis] = before;
    placement.pads[2 * axis++ + 1] = std::max<int64_t>(after, 0);
  }
  return isMeant ? std::optional(placement) : std::nullopt;
}

Value ConvolutionRaiser::emit(Value x, const Placement &placement,
                              bool isTransposed) {
  auto [outer, outputs, inputs] = product.filter;
  int64_t groups = 1;
  for (int64_t dim : outer)
    groups *= taps[dim];
  if (isTransposed) {
    std::swap(outputs, inputs);
    for (const Slide &slide : product.slides)
      filter.isReversed[slide.filterDim] ^= true;
  }
  outer.append(outputs);
  Raiser::Groups filterDims = lay(outer, {}, inputs, &Slide::filterDim);
  SmallVector<int64_t> reversed;
  for (Dims &dims : filterDims)
    for (int64_t &dim : dims) {
      if (filter.isReversed[dim])
        reversed.push_back(filter.dims[dim]);
      dim = filter.dims[dim];
    }
  Value w = raiser.group(raiser.reverse(filter.source, reversed), filterDims);
  x = raiser.group(x, lay(product.image.batch, product.image.groups,
                          product.image.channels, &Slide::imageDim));
  if (!x)
    return {};

  Raiser::Groups resultDims = lay(product.result.batch, product.result.groups,
                                  product.result.channels, &Slide::resultDim);
  SmallVector<int64_t> shape = Raiser::getGroupedShape(type, resultDims);
  Value y;
  if (isTransposed)
    y = Conv2DBackpropInputOp::create(
        raiser, type.clone(shape), x, w, raiser.list(shape), Value(),
        placement.strides, placement.pads, placement.dilations, groups, format);
  else
    y = Conv2DOp::create(raiser, type.clone(shape), x, w, placement.strides,
                         placement.pads, placement.dilations, groups, format);
  return raiser.ungroup(y, resultDims, type.getShape());
}

Value ConvolutionRaiser::run() {
  Dims axes;
  bool isStatic = llvm::all_of(taps, [](int64_t size) { return size > 0; });
  for (const Slide &slide : product.slides) {
    axes.push_back(slide.imageDim);
    isStatic &= getTensorType(image).getDimSize(slide.imageDim) > 0 &&
                type.getDimSize(slide.resultDim) > 0;
  }
  if (!isStatic)
    return raiser.decline("its filter, height or width is dynamic or empty");
  Spread spread = Spread::find(image, axes);
  if (auto placement = placeTransposed(spread);
      placement && type.hasStaticShape())
    return emit(spread.source, *placement, /*isTransposed=*/true);
  for (const Spread &candidate : {spread, Spread::find(image, {})})
    if (auto placement = placeForward(candidate))
      return emit(candidate.source, *placement, /*isTransposed=*/false);
  return raiser.decline("its window stops short of the image's end");
}

Value graph::raiseConvolution(linalg::LinalgOp op, Raiser &raiser) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  Value image = op->getOperand(0), filter = op->getOperand(1);
  if (maps[0].isProjectedPermutation()) {
    std::swap(maps[0], maps[1]);
    std::swap(image, filter);
  }
  std::optional<WindowedProduct> product = WindowedProduct::match(maps);
  if (!product || product->slides.empty())
    return raiser.decline("it is no convolution of one or two dimensions");
  return ConvolutionRaiser(*product, image, filter,
                           getTensorType(op->getResult(0)), raiser)
      .run();
}
