// What the ops' folders share.

#ifndef GRAPH_LIB_DIALECT_FOLDING_H
#define GRAPH_LIB_DIALECT_FOLDING_H

#include "graph/Dialect/Marks.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "mlir/IR/Matchers.h"

namespace mlir::graph {

/// Whether a mark would become untrue if the op read other operands.
inline bool describesOperands(Operation *op) {
  return op->hasAttr(marks::strategy) || op->hasAttr(marks::inLayouts);
}

/// `value` if it can stand for a result of this type.
inline OpFoldResult ifTyped(Value value, Type type) {
  return value.getType() == type ? OpFoldResult(value) : OpFoldResult();
}

/// As `ifTyped`, for an op that changes nothing if it keeps the shape.
inline OpFoldResult ifSameShape(Value value, RankedTensorType type) {
  return type.hasStaticShape() ? ifTyped(value, type) : OpFoldResult();
}

/// A splat constant in another static shape.
inline OpFoldResult resizeSplat(Attribute constant, RankedTensorType type) {
  auto splat = dyn_cast_or_null<SplatElementsAttr>(constant);
  if (!splat || !type.hasStaticShape())
    return {};
  return splat.resizeSplat(type);
}

inline bool isZero(Attribute constant) {
  return isa_and_nonnull<SplatElementsAttr>(constant) &&
         (matchPattern(constant, m_AnyZeroFloat()) ||
          matchPattern(constant, m_Zero()));
}

inline bool isOne(Attribute constant) {
  return isa_and_nonnull<SplatElementsAttr>(constant) &&
         (matchPattern(constant, m_OneFloat()) ||
          matchPattern(constant, m_One()));
}

} // namespace mlir::graph

#endif // GRAPH_LIB_DIALECT_FOLDING_H
