// Counts of rows or of their elements, over the rows of all ranks.

#ifndef GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_ROWCOUNTS_H
#define GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_ROWCOUNTS_H

#include "BatchAxes.h"
#include "CountBuilder.h"

namespace mlir::graph {

/// A count is worked out again from the sizes that come in, since micro-batches
/// need it before any activation exists. Each rank adds its own product, so
/// that their rows may differ in length.
class RowCounts {
public:
  RowCounts(BatchAxes &axes, ImplicitLocOpBuilder &builder, int64_t ranks)
      : axes(axes), builder(builder), counts(builder), ranks(ranks) {}

  /// Whether the value is a list of sizes, of which one depends on the rows.
  bool isCount(Value value);
  /// What the list would be for one rank with all rows. Each call must insert
  /// after the last one.
  Value createTotal(Value list);

private:
  const Atom &getAtom(unsigned number);
  bool growsWithRows(unsigned atom);
  bool readsRows(unsigned atom);
  bool readsRows(Size size);
  Count isNegative(Count count);
  Count build(const Atom &atom, bool isTotal);
  Count build(Size size, bool isTotal);
  Count sumOverRanks(Size addend);

  BatchAxes &axes;
  ImplicitLocOpBuilder &builder;
  CountBuilder counts;
  int64_t ranks;
  DenseMap<const void *, Value> sums;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_ROWCOUNTS_H
