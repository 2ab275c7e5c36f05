// Arithmetic inside a kernel's body, written with C++ operators.

#ifndef GRAPH_CONVERSION_GRAPHTOLINALG_SCALAR_H
#define GRAPH_CONVERSION_GRAPHTOLINALG_SCALAR_H

#include "mlir/IR/Builders.h"

namespace mlir::graph {

/// A float, integer or index. Operators emit ops at the builder's insertion
/// point; a C++ number takes the type of the other operand.
class Scalar {
public:
  Scalar() = default;
  Scalar(ImplicitLocOpBuilder &builder, Value value)
      : builder(&builder), value(value) {}
  static Scalar constant(ImplicitLocOpBuilder &builder, Type type,
                         double number);

  Value get() const { return value; }
  Type getType() const { return value.getType(); }
  bool isFloat() const { return isa<FloatType>(getType()); }

  /// A constant of this one's type.
  Scalar like(double number) const {
    return constant(*builder, getType(), number);
  }
  /// Converts by the rules of graph.cast.
  Scalar to(Type type) const;

  /// Emits `Op(this, rest...)`.
  template <typename Op, typename... Rest>
  Scalar apply(Rest... rest) const {
    return {*builder, Op::create(*builder, value, rest.get()...)};
  }
  /// `predicate` is one of graph.compare's.
  Scalar compare(StringRef predicate, Scalar other) const;

private:
  Scalar toInteger(IntegerType type) const;

  ImplicitLocOpBuilder *builder = nullptr;
  Value value;
};

Scalar operator+(Scalar a, Scalar b);
Scalar operator-(Scalar a, Scalar b);
Scalar operator*(Scalar a, Scalar b);
/// Integers round towards zero.
Scalar operator/(Scalar a, Scalar b);
Scalar operator%(Scalar a, Scalar b);
Scalar operator&(Scalar a, Scalar b);
Scalar operator|(Scalar a, Scalar b);
Scalar max(Scalar a, Scalar b);
Scalar min(Scalar a, Scalar b);
Scalar select(Scalar condition, Scalar a, Scalar b);

inline Scalar operator+(Scalar a, double b) { return b ? a + a.like(b) : a; }
inline Scalar operator-(Scalar a, double b) { return b ? a - a.like(b) : a; }
inline Scalar operator*(Scalar a, double b) {
  return b == 1 ? a : a * a.like(b);
}
inline Scalar operator/(Scalar a, double b) {
  return b == 1 ? a : a / a.like(b);
}

inline Scalar relu(Scalar x) {
  return select(x.compare("lt", x.like(0)), x.like(0), x);
}
inline Scalar reluGrad(Scalar dy, Scalar y) {
  return select(y.compare("le", y.like(0)), dy.like(0), dy);
}

} // namespace mlir::graph

#endif // GRAPH_CONVERSION_GRAPHTOLINALG_SCALAR_H
