// Says whether an op may run ahead of its turn without breaking a memory limit.

#include "MemoryBudget.h"

using namespace mlir;
using namespace mlir::graph;

constexpr int64_t farBelowZero = INT64_MIN / 2;

RangeMaximum::RangeMaximum(ArrayRef<int64_t> numbers)
    : leaves(llvm::PowerOf2Ceil(numbers.size())), nodes(2 * leaves) {
  for (auto [index, number] : llvm::enumerate(numbers))
    nodes[leaves + index].maximum = number;
  for (size_t node = leaves; node-- > 1;)
    update(node);
}

void RangeMaximum::update(size_t node) {
  nodes[node].maximum =
      nodes[node].added +
      std::max(nodes[2 * node].maximum, nodes[2 * node + 1].maximum);
}

void RangeMaximum::add(size_t begin, size_t end, int64_t amount) {
  if (!amount || begin >= end)
    return;
  auto addBelow = [&](size_t node) {
    nodes[node].added += amount;
    nodes[node].maximum += amount;
  };
  size_t first = leaves + begin, last = leaves + end - 1;
  for (size_t left = first, right = last + 1; left < right;
       left /= 2, right /= 2) {
    if (left % 2)
      addBelow(left++);
    if (right % 2)
      addBelow(--right);
  }
  // Each node that is partly in the range lies above one of its two ends.
  for (first /= 2, last /= 2; first > 0; first /= 2, last /= 2) {
    update(first);
    if (last != first)
      update(last);
  }
}

int64_t RangeMaximum::get(size_t begin, size_t end) const {
  return get({1, 0, leaves}, begin, end);
}

int64_t RangeMaximum::get(Range range, size_t begin, size_t end) const {
  if (end <= range.begin || range.end <= begin)
    return farBelowZero;
  const Node &node = nodes[range.node];
  if (begin <= range.begin && range.end <= end)
    return node.maximum;
  size_t middle = (range.begin + range.end) / 2, left = 2 * range.node;
  return node.added + std::max(get({left, range.begin, middle}, begin, end),
                               get({left + 1, middle, range.end}, begin, end));
}

MemoryBudget::MemoryBudget(ArrayRef<Task> tasks, LiveBytes live, int64_t limit)
    : tasks(tasks), live(live), limit(limit), hasRun(tasks.size()),
      lastUses(live.countValues()) {
  std::vector<int64_t> held;
  for (unsigned task : llvm::seq<unsigned>(tasks.size())) {
    int64_t bytes = getHeldWhileRunning(live, task);
    held.push_back(bytes);
    this->limit = std::max(this->limit, bytes);
    live.run(task, [&](unsigned value, int64_t) { lastUses[value] = task; });
  }
  profile = RangeMaximum(held);
}

int64_t MemoryBudget::getHeldWhileRunning(const LiveBytes &before,
                                          unsigned task) const {
  return before.get() +
         std::max(before.getAllocated(task), tasks[task].peakBytes);
}

bool MemoryBudget::fits(unsigned task) const {
  if (task == first)
    return true;
  int64_t growth = live.getAllocated(task) - live.getFreed(task);
  return getHeldWhileRunning(live, task) <= limit &&
         (growth <= 0 || profile.get(first, task) + growth <= limit);
}

void MemoryBudget::run(unsigned task) {
  // No one asks about the tasks ahead of the first, so it moves on beforehand.
  hasRun.set(task);
  while (first < tasks.size() && hasRun[first])
    ++first;
  profile.add(first, task, live.getAllocated(task));
  live.run(task, [&](unsigned value, int64_t bytes) {
    profile.add(first, lastUses[value] + 1, -bytes);
  });
  if (task > first)
    profile.add(task, task + 1, farBelowZero / 2);
}
