// The time and the memory that one op takes.

#ifndef GRAPH_ANALYSIS_COSTMODEL_H
#define GRAPH_ANALYSIS_COSTMODEL_H

#include "graph/Analysis/Machine.h"
#include "graph/Analysis/PlannedSizes.h"

namespace mlir::graph {

/// Of the convolutions and matrix products in the op, or in its expansion.
double countFlops(Operation *op, const PlannedSizes &sizes = {});

/// The longer of the time for its FLOPs and that for its bytes. It is 0 for
/// collectives, calls and ops with regions; `Simulator` knows those.
double getKernelTime(Operation *op, const Machine &machine,
                     const PlannedSizes &sizes);

struct TransferCost {
  int64_t bytes = 0;
  /// Seconds: one latency for each round of a tree over the group.
  double latency = 0;
  /// Seconds for which its bytes fill the link.
  double wire = 0;

  double getTime() const { return latency + wire; }
};

/// Zero unless the op is a collective.
TransferCost getTransferCost(Operation *op, const Machine &machine,
                             const PlannedSizes &sizes = {});

} // namespace mlir::graph

#endif // GRAPH_ANALYSIS_COSTMODEL_H
