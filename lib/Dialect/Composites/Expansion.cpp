// Runs a composite's definition, to build its ops or to find its types.

#include "graph/Dialect/Composites/Expression.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Sizes.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::graph;
using namespace mlir::graph::expr;

Expr Expansion::read(Value operand) {
  if (!operand)
    return {this, Value()};
  if (scratch)
    operand = scratch->addArgument(operand.getType(), builder.getLoc());
  Expr given{this, operand};
  auto type = dyn_cast<FloatType>(given.getElementType());
  if (!type || precision == Precision::AsGiven)
    return given;
  if (precision == Precision::Uniform) {
    uniform = uniform ? uniform : operand;
    broken = broken || failed(types.checkElementTypes({uniform, operand}));
  }
  Expr wide = type.getWidth() < 32 ? given.to(builder.getF32Type()) : given;
  givenTypes[wide.value] = type;
  return wide;
}

Results Expansion::read(ValueRange operands) {
  Results all;
  for (Value operand : operands)
    all.push_back(read(operand));
  return all;
}

Type Expansion::getGivenType(Expr operand) const {
  return givenTypes.lookup_or(operand.value, operand.getElementType());
}

FailureOr<SmallVector<Value>> Expansion::finish(ArrayRef<Expr> results) {
  if (broken)
    return failure();
  SmallVector<Value> values;
  for (Expr result : results) {
    if (uniform && isa<FloatType>(result.getElementType()))
      result = result.to(getElementTypeOrSelf(uniform));
    values.push_back(result.value);
  }
  return values;
}

Results Expansion::build(StringRef name, unsigned numResults,
                         ArrayRef<Expr> operands,
                         ArrayRef<NamedAttribute> attributes,
                         LogicalResult (*infer)(Operation *, TypeInference &)) {
  Results results(numResults, operands.front());
  if (broken)
    return results;
  OperationState state(builder.getLoc(), name);
  for (Expr operand : operands)
    state.addOperands(operand.value);
  state.addAttributes(attributes);
  state.types.assign(numResults, operands.front().value.getType());
  Operation *op = builder.create(state);
  // The copy reports errors in the composite's name.
  TypeInference inner = types;
  broken = failed(infer(op, inner));
  if (broken)
    return results;
  for (auto [result, value, type] :
       llvm::zip_equal(results, op->getResults(), inner.getResults())) {
    value.setType(type);
    result.value = value;
  }
  return results;
}

Expr Expansion::draw(StringRef prim, Expr like, double parameter,
                     ArrayRef<NamedAttribute> attributes) {
  SmallVector<Value, 2> operands = {
      list(like.getSizes()),
      ConstantOp::create(builder,
                         DenseElementsAttr::get(
                             RankedTensorType::get({}, builder.getF64Type()),
                             ArrayRef(parameter)))};
  return {this,
          PrimOp::create(builder, TypeRange(like.value.getType()), prim,
                         operands, builder.getDictionaryAttr(attributes), true)
              .getResult(0)};
}

NamedAttribute Expansion::attribute(StringRef name, int64_t value) {
  return {name, builder.getI64IntegerAttr(value)};
}

NamedAttribute Expansion::real(StringRef name, double value) {
  return {name, builder.getF64FloatAttr(value)};
}

Expr Expansion::integer(int64_t value) {
  return {this, ConstantOp::create(
                    builder, DenseElementsAttr::get(
                                 RankedTensorType::get({}, getIndexType()),
                                 ArrayRef(value)))};
}

Expr Expansion::scalar(Size size) {
  return ShapedType::isStatic(size.known) ? integer(size.known)
                                          : reshape({this, list(size)}, {});
}

Size Expansion::multiply(Size size, int64_t factor) {
  int64_t &number = ShapedType::isStatic(size.known) ? size.known : size.factor;
  std::optional<int64_t> product = llvm::checkedMul(number, factor);
  require(product.has_value(), "result has a size that overflows 64 bits");
  number = product.value_or(0);
  return size;
}

