// The functions and operators of the composites' language.

#include "graph/Dialect/Composites/Expression.h"

#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Sizes.h"

#include <cmath>

namespace mlir::graph::expr {

static ImplicitLocOpBuilder &getBuilder(Expr x) {
  return x.expansion->getBuilder();
}

Size Expr::getSize(int64_t axis) const {
  axis = expansion->checkAxis(axis, getRank());
  return expansion->hasFailed() ? Size(1) : Size(value, axis);
}

Sizes Expr::getSizes() const {
  Sizes sizes;
  for (int64_t axis : getAxesFrom(0))
    sizes.emplace_back(value, axis);
  return sizes;
}

Axes Expr::getAxesFrom(int64_t first) const {
  return llvm::to_vector(llvm::seq(std::min(first, getRank()), getRank()));
}

Expr Expr::to(Type elementType) const {
  if (elementType == getElementType())
    return *this;
  return {expansion, CastOp::create(getBuilder(*this), value, elementType)};
}

Expr Expr::constant(double number) const {
  Type type = getElementType();
  // Only an invalid op, whose body is being verified, has an infinite integer.
  Attribute element =
      isa<FloatType>(type)
          ? Attribute(FloatAttr::get(type, number))
          : IntegerAttr::get(
                type, std::isfinite(number) ? static_cast<int64_t>(number) : 0);
  return {expansion,
          ConstantOp::create(getBuilder(*this),
                             DenseElementsAttr::get(
                                 RankedTensorType::get({}, type), element))};
}

/// Both terms as tensors. At least one must be a tensor already.
static std::array<Expr, 2> materialize(Term a, Term b) {
  return {a.tensor ? a.tensor : b.tensor.constant(a.number),
          b.tensor ? b.tensor : a.tensor.constant(b.number)};
}

template <typename Op>
static Expr unary(Expr x) {
  return x.expansion->create<Op>(x);
}

template <typename Op>
static Expr binary(Term a, Term b) {
  std::array<Expr, 2> operands = materialize(a, b);
  return operands[0].expansion->create<Op>(operands);
}

static Expr compare(StringRef predicate, Term a, Term b) {
  std::array<Expr, 2> operands = materialize(a, b);
  return operands[0].expansion->create<CompareOp>(
      operands,
      NamedAttribute("predicate",
                     getBuilder(operands[0]).getStringAttr(predicate)));
}

Expr operator+(Term a, Term b) { return binary<AddOp>(a, b); }
Expr operator-(Term a, Term b) { return binary<SubOp>(a, b); }
Expr operator*(Term a, Term b) { return binary<MulOp>(a, b); }
Expr operator/(Term a, Term b) { return binary<DivOp>(a, b); }
Expr operator==(Term a, Term b) { return compare("eq", a, b); }
Expr operator!=(Term a, Term b) { return compare("ne", a, b); }
Expr operator<(Term a, Term b) { return compare("lt", a, b); }
Expr operator<=(Term a, Term b) { return compare("le", a, b); }
Expr operator>(Term a, Term b) { return compare("gt", a, b); }
Expr operator>=(Term a, Term b) { return compare("ge", a, b); }
Expr operator&(Expr a, Expr b) { return binary<LogicalAndOp>(a, b); }
Expr operator-(Expr x) { return unary<NegOp>(x); }
Expr maximum(Term a, Term b) { return binary<MaximumOp>(a, b); }
Expr minimum(Term a, Term b) { return binary<MinimumOp>(a, b); }
Expr pow(Term a, Term b) { return binary<PowOp>(a, b); }
Expr abs(Expr x) { return unary<AbsOp>(x); }
Expr erfc(Expr x) { return unary<ErfcOp>(x); }
Expr exp(Expr x) { return unary<ExpOp>(x); }
Expr log(Expr x) { return unary<LogOp>(x); }
Expr log1p(Expr x) { return unary<Log1pOp>(x); }
Expr rsqrt(Expr x) { return unary<RsqrtOp>(x); }
Expr sqrt(Expr x) { return unary<SqrtOp>(x); }
Expr tanh(Expr x) { return unary<TanhOp>(x); }

Expr select(Expr condition, Term onTrue, Term onFalse) {
  auto [a, b] = materialize(onTrue, onFalse);
  return condition.expansion->create<SelectOp>({condition, a, b});
}

template <typename Op>
static Expr reduce(Expr x, ArrayRef<int64_t> axes, bool keepDims) {
  if (axes.empty())
    return x;
  SmallVector<NamedAttribute, 2> attributes;
  attributes.emplace_back("axes", getBuilder(x).getDenseI64ArrayAttr(axes));
  if (keepDims)
    attributes.emplace_back("keep_dims", getBuilder(x).getUnitAttr());
  return x.expansion->create<Op>(x, attributes);
}

Expr reduceSum(Expr x, ArrayRef<int64_t> axes) {
  return reduce<ReduceSumOp>(x, axes, true);
}
Expr reduceMean(Expr x, ArrayRef<int64_t> axes) {
  return reduce<ReduceMeanOp>(x, axes, true);
}
Expr reduceMax(Expr x, ArrayRef<int64_t> axes) {
  return reduce<ReduceMaxOp>(x, axes, true);
}
Expr sumAway(Expr x, ArrayRef<int64_t> axes) {
  return reduce<ReduceSumOp>(x, axes, false);
}
Expr sumAll(Expr x) { return sumAway(x, x.getAxesFrom(0)); }

Expr sumTo(Expr x, Expr like) {
  int64_t leading = x.getRank() - like.getRank();
  if (!x.expansion->require(leading >= 0, "a gradient has too low a rank"))
    return x;
  Axes repeated;
  for (auto [axis, size] : llvm::enumerate(like.getShape()))
    if (size == 1 && x.getShape()[leading + axis] != 1)
      repeated.push_back(axis);
  return reduceSum(sumAway(x, llvm::to_vector(llvm::seq(leading))), repeated);
}

Expr matmul(Expr a, Expr b, Transpose transpose) {
  SmallVector<NamedAttribute, 1> attributes;
  if (transpose != Transpose::Neither)
    attributes.emplace_back(transpose == Transpose::A ? "transpose_a"
                                                      : "transpose_b",
                            getBuilder(a).getUnitAttr());
  return a.expansion->create<MatmulOp>({a, b}, attributes);
}

static RankedTensorType getType(ArrayRef<Size> sizes, Type elementType) {
  return RankedTensorType::get(
      llvm::map_to_vector(sizes, [](Size size) { return size.known; }),
      elementType);
}

/// The sizes give the type, as a list that is not constant could not.
template <typename Op>
static Expr resize(Expr x, ArrayRef<Size> sizes) {
  Expansion &e = *x.expansion;
  if (!e.require(std::ssize(sizes) <= maxRank, "needs a tensor of more than " +
                                                   Twine(maxRank) +
                                                   " dimensions"))
    return x;
  RankedTensorType type = getType(sizes, x.getElementType());
  if (type == x.value.getType() && type.hasStaticShape())
    return x;
  return {&e, Op::create(e.getBuilder(), type, x.value, e.list(sizes))};
}

Expr reshape(Expr x, ArrayRef<Size> sizes) {
  return resize<ReshapeOp>(x, sizes);
}

Expr broadcast(Expr x, ArrayRef<Size> sizes) {
  return resize<BroadcastToOp>(x, sizes);
}

Expr insertAxis(Expr x, int64_t axis) {
  Sizes sizes = x.getSizes();
  sizes.insert(sizes.begin() + x.expansion->checkAxis(axis, x.getRank() + 1),
               Size(1));
  return reshape(x, sizes);
}

Expr removeAxis(Expr x, int64_t axis) {
  axis = x.expansion->checkAxis(axis, x.getRank());
  if (x.expansion->hasFailed())
    return x;
  Sizes sizes = x.getSizes();
  sizes.erase(sizes.begin() + axis);
  return reshape(x, sizes);
}

Expr slice(Expr x, ArrayRef<int64_t> begin, ArrayRef<int64_t> end) {
  auto list = [&](ArrayRef<int64_t> numbers) {
    ImplicitLocOpBuilder &builder = getBuilder(x);
    return Expr{x.expansion, createSizes(builder, builder.getLoc(), numbers)};
  };
  return x.expansion->create<StridedSliceOp>(
      {x, list(begin), list(end), list(SmallVector<int64_t>(begin.size(), 1))});
}

Expr positions(Expr x, int64_t axis) {
  Expansion &e = *x.expansion;
  axis = e.checkAxis(axis, x.getRank());
  if (e.hasFailed())
    return x;
  Sizes sizes(x.getRank() - axis, Size(1));
  sizes.front() = x.getSize(axis);
  RankedTensorType type = getType(sizes, e.getIndexType());
  Value list = type.hasStaticShape() ? Value() : e.list(sizes);
  return {&e, IotaOp::create(e.getBuilder(), type, list, uint64_t(0))};
}

Expr checkIndex(Expr indices, Size size, StringRef subject,
                std::optional<int64_t> except) {
  Expansion &e = *indices.expansion;
  SmallVector<NamedAttribute, 2> attributes{
      {"subject", e.getBuilder().getStringAttr(subject)}};
  if (except)
    attributes.push_back(e.attribute("except", *except));
  return e.create<CheckIndexOp>({indices, e.scalar(size)}, attributes);
}

Expr roundLike(Expr x, Expr operand) {
  return x.to(x.expansion->getGivenType(operand));
}

Expr assign(Expr state, Expr value) {
  state.expansion->requireShape("the new state", value, state);
  state.expansion->require(value.getElementType() == state.getElementType(),
                           "the new state has another element type");
  return roundLike(value, state);
}

} // namespace mlir::graph::expr
