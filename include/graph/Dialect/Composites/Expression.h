// The language in which a composite's expansion is written.
//
// An expansion runs twice over: on its op's operands to build the simpler ops,
// and in a scratch block to infer and verify types. After its first error it
// builds nothing more, and each function returns some tensor, so that the
// definition may run on to its end.

#ifndef GRAPH_DIALECT_COMPOSITES_EXPRESSION_H
#define GRAPH_DIALECT_COMPOSITES_EXPRESSION_H

#include "graph/Dialect/TypeInference.h"
#include "mlir/IR/Builders.h"

#include <cmath>

namespace mlir::graph::expr {

class Expansion;

/// The size of a dimension.
struct Size {
  Size(int64_t known) : known(known) {}
  Size(Value tensor, int64_t axis)
      : known(getTensorType(tensor).getDimSize(axis)), tensor(tensor),
        axis(axis) {}

  /// If this is dynamic, the size is `factor` times that of the tensor's axis.
  int64_t known;
  Value tensor;
  int64_t axis = 0;
  int64_t factor = 1;
};

using Sizes = SmallVector<Size, 4>;
using Axes = SmallVector<int64_t>;

/// A tensor, or null for an absent operand. Negative axes count from the end.
struct Expr {
  explicit operator bool() const { return bool(value); }
  Type getElementType() const { return getTensorType(value).getElementType(); }
  ArrayRef<int64_t> getShape() const { return getTensorType(value).getShape(); }
  int64_t getRank() const { return std::ssize(getShape()); }
  Size getSize(int64_t axis) const;
  Sizes getSizes() const;
  Axes getAxesFrom(int64_t first) const;

  Expr to(Type elementType) const;
  /// A scalar of this tensor's element type.
  Expr constant(double number) const;

  Expansion *expansion;
  Value value;
};

using Results = SmallVector<Expr, 3>;

/// A tensor, or a number that takes the element type of the tensor beside it.
struct Term {
  Term(Expr tensor) : tensor(tensor) {}
  Term(double number) : number(number) {}

  Expr tensor = {};
  double number = 0;
};

enum class Precision {
  AsGiven,
  /// f16 and bf16 operands arrive as f32. `roundLike` and `assign` go back.
  Widened,
  /// Likewise, but the float operands must have one type, and the float
  /// results are rounded to it.
  Uniform,
};

class Expansion {
public:
  /// With `scratch`, operands are read as arguments of that block.
  Expansion(OpBuilder &builder, Location loc, TypeInference &types,
            Block *scratch)
      : builder(loc, builder), types(types), scratch(scratch) {}

  void setPrecision(Precision chosen) { precision = chosen; }
  Expr read(Value operand);
  Results read(ValueRange operands);
  static int64_t read(uint64_t number) { return static_cast<int64_t>(number); }
  static double read(const APFloat &number) { return number.convertToDouble(); }
  static bool read(bool flag) { return flag; }
  static StringRef read(StringRef text) { return text; }
  static ArrayRef<int64_t> read(ArrayRef<int64_t> list) { return list; }
  template <typename T>
  static auto read(const std::optional<T> &attribute) {
    return attribute ? std::optional(read(*attribute)) : std::nullopt;
  }

  /// Builds any op that has an `infer` function, composites included.
  template <typename Op>
  Results createAll(unsigned numResults, ArrayRef<Expr> operands,
                    ArrayRef<NamedAttribute> attributes = {}) {
    return build(Op::getOperationName(), numResults, operands, attributes,
                 [](Operation *op, TypeInference &types) {
                   return Op::infer(cast<Op>(op), types);
                 });
  }
  template <typename Op>
  Expr create(ArrayRef<Expr> operands,
              ArrayRef<NamedAttribute> attributes = {}) {
    return createAll<Op>(1, operands, attributes).front();
  }
  /// Random numbers of `like`'s type, from a prim that takes their sizes and a
  /// parameter.
  Expr draw(StringRef prim, Expr like, double parameter,
            ArrayRef<NamedAttribute> attributes);
  NamedAttribute attribute(StringRef name, int64_t value);
  NamedAttribute real(StringRef name, double value);

  /// i64, the type of `integer`, `scalar` and `positions`.
  Type getIndexType() { return builder.getI64Type(); }
  Expr integer(int64_t value);
  Expr scalar(Size size);
  Size multiply(Size size, int64_t factor);
  /// The list that ops take for a shape.
  Value list(ArrayRef<Size> sizes);