Value Expansion::list(ArrayRef<Size> sizes) {
  auto known = llvm::map_to_vector(sizes, [](Size size) { return size.known; });
  if (broken || ShapedType::isStaticShape(known))
    return createSizes(builder, builder.getLoc(), known);
  Results parts;
  for (Size size : sizes) {
    if (ShapedType::isStatic(size.known)) {
      parts.push_back({this, list(size)});
      continue;
    }
    Expr part = slice({this, ShapeOp::create(builder, size.tensor)}, size.axis,
                      size.axis + 1);
    parts.push_back(size.factor == 1 ? part : part * integer(size.factor));
  }
  return parts.size() == 1
             ? parts.front().value
             : create<ConcatOp>(parts, attribute("axis", 0)).value;
}

bool Expansion::require(bool holds, const Twine &rule) {
  if (!holds && !std::exchange(broken, true))
    types.error() << rule;
  return !broken;
}

void Expansion::requireShape(StringRef name, Expr tensor,
                             ArrayRef<Size> sizes) {
  auto shape = llvm::map_to_vector(sizes, [](Size size) { return size.known; });
  if (failed(verifyCompatibleShape(tensor.getShape(), shape)) &&
      !std::exchange(broken, true))
    types.error() << name << " has type "
                  << RankedTensorType::get(tensor.getShape(),
                                           getGivenType(tensor))
                  << ", but must have type "
                  << RankedTensorType::get(shape, getGivenType(tensor));
}

void Expansion::requireShape(StringRef name, Expr tensor, Expr like) {
  requireShape(name, tensor, like.getSizes());
}

void Expansion::requireBroadcast(StringRef name, Expr tensor, Expr to) {
  Sizes sizes = to.getSizes();
  if (tensor.getRank() < to.getRank())
    sizes.erase(sizes.begin(), sizes.end() - tensor.getRank());
  for (auto [size, given] :
       llvm::zip(llvm::reverse(sizes), llvm::reverse(tensor.getShape())))
    if (given == 1)
      size = 1;
  requireShape(name, tensor, sizes);
}

int64_t Expansion::checkAxis(int64_t axis, int64_t rank) {
  broken = broken || failed(types.checkAxis(axis, rank));
  return broken ? 0 : normalizeAxis(axis, rank);
}

LogicalResult expr::inferFrom(TypeInference &types, Definition define) {
  Block scratch;
  OpBuilder builder(types.getContext());
  builder.setInsertionPointToEnd(&scratch);
  Expansion expansion(builder, builder.getUnknownLoc(), types, &scratch);
  FailureOr<SmallVector<Value>> results = expansion.finish(define(expansion));
  if (failed(results))
    return failure();
  for (Value result : *results)
    (void)types.yield(result.getType());
  return success();
}

LogicalResult expr::verifyFrom(Operation *op, Definition define) {
  TypeInference types(op);
  if (failed(inferFrom(types, define)))
    return failure();
  if (types.getResults().size() != op->getNumResults())
    return types.error() << "has " << op->getNumResults()
                         << " results, but its operands give "
                         << types.getResults().size();
  return types.verifyDeclared();
}

SmallVector<Value> expr::expandFrom(OpBuilder &builder, Operation *op,
                                    Definition define) {
  TypeInference types(op);
  Expansion expansion(builder, op->getLoc(), types, nullptr);
  SmallVector<Value> results = *expansion.finish(define(expansion));
  for (auto [result, type] : llvm::zip_equal(results, op->getResultTypes()))
    result = convertShape(builder, op->getLoc(), result, type);
  return results;
}

Value expr::convertShape(OpBuilder &builder, Location loc, Value tensor,
                         Type type) {
  if (tensor.getType() == type)
    return tensor;
  auto from = getTensorType(tensor), to = cast<RankedTensorType>(type);
  Value sizes = from.hasStaticShape() || to.hasStaticShape()
                    ? createSizes(builder, loc,
                                  (to.hasStaticShape() ? to : from).getShape())
                    : ShapeOp::create(builder, loc, tensor).getResult();
  return ReshapeOp::create(builder, loc, type, tensor, sizes);
}
