// Arithmetic inside a kernel's body, written with C++ operators.

#include "graph/Conversion/GraphToLinalg/Scalar.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

#include <cmath>

using namespace mlir;
using namespace mlir::graph;

Scalar Scalar::constant(ImplicitLocOpBuilder &builder, Type type,
                        double number) {
  if (isa<FloatType>(type))
    return {builder, arith::ConstantOp::create(
                         builder, builder.getFloatAttr(type, number))};
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  // The conversion saturates, so infinities give the type's extremes.
  llvm::APSInt integer(width, /*isUnsigned=*/width == 1);
  bool isExact = false;
  APFloat(number).convertToInteger(integer, APFloat::rmTowardZero, &isExact);
  return {builder, arith::ConstantOp::create(
                       builder, builder.getIntegerAttr(type, integer))};
}

Scalar Scalar::toInteger(IntegerType type) const {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  double bound = std::ldexp(1, type.getWidth() - 1);
  Scalar result(*builder, arith::FPToSIOp::create(*builder, type, value));
  result = select(compare("ge", like(bound)), result.like(infinity), result);
  result = select(compare("le", like(-bound)), result.like(-infinity), result);
  return select(compare("ne", *this), result.like(0), result);
}

Scalar Scalar::to(Type type) const {
  Type from = getType(), f32 = builder->getF32Type();
  if (from == type)
    return *this;
  // Processors convert the half types only to and from f32.
  bool involvesHalf =
      from.isF16() || from.isBF16() || type.isF16() || type.isBF16();
  if (involvesHalf && from != f32 && type != f32)
    return to(f32).to(type);
  if (type.isInteger(1))
    return compare("ne", like(0));
  if (auto integer = dyn_cast<IntegerType>(type); integer && isFloat())
    return toInteger(integer);
  if (type.isIndex())
    return {*builder, arith::IndexCastOp::create(*builder, type, value)};
  if (from.isIndex() && isa<FloatType>(type))
    return to(builder->getI64Type()).to(type);
  return {*builder,
          convertScalarToDtype(*builder, builder->getLoc(), value, type,
                               /*isUnsignedCast=*/from.isInteger(1))};
}

Scalar Scalar::compare(StringRef predicate, Scalar other) const {
  if (isFloat()) {
    std::string name = (predicate == "ne" ? "u" : "o") + predicate.str();
    return {*builder, arith::CmpFOp::create(
                          *builder, *arith::symbolizeCmpFPredicate(name), value,
                          other.value)};
  }
  std::string name = predicate.str();
  if (predicate != "eq" && predicate != "ne")
    name.insert(0, getType().isInteger(1) ? "u" : "s");
  return {*builder,
          arith::CmpIOp::create(*builder, *arith::symbolizeCmpIPredicate(name),
                                value, other.value)};
}

template <typename FloatOp, typename IntegerOp>
static Scalar applyEither(Scalar a, Scalar b) {
  return a.isFloat() ? a.apply<FloatOp>(b) : a.apply<IntegerOp>(b);
}

Scalar graph::operator+(Scalar a, Scalar b) {
  return applyEither<arith::AddFOp, arith::AddIOp>(a, b);
}
Scalar graph::operator-(Scalar a, Scalar b) {
  return applyEither<arith::SubFOp, arith::SubIOp>(a, b);
}
Scalar graph::operator*(Scalar a, Scalar b) {
  return applyEither<arith::MulFOp, arith::MulIOp>(a, b);
}
Scalar graph::operator/(Scalar a, Scalar b) {
  return applyEither<arith::DivFOp, arith::DivSIOp>(a, b);
}
Scalar graph::operator%(Scalar a, Scalar b) {
  return a.apply<arith::RemSIOp>(b);
}
Scalar graph::operator&(Scalar a, Scalar b) {
  return a.apply<arith::AndIOp>(b);
}
Scalar graph::operator|(Scalar a, Scalar b) { return a.apply<arith::OrIOp>(b); }
Scalar graph::max(Scalar a, Scalar b) {
  return applyEither<arith::MaximumFOp, arith::MaxSIOp>(a, b);
}
Scalar graph::min(Scalar a, Scalar b) {
  return applyEither<arith::MinimumFOp, arith::MinSIOp>(a, b);
}
Scalar graph::select(Scalar condition, Scalar a, Scalar b) {
  return condition.apply<arith::SelectOp>(a, b);
}
