// Makes two versions of a loop, each with the communication around it.

#ifndef GRAPH_LIB_TRANSFORMS_MICROBATCHES_OPENING_LOOPVERSIONING_H
#define GRAPH_LIB_TRANSFORMS_MICROBATCHES_OPENING_LOOPVERSIONING_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::graph {

/// A run of ops in one block, both ends included.
struct Neighbourhood {
  Operation *first, *last;
};

/// The loop and the ops up to the furthest collective on either side, short of
/// calls and regions. Whatever computes the loop's bounds moves ahead of them.
Neighbourhood gatherNeighbourhood(scf::ForOp loop);

/// Moves the ops into an `scf.if`, whose other branch gets copies. Maps the ops
/// to those.
IRMapping duplicateUnder(Value condition, Neighbourhood ops);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_MICROBATCHES_OPENING_LOOPVERSIONING_H
