// A memref as the host sees it: an address and sizes.

#ifndef GRAPH_CODEGEN_KERNELS_BUFFER_H
#define GRAPH_CODEGEN_KERNELS_BUFFER_H

#include "graph/Conversion/GraphToLinalg/Extent.h"

namespace mlir::graph {

/// A product of extents, such as a stride.
struct Product {
  Product(Extent extent = 1) {
    extent.isStatic() ? void(factor = extent.number)
                      : values.push_back(extent.value);
  }

  bool isStatic() const { return values.empty(); }
  Product operator*(const Product &other) const {
    Product both = *this;
    both.factor *= other.factor;
    both.values.append(other.values);
    return both.factor ? both : Product(0);
  }
  bool operator==(const Product &other) const {
    return factor == other.factor &&
           std::ranges::is_permutation(values, other.values);
  }

  int64_t factor = 1;
  SmallVector<Value, 2> values;
};

/// The product of some extents.
inline Product multiply(ArrayRef<Extent> extents) {
  Product product;
  for (Extent extent : extents)
    product = product * extent;
  return product;
}

/// A box of elements within a row-major allocation.
struct Buffer {
  /// Of the box's first element.
  Value address;
  Extents sizes;
  /// The sizes of the whole allocation.
  Extents pitches;

  Product getStride(int64_t dim) const {
    return multiply(ArrayRef(pitches).drop_front(dim + 1));
  }
};

using Buffers = DenseMap<Value, Buffer>;

} // namespace mlir::graph

#endif // GRAPH_CODEGEN_KERNELS_BUFFER_H
