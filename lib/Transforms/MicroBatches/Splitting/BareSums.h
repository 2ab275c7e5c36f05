// Takes out of a sum over rows what must count only once.

#ifndef GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_BARESUMS_H
#define GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_BARESUMS_H

#include "CountBuilder.h"

namespace mlir::graph {

bool isZeros(Value value);
bool isScalar(Value value);
/// Whether the op is a cast that narrows, and so must wait for the total.
bool roundsAddends(Operation *op);

// Both put new ops after the old one, and give them its readers. It stays for
// now, since the analyses know values by address.

/// Spells the mean as a sum, over `parts` times the count that is returned.
Count separateDivision(ReduceMeanOp mean, int64_t parts = 1);
/// Adds the op's accumulator afterwards. Returns whether it has one that is not
/// zero.
bool separateAccumulator(Operation *op);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_BARESUMS_H
