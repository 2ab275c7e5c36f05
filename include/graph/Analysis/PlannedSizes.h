// The sizes that follow from the `graph.planned` marks of a module.

#ifndef GRAPH_ANALYSIS_PLANNEDSIZES_H
#define GRAPH_ANALYSIS_PLANNEDSIZES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

using PlannedShape = SmallVector<int64_t, 4>;

/// Follows the marks through ops, calls, closures and tuples. A function that
/// is called with several sizes plans for the largest, and a loop for those of
/// its first trip. A dynamic size that no mark decides counts as 1.
///
/// A tensor that is made later takes the sizes of what it is made from.
class PlannedSizes {
public:
  /// Knows only static sizes.
  PlannedSizes() = default;
  explicit PlannedSizes(ModuleOp module);

  /// The value's type, with a static shape if it is a ranked tensor.
  Type getType(Value value) const;
  /// 0 unless the value is a tensor.
  int64_t countBytes(Value value) const;

  /// Whether no dynamic size is planned, so that types tell all.
  bool empty() const { return types.empty(); }

private:
  class Planner;

  struct Entry {
    /// These tell the value from a later one at its address.
    Type declared;
    LocationAttr location;
    RankedTensorType planned;
  };
  DenseMap<Value, Entry> types;
};

/// A tensor's declared shape, with its planned one.
using ShapePair = std::pair<ArrayRef<int64_t>, PlannedShape>;

/// For a result of which only a run can tell the sizes. One that `selects` has
/// at most a row for each element of an operand. Any other is taken to follow
/// the dynamic sizes of the operands.
PlannedShape guessShape(ArrayRef<int64_t> declared,
                        ArrayRef<ShapePair> operands, bool selects);

} // namespace mlir::graph

#endif // GRAPH_ANALYSIS_PLANNEDSIZES_H
