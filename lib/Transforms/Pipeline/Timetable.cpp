// Puts each rank's ops, sends and receives in order.

#include "Timetable.h"

#include "graph/Dialect/Marks.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "graph/Transforms/FunctionBuilding.h"

#include <deque>
#include <map>

using namespace mlir;
using namespace mlir::graph;
using namespace mlir::graph::pipeline;

using OpLists = std::vector<std::deque<Operation *>>;

static OpLists listCalls(FuncOp step, const Schedule &schedule,
                         const DenseSet<Operation *> &deferred) {
  auto calls = llvm::make_filter_range(llvm::make_pointer_range(step.front()),
                                       isStageCall);
  auto read = [](Operation *op, StringRef mark) {
    return op->getAttrOfType<IntegerAttr>(mark).getInt();
  };
  std::map<int64_t, int64_t> numbers;
  for (Operation *op : calls)
    numbers[read(op, marks::micro)] = 0;
  for (auto [number, label] : llvm::enumerate(numbers))
    label.second = int64_t(number);
  std::map<Action, SmallVector<Operation *, 1>> byAction;
  for (Operation *op : calls) {
    Phase phase = isa<ApplyOp>(op) ? Phase::Backward : Phase::Forward;
    byAction[{deferred.contains(op) ? Phase::Weights : phase,
              read(op, marks::stage), numbers[read(op, marks::micro)]}]
        .push_back(op);
  }
  OpLists lists(schedule.ranks);
  for (auto [rank, list] : llvm::enumerate(lists))
    for (Action action : schedule.list(int64_t(rank), std::ssize(numbers)))
      llvm::append_range(list, byAction[action]);
  return lists;
}

namespace {

/// Plays the lists on the cost model, with links that take no time.
class Player {
public:
  Player(FuncOp step, const Homes &homes, const Simulator &simulator,
         int64_t ranks);

  void play(OpLists lists);

  OpLists played;
  DenseMap<Operation *, double> ends;

private:
  double getBegin(Operation *op) const;
  void run(Operation *op);
  void runEager();

  FuncOp step;
  const Homes &homes;
  const Simulator &simulator;
  std::vector<double> clocks;
  /// For each op with a home, its inputs that are still to be made.
  DenseMap<Operation *, int64_t> missing;
  DenseMap<Operation *, SmallVector<Operation *>> readers;
  /// The ops between the calls, which run as soon as they can.
  DenseSet<Operation *> eager;
  std::deque<Operation *> ready;
};

} // namespace

Player::Player(FuncOp step, const Homes &homes, const Simulator &simulator,
               int64_t ranks)
    : played(ranks), step(step), homes(homes), simulator(simulator),
      clocks(ranks) {
  DenseSet<Value> awaited = findInputsOfStages(step);
  for (Operation &op : step.front()) {
    if (!homes.get(&op))
      continue;
    int64_t &count = missing[&op];
    for (Value input : getInputs(&op))
      if (Operation *maker = input.getDefiningOp(); homes.get(maker)) {
        readers[maker].push_back(&op);
        ++count;
      }
    if (!isStageCall(&op) && llvm::any_of(op.getResults(), [&](Value result) {
          return awaited.contains(result);
        })) {
      eager.insert(&op);
      if (count == 0)
        ready.push_back(&op);
    }
  }
}

double Player::getBegin(Operation *op) const {
  double begin = clocks[homes.get(op).value_or(0)];
  for (Value input : getInputs(op))
    begin = std::max(begin, ends.lookup(input.getDefiningOp()));
  return begin;
}

void Player::run(Operation *op) {
  int64_t rank = homes.get(op).value_or(0);
  clocks[rank] = getBegin(op) + simulator.getTotals(op).time;
  ends[op] = clocks[rank];
  played[rank].push_back(op);
  for (Operation *reader : readers.lookup(op))
    if (--missing[reader] == 0 && eager.contains(reader))
      ready.push_back(reader);
}

void Player::runEager() {
  for (; !ready.empty(); ready.pop_front())
    run(ready.front());
}

