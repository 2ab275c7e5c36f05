// Decides on which rank each op and tensor of a step that is cut lies.

#ifndef GRAPH_LIB_TRANSFORMS_PIPELINE_HOMES_H
#define GRAPH_LIB_TRANSFORMS_PIPELINE_HOMES_H

#include "Schedule.h"
#include "graph/Dialect/GraphOps.h"

namespace mlir::graph::pipeline {

/// Whether the op is a call or an apply that --split-stages has made.
bool isStageCall(Operation *op);
/// The step's values that such a call reads, directly or not.
DenseSet<Value> findInputsOfStages(FuncOp step);

/// What follows from the batch and from constants alone has no home. Each rank
/// that needs it computes it.
class Homes {
public:
  /// It splits a norm of several ranks' tensors into one for each.
  Homes(FuncOp step, const Schedule &schedule);

  std::optional<int64_t> get(Operation *op) const;
  std::optional<int64_t> get(Value value) const;
  /// The rank that holds the argument whose gradient or new value the result
  /// is.
  std::optional<int64_t> getHolderOfResult(unsigned number) const {
    return holdersOfResults[number];
  }

private:
  void place(Operation *op);
  void splitNorm(Operation *norm);

  DenseMap<Operation *, int64_t> ops;
  DenseMap<Value, int64_t> arguments;
  /// The held arguments, and what follows from them without a micro-batch.
  DenseSet<Value> anchored;
  /// The updated arguments that no op has read so far.
  DenseSet<Value> unreadState;
  SmallVector<std::optional<int64_t>> holdersOfResults;
};

} // namespace mlir::graph::pipeline

#endif // GRAPH_LIB_TRANSFORMS_PIPELINE_HOMES_H
