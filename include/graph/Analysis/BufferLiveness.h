// When each tensor or buffer of a function is last used.

#ifndef GRAPH_ANALYSIS_BUFFERLIVENESS_H
#define GRAPH_ANALYSIS_BUFFERLIVENESS_H

#include "graph/Analysis/ValueMap.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::graph {

/// The tensor or buffer whose elements `op`'s result shows, or null.
Value getViewed(Operation *op);

/// Numbers a function's ops in the order written, with a loop's or branch's
/// body between its start and its end. A use through a view counts for the
/// viewed value, and a use in a loop lasts until the loop's end.
class Liveness {
public:
  explicit Liveness(func::FuncOp function);

  /// What `value` is a view of, or itself.
  Value getRoot(Value value) const { return roots.lookup_or(value, value); }

  int64_t getStart(Operation *op) const { return starts.at(op); }
  /// The position of the last use of `value`'s root; -1 without any.
  int64_t getLastUse(Value value) const {
    return lastUses.lookup(getRoot(value)).position;
  }
  /// The op of that use in the block that defines the root, or null.
  Operation *getLastUser(Value value) const {
    return lastUses.lookup(getRoot(value)).user;
  }

private:
  struct Use {
    int64_t position = -1;
    Operation *user = nullptr;
  };

  void visit(Block &block);
  void recordUse(Value value, Operation *user, int64_t position);

  int64_t clock = 0;
  /// For each loop that is being visited, the outer values that it uses.
  DenseMap<Operation *, SmallVector<Value, 0>> usedInLoop;
  DenseMap<Operation *, int64_t> starts;
  ValueMap<Value> roots;
  ValueMap<Use> lastUses;
};

} // namespace mlir::graph

#endif // GRAPH_ANALYSIS_BUFFERLIVENESS_H
