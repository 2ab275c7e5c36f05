// The arithmetic of a window that slides over an image or a volume. It serves
// static sizes, symbolic ones and the indices of kernels alike.

#ifndef GRAPH_DIALECT_WINDOW_H
#define GRAPH_DIALECT_WINDOW_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::graph {

/// The sizes or indices of an image or a volume, whatever its format. For a
/// filter, `n` is the output channel and `c` the input channel within a group.
template <typename T>
struct ImageDims {
  T n, c;
  /// [Depth,] height and width.
  SmallVector<T, 3> sides;

  static ImageDims read(ArrayRef<T> dims, StringRef format) {
    if (format.ends_with("C"))
      return {dims.front(), dims.back(), {dims.begin() + 1, dims.end() - 1}};
    return {dims[0], dims[1], {dims.begin() + 2, dims.end()}};
  }

  SmallVector<T> write(StringRef format) const {
    SmallVector<T> dims{n};
    dims.append(sides);
    dims.insert(format.ends_with("C") ? dims.end() : dims.begin() + 1, c);
    return dims;
  }
};

struct Window {
  /// Of a convolution or a pooling, or of its adaptor.
  template <typename Op>
  static Window get(Op op) {
    if constexpr (requires { op.getDilations(); })
      return {op.getFormat(), op.getStrides(), op.getPads(), op.getDilations()};
    else
      return {op.getFormat(), op.getStrides(), op.getPads(), undilated};
  }

  size_t countSides() const { return format.size() - 2; }

  /// From a window's first tap to its last.
  template <typename T>
  T getSpan(size_t side, T taps) const {
    return ((taps - 1) * dilations[side]) + 1;
  }
  template <typename T>
  T getPadded(size_t side, T size) const {
    return size + pads[2 * side] + pads[(2 * side) + 1];
  }
  /// How far the window can move; negative if it does not fit.
  template <typename T>
  T getRoom(size_t side, T size, T taps) const {
    return getPadded(side, size) - getSpan(side, taps);
  }
  /// The result's size, for a window that fits.
  template <typename T>
  T countPlaces(size_t side, T size, T taps) const {
    return (getRoom(side, size, taps) / strides[side]) + 1;
  }

  /// The image's index that the first tap reads at a place, or another `tap`.
  template <typename T>
  T locate(size_t side, T place) const {
    return (place * strides[side]) - pads[2 * side];
  }
  template <typename T>
  T locate(size_t side, T place, T tap) const {
    return (place * strides[side]) + (tap * dilations[side]) - pads[2 * side];
  }

  StringRef format;
  /// Each side has two pads: before it and after it.
  ArrayRef<int64_t> strides, pads, dilations;

  static constexpr int64_t undilated[] = {1, 1};
};

} // namespace mlir::graph

#endif // GRAPH_DIALECT_WINDOW_H
