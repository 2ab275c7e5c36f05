// What an op says about working on slices, and how it becomes one rank's op.

#ifndef GRAPH_DIALECT_SHARDING_SHARDINGRULE_H
#define GRAPH_DIALECT_SHARDING_SHARDINGRULE_H

#include "graph/Dialect/Sharding/Factors.h"
#include "mlir/IR/Builders.h"

namespace mlir::graph {

/// An op as an einsum. It may be split along its factors, and a strategy's
/// device matrix lists them in the order in which they were added.
class ShardingRule {
public:
  /// A dimension of one of the tensors: the operands, and then the results.
  struct Place {
    unsigned tensor;
    int64_t dim;
  };

  ShardingRule(TypeRange operands, TypeRange results);
  /// The op's own rule. It has no factors without `ShardingOpInterface`.
  explicit ShardingRule(Operation *op);

  static Place in(unsigned operand, int64_t dim) { return {operand, dim}; }
  Place out(int64_t dim, unsigned result = 0) const {
    return {numOperands + result, dim};
  }

  /// Adds a factor that is all of each of these dimensions. Negative
  /// dimensions, absent operands and broadcast sizes of 1 are passed over.
  unsigned link(ArrayRef<Place> places, Factor::Kind kind = Factor::Free);
  /// As `link`, for dimensions that the op sums over.
  unsigned sum(ArrayRef<Place> places, Factor::Kind kind = Factor::Free);
  /// Adds a factor that is the next part, from the major end, of each.
  unsigned append(ArrayRef<Place> places, Factor factor);

  /// Gives `operand` the first result's factors and partial state, if present.
  void setAccumulator(unsigned operand);

  /// Whether one of the tensor's dimensions has the factor.
  bool has(unsigned tensor, unsigned factor) const;
  void refusePadding();

  /// Empty for a value that is not a tensor.
  ArrayRef<int64_t> getShape(unsigned tensor) const { return shapes[tensor]; }

  SmallVector<Factor> factors;
  SmallVector<FactorMap> tensors;
  unsigned numOperands;

  /// Sets of operands in which, taken together, the op is linear.
  SmallVector<SmallVector<unsigned, 2>, 2> linear;
  /// Operands whose elements the op does not read; any layout will do.
  SmallVector<unsigned, 1> unread;
  std::optional<unsigned> accumulator;
  /// The operand that lists the first result's sizes.
  std::optional<unsigned> resultSizes;
  /// The factor that data parallelism splits where no argument is the batch.
  std::optional<unsigned> batch;
  /// The first result is the first operand's elements, in their order.
  bool isReshape = false;
  /// The op is a batch norm, or the gradient of one.
  bool takesStatistics = false;
  /// What operands must hold where an uneven split pads them; nothing for
  /// anything. The others get zeros along the factors that a result lacks.
  SmallVector<std::pair<unsigned, std::optional<double>>, 1> fillings;

private:
  SmallVector<ArrayRef<int64_t>> shapes;
};

/// What `ShardingOpInterface::localize` works with. Lists of sizes hold the
/// whole tensors' sizes, but for the rule's `resultSizes`.
class LocalOp {
public:
  LocalOp(Operation *op, const ShardingRule &rule)
      : builder(op->getLoc(), op), rule(rule) {}
  virtual ~LocalOp() = default;

  /// Tensors have their numbers in the rule.
  virtual const TensorLayout &getLayout(unsigned tensor) const = 0;
  const TensorLayout &getOperandLayout(unsigned operand) const {
    return getLayout(operand);
  }
  const TensorLayout &getResultLayout(unsigned result) const {
    return getLayout(rule.numOperands + result);
  }
  /// How far the ranks' blocks reach past the end of a dimension.
  virtual int64_t getPadding(unsigned tensor, int64_t dim) const = 0;
  /// Whether a batch norm is to measure each rank's rows alone.
  virtual bool hasOwnStatistics() const = 0;

  /// The i64 scalar that `graph::getPosition` gives for the running rank.
  virtual Value getPosition(ArrayRef<MeshAxis> axes) = 0;
  /// Without axes, x itself.
  virtual Value allReduce(Value x, ArrayRef<MeshAxis> axes,
                          StringRef reduction = "sum") = 0;
  virtual DenseIntElementsAttr getGroups(ArrayRef<MeshAxis> axes) = 0;
  /// Has the op replaced once `localize` has returned.
  virtual void replaceWith(ValueRange results) = 0;

  Value getScalar(Type element, int64_t value);
  /// An infinity stands for the end of an integer type's range.
  Value getScalar(Type element, double value);
  /// The i64 scalar product of some of the sizes that `x` has on this rank.
  Value countElements(Value x, ArrayRef<int64_t> dims);
  /// `x` with more dimensions of size 1 at its end.
  Value appendUnitDims(Value x, int64_t count);
  /// The size that a rank has of a static dimension.
  int64_t getOwnSize(unsigned tensor, int64_t dim) const;
  /// Where in that split dimension this rank's block lies, and `low` positions
  /// before it and `high` after it, in a shape that broadcasts to the tensor.
  Value getIndices(unsigned tensor, int64_t dim, int64_t low = 0,
                   int64_t high = 0);
  /// Likewise, which of the block's positions are not padding.
  Value isFilled(unsigned tensor, int64_t dim);
  /// For an x that is laid out like the tensor.
  Value fillPadding(Value x, unsigned tensor, int64_t dim, double filling);

  /// Inserts before the op.
  ImplicitLocOpBuilder builder;
  /// It has the whole tensors' shapes.
  const ShardingRule &rule;
};

/// Adds zeros before and after a static dimension. Negative counts crop.
Value padAlong(ImplicitLocOpBuilder &builder, Value x, int64_t dim, int64_t low,
               int64_t high);

/// Reads an einsum such as "ik,kj->ij" into `rule`. `_` is a whole dimension,
/// and a letter that no result has is summed over.
LogicalResult parseShardingRule(StringRef text, ShardingRule &rule,
                                function_ref<InFlightDiagnostic()> error);

} // namespace mlir::graph

#endif // GRAPH_DIALECT_SHARDING_SHARDINGRULE_H
