// Finds the loops whose trips are micro-batches, and peels their ends.

#ifndef GRAPH_LIB_TRANSFORMS_MICROBATCHES_OPENING_MICROBATCHLOOPS_H
#define GRAPH_LIB_TRANSFORMS_MICROBATCHES_OPENING_MICROBATCHLOOPS_H

#include "CellSites.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::graph {

struct MicroBatchLoop {
  scf::ForOp loop;
  /// The lazy calls and the applications in its body, at any depth.
  SmallVector<Operation *> sites;
};

/// None of the loops holds another. Adds a decision for each other loop that
/// calls lazy cells.
SmallVector<MicroBatchLoop>
findMicroBatchLoops(ArrayRef<Operation *> ops, const CellSites &sites,
                    bool requireBackward, std::vector<Decision> &decisions);

/// The functions that run as part of a micro-batch: lazy cells, and all that
/// those call or make closures of.
DenseSet<StringAttr> findMicroBatchBodies(const FunctionGraph &functions);

/// False if the bounds alone show that the loop has at most one trip.
bool mayRunTwice(scf::ForOp loop);

/// Collects the copies of a loop's sites in each peeled trip.
struct PeeledSites {
  DenseSet<Operation *> first, last;
};

/// Moves the first trip, the last or both out of the loop, and marks the sites
/// of the others `keep_closed`. Unless the loop is known to run twice, an
/// `scf.if` chooses between that form and the whole loop.
Decision peel(const MicroBatchLoop &loop, bool peelsFirst, bool peelsLast,
              PeeledSites &peeled);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_MICROBATCHES_OPENING_MICROBATCHLOOPS_H
