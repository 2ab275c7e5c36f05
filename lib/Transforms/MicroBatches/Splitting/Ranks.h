// Makes a step one rank's, where each rank has some rows and all weights.

#ifndef GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_RANKS_H
#define GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_RANKS_H

#include "TrainingStep.h"

namespace mlir::graph {

Value reduceOverRanks(ImplicitLocOpBuilder &builder, Value x, int64_t ranks,
                      StringRef reduction = "sum");

/// The sum of the ranks' `x`, each times its f64 scalar `weight`. A weight of 0
/// leaves out even a NaN.
Value weighOverRanks(ImplicitLocOpBuilder &builder, Value x, Value weight,
                     int64_t ranks);

/// The layout of a tensor of which each rank has its own rows, along `dim`.
DictionaryAttr getRowsLayout(Value tensor, int64_t dim, int64_t ranks);

/// Before the step is split: its results become those of all ranks' rows. The
/// step must be as for `splitWholeBatch`.
LogicalResult sumOverRanks(TrainingStep &step, int64_t ranks);

/// After `splitIntoMeans`: the means become those of all ranks' parts.
void averageOverRanks(TrainingStep &step, int64_t ranks);

/// Last: each rank gets its own random numbers, and the new buffers of the
/// first that has rows.
void finishForRanks(TrainingStep &step, int64_t ranks);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_RANKS_H
