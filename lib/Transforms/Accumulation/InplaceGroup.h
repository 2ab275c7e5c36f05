// One buffer that a cover writes and other ops accumulate into.

#ifndef GRAPH_LIB_TRANSFORMS_ACCUMULATION_INPLACEGROUP_H
#define GRAPH_LIB_TRANSFORMS_ACCUMULATION_INPLACEGROUP_H

#include "graph/Analysis/BlockSchedule.h"
#include "graph/Dialect/GraphOps.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::graph {

/// What all the groups of a module share.
struct GroupRegistry {
  bool markOnly = false;
  int64_t nextNumber = 0;
  /// The sums that this run has marked `skip`, with their groups' numbers.
  llvm::MapVector<Operation *, int64_t> skippedSums;
};

/// An addend that can accumulate: the last result of a chain of ops linked by
/// `acc`, usually of one op. The head has no `acc` yet.
struct Producer {
  Value value;
  AccumulatingOpInterface head;
};

class InplaceGroup {
public:
  /// A group whose cover nothing else reads.
  InplaceGroup(Value cover, BlockSchedule &schedule, GroupRegistry &registry)
      : schedule(schedule), registry(registry), members{cover} {
    storage.origin = cover;
  }

  /// Finds the cover's readers other than `sums`, which must then run before
  /// the first accumulation. Returns why it cannot cover, if so.
  std::optional<StringRef> admitReaders(ArrayRef<Operation *> sums);

  /// Makes the producer accumulate onto the last member. Returns why it cannot,
  /// if so, and then changes nothing.
  std::optional<StringRef> append(Producer producer);

  /// The cover, then the accumulations in their order.
  ArrayRef<Value> getMembers() const { return members; }

  /// Marks a sum of members as one that the buffer already holds.
  void markSkipped(Operation *sum);

private:
  void markCover();
  void mark(Value member, StringRef algo);
  void addOrderingEdge(Operation *head, ArrayRef<Operation *> readers);

  BlockSchedule &schedule;
  GroupRegistry &registry;
  SmallVector<Value> members;
  Storage storage;
  int64_t number = 0;
};

/// Tells the readers of the skipped sums where to find their operand.
void markConsumers(const GroupRegistry &registry);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_ACCUMULATION_INPLACEGROUP_H
