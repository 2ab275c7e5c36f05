// Dimensions as products of factors that several tensors share.

#include "graph/Dialect/Sharding/Factors.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace mlir;
using namespace mlir::graph;

TensorLayout graph::projectOnFactors(const TensorLayout &layout,
                                     const FactorMap &map,
                                     ArrayRef<Factor> factors) {
  auto split = TensorLayout::replicated(factors.size());
  for (auto [axes, dim] : llvm::zip_equal(layout.dims, map)) {
    MeshAxes rest = axes;
    for (unsigned index : dim) {
      MeshAxes taken = normalize(takeMajor(rest, factors[index].size));
      if (factors[index].kind == Factor::Free)
        split.dims[index] = taken;
      else if (factors[index].kind == Factor::Blocks)
        split.dims[index] = getBlockPrefix(taken);
    }
  }
  return split;
}

TensorLayout graph::composeFromFactors(const TensorLayout &split,
                                       const FactorMap &map,
                                       ArrayRef<Factor> factors) {
  TensorLayout layout;
  for (ArrayRef<unsigned> dim : map) {
    MeshAxes axes;
    for (unsigned index : dim) {
      llvm::append_range(axes, split.dims[index]);
      axes.push_back(
          MeshAxis::gap(factors[index].size / getSpan(split.dims[index])));
    }
    layout.dims.push_back(normalize(axes));
  }
  return layout;
}

namespace {

/// A shape from whose two ends factors are taken.
struct Remainder {
  explicit Remainder(ArrayRef<int64_t> shape)
      : sizes(shape), leading(shape.size()), trailing(shape.size()) {}

  /// The first or last dimension of which something is left.
  std::optional<unsigned> findEnd(bool last) const {
    for (unsigned i = 0; i < sizes.size(); ++i)
      if (unsigned dim = last ? sizes.size() - 1 - i : i; sizes[dim] != 1)
        return dim;
    return std::nullopt;
  }

  /// The product of the static sizes, if only the first one is dynamic.
  std::optional<int64_t> getSizeAfterDynamic() const {
    std::optional<unsigned> first = findEnd(/*last=*/false);
    if (!first || sizes[*first] > 0)
      return std::nullopt;
    ArrayRef<int64_t> rest = ArrayRef(sizes).drop_front(*first + 1);
    if (llvm::any_of(rest, [](int64_t size) { return size < 0; }))
      return std::nullopt;
    return llvm::product_of(rest);
  }

  /// Turns what is left into whole factors.
  FactorMap finish(SmallVector<Factor> &factors) {
    for (auto [size, dim, tail] : llvm::zip_equal(sizes, leading, trailing)) {
      if (size > 1) {
        dim.push_back(factors.size());
        factors.push_back({size, Factor::Whole});
      }
      llvm::append_range(dim, llvm::reverse(tail));
    }
    return leading;
  }

  Extents sizes;
  FactorMap leading, trailing;
};

} // namespace

ReshapeFactors ReshapeFactors::get(ArrayRef<int64_t> from,
                                   ArrayRef<int64_t> to) {
  ReshapeFactors result;
  Remainder a(from), b(to);
  auto add = [&](Factor factor) -> unsigned {
    result.factors.push_back(factor);
    return result.factors.size() - 1;
  };
  auto share = [&](bool last) {
    FactorMap shared;
    while (true) {
      std::optional<unsigned> i = a.findEnd(last), j = b.findEnd(last);
      if (!i || !j || a.sizes[*i] < 0 || b.sizes[*j] < 0)
        return shared;
      int64_t size = std::gcd(a.sizes[*i], b.sizes[*j]);
      if (size == 1)
        return shared;
      unsigned factor = add({size});
      shared.push_back({factor});
      for (auto [side, dim] : {std::pair(&a, *i), std::pair(&b, *j)}) {
        side->sizes[dim] /= size;
        (last ? side->trailing : side->leading)[dim].push_back(factor);
      }
    }
  };
  result.common = share(/*last=*/false);
  FactorMap tail = share(/*last=*/true);

  std::optional<int64_t> afterA = a.getSizeAfterDynamic();
  std::optional<int64_t> afterB = b.getSizeAfterDynamic();
  if (afterA && afterB) {
    // Both dynamic sizes are multiples of one number.
    unsigned factor = add({1, Factor::Free, false, /*isDynamic=*/true});
    int64_t both = std::lcm(*afterA, *afterB);
    for (auto [side, after] : {std::pair(&a, *afterA), {&b, *afterB}}) {
      unsigned dim = *side->findEnd(/*last=*/false);
      side->leading[dim].push_back(factor);
      side->sizes[dim] = both / after;
    }
  } else if (llvm::all_of(a.sizes, [](int64_t size) { return size > 0; })) {
    if (int64_t rest = llvm::product_of(a.sizes); rest > 1)
      result.common.push_back({add({rest, Factor::Whole})});
  }
  llvm::append_range(result.common, llvm::reverse(tail));
  result.from = a.finish(result.factors);
  result.to = b.finish(result.factors);
  return result;
}
