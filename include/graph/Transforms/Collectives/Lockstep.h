// Where collectives may change without the ranks' orders coming apart.

#ifndef GRAPH_TRANSFORMS_COLLECTIVES_LOCKSTEP_H
#define GRAPH_TRANSFORMS_COLLECTIVES_LOCKSTEP_H

#include "graph/Transforms/Collectives/Replication.h"
#include "graph/Transforms/Remarks.h"

namespace mlir::graph {

/// A collective under a condition that differs between ranks may meet another
/// op as its partner, so it must stay as it is. Elsewhere all ranks run the
/// same op, and see the same change.
class Lockstep {
public:
  Lockstep(ModuleOp module, Replication &replication);

  /// Visits the blocks that hold a collective and that all ranks run together,
  /// and remarks on the others. `visit` must not add or erase blocks.
  void forEachBlock(StringRef pass,
                    function_ref<void(Block &, const Remarks &)> visit) const;

  bool isRunByAllRanks(Block &block) const {
    return !divergent.contains(block.getParentOp());
  }

  /// Whether no collective may move across the op: it has, holds or calls a
  /// side effect other than a plain collective of all ranks.
  bool isBarrier(Operation *op) const { return barriers.contains(op); }

  /// For each of the block's ops, the number of barriers up to it.
  DenseMap<Operation *, unsigned> numberSegments(Block &block) const;

private:
  void findDivergence(Replication &replication);
  void findBarriers();

  ModuleOp module;
  SymbolTableCollection symbols;
  /// The functions that closures can call.
  SmallVector<Operation *> captured;
  /// Functions and region ops in which the ranks may take different paths.
  DenseSet<Operation *> divergent;
  DenseSet<Operation *> barriers;
};

/// Whether the op exchanges one tensor within groups, and returns when done.
bool isPlainCollective(Operation *op);
bool hasCollectives(Operation *root);

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_COLLECTIVES_LOCKSTEP_H
