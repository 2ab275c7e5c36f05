// Dimensions as products of factors that several tensors share.

#ifndef GRAPH_DIALECT_SHARDING_FACTORS_H
#define GRAPH_DIALECT_SHARDING_FACTORS_H

#include "graph/Dialect/Sharding/TensorLayout.h"

namespace mlir::graph {

struct Factor {
  enum Kind : uint8_t {
    /// Any split will do.
    Free,
    /// A rank must hold consecutive positions.
    Blocks,
    /// A rank must hold all of it.
    Whole,
  };

  /// For a dynamic factor, a number that divides it.
  int64_t size;
  Kind kind = Free;
  /// Splitting it leaves partial sums.
  bool isSummed = false;
  bool isDynamic = false;
  /// An uneven split may add positions at its end.
  bool takesPadding = true;
};

/// For each dimension of a tensor its factors, major first. One with none is
/// never split. A split of the factors is a layout with a dimension for each.
using FactorMap = SmallVector<SmallVector<unsigned, 2>, 4>;

/// The splits of `layout` that fall on the factors, as far as they allow.
TensorLayout projectOnFactors(const TensorLayout &layout, const FactorMap &map,
                              ArrayRef<Factor> factors);

/// The layout that a split of the factors gives a tensor.
TensorLayout composeFromFactors(const TensorLayout &split, const FactorMap &map,
                                ArrayRef<Factor> factors);

/// What two shapes of one tensor have in common, in row-major order. Where they
/// cut it in ways that do not nest, each has whole factors of its own.
struct ReshapeFactors {
  SmallVector<Factor> factors;
  FactorMap from, to;
  /// The shared factors, with a whole one for all that is not shared.
  FactorMap common;

  /// Negative sizes are dynamic. No size is 0.
  static ReshapeFactors get(ArrayRef<int64_t> from, ArrayRef<int64_t> to);
};

} // namespace mlir::graph

#endif // GRAPH_DIALECT_SHARDING_FACTORS_H
