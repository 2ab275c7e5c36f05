// Finds the output layer behind a cross-entropy, and that layer's gradients.

#include "OutputLayer.h"

#include "graph/Analysis/ProgramOrder.h"
#include "graph/Analysis/SymbolicShapes.h"
#include "graph/Dialect/Axes.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::graph;

/// Keeps the search from the loss's gradient shallow.
constexpr size_t maxPathOps = 16;

namespace {

class LayerFinder {
public:
  explicit LayerFinder(CrossEntropyOp loss)
      : layer{loss}, classes(loss.getScores().getType().getShape().back()) {}

  /// Returns what stands in the way, or "".
  StringRef run();

  OutputLayer layer;

private:
  bool hasClassesLast(Value value) const;
  bool extend(LogitsPath &path, Operation *op, Value input) const;
  Value takeBias(Operation *op);
  StringRef findProduct();
  bool findLossGradient();
  bool addProduct(MatmulOp product, Value dlogits, const LogitsPath &path);
  bool findGradients(Value dlogits, const LogitsPath &path);
  StringRef chooseFactors();
  bool mirrorsForward(const LayerGradient &gradient) const;
  StringRef checkOps() const;

  int64_t classes;
  /// The factor that each product of the backward pass has beside the logits'
  /// gradient, and whether that should be x or w.
  SmallVector<std::pair<Value, bool>> otherFactors;
};

} // namespace

static std::optional<double> matchScalar(Value value) {
  APFloat number(0.0);
  if (getTensorType(value).getRank() > 0 ||
      !matchPattern(value, m_ConstantFloat(&number)))
    return std::nullopt;
  return number.convertToDouble();
}

/// What an f32 tensor was cast from, if that is in half precision.
static Value getHalf(Value value) {
  auto cast = value.getDefiningOp<CastOp>();
  if (!cast || !cast.getType().getElementType().isF32())
    return {};
  return isa<Float16Type, BFloat16Type>(getElementTypeOrSelf(cast.getX()))
             ? cast.getX()
             : Value();
}

static Value skipReshapes(Value value) {
  while (auto reshape = value.getDefiningOp<ReshapeOp>())
    value = reshape.getX();
  return value;
}

static auto getElementReaders(Value value) {
  return llvm::make_filter_range(
      value.getUsers(), [](Operation *user) { return !isa<ShapeOp>(user); });
}

bool LayerFinder::hasClassesLast(Value value) const {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && isa<FloatType>(type.getElementType()) && type.getRank() >= 2 &&
         type.getShape().back() == classes;
}

/// Fails unless the op only casts, scales or moves the rows of `input`.
bool LayerFinder::extend(LogitsPath &path, Operation *op, Value input) const {
  if (path.ops.size() == maxPathOps || op->getNumResults() != 1 ||
      !hasClassesLast(input) || !hasClassesLast(op->getResult(0)))
    return false;
  path.ops.push_back(op);
  if (auto mul = dyn_cast<MulOp>(op)) {
    std::optional<double> factor =
        matchScalar(mul.getLhs() == input ? mul.getRhs() : mul.getLhs());
    path.scale *= factor.value_or(1);
    return factor.has_value();
  }
  if (auto div = dyn_cast<DivOp>(op)) {
    std::optional<double> divisor = matchScalar(div.getRhs());
    path.scale /= divisor.value_or(1);
    return divisor.has_value();
  }
  if (isa<StridedSliceOp>(op) || isa<PadOp>(op))
    return !std::exchange(path.crop, op);
  return isa<CastOp>(op) || isa<ReshapeOp>(op);
}

/// If the op adds a bias, returns what it adds that to.
Value LayerFinder::takeBias(Operation *op) {
  if (!isa<AddOp>(op) || layer.bias)
    return {};
  for (unsigned side : {0, 1})
    if (getTensorType(op->getOperand(side)).getShape() == ArrayRef(classes) &&
        hasClassesLast(op->getOperand(1 - side))) {
      layer.bias = op->getOperand(side);
      layer.path.ops.push_back(op);
      return op->getOperand(1 - side);
    }
  return {};
}

