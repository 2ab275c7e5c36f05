// The two things that a step in micro-batches can mean.

#ifndef GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_SPLITSTEP_H
#define GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_SPLITSTEP_H

#include "TrainingStep.h"

namespace mlir::graph {

/// The results stay those of the whole batch. The step must have no calls, and
/// no composites without a rule.
LogicalResult splitWholeBatch(TrainingStep &step, SymbolTable &symbols);

/// Each micro-batch runs the function as it is, and the results are the means.
/// `shorter` is the function for one row less, which uneven parts need.
LogicalResult splitIntoMeans(TrainingStep &step, FuncOp shorter,
                             SymbolTable &symbols);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_SPLITSTEP_H
