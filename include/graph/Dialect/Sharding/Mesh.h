// Meshes of ranks, their axes, and the groups that axes make.

#ifndef GRAPH_DIALECT_SHARDING_MESH_H
#define GRAPH_DIALECT_SHARDING_MESH_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <compare>
#include <vector>

namespace mlir::graph {

/// An axis says how to get a coordinate from a rank, so it needs no mesh beside
/// it, and axes of different meshes can be compared.
struct MeshAxis {
  int64_t stride, size;

  /// In a dimension's list of axes: a factor of which each rank holds all.
  static MeshAxis gap(int64_t size) { return {0, size}; }
  bool isGap() const { return stride == 0; }

  int64_t getCoordinate(int64_t rank) const { return rank / stride % size; }
  /// The leading factor of the axis, and what is left without it.
  MeshAxis getMajor(int64_t factor) const {
    return {stride * (size / factor), factor};
  }
  MeshAxis getMinor(int64_t factor) const { return {stride, size / factor}; }

  auto operator<=>(const MeshAxis &) const = default;
};

/// The digits of an index, major first.
using MeshAxes = SmallVector<MeshAxis, 2>;

/// The axes of a device matrix, which ranks fill in row-major order.
MeshAxes getMeshAxes(ArrayRef<int64_t> sizes);

/// The product of the sizes, with and without the gaps.
int64_t getSpan(ArrayRef<MeshAxis> axes);
int64_t countParts(ArrayRef<MeshAxis> axes);

/// The rank's number among those that differ only along `axes`.
int64_t getPosition(ArrayRef<MeshAxis> axes, int64_t rank);

/// The one spelling: neighbours merged, no size 1, and no gap at the end.
MeshAxes normalize(ArrayRef<MeshAxis> axes);

/// Whether some mesh has `axis` beside all of `others`.
bool isIndependent(MeshAxis axis, ArrayRef<MeshAxis> others);

/// Removes and returns the leading part of `axes` whose span divides `extent`.
/// If that leaves part of the extent over, the rest fits nowhere and is lost.
MeshAxes takeMajor(MeshAxes &axes, int64_t extent);

/// Cuts each of `axes` wherever one of `others` begins or ends inside it.
MeshAxes refine(ArrayRef<MeshAxis> axes, ArrayRef<MeshAxis> others);

/// The parts of `axes` that are independent of `others`.
MeshAxes subtract(ArrayRef<MeshAxis> axes, ArrayRef<MeshAxis> others);

/// The coarsest device matrix that has all these independent axes.
MeshAxes completeMesh(ArrayRef<MeshAxis> axes, int64_t devices);

/// Rows of ranks, each `size` long.
struct RankGroups {
  int64_t size;
  std::vector<int64_t> ranks;

  /// A row for each set of ranks that differ only along `axes`.
  static RankGroups along(ArrayRef<MeshAxis> axes, int64_t devices);
  ArrayRef<int64_t> getRowOf(int64_t rank) const;
};

/// A pipeline stage: one of several equal, contiguous ranges of ranks.
struct Stage {
  int64_t firstRank, size;

  /// Nothing unless `stages` divides `devices` and `index` is below it.
  static std::optional<Stage> get(int64_t devices, int64_t stages,
                                  int64_t index);
};

} // namespace mlir::graph

#endif // GRAPH_DIALECT_SHARDING_MESH_H
