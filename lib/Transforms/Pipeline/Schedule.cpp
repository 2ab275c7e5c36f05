// The schedules of a pipeline, as a list of actions for each rank.

#include "Schedule.h"

#include "graph/Dialect/Sharding/Marks.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::graph;
using namespace mlir::graph::pipeline;

constexpr StringLiteral orderNames[] = {"gpipe", "1f1b", "interleaved",
                                        "zero-bubble", "zero-bubble-v"};

StringRef pipeline::getScheduleName(ModuleOp module, StringRef option) {
  auto mark = module->getAttrOfType<StringAttr>(marks::schedule);
  return option.empty() && mark ? mark.getValue() : option;
}

std::optional<int64_t> pipeline::getNumberMark(Operation *op, StringRef mark) {
  auto number = op->getAttrOfType<IntegerAttr>(mark);
  return number ? std::optional(number.getInt()) : std::nullopt;
}

FailureOr<Schedule> Schedule::get(Location loc, StringRef name, int64_t ranks,
                                  int64_t stages) {
  const StringLiteral *found = llvm::find(orderNames, name);
  if (!name.empty() && found == std::end(orderNames))
    return emitError(loc) << "there is no schedule '" << name
                          << "'; choose from "
                          << llvm::join(ArrayRef(orderNames), ", ");
  if (std::min(ranks, stages) < 0 || std::max(ranks, stages) > maxStages)
    return emitError(loc) << "a pipeline has from 1 to " << maxStages
                          << " stages and ranks";
  if (!ranks && !stages)
    return emitError(loc, "a pipeline needs a count of stages or of devices, "
                          "the layers at which to cut, or marks");
  auto order = Order(found - orderNames);
  int64_t usual = order == Order::Interleaved || order == Order::V ? 2 : 1;
  stages = stages ? stages : ranks * usual;
  ranks = ranks ? ranks : std::max<int64_t>(stages / usual, 1);
  int64_t chunks = stages / ranks;
  if (stages % ranks)
    return emitError(loc) << stages << " stages do not divide among " << ranks
                          << " ranks";
  if (name.empty()) {
    order = chunks == 1 ? Order::ZeroBubble : Order::Interleaved;
    order = chunks == 2 ? Order::V : order;
  } else if (chunks != usual && order != Order::Interleaved &&
             order != Order::GPipe) {
    return emitError(loc) << "the schedule '" << name << "' needs "
                          << ranks * usual << " stages on " << ranks
                          << " ranks, not " << stages;
  }
  return Schedule{order, ranks, stages};
}

int64_t Schedule::getRank(int64_t stage) const {
  return order == Order::V ? std::min(stage, stages - 1 - stage)
                           : stage % ranks;
}

int64_t Schedule::countInFlight(int64_t stage, int64_t microBatches) const {
  if (order == Order::GPipe)
    return microBatches;
  return std::min(microBatches,
                  order == Order::OneFOneB ? ranks - stage : ranks);
}

/// After the warm-up, one forward and one backward in turn. The work on the
/// weights follows `lag` backward passes later.
static std::vector<Action> listInTurns(const Schedule &schedule, int64_t rank,
                                       int64_t microBatches) {
  int64_t ranks = schedule.ranks, chunks = schedule.getChunks();
  // A round of fewer micro-batches than ranks would leave gaps, so the other
  // rounds share its members.
  int64_t rounds = std::max<int64_t>(microBatches / ranks, 1);
  auto getBegin = [&](int64_t round) {
    return llvm::divideCeilSigned(round * microBatches, rounds);
  };
  std::vector<Action> forward, backward, actions;
  for (int64_t round : llvm::seq(rounds))
    for (int64_t chunk : llvm::seq(chunks))
      for (int64_t micro : llvm::seq(getBegin(round), getBegin(round + 1))) {
        forward.push_back({Phase::Forward, rank + (chunk * ranks), micro});
        backward.push_back(
            {Phase::Backward, rank + ((chunks - 1 - chunk) * ranks), micro});
      }
  int64_t count = std::ssize(forward);
  int64_t warmUp = schedule.order == Order::GPipe
                       ? count
                       : ranks - 1 - rank + ((chunks - 1) * getBegin(1));
  int64_t lag = schedule.defersWeights() ? rank : 0;
  for (int64_t turn : llvm::seq(count + warmUp + lag)) {
    if (turn < count)
      actions.push_back(forward[turn]);
    if (int64_t next = turn - warmUp; next >= 0 && next < count)
      actions.push_back(backward[next]);
    if (int64_t next = turn - warmUp - lag; next >= 0)
      actions.push_back(
          {Phase::Weights, backward[next].stage, backward[next].microBatch});
  }
  return actions;
}

/// Qi et al., "Zero Bubble Pipeline Parallelism". A rank has one stage on the
/// way down and one on the way up.
static std::vector<Action> listAsV(int64_t ranks, int64_t rank,
                                   int64_t microBatches) {
  using enum Phase;
  int64_t down = rank, up = (2 * ranks) - 1 - rank, below = ranks - rank;
  // Fewer micro-batches leave holes in the pattern of the least that fill it.
  int64_t count = std::max(microBatches, (2 * ranks) - 1);
  std::vector<Action> actions;
  int64_t done[2][3] = {};
  using Pattern = ArrayRef<std::pair<Phase, int64_t>>;
  auto repeat = [&](int64_t times, Pattern pattern) {
    for (; times > 0; --times)
      for (auto [phase, stage] : pattern)
        if (int64_t micro = done[stage == up][size_t(phase)]++;
            micro < microBatches)
          actions.push_back({phase, stage, micro});
  };
  repeat((2 * below) - 1, {{Forward, down}});
  repeat(rank, {{Forward, up}, {Forward, down}});
  repeat(below, {{Forward, up}, {Backward, up}, {Weights, up}});
  repeat(count - ranks, {{Forward, down},
                         {Backward, down},
                         {Weights, down},
                         {Forward, up},
                         {Backward, up},
                         {Weights, up}});
  repeat(rank, {{Backward, down}, {Backward, up}});
  repeat(below, {{Backward, down}, {Weights, down}});
  repeat(rank, {{Weights, up}});
  repeat(rank, {{Weights, down}});
  return actions;
}

std::vector<Action> Schedule::list(int64_t rank, int64_t microBatches) const {
  return order == Order::V ? listAsV(ranks, rank, microBatches)
                           : listInTurns(*this, rank, microBatches);
}
