// The discardable attributes that the dialect verifies.

#ifndef GRAPH_DIALECT_MARKS_H
#define GRAPH_DIALECT_MARKS_H

#include "mlir/IR/Operation.h"

namespace mlir::graph {
namespace marks {

/// i64, on a module: the device count.
constexpr StringLiteral devices = "graph.devices";
/// A list of split counts for each tensor operand.
constexpr StringLiteral strategy = "graph.strategy";
/// i64, on a call or apply: its micro-batch.
constexpr StringLiteral micro = "graph.micro";
/// Unit, on an scf.for: each trip is a micro-batch, written out in its body.
constexpr StringLiteral microBatches = "graph.micro_batches";
/// Unit, on a call or apply: inlining has settled it.
constexpr StringLiteral keepClosed = "graph.keep_closed";

/// On the members of an in-place group: i64, "cover" or "accumulation", i64.
constexpr StringLiteral inplaceGroup = "graph.inplace_group";
constexpr StringLiteral inplaceAlgo = "graph.inplace_algo";
constexpr StringLiteral inplaceOutputIndex = "graph.inplace_output_index";

/// Unit, on a sum that its group's buffer already holds.
constexpr StringLiteral skip = "graph.skip";
/// Unit and i64, on the reader of a skipped sum.
constexpr StringLiteral aggregate = "graph.aggregate";
constexpr StringLiteral aggregateInputIndex = "graph.aggregate_input_index";

/// On a function's argument: a name for each dimension, or "". Dynamic sizes
/// of one name are equal throughout the function's arguments.
constexpr StringLiteral dims = "graph.dims";

} // namespace marks

/// Whether a function op of any dialect is marked `no_inline`.
bool isLazyCell(Operation *function);

} // namespace mlir::graph

#endif // GRAPH_DIALECT_MARKS_H
