// Asks the cost model which ends of the micro-batches are worth opening.

#ifndef GRAPH_LIB_TRANSFORMS_MICROBATCHES_OPENING_GAINESTIMATOR_H
#define GRAPH_LIB_TRANSFORMS_MICROBATCHES_OPENING_GAINESTIMATOR_H

#include "EndOpener.h"

#include "graph/Analysis/Machine.h"

namespace mlir::graph {

class GainEstimator {
public:
  GainEstimator(ModuleOp module, EndOpener &opener, const Machine &machine);

  /// Opens, schedules and simulates at most six copies of `function`.
  EndSelection select(FunctionOpInterface function);

private:
  double estimateTime(FunctionOpInterface function, EndSet ends);

  EndOpener &opener;
  Machine machine;
  bool communicates;
  unsigned estimatedFunctions = 0;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_MICROBATCHES_OPENING_GAINESTIMATOR_H