StringRef LayerFinder::findProduct() {
  constexpr StringLiteral notLinear =
      "the logits are not those of a linear layer";
  LogitsPath &path = layer.path;
  for (Value logits = layer.loss.getScores(); !layer.product;) {
    Operation *op = logits.getDefiningOp();
    if (!op || op->getNumOperands() == 0)
      return notLinear;
    if (!llvm::hasSingleElement(getElementReaders(logits)))
      return "the logits have another reader";
    if ((layer.product = dyn_cast<MatmulOp>(op)))
      break;
    if ((logits = takeBias(op)))
      continue;
    logits = op->getOperand(isa<MulOp>(op) && matchScalar(op->getOperand(0)));
    double later = path.scale;
    if (!extend(path, op, logits) || (layer.bias && path.scale != later))
      return notLinear;
  }
  std::ranges::reverse(path.ops);
  MatmulOp product = layer.product;
  if (product.getType().getRank() != 2 || product.getTransposeA() ||
      product.getAcc() || !product.getB().getType().hasStaticShape())
    return notLinear;
  return "";
}

bool LayerFinder::findLossGradient() {
  Value logs = layer.loss.getLogProbabilities();
  for (Operation *reader : getElementReaders(logs)) {
    auto gradient = dyn_cast<CrossEntropyGradOp>(reader);
    if (!gradient || layer.lossGradient || gradient.getScores() != logs ||
        skipReshapes(gradient.getLabels()) !=
            skipReshapes(layer.loss.getLabels()) ||
        gradient.getIgnoreIndex() != layer.loss.getIgnoreIndex())
      return false;
    layer.lossGradient = gradient;
  }
  return true;
}

bool LayerFinder::addProduct(MatmulOp product, Value dlogits,
                             const LogitsPath &path) {
  bool isLeft = product.getA() == dlogits;
  if (product.getAcc() || product.getType().getRank() != 2)
    return false;
  if (product.getTransposeA() && !product.getTransposeB())
    layer.gradients.push_back(
        {LayerGradient::OfWeight, product, path, /*hasClassesLast=*/!isLeft});
  else if (isLeft && !product.getTransposeA() &&
           product.getTransposeB() != layer.product.getTransposeB())
    layer.gradients.push_back({LayerGradient::OfInput, product, path});
  else
    return false;
  otherFactors.emplace_back(isLeft ? product.getB() : product.getA(),
                            product.getTransposeA());
  return true;
}

bool LayerFinder::findGradients(Value dlogits, const LogitsPath &path) {
  return llvm::all_of(dlogits.getUsers(), [&](Operation *reader) {
    if (auto product = dyn_cast<MatmulOp>(reader))
      return addProduct(product, dlogits, path);
    if (auto sum = dyn_cast<ReduceSumOp>(reader)) {
      layer.gradients.push_back({LayerGradient::OfBias, sum, path});
      int64_t rank = getTensorType(dlogits).getRank();
      return llvm::equal(getKeptAxes(rank, sum.getAxes(), false),
                         ArrayRef(rank - 1));
    }
    LogitsPath longer = path;
    return extend(longer, reader, dlogits) &&
           findGradients(reader->getResult(0), longer);
  });
}

/// A half-precision layer with a bias is spelled in f32, but its gradients'
/// products are not.
StringRef LayerFinder::chooseFactors() {
  auto isShared = [&](Value x, Value w) {
    layer.x = x;
    layer.w = w;
    return x && w && getElementTypeOrSelf(x) == getElementTypeOrSelf(w) &&
           llvm::all_of(otherFactors, [&](std::pair<Value, bool> factor) {
             return factor.first == (factor.second ? x : w);
           });
  };
  Value x = layer.product.getA(), w = layer.product.getB();
  return isShared(getHalf(x), getHalf(w)) || isShared(x, w)
             ? ""
             : "a product of the backward pass has other factors than the "
               "layer";
}

