// Values that do not depend on the batch, and yet have rows.

#ifndef GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_FREEROWS_H
#define GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_FREEROWS_H

#include "BatchAxes.h"

namespace mlir::graph {

class BatchFlow;

/// Those of them that must be had by rows wherever they are read, since the
/// whole would be another value: random numbers in which the batch is not
/// first, and in a step for one micro-batch, all.
DenseMap<Value, BatchAxis> findBoundValues(BatchFlow &flow);

/// The operand and its axis, if the op sums what is merely repeated along a
/// dimension that could be the batch.
std::optional<std::pair<unsigned, BatchAxis>> findRepeatedSum(BatchFlow &flow,
                                                              Operation *op);

/// Past this many ops in a row, such a value is cut from the whole.
constexpr int maxRemadeOps = 256;

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_FREEROWS_H
