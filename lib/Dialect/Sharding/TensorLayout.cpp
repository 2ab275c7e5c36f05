// Which part of a tensor each rank holds.

#include "graph/Dialect/Sharding/TensorLayout.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <numeric>

using namespace mlir;
using namespace mlir::graph;

int64_t graph::getKnownDivisor(int64_t divisor, int64_t remainder) {
  return std::gcd(divisor, remainder);
}

TensorLayout TensorLayout::fromTensorMap(ArrayRef<int64_t> mesh,
                                         ArrayRef<int64_t> tensorMap) {
  MeshAxes axes = getMeshAxes(mesh);
  TensorLayout layout;
  for (int64_t entry : tensorMap)
    layout.dims.push_back(entry < 0 ? MeshAxes()
                                    : normalize(axes.rbegin()[entry]));
  return layout;
}

MeshAxes TensorLayout::getSplitAxes() const {
  MeshAxes axes;
  for (const MeshAxes &dim : dims)
    for (MeshAxis axis : dim)
      if (!axis.isGap())
        axes.push_back(axis);
  return axes;
}

MeshAxes TensorLayout::getReplicaAxes(int64_t devices) const {
  return subtract(MeshAxis{1, devices}, getSplitAxes());
}

bool TensorLayout::hasGaps() const {
  return llvm::any_of(dims, [](const MeshAxes &dim) {
    return getSpan(dim) != countParts(dim);
  });
}

Extents TensorLayout::getLocalShape(ArrayRef<int64_t> shape) const {
  Extents local;
  for (auto [size, axes] : llvm::zip_equal(shape, dims))
    local.push_back(size < 0 ? size : size / countParts(axes));
  return local;
}

TensorLayout TensorLayout::withPartial(ArrayRef<MeshAxis> axes) const {
  MeshAxes sorted(axes);
  llvm::sort(sorted, std::greater<>());
  return {dims, normalize(sorted)};
}

bool TensorLayout::extend(unsigned dim, ArrayRef<MeshAxis> other) {
  if (other.empty() || ArrayRef(dims[dim]) == other)
    return false;
  MeshAxes used = getSplitAxes(), own = dims[dim], merged;
  MeshAxes offered = refine(other, used);
  // Both lists lose a common leading factor in each round.
  while (!offered.empty()) {
    int64_t factor = offered.front().size;
    MeshAxis mine = MeshAxis::gap(factor);
    if (!own.empty()) {
      if (factor % own.front().size && own.front().size % factor)
        break;
      factor = std::min(factor, own.front().size);
      mine = own.front().getMajor(factor);
    }
    MeshAxis theirs = takeMajor(offered, factor).front();
    if (mine != theirs && !theirs.isGap() &&
        !(mine.isGap() && isIndependent(theirs, used)))
      break;
    merged.push_back(mine.isGap() ? theirs : mine);
    takeMajor(own, factor);
  }
  llvm::append_range(merged, own);
  merged = normalize(merged);
  return std::exchange(dims[dim], merged) != merged;
}

std::string TensorLayout::str() const {
  std::string text;
  llvm::raw_string_ostream out(text);
  auto print = [&](const MeshAxes &axes) {
    out << (axes.empty() ? "-" : "");
    llvm::interleave(
        axes, out,
        [&](MeshAxis axis) {
          out << axis.size;
          if (!axis.isGap())
            out << '@' << axis.stride;
        },
        "*");
  };
  out << '[';
  llvm::interleaveComma(dims, out, print);
  out << ']';
  if (!partial.empty()) {
    out << " sum ";
    print(partial);
  }
  return text;
}

MeshAxes graph::getBlockPrefix(ArrayRef<MeshAxis> axes) {
  return MeshAxes(axes.take_until([](MeshAxis axis) { return axis.isGap(); }));
}