/// Whether the pad puts each row back where the slice took it from.
static bool undoesSlice(PadOp pad, StridedSliceOp slice) {
  if (pad.getInterior() || !pad.getValue().isZero() ||
      pad.getType().getRank() != slice.getType().getRank())
    return false;
  std::optional<std::vector<Operation *>> ops;
  if (hasRunTimeShapes(slice) || hasRunTimeShapes(pad))
    ops = listInProgramOrder(slice->getParentOfType<FunctionOpInterface>());
  SymbolicShapes shapes(ops.value_or(std::vector<Operation *>()));
  // Both have as many rows as x, so one size follows from the others.
  int64_t unproven = 0;
  for (auto [range, low, whole, padded] : llvm::zip_equal(
           shapes.getRanges(slice), shapes.getElements(pad.getLow()),
           shapes.getShape(slice.getX()), shapes.getShape(pad))) {
    if (range.step != 1 || range.start != low)
      return false;
    unproven += whole != padded;
  }
  return unproven <= 1 && shapes.getShape(slice) == shapes.getShape(pad.getX());
}

bool LayerFinder::mirrorsForward(const LayerGradient &gradient) const {
  if (gradient.path.scale != layer.path.scale)
    return false;
  if (!gradient.path.crop && !layer.path.crop)
    return true;
  auto pad = dyn_cast_or_null<PadOp>(gradient.path.crop);
  auto slice = dyn_cast_or_null<StridedSliceOp>(layer.path.crop);
  return pad && slice && undoesSlice(pad, slice);
}

/// Whether the op drops whole rows, and leaves the classes in their order.
static bool isSliceOfRows(Operation *op) {
  auto slice = dyn_cast<StridedSliceOp>(op);
  return slice && matchPattern(slice.getStrides(), m_One());
}

StringRef LayerFinder::checkOps() const {
  SmallVector<Operation *> ops{layer.product, layer.loss};
  ops.append(layer.path.ops);
  if (layer.lossGradient)
    ops.push_back(layer.lossGradient);
  for (const LayerGradient &gradient : layer.gradients) {
    ops.append(gradient.path.ops);
    ops.push_back(gradient.op);
  }
  Type given = getElementTypeOrSelf(layer.x);
  for (Operation *op : ops) {
    if (op->getBlock() != layer.loss->getBlock())
      return "the layer, the loss and their gradients are not in one block";
    if (!op->getDiscardableAttrs().empty())
      return "an op carries a mark";
    if (Type element = getElementTypeOrSelf(op->getResult(0));
        element != given && !element.isF32())
      return "the logits pass through a type that is neither the layer's nor "
             "f32";
  }
  return "";
}

StringRef LayerFinder::run() {
  if (StringRef obstacle = findProduct(); !obstacle.empty())
    return obstacle;
  if (!findLossGradient())
    return "the log-probabilities have another reader";
  if (layer.lossGradient && !findGradients(layer.lossGradient, {}))
    return "the gradient of the logits has another reader";
  if (StringRef obstacle = chooseFactors(); !obstacle.empty())
    return obstacle;
  if (layer.path.crop && !isSliceOfRows(layer.path.crop))
    return "the logits are padded, or sliced with a step";
  if (!llvm::all_of(layer.gradients, [&](const LayerGradient &gradient) {
        return mirrorsForward(gradient);
      }))
    return "the backward pass does not scale and slice as the forward pass "
           "does";
  return checkOps();
}

std::optional<OutputLayer> graph::findOutputLayer(CrossEntropyOp loss,
                                                  StringRef &reason) {
  RankedTensorType logits = loss.getScores().getType();
  if (logits.getRank() != 2 || logits.isDynamicDim(1)) {
    reason = "the logits are not a matrix with a static count of classes";
    return std::nullopt;
  }
  LayerFinder finder(loss);
  reason = finder.run();
  return reason.empty() ? std::optional(std::move(finder.layer)) : std::nullopt;
}
