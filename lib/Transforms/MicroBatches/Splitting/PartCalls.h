// Divides a batch's rows among micro-batches, and calls a cell for each.

#ifndef GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_PARTCALLS_H
#define GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_PARTCALLS_H

#include "LazyCell.h"

namespace mlir::graph {

/// Appends to the step. The parts differ by at most one row, the longer ones
/// first, and are fewer if some would have less than `leastRows`.
class PartCalls {
public:
  PartCalls(TrainingStep &step, int64_t leastRows);

  /// The distinct counts of rows; a dynamic batch has one, which is dynamic.
  SmallVector<int64_t> getPartSizes() const;
  /// How many micro-batches have rows.
  Value createCount(Type element);

  /// Runs one round over all micro-batches, with a cell for each part size, and
  /// returns the outputs' values. `replaced` maps those of earlier rounds.
  /// A step that was written for one micro-batch now gets its whole batch.
  SmallVector<Value> call(ArrayRef<LazyCell> cells,
                          ArrayRef<PartOutput> outputs,
                          const DenseMap<Value, Value> &replaced);

private:
  Count getBegin(int64_t part, Count rows);
  Value cut(Value whole, BatchAxis axis, int64_t part, bool mustHaveRows);
  Value combine(const PartOutput &output, ArrayRef<Value> parts);

  TrainingStep &step;
  ImplicitLocOpBuilder builder;
  CountBuilder counts;
  Count rows, filled;
  int64_t calls;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_PARTCALLS_H
