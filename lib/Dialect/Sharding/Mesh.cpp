// Meshes of ranks, their axes, and the groups that axes make.

#include "graph/Dialect/Sharding/Mesh.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace mlir;
using namespace mlir::graph;

MeshAxes graph::getMeshAxes(ArrayRef<int64_t> sizes) {
  MeshAxes axes;
  int64_t stride = llvm::product_of(sizes);
  for (int64_t size : sizes) {
    stride /= size;
    axes.push_back({stride, size});
  }
  return axes;
}

int64_t graph::getSpan(ArrayRef<MeshAxis> axes) {
  int64_t span = 1;
  for (MeshAxis axis : axes)
    span *= axis.size;
  return span;
}

int64_t graph::countParts(ArrayRef<MeshAxis> axes) {
  int64_t parts = 1;
  for (MeshAxis axis : axes)
    parts *= axis.isGap() ? 1 : axis.size;
  return parts;
}

int64_t graph::getPosition(ArrayRef<MeshAxis> axes, int64_t rank) {
  int64_t position = 0;
  for (MeshAxis axis : axes)
    if (!axis.isGap())
      position = position * axis.size + axis.getCoordinate(rank);
  return position;
}

MeshAxes graph::normalize(ArrayRef<MeshAxis> axes) {
  MeshAxes merged;
  for (MeshAxis axis : axes) {
    if (axis.size == 1)
      continue;
    if (!merged.empty() && merged.back().stride == axis.stride * axis.size)
      merged.back() = {axis.stride, merged.back().size * axis.size};
    else
      merged.push_back(axis);
  }
  if (!merged.empty() && merged.back().isGap())
    merged.pop_back();
  return merged;
}

bool graph::isIndependent(MeshAxis axis, ArrayRef<MeshAxis> others) {
  return axis.isGap() || llvm::all_of(others, [&](MeshAxis other) {
           return other.isGap() ||
                  axis.stride % (other.stride * other.size) == 0 ||
                  other.stride % (axis.stride * axis.size) == 0;
         });
}

MeshAxes graph::takeMajor(MeshAxes &axes, int64_t extent) {
  MeshAxes taken;
  while (!axes.empty() && extent > 1) {
    MeshAxis axis = axes.front();
    int64_t factor = std::gcd(axis.size, extent);
    if (factor > 1)
      taken.push_back(axis.getMajor(factor));
    extent /= factor;
    if (factor == axis.size)
      axes.erase(axes.begin());
    else if (extent == 1)
      axes.front() = axis.getMinor(factor);
    else
      axes.clear();
  }
  return taken;
}

MeshAxes graph::refine(ArrayRef<MeshAxis> axes, ArrayRef<MeshAxis> others) {
  SmallVector<int64_t> cuts;
  for (MeshAxis other : others)
    if (!other.isGap())
      cuts.append({other.stride, other.stride * other.size});
  llvm::sort(cuts, std::greater<>());
  MeshAxes pieces;
  for (MeshAxis axis : axes) {
    for (int64_t cut : cuts) {
      int64_t end = axis.stride * axis.size;
      if (axis.stride < cut && cut < end && cut % axis.stride == 0 &&
          end % cut == 0) {
        pieces.push_back(axis.getMajor(end / cut));
        axis = axis.getMinor(end / cut);
      }
    }
    pieces.push_back(axis);
  }
  return pieces;
}

MeshAxes graph::subtract(ArrayRef<MeshAxis> axes, ArrayRef<MeshAxis> others) {
  MeshAxes left = refine(axes, others);
  llvm::erase_if(left, [&](MeshAxis axis) {
    return axis.isGap() || !isIndependent(axis, others);
  });
  return normalize(left);
}

MeshAxes graph::completeMesh(ArrayRef<MeshAxis> axes, int64_t devices) {
  return refine(MeshAxis{1, devices}, axes);
}

RankGroups RankGroups::along(ArrayRef<MeshAxis> axes, int64_t devices) {
  RankGroups groups{countParts(axes), {0}};
  MeshAxes digits = subtract(MeshAxis{1, devices}, axes);
  llvm::append_range(digits, axes);
  for (MeshAxis axis : digits) {
    if (axis.isGap())
      continue;
    std::vector<int64_t> longer;
    longer.reserve(groups.ranks.size() * axis.size);
    for (int64_t rank : groups.ranks)
      for (int64_t i = 0; i < axis.size; ++i)
        longer.push_back(rank + i * axis.stride);
    groups.ranks = std::move(longer);
  }
  return groups;
}

ArrayRef<int64_t> RankGroups::getRowOf(int64_t rank) const {
  int64_t index = llvm::find(ranks, rank) - ranks.begin();
  return ArrayRef(ranks).slice(index - index % size, size);
}

std::optional<Stage> Stage::get(int64_t devices, int64_t stages,
                                int64_t index) {
  if (stages < 1 || devices % stages || index < 0 || index >= stages)
    return std::nullopt;
  return Stage{index * (devices / stages), devices / stages};
}
