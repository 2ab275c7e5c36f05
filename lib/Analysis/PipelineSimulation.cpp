// Plays the ranks of a pipeline against each other.

#include "graph/Analysis/Simulation.h"
#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Sharding/Marks.h"

#include <deque>

using namespace mlir;
using namespace mlir::graph;

namespace {

/// A send takes its rank no time. The rank's messages pass its link in turn.
struct RankPlay {
  FunctionOpInterface function;
  /// Its first device.
  int64_t device = 0;
  /// The sends and receives, and their times if no receive had to wait.
  std::deque<std::pair<Operation *, double>> messages;
  double waited = 0, linkFree = 0;
  std::vector<Timeline::Event> transfers;
};

using Channel = std::pair<Attribute, uint64_t>;

} // namespace

/// Returns how long each receive waits; nothing if the ranks get stuck.
static std::optional<DenseMap<Operation *, double>>
playMessages(MutableArrayRef<RankPlay> ranks, const Simulator &simulator) {
  DenseMap<Operation *, double> waits;
  DenseMap<Channel, std::deque<double>> arrivals;
  auto advance = [&](RankPlay &rank) {
    auto [op, alone] = rank.messages.front();
    double now = alone + rank.waited;
    if (auto send = dyn_cast<SendOp>(op)) {
      TransferCost cost =
          getTransferCost(op, simulator.getMachine(), simulator.getSizes());
      double begin = std::max(now, rank.linkFree);
      rank.linkFree = begin + cost.wire;
      arrivals[{send.getGroups(), send.getTag()}].push_back(begin +
                                                            cost.getTime());
      rank.transfers.push_back(
          {Timeline::Kind::Transfer, begin, begin + cost.getTime(),
           op->getName().getStringRef().str(), describeLocation(op->getLoc()),
           Role::Other, cost.bytes});
      return true;
    }
    auto receive = cast<ReceiveOp>(op);
    std::deque<double> &queue =
        arrivals[{receive.getGroups(), receive.getTag()}];
    if (queue.empty())
      return false;
    rank.waited += waits[op] = std::max(queue.front() - now, 0.0);
    queue.pop_front();
    return true;
  };
  for (bool hasMoved = true; std::exchange(hasMoved, false);)
    for (RankPlay &rank : ranks)
      for (; !rank.messages.empty() && advance(rank); hasMoved = true)
        rank.messages.pop_front();
  if (llvm::any_of(ranks,
                   [](RankPlay &rank) { return !rank.messages.empty(); }))
    return std::nullopt;
  return waits;
}

SmallVector<FunctionOpInterface>
Simulator::findPipelineRanks(FunctionOpInterface step) const {
  SmallVector<FunctionOpInterface> functions;
  step.walk([&](CallOpInterface call) {
    for (Operation *callee : callees.lookup(call))
      if (callee->hasAttr(marks::pipelineRank) &&
          !cast<FunctionOpInterface>(callee).isExternal())
        functions.push_back(cast<FunctionOpInterface>(callee));
  });
  return functions;
}

FailureOr<Timeline>
Simulator::playPipeline(ArrayRef<FunctionOpInterface> functions) {
  Operation *first = functions.front();
  Timeline whole{.isSimulated = true,
                 .devices = getDeviceCount(first).value_or(1)};
  int64_t count = std::ssize(functions);
  std::vector<RankPlay> ranks;
  for (FunctionOpInterface function : functions) {
    int64_t device =
        std::ssize(ranks) * std::max<int64_t>(whole.devices / count, 1);
    RankPlay &rank = ranks.emplace_back(RankPlay{function, device});
    simulate(function.front(), [&](Operation *op, double now) {
      rank.messages.emplace_back(op, now);
      return 0.0;
    });
  }
  auto waits = playMessages(ranks, *this);
  if (!waits)
    return emitError(first->getLoc(), "cannot simulate the pipeline: its ranks "
                                      "wait for each other");

  constexpr size_t mostEvents = 200'000;
  for (RankPlay &rank : ranks) {
    simulate(rank.function.front(),
             [&](Operation *op, double) { return waits->lookup(op); });
    Timeline own = getTimeline(rank.function, mostEvents / count);
    for (const Timeline::Event &transfer : rank.transfers) {
      own.totals.communication[Role::Other] += transfer.end - transfer.begin;
      own.events.push_back(transfer);
    }
    llvm::sort(own.events, [](const auto &a, const auto &b) {
      return std::tie(a.begin, b.end, b.kind) <
             std::tie(b.begin, a.end, a.kind);
    });
    for (Timeline::Event &event : own.events) {
      event.rank = rank.device;
      whole.events.push_back(std::move(event));
    }
    for (Timeline::MemorySample sample : own.memory)
      whole.memory.push_back({sample.time, sample.bytes, rank.device});
    whole.ranks.push_back({rank.device, own.totals});
    int64_t peak = std::max(whole.totals.peakBytes, own.totals.peakBytes);
    if (own.totals.time >= whole.totals.time)
      whole.totals = own.totals;
    whole.totals.peakBytes = peak;
  }
  return whole;
}
