// The schedules of a pipeline, as a list of actions for each rank.

#ifndef GRAPH_LIB_TRANSFORMS_PIPELINE_SCHEDULE_H
#define GRAPH_LIB_TRANSFORMS_PIPELINE_SCHEDULE_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph::pipeline {

constexpr int64_t maxStages = 1024;

enum class Order : uint8_t { GPipe, OneFOneB, Interleaved, ZeroBubble, V };
/// Unless `Weights` has work of its own, `Backward` does it.
enum class Phase : uint8_t { Forward, Backward, Weights };

struct Action {
  Phase phase;
  int64_t stage, microBatch;

  auto operator<=>(const Action &) const = default;
};

struct Schedule {
  /// Works out the counts that are 0, and the order if `name` is empty.
  static FailureOr<Schedule> get(Location loc, StringRef name, int64_t ranks,
                                 int64_t stages);

  int64_t getChunks() const { return stages / ranks; }
  int64_t getRank(int64_t stage) const;
  bool defersWeights() const {
    return order == Order::ZeroBubble || order == Order::V;
  }
  /// How many micro-batches' activations a stage holds at once.
  int64_t countInFlight(int64_t stage, int64_t microBatches) const;
  std::vector<Action> list(int64_t rank, int64_t microBatches) const;

  Order order;
  int64_t ranks, stages;
};

/// The option if it is given, or else the module's mark.
StringRef getScheduleName(ModuleOp module, StringRef option);
/// The value of an i64 mark, if the op has it.
std::optional<int64_t> getNumberMark(Operation *op, StringRef mark);

} // namespace mlir::graph::pipeline

#endif // GRAPH_LIB_TRANSFORMS_PIPELINE_SCHEDULE_H
