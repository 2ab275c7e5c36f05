// Replaces several like collectives by one.

#ifndef GRAPH_LIB_TRANSFORMS_COLLECTIVES_BUCKET_H
#define GRAPH_LIB_TRANSFORMS_COLLECTIVES_BUCKET_H

#include "graph/Dialect/CollectiveOps.h"

namespace mlir::graph {

/// Independent collectives of one kind, with no barrier between them.
struct Bucket {
  SmallVector<Operation *> members;
  /// Whether the operands move up to the first member. Otherwise the readers
  /// move down behind the last.
  bool hoists;
  int64_t label;
};

/// What like collectives share, or nothing for an op that cannot be joined.
using CollectiveKind = std::tuple<OperationName, Attribute, StringRef, Type>;
std::optional<CollectiveKind> getKind(Operation *op);

/// The buckets are in one block, and must not make a cycle.
void fuseBuckets(Block &block, ArrayRef<Bucket> buckets);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_COLLECTIVES_BUCKET_H
