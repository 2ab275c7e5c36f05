// Puts each rank's ops, sends and receives in order.

#ifndef GRAPH_LIB_TRANSFORMS_PIPELINE_TIMETABLE_H
#define GRAPH_LIB_TRANSFORMS_PIPELINE_TIMETABLE_H

#include "Homes.h"
#include "graph/Analysis/Simulation.h"

namespace mlir::graph::pipeline {

struct Message {
  Value value;
  int64_t from, to;
  /// When the cost model expects the value.
  double ready;
};

/// An op, or else one end of a message.
struct Entry {
  Operation *op = nullptr;
  size_t message = 0;
};

struct Timetable {
  std::vector<Message> messages;
  std::vector<std::vector<Entry>> ranks;
};

/// `deferred` are the applies that do the work on weights, and `targets` the
/// ranks that need each of the step's results. Where a dependence contradicts
/// the schedule, the dependence wins, with a warning.
Timetable makeTimetable(FuncOp step, const Schedule &schedule,
                        const Homes &homes,
                        const DenseSet<Operation *> &deferred,
                        ArrayRef<SmallVector<int64_t>> targets,
                        const Simulator &simulator);

} // namespace mlir::graph::pipeline

#endif // GRAPH_LIB_TRANSFORMS_PIPELINE_TIMETABLE_H
