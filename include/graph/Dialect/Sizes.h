// Lists of sizes and positions, which ops take as 1-D i64 tensors.

#ifndef GRAPH_DIALECT_SIZES_H
#define GRAPH_DIALECT_SIZES_H

#include "mlir/IR/Builders.h"

namespace mlir::graph {

/// Whether the value could be a list of sizes, or one size, by its type.
bool isSizeList(Value value);

Value createSizes(OpBuilder &builder, Location loc, ArrayRef<int64_t> sizes);

/// The list's elements if it is a constant, also behind `depend`.
std::optional<SmallVector<int64_t>> matchSizes(Value sizes);

} // namespace mlir::graph

#endif // GRAPH_DIALECT_SIZES_H
