// Which part of a tensor each rank holds.

#ifndef GRAPH_DIALECT_SHARDING_TENSORLAYOUT_H
#define GRAPH_DIALECT_SHARDING_TENSORLAYOUT_H

#include "graph/Dialect/Sharding/Mesh.h"

#include <string>
#include <tuple>

namespace mlir::graph {

/// A size for each dimension; for a dynamic one, a number that divides it.
using Extents = SmallVector<int64_t, 4>;

/// What surely divides an extent of `divisor * n + remainder`.
int64_t getKnownDivisor(int64_t divisor, int64_t remainder);

/// An index along a dimension is a number whose leading digits are the
/// dimension's axes. A rank holds the elements whose digits are its own
/// coordinates, in their order: a block, unless there are gaps. Gaps come from
/// merging dimensions, such as a split batch with split heads.
///
/// All axes of a layout are independent, and each list is normalized.
struct TensorLayout {
  SmallVector<MeshAxes, 4> dims;
  /// The tensor is the sum of what the ranks along these axes hold.
  MeshAxes partial;

  static TensorLayout replicated(size_t rank) {
    return {SmallVector<MeshAxes, 4>(rank), {}};
  }
  /// `tensorMap` names an axis of `mesh` for each dimension, counting from the
  /// right, or -1.
  static TensorLayout fromTensorMap(ArrayRef<int64_t> mesh,
                                    ArrayRef<int64_t> tensorMap);

  /// The axes that split some dimension.
  MeshAxes getSplitAxes() const;
  /// The axes along which ranks hold the same slice.
  MeshAxes getReplicaAxes(int64_t devices) const;
  bool hasGaps() const;

  /// One rank's shape. Negative sizes are dynamic, and stay.
  Extents getLocalShape(ArrayRef<int64_t> shape) const;

  TensorLayout withPartial(ArrayRef<MeshAxis> axes) const;

  /// Takes over the splits of `other` that agree with this dimension's and are
  /// independent of all the others. Returns whether there were any.
  bool extend(unsigned dim, ArrayRef<MeshAxis> other);

  /// For remarks: `[4@2, -] sum 2@1` writes each axis as size@stride.
  std::string str() const;

  bool operator==(const TensorLayout &) const = default;
  bool operator<(const TensorLayout &other) const {
    return std::tie(dims, partial) < std::tie(other.dims, other.partial);
  }
};

/// What comes before the first gap.
MeshAxes getBlockPrefix(ArrayRef<MeshAxis> axes);

} // namespace mlir::graph

#endif // GRAPH_DIALECT_SHARDING_TENSORLAYOUT_H
