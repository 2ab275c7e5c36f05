// Reads what ops compute from some unknown tensors, as polynomials.

#ifndef GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_RECOVERY_FORMULAS_H
#define GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_RECOVERY_FORMULAS_H

#include "View.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::graph::hlo {

struct Formula {
  Polynomial value;
  /// Of the tensor's axes. None occurs twice.
  Numbers indices;
};

/// Whether it has too many readers to try them all, as a mask of every layer
/// has. Those that matter are found from their other operands.
inline bool isShared(Value tensor) { return tensor.hasNUsesOrMore(32); }

/// A formula holds for real numbers: it knows neither rounding nor NaNs.
class Formulas {
public:
  /// Reads the ops in `anchor`'s block. The indices have these sizes.
  Formulas(Value anchor, ArrayRef<int64_t> sizes);

  /// A new unknown for the view's origin. It does not change along `level`.
  Polynomial declare(const View &view, IndexSet level = 0);
  /// Reads all ops that follow from the unknowns, but not from a tensor at
  /// which `ends`.
  void spread(function_ref<bool(Value, const Formula &)> ends);
  /// Null if unknown.
  const Formula *find(Value tensor) const;
  /// The finite number that a few ops on constants give.
  std::optional<double> findNumber(Value tensor);

  Algebra algebra;
  Block *const block;
  /// Each comes after those that it is computed from.
  llvm::MapVector<Value, Formula> known;
  /// Those that were `ends`.
  DenseSet<Value> ended;
  /// Comparisons take this to be above 0, and then set `hasAssumed`.
  std::optional<Polynomial> positive;
  bool hasAssumed = false;
  /// False if the unknowns' indices do not fit them, or two are one tensor.
  bool isSound = true;

private:
  /// Reads up to `depth` levels of ops.
  std::optional<Formula> read(Value tensor, unsigned depth);
  std::optional<Formula> readOp(Operation *op, unsigned depth);
  std::optional<Formula> readPointwise(Operation *op, unsigned depth);
  std::optional<Formula> readProduct(MatmulOp op, unsigned depth);
  std::optional<Polynomial> compute(Operation *op, ArrayRef<Polynomial> x);
  std::optional<double> findSign(const Polynomial &x);
};

/// Of a matmul's factor: its batch, its own index and the summed one.
Numbers listFactorIndices(MatmulOp op, unsigned side, Numbers indices);

} // namespace mlir::graph::hlo

#endif // GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_RECOVERY_FORMULAS_H
