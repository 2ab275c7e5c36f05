// Chooses where the stages begin.

#ifndef GRAPH_LIB_TRANSFORMS_PIPELINE_CUT_H
#define GRAPH_LIB_TRANSFORMS_PIPELINE_CUT_H

#include "Schedule.h"
#include "StageFlow.h"
#include "graph/Analysis/Simulation.h"

namespace mlir::graph::pipeline {

/// For each stage, the position in the spine at which it begins.
using Cut = SmallVector<int64_t>;

struct CutLimits {
  /// The stage that must be the first to read an argument of the cell.
  DenseMap<Value, int64_t> holders;
  /// Of a rank; negative for no limit.
  int64_t bytes;
};

/// Of the cuts whose slowest stage is close to the fastest that can be, the one
/// that sends least. A limit that no cut meets is left out.
FailureOr<Cut> cutByCost(const JoinedCell &cell, const StageFlow &flow,
                         const Schedule &schedule, const Simulator &simulator,
                         const CutLimits &limits);

FailureOr<Cut> cutAtLayers(const JoinedCell &cell, const StageFlow &flow,
                           ArrayRef<std::string> layers);

/// The stage of each op of the spine.
DenseMap<Operation *, int64_t> applyCut(const StageFlow &flow, const Cut &cut);

} // namespace mlir::graph::pipeline

#endif // GRAPH_LIB_TRANSFORMS_PIPELINE_CUT_H
