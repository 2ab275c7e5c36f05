// Orders a block's tasks so that transfers run behind compute.
//
// It follows the simulator's clock. Ready collectives start at once, the one
// needed soonest first, so the order holds up when the real link is faster or
// slower than the model's. Then the best task that would not stall runs.

#include "ListScheduler.h"

#include "graph/Analysis/LinkQueue.h"

#include <deque>
#include <set>

using namespace mlir;
using namespace mlir::graph;

namespace {

class ListScheduler {
public:
  ListScheduler(ArrayRef<Task> tasks, MemoryBudget memory);
  Schedule run() &&;

private:
  using Ranked = std::pair<decltype(Task::priority), unsigned>;
  using ByNeed = std::pair<unsigned, unsigned>;

  Ranked rank(unsigned task) const { return {tasks[task].priority, task}; }
  ByNeed rankStart(unsigned task) const { return {tasks[task].need, task}; }

  void makeReady(unsigned task);
  void emit(unsigned task);
  void start(unsigned task);
  void landTransfers();
  bool shouldBlock(const Task &start) const;
  bool shouldHoldBack(unsigned start) const;
  bool tryStarting();
  bool tryComputing();
  void stall();

  ArrayRef<Task> tasks;
  MemoryBudget memory;
  Schedule schedule;
  std::vector<unsigned> missing;
  double now = 0;
  LinkQueue link;

  /// A wait is ready only once its transfer is over.
  std::set<Ranked> ready;
  std::set<ByNeed> readyStarts;
  std::deque<std::pair<unsigned, LinkQueue::Ticket>> inFlight;
  /// The starts whose waits have not run, and those that feed a collective.
  std::set<ByNeed> open, openFeeders;
};

} // namespace

ListScheduler::ListScheduler(ArrayRef<Task> tasks, MemoryBudget memory)
    : tasks(tasks), memory(std::move(memory)) {
  schedule.lackedMemory.resize(tasks.size());
  for (auto [number, task] : llvm::enumerate(tasks)) {
    // A wait also lacks the end of its transfer.
    missing.push_back(task.predecessors.size() + task.isWait);
    if (!missing.back())
      makeReady(number);
  }
}

void ListScheduler::makeReady(unsigned task) {
  if (tasks[task].isStart)
    readyStarts.insert(rankStart(task));
  else if (task + 1 < tasks.size())
    ready.insert(rank(task));
}

void ListScheduler::emit(unsigned task) {
  if (tasks[task].isStart)
    readyStarts.erase(rankStart(task));
  else
    ready.erase(rank(task));
  if (tasks[task].isWait) {
    open.erase(rankStart(task - 1));
    openFeeders.erase(rankStart(task - 1));
  }
  schedule.order.push_back(task);
  memory.run(task);
  now += tasks[task].time;
  for (unsigned later : tasks[task].successors)
    if (!--missing[later])
      makeReady(later);
}

/// A blocking collective passes the queue. That pays for one that is needed
/// sooner than those in it, and too soon for them to drain.
bool ListScheduler::shouldBlock(const Task &start) const {
  if (open.empty() || open.rbegin()->first <= start.need)
    return false;
  // The margin allows for a link that is slower than the model's.
  LinkQueue::Ticket tail = link.getTail();
  double backlog = link.getTimeLeft(tail, now) + (tail.end - tail.begin);
  bool isTiny = start.transfer.wire < start.transfer.latency;
  return start.slack < backlog ||
         (isTiny && start.slack < start.transfer.getTime());
}

/// Keeps the queue short while a more urgent collective awaits its first stage.
bool ListScheduler::shouldHoldBack(unsigned start) const {
  double nextTime = ready.empty() ? 0 : tasks[ready.begin()->second].time;
  return !openFeeders.empty() &&
         openFeeders.begin()->first < tasks[start].need &&
         link.getTimeLeft(link.getTail(), now) > nextTime;
}

void ListScheduler::start(unsigned task) {
  const Task &start = tasks[task];
  bool blocks = shouldBlock(start);
  emit(task);
  if (blocks) {
    link.pause(now, start.transfer.wire);
    now += start.transfer.getTime();
    return emit(task + 1);
  }
  inFlight.emplace_back(task, link.start(now, start.transfer.getTime()));
  open.insert(rankStart(task));
  if (start.feedsCollective)
    openFeeders.insert(rankStart(task));
}

void ListScheduler::landTransfers() {
  while (!inFlight.empty() &&
         link.getTimeLeft(inFlight.front().second, now) <= 0)
    stall();
}

void ListScheduler::stall() {
  auto [task, ticket] = inFlight.front();
  inFlight.pop_front();
  now += std::max(0.0, link.getTimeLeft(ticket, now));
  if (!--missing[task + 1])
    makeReady(task + 1);
}

bool ListScheduler::tryStarting() {
  if (readyStarts.empty())
    return false;
  unsigned task = readyStarts.begin()->second;
  // What is about to be ready may be more urgent.
  if ((!ready.empty() && ready.begin()->first < tasks[task].priority &&
       std::get<1>(ready.begin()->first) < tasks[task].need &&
       memory.fits(ready.begin()->second)) ||
      shouldHoldBack(task))
    return false;
  if (!memory.fits(task)) {
    schedule.lackedMemory.set(task);
    return false;
  }
  start(task);
  return true;
}

bool ListScheduler::tryComputing() {
  // The bound keeps the time linear when memory is tight.
  unsigned tries = 16;
  for (auto [priority, task] : ready) {
    if (memory.fits(task)) {
      emit(task);
      return true;
    }
    if (!--tries)
      break;
  }
  return false;
}

Schedule ListScheduler::run() && {
  while (memory.getFirst() + 1 < tasks.size()) {
    landTransfers();
    if (tryStarting() || tryComputing())
      continue;
    if (!inFlight.empty())
      stall();
    else if (tasks[memory.getFirst()].isStart)
      start(memory.getFirst());
    else
      emit(memory.getFirst());
  }
  schedule.order.push_back(tasks.size() - 1);
  return std::move(schedule);
}

Schedule graph::scheduleTasks(ArrayRef<Task> tasks, MemoryBudget memory) {
  return ListScheduler(tasks, std::move(memory)).run();
}
