// Moves a weight's gather to its readers, and its gradient's scatter to its
// makers.

#ifndef GRAPH_LIB_TRANSFORMS_OPTIMIZER_BRIEFWEIGHTS_H
#define GRAPH_LIB_TRANSFORMS_OPTIMIZER_BRIEFWEIGHTS_H

#include "graph/Transforms/Collectives/Replication.h"

namespace mlir::graph {

class BriefWeights {
public:
  explicit BriefWeights(ModuleOp module)
      : users(tables, module), replication(module) {}

  /// Each replaces the op.
  void sink(AllGatherOp gather);
  void hoist(ReduceScatterOp scatter);
  /// Gives the functions that have changed their new types.
  void finish();

private:
  /// `whole` is what `views` make of the gathered `part`.
  void serve(Value whole, Value part, AllGatherOp gather,
             SmallVector<Operation *> views);
  BlockArgument findParameter(OpOperand &use);
  /// This rank's part of the sum of all ranks' `x`, which loses its one use.
  Value scatter(Value x, uint64_t dim, ReduceScatterOp model);
  bool scatterInCell(Operation *sum, uint64_t dim, ReduceScatterOp model);

  SymbolTableCollection tables;
  SymbolUserMap users;
  Replication replication;
  SetVector<Operation *> changed;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_OPTIMIZER_BRIEFWEIGHTS_H
