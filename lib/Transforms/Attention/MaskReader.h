// Reads a mask as a formula, and simplifies that for keys before or after their
// query.

#ifndef GRAPH_LIB_TRANSFORMS_ATTENTION_MASKREADER_H
#define GRAPH_LIB_TRANSFORMS_ATTENTION_MASKREADER_H

#include "graph/Analysis/SymbolicShapes.h"
#include "graph/Dialect/Composites/AttentionOps.h"

namespace mlir::graph {

/// A tensor that goes into a mask.
struct MaskPart {
  /// Axes of the scores count from the end.
  static constexpr int64_t noAxis = -1, keyAxis = 0, queryAxis = 1;

  /// The mask itself.
  static MaskPart getWhole(Value mask);
  /// For a tensor that broadcasts to this one.
  MaskPart getOperand(Value operand) const;

  Value value;
  /// The axis that each dimension lies along. One of size 1 has none.
  SmallVector<int64_t> axes;
};

/// What a part comes to: a number, its op on simpler operands, or itself.
struct MaskTerm {
  /// Along how many axes it may change.
  size_t countAxes() const;

  MaskPart part;
  std::optional<double> number;
  std::vector<MaskTerm> operands;
};

class MaskReader {
public:
  /// What is assumed of a key's position.
  enum class Keys { Any, UpToQuery, AfterQuery };

  MaskReader(AttentionOpInterface op, SymbolicShapes &shapes, Keys assumed)
      : op(op), shapes(shapes), assumed(assumed) {}

  /// The term equals the mask at each of the assumed positions.
  MaskTerm read() { return simplify(MaskPart::getWhole(op.getMask())); }
  /// The order that the term no longer has.
  ArrayRef<DependOp> getSkippedEdges() const { return skipped; }

private:
  /// The factors of a key's position and of a query's, and a constant.
  using Linear = std::array<int64_t, 3>;

  bool takeStep() { return steps-- > 0; }
  Size getLength(int64_t axis);
  std::optional<MaskPart> lookThrough(const MaskPart &part);
  std::optional<Linear> readSum(const MaskPart &part);
  std::optional<Linear> readPositions(const MaskPart &part);
  bool isNeverNegative(const Linear &sum);
  std::optional<bool> decide(CompareOp compare, const MaskPart &part);
  MaskTerm simplify(const MaskPart &part);

  AttentionOpInterface op;
  SymbolicShapes &shapes;
  Keys assumed;
  SmallVector<DependOp> skipped;
  /// Bounds the time and the depth. What lies beyond is taken as it is.
  int64_t steps = 128;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_ATTENTION_MASKREADER_H