  /// Reports the broken rule. Returns whether there has been no error so far.
  bool require(bool holds, const Twine &rule);
  void requireShape(StringRef name, Expr tensor, ArrayRef<Size> sizes);
  void requireShape(StringRef name, Expr tensor, Expr like);
  /// The tensor must broadcast to the other's shape without changing it.
  void requireBroadcast(StringRef name, Expr tensor, Expr to);
  /// The axis counted from the front; 0 after an error.
  int64_t checkAxis(int64_t axis, int64_t rank);

  bool hasFailed() const { return broken; }
  ImplicitLocOpBuilder &getBuilder() { return builder; }
  /// The element type that an operand had before it was widened.
  Type getGivenType(Expr operand) const;
  /// The values of the results, rounded as the precision asks.
  FailureOr<SmallVector<Value>> finish(ArrayRef<Expr> results);

private:
  Results build(StringRef name, unsigned numResults, ArrayRef<Expr> operands,
                ArrayRef<NamedAttribute> attributes,
                LogicalResult (*infer)(Operation *, TypeInference &));

  ImplicitLocOpBuilder builder;
  TypeInference &types;
  Block *scratch;
  Precision precision = Precision::AsGiven;
  bool broken = false;
  /// The first operand of the kind that `Uniform` constrains.
  Value uniform;
  llvm::SmallDenseMap<Value, Type> givenTypes;
};

// These broadcast, as the ops do.
Expr operator+(Term a, Term b);
Expr operator-(Term a, Term b);
Expr operator*(Term a, Term b);
Expr operator/(Term a, Term b);
Expr operator==(Term a, Term b);
Expr operator!=(Term a, Term b);
Expr operator<(Term a, Term b);
Expr operator<=(Term a, Term b);
Expr operator>(Term a, Term b);
Expr operator>=(Term a, Term b);
Expr operator&(Expr a, Expr b);
Expr operator-(Expr x);
Expr maximum(Term a, Term b);
Expr minimum(Term a, Term b);
Expr pow(Term a, Term b);
Expr select(Expr condition, Term onTrue, Term onFalse);
Expr abs(Expr x);
Expr erfc(Expr x);
Expr exp(Expr x);
Expr log(Expr x);
Expr log1p(Expr x);
Expr rsqrt(Expr x);
Expr sqrt(Expr x);
Expr tanh(Expr x);

// These keep the reduced axes as 1.
Expr reduceSum(Expr x, ArrayRef<int64_t> axes);
Expr reduceMean(Expr x, ArrayRef<int64_t> axes);
Expr reduceMax(Expr x, ArrayRef<int64_t> axes);
// These drop them.
Expr sumAway(Expr x, ArrayRef<int64_t> axes);
Expr sumAll(Expr x);
/// The gradient of a broadcast of `like` to x's shape.
Expr sumTo(Expr x, Expr like);

enum class Transpose { Neither, A, B };
Expr matmul(Expr a, Expr b, Transpose transpose = Transpose::Neither);

Expr reshape(Expr x, ArrayRef<Size> sizes);
Expr broadcast(Expr x, ArrayRef<Size> sizes);
Expr insertAxis(Expr x, int64_t axis);
Expr removeAxis(Expr x, int64_t axis);
Expr slice(Expr x, ArrayRef<int64_t> begin, ArrayRef<int64_t> end);
/// Each element's index along an axis, in a shape that broadcasts to x's.
Expr positions(Expr x, int64_t axis);
/// The indices. One that is neither in [0, size) nor `except` ends the run.
Expr checkIndex(Expr indices, Size size, StringRef subject,
                std::optional<int64_t> except = std::nullopt);

/// x in the element type that the operand was given in.
Expr roundLike(Expr x, Expr operand);
/// As `roundLike`, for a new value that must have the state's shape.
Expr assign(Expr state, Expr value);

using Definition = function_ref<Results(Expansion &)>;
LogicalResult inferFrom(TypeInference &types, Definition define);
LogicalResult verifyFrom(Operation *op, Definition define);
SmallVector<Value> expandFrom(OpBuilder &builder, Operation *op,
                              Definition define);

/// The tensor in a type that is equal but for which dimensions are dynamic.
Value convertShape(OpBuilder &builder, Location loc, Value tensor, Type type);

} // namespace mlir::graph::expr

#endif // GRAPH_DIALECT_COMPOSITES_EXPRESSION_H
