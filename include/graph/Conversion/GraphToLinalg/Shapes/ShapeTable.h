// The sizes of each tensor while graph ops are being lowered.

#ifndef GRAPH_CONVERSION_GRAPHTOLINALG_SHAPES_SHAPETABLE_H
#define GRAPH_CONVERSION_GRAPHTOLINALG_SHAPES_SHAPETABLE_H

#include "graph/Conversion/GraphToLinalg/Extent.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// Sizes that are provably equal are one Extent. A table lives within one pass:
/// between passes the module holds it, as `graph_rt.sizes`.
class ShapeTable {
public:
  /// Erases those ops, so that they keep nothing alive and count as no reader.
  /// Fails, with an error, if a graph op lacks its sizes.
  static FailureOr<ShapeTable> takeFrom(ModuleOp module);
  void putInto(ModuleOp module) const;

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
  void erase(Operation *op);

private:
  bool knowsSizesOf(Operation *op) const;

  DenseMap<Value, Extents> shapes;
  DenseMap<Operation *, Extents> positions;
};

} // namespace mlir::graph

#endif // GRAPH_CONVERSION_GRAPHTOLINALG_SHAPES_SHAPETABLE_H
