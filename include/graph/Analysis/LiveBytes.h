// The memory that a block's values hold while its ops run, in any order.

#ifndef GRAPH_ANALYSIS_LIVEBYTES_H
#define GRAPH_ANALYSIS_LIVEBYTES_H

#include "graph/Analysis/Callees.h"
#include "graph/Analysis/PlannedSizes.h"

namespace mlir::graph {

/// The values that an op reads, or that its regions read from around it, each
/// once. A wait also reads what its collective does.
SmallVector<Value> listReadValues(Operation *op);

/// The bytes of a value that a call returns. A closure holds its residuals.
class HeldBytes {
public:
  HeldBytes(const Callees &callees, const PlannedSizes &sizes)
      : callees(callees), sizes(sizes) {}
  int64_t get(Value value);

private:
  int64_t get(Type type);

  const Callees &callees;
  const PlannedSizes &sizes;
  DenseMap<Type, int64_t> known;
};

/// Counts references: views, tuples, closures and accumulations hold the values
/// that they are made of. Arguments and constants take no bytes. Ops are named
/// by their positions at construction; a copy counts on its own.
class LiveBytes {
public:
  LiveBytes(Block &block, HeldBytes &held);

  int64_t get() const { return live; }
  /// What the op's results add.
  int64_t getAllocated(unsigned op) const;
  /// At least this much goes if the op runs next.
  int64_t getFreed(unsigned op) const;

  /// Calls `onFree` with the number and the bytes of each value that dies.
  void run(unsigned op, function_ref<void(unsigned, int64_t)> onFree = nullptr);
  unsigned countValues() const { return slots.size(); }

private:
  struct Slot {
    int64_t bytes = 0;
    unsigned references = 0;
    SmallVector<unsigned, 1> held;
  };
  struct Step {
    unsigned firstResult = 0, endResult = 0;
    SmallVector<unsigned, 4> read;
  };

  std::vector<Slot> slots;
  std::vector<Step> steps;
  int64_t live = 0;
};

} // namespace mlir::graph

#endif // GRAPH_ANALYSIS_LIVEBYTES_H
