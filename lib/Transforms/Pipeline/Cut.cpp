// Chooses where the stages begin.

#include "Cut.h"

#include "graph/Transforms/FunctionBuilding.h"

#include <cmath>
#include <deque>
#include <numeric>

using namespace mlir;
using namespace mlir::graph;
using namespace mlir::graph::pipeline;

/// This much of the best balance is given up for a narrower cut.
constexpr double timeSlack = 1.03;
/// The weight of a value that cannot be sent, such as a tuple.
constexpr double unsendableBytes = 1e15;

DenseMap<Operation *, int64_t> pipeline::applyCut(const StageFlow &flow,
                                                  const Cut &cut) {
  DenseMap<Operation *, int64_t> stages;
  for (auto [position, op] : llvm::enumerate(flow.getSpine()))
    stages[op] = llvm::upper_bound(cut, int64_t(position)) - cut.begin() - 1;
  return stages;
}

static bool isInLayer(Operation *op, StringRef layer) {
  auto named = op->getLoc()->findInstanceOf<NameLoc>();
  StringRef name = named ? named.getName().strref() : "";
  // MindSpore's names are paths.
  return named && name.consume_front(layer) &&
         (name.empty() || name.front() == '.' || name.front() == '/');
}

FailureOr<Cut> pipeline::cutAtLayers(const JoinedCell &cell,
                                     const StageFlow &flow,
                                     ArrayRef<std::string> layers) {
  ArrayRef<Operation *> spine = flow.getSpine();
  Cut cut{0};
  for (const std::string &layer : layers) {
    auto isInside = [&](Operation *op) { return isInLayer(op, layer); };
    auto error = [&] {
      return emitError(cell.function->getLoc())
             << "stage " << cut.size() << " cannot begin at \"" << layer
             << "\": ";
    };
    int64_t begin = llvm::find_if(spine, isInside) - spine.begin();
    // An output layer that is joined with its loss has the loss's name.
    bool isLoss = flow.defersLoss() && llvm::any_of(cell.ofLoss, isInside);
    if (begin == std::ssize(spine) && !isLoss)
      return error() << "no op that the loss needs is in a layer of that name";
    if (begin <= cut.back())
      return error() << "it does not come after the beginning of stage "
                     << cut.size() - 1;
    cut.push_back(begin);
  }
  return cut;
}

namespace {

/// A unit is an op of the spine, with all that would be in a stage of its own.
class Balancer {
public:
  Balancer(const JoinedCell &cell, const StageFlow &flow,
           const Schedule &schedule, const Simulator &simulator,
           const CutLimits &limits);

  std::optional<Cut> findBest(bool keepsHolders, bool keepsMemory) const;

private:
  struct Bounds {
    double time;
    bool keepsHolders, keepsMemory;
  };
  std::optional<Cut> findNarrowest(Bounds bounds) const;
  bool fits(int64_t stage, int64_t begin, int64_t end, Bounds bounds) const;

  const Schedule &schedule;
  int64_t units, microBatches, mostBytes;
  /// Sums over the units before each position.
  std::vector<double> time, saved, weights;
  /// The bytes that a cut at each position sends forward.
  std::vector<double> crossing;
  /// Where each stage may begin, for its weights to stay.
  std::vector<int64_t> earliest, latest;
};

} // namespace

