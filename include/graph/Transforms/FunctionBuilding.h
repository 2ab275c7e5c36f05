// For the passes that move a block's ops into new functions.

#ifndef GRAPH_TRANSFORMS_FUNCTIONBUILDING_H
#define GRAPH_TRANSFORMS_FUNCTIONBUILDING_H

#include "graph/Dialect/GraphOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::graph {

/// The operands, and what the op's regions read from outside.
SmallVector<Value> getInputs(Operation *op);

/// The ops of a block that `values` depend on.
DenseSet<Operation *> findAncestors(Block &block, ValueRange values);

OwningOpRef<FuncOp> createPrivateFunction(Location loc, StringRef name);
/// Appends an argument to a function that is being built.
BlockArgument addArgument(FuncOp function, Type type);
/// Ends such a function, and sets its result types.
void setResults(FuncOp function, ValueRange results);

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_FUNCTIONBUILDING_H
