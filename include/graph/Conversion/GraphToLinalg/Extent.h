// A size in lowered code: a number, or an index that the host computes.

#ifndef GRAPH_CONVERSION_GRAPHTOLINALG_EXTENT_H
#define GRAPH_CONVERSION_GRAPHTOLINALG_EXTENT_H

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::graph {

struct Extent {
  Extent(int64_t number = 0) : number(number) {}
  Extent(Value value) : number(ShapedType::kDynamic), value(value) {}

  bool isStatic() const { return !value; }
  bool operator==(const Extent &) const = default;
  Value materialize(ImplicitLocOpBuilder &builder) const {
    return value ? value : arith::ConstantIndexOp::create(builder, number);
  }

  int64_t number;
  Value value;
};

using Extents = SmallVector<Extent, 4>;

/// The sizes of a type, with `dynamic` in place of its question marks.
inline Extents getExtents(ShapedType type, ValueRange dynamic) {
  auto next = dynamic.begin();
  return llvm::map_to_vector<4>(type.getShape(), [&](int64_t size) {
    return ShapedType::isDynamic(size) ? Extent(*next++) : Extent(size);
  });
}

inline SmallVector<int64_t> getStaticShape(ArrayRef<Extent> shape) {
  return llvm::map_to_vector(shape,
                             [](Extent extent) { return extent.number; });
}

/// The sizes that `type` leaves open.
inline SmallVector<Value> getDynamicSizes(ArrayRef<Extent> shape,
                                          ArrayRef<int64_t> type,
                                          ImplicitLocOpBuilder &builder) {
  SmallVector<Value> sizes;
  for (auto [extent, size] : llvm::zip_equal(shape, type))
    if (ShapedType::isDynamic(size))
      sizes.push_back(extent.materialize(builder));
  return sizes;
}

} // namespace mlir::graph

#endif // GRAPH_CONVERSION_GRAPHTOLINALG_EXTENT_H