void Player::play(OpLists lists) {
  auto canRun = [&](Operation *op) { return missing.at(op) == 0; };
  for (bool hasWarned = false;;) {
    runEager();
    Operation *next = nullptr;
    double earliest = 0;
    for (std::deque<Operation *> &list : lists)
      if (!list.empty() && canRun(list.front()))
        if (double begin = getBegin(list.front()); !next || begin < earliest)
          std::tie(next, earliest) = std::pair(list.front(), begin);
    for (std::deque<Operation *> &list : lists) {
      auto found = next ? list.end() : llvm::find_if(list, canRun);
      if (found == list.end())
        continue;
      next = *found;
      if (!std::exchange(hasWarned, true))
        emitWarning(list.front()->getLoc(),
                    "the pipeline leaves its schedule, since this waits for a "
                    "value that the schedule would make later");
    }
    if (!next)
      break;
    std::deque<Operation *> &list = lists[homes.get(next).value_or(0)];
    list.erase(llvm::find(list, next));
    run(next);
  }
  for (Operation &op : step.front())
    if (homes.get(&op) && !ends.contains(&op))
      run(&op);
}

/// Plays the ranks with sends that block. Where all stand still, the message
/// that is ready first is received ahead of its place. That costs its receiver
/// nothing, as whatever else it waits for is ready later.
static void untangle(Timetable &table) {
  size_t ranks = table.ranks.size();
  std::vector<std::vector<Entry>> done(ranks);
  std::vector<size_t> positions(ranks);
  std::vector<bool> isDelivered(table.messages.size());
  // The message at which the rank stands.
  auto advance = [&](size_t rank) -> std::optional<size_t> {
    for (size_t &at = positions[rank]; at < table.ranks[rank].size(); ++at) {
      Entry entry = table.ranks[rank][at];
      if (entry.op)
        done[rank].push_back(entry);
      else if (!isDelivered[entry.message])
        return entry.message;
    }
    return std::nullopt;
  };
  while (true) {
    // Whether the receiver is elsewhere, when it is ready, and its number.
    std::optional<std::tuple<bool, double, size_t>> next;
    for (size_t rank : llvm::seq(ranks)) {
      std::optional<size_t> number = advance(rank);
      if (!number || std::cmp_not_equal(table.messages[*number].from, rank))
        continue;
      const Message &message = table.messages[*number];
      std::tuple own(advance(message.to) != number, message.ready, *number);
      next = std::min(next.value_or(own), own);
    }
    if (!next)
      break;
    size_t number = std::get<2>(*next);
    isDelivered[number] = true;
    for (int64_t rank :
         {table.messages[number].from, table.messages[number].to})
      done[rank].push_back({nullptr, number});
  }
  table.ranks = std::move(done);
}

Timetable pipeline::makeTimetable(FuncOp step, const Schedule &schedule,
                                  const Homes &homes,
                                  const DenseSet<Operation *> &deferred,
                                  ArrayRef<SmallVector<int64_t>> targets,
                                  const Simulator &simulator) {
  Player player(step, homes, simulator, schedule.ranks);
  player.play(listCalls(step, schedule, deferred));

  Timetable table;
  std::vector<std::vector<Entry>> withoutSends(schedule.ranks);
  // By the op that makes the value; null for an argument.
  DenseMap<Operation *, SmallVector<size_t>> sends;
  for (auto [number, entries] : llvm::enumerate(withoutSends)) {
    auto rank = int64_t(number);
    DenseSet<Value> received;
    auto receive = [&](Value value) {
      int64_t home = homes.get(value).value_or(rank);
      if (home == rank || !received.insert(value).second)
        return;
      entries.push_back({nullptr, table.messages.size()});
      sends[value.getDefiningOp()].push_back(table.messages.size());
      table.messages.push_back(
          {value, home, rank, player.ends.lookup(value.getDefiningOp())});
    };
    for (Operation *op : player.played[rank]) {
      llvm::for_each(getInputs(op), receive);
      entries.push_back({op});
    }
    for (auto [result, ranks] :
         llvm::zip_equal(step.front().back().getOperands(), targets))
      if (llvm::is_contained(ranks, rank))
        receive(result);
  }
  for (auto [rank, entries] : llvm::enumerate(withoutSends)) {
    std::vector<Entry> &all = table.ranks.emplace_back();
    auto send = [&](Operation *maker) {
      for (size_t message : sends.lookup(maker))
        if (std::cmp_equal(table.messages[message].from, rank))
          all.push_back({nullptr, message});
    };
    send(nullptr);
    for (Entry entry : entries) {
      all.push_back(entry);
      if (entry.op)
        send(entry.op);
    }
  }
  untangle(table);
  return table;
}
