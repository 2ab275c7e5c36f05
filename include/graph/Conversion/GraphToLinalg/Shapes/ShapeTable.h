// The sizes of each tensor while graph ops are being lowered.

#ifndef GRAPH_CONVERSION_GRAPHTOLINALG_SHAPES_SHAPETABLE_H
#define GRAPH_CONVERSION_GRAPHTOLINALG_SHAPES_SHAPETABLE_H

#include "graph/Conversion/GraphToLinalg/Extent.h"

namespace mlir::graph {

/// Sizes that are provably equal are one Extent.
class ShapeTable {
public:
  Extents get(Value tensor) const;
  void set(Value tensor, ArrayRef<Extent> shape);

  /// The starts and then the steps of a strided_slice; the low counts of a pad.
  ArrayRef<Extent> getPositions(Operation *op) const {
    return positions.at(op);
  }
  void setPositions(Operation *op, Extents list) {
    positions[op] = std::move(list);
  }

  /// Erases `op`. The values, if it has users, may be more or less dynamic than
  /// its results.
  void replace(Operation *op, ValueRange values);

private:
  DenseMap<Value, Extents> shapes;
  DenseMap<Operation *, Extents> positions;
};

} // namespace mlir::graph

#endif // GRAPH_CONVERSION_GRAPHTOLINALG_SHAPES_SHAPETABLE_H
