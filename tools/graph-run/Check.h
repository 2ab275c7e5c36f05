// Judges whether two runs gave the same results.

#ifndef GRAPH_RUN_CHECK_H
#define GRAPH_RUN_CHECK_H

#include "Rounding.h"

namespace mlir::graph {

/// Reports on the worst result, and fails if any differs by more than the
/// tolerance and than rounding explains. Only a result past the tolerance costs
/// further runs.
LogicalResult judge(const Side &before, const Side &after,
                    ArrayRef<HostTensor> inputs, const Options &options);

} // namespace mlir::graph

#endif // GRAPH_RUN_CHECK_H
