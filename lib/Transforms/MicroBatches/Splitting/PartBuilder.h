// Builds one micro-batch's share of a step that was written for the whole
// batch.

#ifndef GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_PARTBUILDER_H
#define GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_PARTBUILDER_H

#include "BatchFlow.h"

namespace mlir::graph {

/// The function that gives `outputs` for `rows` rows, which may be dynamic.
Part buildPart(BatchFlow &flow, ArrayRef<PartOutput> outputs, int64_t rows);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_PARTBUILDER_H
