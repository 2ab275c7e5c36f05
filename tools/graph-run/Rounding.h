// Finds out how much of a program's results is rounding.

#ifndef GRAPH_RUN_ROUNDING_H
#define GRAPH_RUN_ROUNDING_H

#include "Options.h"
#include "graph/Execution/HostTensor.h"

namespace mlir::graph {

/// One side of a check, and what it gave.
struct Side {
  ModuleOp module;
  Target target;
  ArrayRef<HostTensor> results;
};

/// The side's results with every float in f64. Nothing if it cannot run so.
std::optional<HostTensors>
runInF64(const Side &side, ArrayRef<HostTensor> inputs, const Options &options);

/// For each result, the furthest that it moves when the float inputs change in
/// the last digits of `precision`. That takes in the terms that cancel in it,
/// and the ties of a ReLU or a maximum that rounding may break either way.
FailureOr<std::vector<long double>> measureNoise(const Side &side,
                                                 ArrayRef<HostTensor> inputs,
                                                 FloatType precision,
                                                 const Options &options);

} // namespace mlir::graph

#endif // GRAPH_RUN_ROUNDING_H
