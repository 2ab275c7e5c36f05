// What the shape rules of ops work with.

#ifndef GRAPH_LIB_ANALYSIS_RULES_SHAPERULES_H
#define GRAPH_LIB_ANALYSIS_RULES_SHAPERULES_H

#include "graph/Analysis/SymbolicShapes.h"

namespace mlir::graph {

/// Rounds down. The divisor must be positive.
inline Size operator/(Size a, int64_t b) {
  return floorDiv(a, a.getContext().get(b));
}

/// The shapes that are known so far, and the requirements of one op.
class ShapeRules {
public:
  using Evidence = ArrayRef<SymbolicType>;

  ShapeRules(SymbolicShapes &shapes, SmallVectorImpl<Requirement> &requirements)
      : shapes(shapes), requirements(requirements) {}

  Size getNumber(int64_t number) { return shapes.getContext().get(number); }
  SymbolicType getType(Value tensor);
  /// The type that a list of sizes gives the op's result.
  SymbolicType getListedType(Operation *op, Value sizes);

  void requireEqual(Size a, Size b, StringRef complaint, Evidence evidence);
  void requireNonNegative(Size size, StringRef complaint, Evidence evidence);
  void requireSame(const SymbolicType &a, const SymbolicType &b,
                   StringRef complaint);
  /// That `from` is `to`, or 1.
  void requireBroadcast(Size from, Size to, Evidence evidence);

  SymbolicShape broadcastShapes(ArrayRef<Size> a, ArrayRef<Size> b,
                                Evidence evidence);
  SymbolicShape broadcastAll(ValueRange tensors);

  SymbolicShapes &shapes;

private:
  SmallVectorImpl<Requirement> &requirements;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_ANALYSIS_RULES_SHAPERULES_H
