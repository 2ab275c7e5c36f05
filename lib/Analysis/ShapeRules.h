// Each op's result shapes in symbols, and what it requires of its operands.

#ifndef GRAPH_LIB_ANALYSIS_SHAPERULES_H
#define GRAPH_LIB_ANALYSIS_SHAPERULES_H

#include "graph/Analysis/SymbolicShapes.h"

namespace mlir::graph {

/// Applies the rule of one op. The ops' `infer` functions have checked all that
/// their static sizes tell.
class ShapeRules {
public:
  ShapeRules(SymbolicShapes &shapes, SmallVectorImpl<Requirement> &requirements)
      : shapes(shapes), requirements(requirements) {}

  /// One shape for each result; none if the op has no rule.
  SmallVector<SymbolicShape, 1> apply(Operation *op);

  void requireSame(const SymbolicType &a, const SymbolicType &b,
                   StringRef complaint);
  SymbolicType getType(Value tensor);

private:
  using Evidence = ArrayRef<SymbolicType>;

  void requireEqual(Size a, Size b, StringRef complaint, Evidence evidence);
  void requireNonNegative(Size size, StringRef complaint, Evidence evidence);
  SymbolicShape broadcastShapes(ArrayRef<Size> a, ArrayRef<Size> b,
                                Evidence evidence);
  SymbolicShape broadcastAll(ValueRange tensors);
  /// The type that a list of sizes gives the op's result.
  SymbolicType getListedType(Operation *op, Value sizes);

  std::optional<SymbolicShape> applyMovement(Operation *op);
  SymbolicShape reshape(Operation *op);
  SymbolicShape concat(Operation *op);
  SymbolicShape multiply(Operation *op);
  template <typename Op>
  SymbolicShape score(Op op);
  std::optional<SymbolicShape> applyCollective(Operation *op);
  std::optional<SymbolicShape> applyWindow(Operation *op);
  template <typename Op>
  SymbolicType convolve(Op op, const SymbolicType &x, const SymbolicType &w);
  template <typename Op>
  SymbolicType slide(Op op, const SymbolicType &x, ArrayRef<Size> span,
                     Evidence evidence);
  SmallVector<SymbolicShape, 1> normalize(Operation *op, Value x,
                                          StringRef format);

  SymbolicShapes &shapes;
  SmallVectorImpl<Requirement> &requirements;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_ANALYSIS_SHAPERULES_H
