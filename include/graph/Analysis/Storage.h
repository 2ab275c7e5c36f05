// Who else reads the buffer that holds a tensor.

#ifndef GRAPH_ANALYSIS_STORAGE_H
#define GRAPH_ANALYSIS_STORAGE_H

#include "graph/Analysis/SearchBudget.h"
#include "mlir/IR/Operation.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::graph {

/// Whether the op's result is its first operand's buffer.
bool isView(Operation *op);

/// A buffer, as one block sees it. Back ends do not copy for `depend`,
/// `reshape`, tuples or captures, so the values that those give share it.
struct Storage {
  /// Whether it is a function's argument, a constant or from outside the
  /// block. Then it is never overwritten, and the lists are empty.
  bool isBorrowed = false;
  /// Whether a later block reads it.
  bool escapes = false;
  /// The tensor itself, before any `depend` or `reshape`.
  Value origin;
  /// The tensors and closures through which it can be read.
  SmallVector<Value, 2> aliases;
  /// The block's ops that read it, or hold one that does.
  llvm::SmallSetVector<Operation *, 4> readers;
};

/// Stays valid while the uses of tuples do not change.
class StorageAnalysis {
public:
  StorageAnalysis(Block &block, SearchBudget &budget)
      : block(block), budget(budget) {}

  /// Nothing if the budget runs out.
  std::optional<Storage> find(Value tensor);

private:
  /// A value that holds the buffer at a path of indices, the outermost last.
  struct Holder {
    Value value;
    SmallVector<int64_t, 2> path;
  };

  bool findRoot(Holder &holder, Value &origin);
  SmallVector<OpOperand *> listUses(const Holder &holder);

  Block &block;
  SearchBudget &budget;
  /// The uses of tuples, by the element that they take or `wholeTuple`.
  DenseMap<std::pair<Value, int64_t>, SmallVector<OpOperand *, 1>> tupleUses;
  DenseSet<Value> indexedTuples;
};

} // namespace mlir::graph

#endif // GRAPH_ANALYSIS_STORAGE_H