Balancer::Balancer(const JoinedCell &cell, const StageFlow &flow,
                   const Schedule &schedule, const Simulator &simulator,
                   const CutLimits &limits)
    : schedule(schedule),
      units(std::ssize(flow.getSpine()) + flow.defersLoss()),
      microBatches(std::ssize(cell.microBatches)), mostBytes(limits.bytes),
      time(units + 1), saved(units + 1), weights(units + 1),
      crossing(units + 1), earliest(schedule.stages + 1),
      latest(schedule.stages + 1, units) {
  Assignment finest =
      flow.assign(applyCut(flow, llvm::to_vector(llvm::seq(units))), units);
  flow.findCopies(finest);
  auto getBytes = [&](Value value) {
    return isa<RankedTensorType>(value.getType())
               ? double(simulator.getSizes().countBytes(value))
               : unsendableBytes;
  };
  for (Operation &op : cell.getBody().without_terminator()) {
    auto own = finest.stages.find(&op);
    if (own == finest.stages.end() && finest.copies.lookup(&op).empty())
      continue;
    int64_t unit =
        own != finest.stages.end() ? own->second : finest.copies[&op].back();
    time[unit + 1] += simulator.getTotals(&op).time;
    if (!cell.forward.contains(&op))
      continue;
    for (Value result : op.getResults()) {
      if (llvm::any_of(result.getUsers(), [&](Operation *user) {
            return !cell.forward.contains(user);
          }))
        saved[unit + 1] += double(simulator.getSizes().countBytes(result));
      if (own != finest.stages.end()) {
        crossing[unit + 1] += getBytes(result);
        crossing[finest.readers[result].back() + 1] -= getBytes(result);
      }
    }
  }
  for (Value argument : cell.getBody().getArguments()) {
    if (finest.readers[argument].empty())
      continue;
    int64_t unit = finest.readers[argument].front();
    if (isFloatArray(argument))
      weights[unit + 1] += getBytes(argument);
    if (auto held = limits.holders.find(argument);
        held != limits.holders.end()) {
      latest[held->second] = std::min(latest[held->second], unit);
      earliest[held->second + 1] =
          std::max(earliest[held->second + 1], unit + 1);
    }
  }
  for (std::vector<double> *sums : {&time, &saved, &weights, &crossing})
    std::partial_sum(sums->begin(), sums->end(), sums->begin());
}

bool Balancer::fits(int64_t stage, int64_t begin, int64_t end,
                    Bounds bounds) const {
  double bytes = weights[end] - weights[begin] +
                 ((saved[end] - saved[begin]) *
                  double(schedule.countInFlight(stage, microBatches)));
  return time[end] - time[begin] <= bounds.time &&
         (!bounds.keepsMemory || mostBytes < 0 ||
          bytes * double(schedule.getChunks()) <= double(mostBytes));
}

std::optional<Cut> Balancer::findNarrowest(Bounds bounds) const {
  // The least bytes that the stages so far send, if they end at each position.
  std::vector<double> sent(units + 1, INFINITY);
  sent[0] = 0;
  std::vector<std::vector<int64_t>> begins;
  for (int64_t stage : llvm::seq(schedule.stages)) {
    std::vector<double> next(units + 1, INFINITY);
    begins.emplace_back(units + 1);
    // The beginnings that may yet be the best, in rising order of both.
    std::deque<int64_t> window;
    for (int64_t end : llvm::seq<int64_t>(1, units + 1)) {
      while (!window.empty() && sent[window.back()] >= sent[end - 1])
        window.pop_back();
      window.push_back(end - 1);
      while (!window.empty() && !fits(stage, window.front(), end, bounds))
        window.pop_front();
      if (window.empty() ||
          (bounds.keepsHolders &&
           (end < earliest[stage + 1] || end > latest[stage + 1])))
        continue;
      begins.back()[end] = window.front();
      next[end] = sent[window.front()] + crossing[end];
    }
    sent = std::move(next);
  }
  if (std::isinf(sent[units]))
    return std::nullopt;
  Cut cut(schedule.stages);
  int64_t end = units;
  for (int64_t stage : llvm::reverse(llvm::seq(schedule.stages)))
    end = cut[stage] = begins[stage][end];
  return cut;
}

std::optional<Cut> Balancer::findBest(bool keepsHolders,
                                      bool keepsMemory) const {
  constexpr int halvings = 24;
  double tooShort = 0, enough = time.back();
  for (int round = 0; round < halvings; ++round) {
    double middle = (tooShort + enough) / 2;
    (findNarrowest({middle, keepsHolders, keepsMemory}) ? enough : tooShort) =
        middle;
  }
  return findNarrowest({enough * timeSlack, keepsHolders, keepsMemory});
}

FailureOr<Cut> pipeline::cutByCost(const JoinedCell &cell,
                                   const StageFlow &flow,
                                   const Schedule &schedule,
                                   const Simulator &simulator,
                                   const CutLimits &limits) {
  int64_t units = std::ssize(flow.getSpine()) + flow.defersLoss();
  if (units >= schedule.stages) {
    Balancer balancer(cell, flow, schedule, simulator, limits);
    for (bool keepsHolders : {true, false})
      for (bool keepsMemory : {true, false})
        if (auto cut = balancer.findBest(keepsHolders, keepsMemory))
          return *cut;
  }
  return emitError(cell.function->getLoc())
         << "a micro-batch cannot be cut into " << schedule.stages
         << " stages: its loss takes only " << units << " ops on activations";
}
