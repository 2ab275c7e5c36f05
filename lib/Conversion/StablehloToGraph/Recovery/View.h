// Tensors whose axes are named by indices, so that their order does not matter.

#ifndef GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_RECOVERY_VIEW_H
#define GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_RECOVERY_VIEW_H

#include "../Tensors.h"
#include "Polynomial.h"

namespace mlir::graph::hlo {

/// Stands for an axis along which a tensor does not change.
constexpr int64_t noIndex = -1;

/// An axis that a reshape has made of several has their indices as its digits.
Numbers splitIndices(ArrayRef<int64_t> indices);
IndexSet toSet(ArrayRef<int64_t> indices);
bool areDistinct(ArrayRef<int64_t> indices);
/// From the last axis on, as in a broadcast. False if they disagree.
bool mergeIndices(MutableArrayRef<int64_t> all, ArrayRef<int64_t> own);

struct View {
  /// Each axis has its number as its index.
  static View byAxes(Value tensor);
  /// `indices` broadcasts to the tensor: it may be longer, and sizes of 1 lose
  /// their index.
  static View fit(Value tensor, ArrayRef<int64_t> indices);

  explicit operator bool() const { return bool(tensor); }
  bool operator==(const View &) const = default;
  ArrayRef<int64_t> getShape() const {
    return getTensorType(tensor).getShape();
  }
  Type getElementType() const { return getTensorType(tensor).getElementType(); }
  /// The tensor from before all transposes, broadcasts, widening casts, and
  /// reshapes that split no index. `sizes` has each index's.
  View findOrigin(ArrayRef<int64_t> sizes) const;
  /// With these indices, in this type's shape and elements. It must not lose an
  /// index.
  Expr arrange(expr::Expansion &e, ArrayRef<int64_t> sizes,
               ArrayRef<int64_t> wanted, RankedTensorType type) const;

  Value tensor;
  Numbers indices;
};

/// The indices after a reshape, unless it splits one.
std::optional<Numbers> reshapeIndices(const View &from, ArrayRef<int64_t> to,
                                      ArrayRef<int64_t> sizes);

/// Whether the op has one result, static shapes, and no attribute to lose.
bool isPlain(Operation *op);
/// Between floats of at least 16 bits.
bool isFloatCast(Operation *op);

} // namespace mlir::graph::hlo

#endif // GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_RECOVERY_VIEW_H
