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

private:
  SmallVector<ArrayRef<int64_t>> shapes;
};

/// What `ShardingOpInterface::localize` works with. Lists of sizes hold the
/// whole tensors' sizes, but for the rule's `resultSizes`.
class LocalOp {
public:
  explicit LocalOp(Operation *op) : builder(op->getLoc(), op) {}
  virtual ~LocalOp() = default;

  virtual const TensorLayout &getOperandLayout(unsigned operand) const = 0;
  virtual const TensorLayout &getResultLayout(unsigned result) const = 0;

  /// The i64 scalar that `graph::getPosition` gives for the running rank.
  virtual Value getPosition(ArrayRef<MeshAxis> axes) = 0;
  virtual Value allReduce(Value x, ArrayRef<MeshAxis> axes,
                          StringRef reduction = "sum") = 0;
  /// Has the op replaced once `localize` has returned.
  virtual void replaceWith(ValueRange results) = 0;

  Value getScalar(Type element, int64_t value);
  Value getScalar(Type element, double value);
  /// The i64 scalar product of some of the sizes that `x` has on this rank.
  Value countElements(Value x, ArrayRef<int64_t> dims);
  /// `x` with more dimensions of size 1 at its end.
  Value appendUnitDims(Value x, int64_t count);

  /// Inserts before the op.
  ImplicitLocOpBuilder builder;
};

/// Reads an einsum such as "ik,kj->ij" into `rule`. `_` is a whole dimension,
/// and a letter that no result has is summed over.
LogicalResult parseShardingRule(StringRef text, ShardingRule &rule,
                                function_ref<InFlightDiagnostic()> error);

} // namespace mlir::graph

#endif // GRAPH_DIALECT_SHARDING_SHARDINGRULE_H
