// A block's ops as a scheduling problem.
//
// The priorities keep the block's order, with two exceptions. A *feeder*, whose
// result serves only one collective, goes as soon as its operands allow. A
// *follower*, which only waits for or unpacks what collectives brought, goes
// just before its first reader.

#include "TaskGraph.h"

#include "graph/Analysis/Bytes.h"
#include "graph/Analysis/Storage.h"
#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Sharding/Marks.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

class TaskLister {
public:
  TaskLister(Block &block, const Simulator &simulator);

  void addDataEdges();
  void addEffectEdges(const Lockstep &lockstep, bool keepsOrder);
  void addInPlaceEdges();
  void limitBriefTransfers();
  void findFollowers();
  void pinGenerators();
  void keepKernelsTogether();
  void prioritize();

  std::vector<Task> tasks;

private:
  static constexpr unsigned none = -1;

  void addEdge(unsigned from, unsigned to) {
    tasks[from].successors.push_back(to);
    tasks[to].predecessors.push_back(from);
  }
  bool isConstant(unsigned task) const {
    return tasks[task].op->hasTrait<OpTrait::ConstantLike>();
  }
  unsigned getCount() const { return tasks.size(); }
  std::vector<unsigned> findServedStarts() const;
  void orderBehindInputsOf(unsigned task, unsigned kernelEnd);

  Block &block;
  DenseMap<Operation *, unsigned> numbers;
  BitVector isFollower;
};

} // namespace

TaskLister::TaskLister(Block &block, const Simulator &simulator)
    : block(block) {
  for (Operation &op : block) {
    numbers[&op] = tasks.size();
    Task &task = tasks.emplace_back(Task{&op});
    auto collective = dyn_cast<CollectiveOpInterface>(op);
    task.isStart = collective && collective.isStarted();
    task.isWait = isa<WaitOp>(op);
    if (task.isStart) {
      task.transfer =
          getTransferCost(&op, simulator.getMachine(), simulator.getSizes());
    } else {
      Totals totals = simulator.getTotals(&op);
      task.time = totals.time;
      task.peakBytes = totals.peakBytes;
    }
  }
  isFollower.resize(getCount());
}

void TaskLister::addDataEdges() {
  for (auto [number, task] : llvm::enumerate(tasks)) {
    ValueRange operands = task.op->getOperands();
    for (Value value :
         task.isWait ? SmallVector<Value>(operands) : listReadValues(task.op))
      if (auto found = numbers.find(value.getDefiningOp());
          found != numbers.end())
        addEdge(found->second, number);
  }
}

/// An assertion may guard an op of another dialect, such as a division.
static bool mayNeedGuard(Operation *op) {
  return !isa_and_nonnull<GraphDialect>(op->getDialect()) &&
         !op->getNumRegions() && !isa<CallOpInterface>(op) &&
         !isSpeculatable(op);
}

void TaskLister::addEffectEdges(const Lockstep &lockstep, bool keepsOrder) {
  unsigned lastOrdered = none;
  SmallVector<unsigned> issued, waits;
  auto putBefore = [&](SmallVector<unsigned> &earlier, unsigned task) {
    for (unsigned other : earlier)
      addEdge(other, task);
    earlier.clear();
  };
  for (unsigned task : llvm::seq(getCount() - 1)) {
    Operation *op = tasks[task].op;
    bool isOrdered = lockstep.isBarrier(op) || mayNeedGuard(op);
    if (!isOrdered && isMemoryEffectFree(op))
      continue;
    if (tasks[task].isWait) {
      waits.push_back(task);
      continue;
    }
    if (lastOrdered != none)
      addEdge(lastOrdered, task);
    if (!isOrdered) {
      if (keepsOrder)
        putBefore(issued, task);
      issued.push_back(task);
      continue;
    }
    putBefore(issued, task);
    // Nothing outside the program can tell when a seed is drawn.
    if (!isa<NextSeedOp>(op))
      putBefore(waits, task);
    lastOrdered = task;
  }
}

/// A reader that slipped behind an accumulation would cost a copy.
void TaskLister::addInPlaceEdges() {
  SearchBudget budget(tasks.size());
  StorageAnalysis storages(block, budget);
  for (auto [number, task] : llvm::enumerate(tasks)) {
    auto writer = dyn_cast<AccumulatingOpInterface>(task.op);
    if (!writer || !writer.getAcc())
      continue;
    if (std::optional<Storage> storage = storages.find(writer.getAcc()))
      for (Operation *op : storage->readers)
        if (unsigned reader = numbers.at(op); reader < number)
          addEdge(reader + tasks[reader].isStart, number);
  }
}

/// A brief collective starts only once the readers of an earlier one are done,
/// and the block does not run on without it. So few whole tensors exist.
void TaskLister::limitBriefTransfers() {
  constexpr size_t mostInFlight = 2;
  DenseMap<OperationName, SmallVector<unsigned>> startsByKind;
  SmallVector<unsigned> unpassed;
  for (auto [number, task] : llvm::enumerate(tasks)) {
    if (!task.isStart && !isFollower[number] && countFlops(task.op) > 0) {
      for (unsigned start : unpassed)
        addEdge(start, number);
      unpassed.clear();
    }
    if (!task.isStart || !task.op->hasAttr(marks::brief))
      continue;
    SmallVector<unsigned> &starts = startsByKind[task.op->getName()];
    starts.push_back(number);
    unpassed.push_back(number);
    if (starts.size() <= mostInFlight)
      continue;
    unsigned wait = starts.rbegin()[mostInFlight] + 1;
    addEdge(wait, number);
    for (Operation *reader : tasks[wait].op->getUsers())
      if (unsigned place = numbers.lookup_or(reader, none); place < number)
        addEdge(place, number);
  }
}

void TaskLister::findFollowers() {
  for (auto [number, task] : llvm::enumerate(tasks)) {
    bool isLight = !task.op->getNumRegions() && !countFlops(task.op) &&
                   isMemoryEffectFree(task.op) && number + 1 < getCount();
    auto follows = [&](unsigned other) { return isFollower[other]; };
    isFollower[number] =
        task.isWait || (isLight && llvm::any_of(task.predecessors, follows) &&
                        llvm::all_of(task.predecessors, [&](unsigned other) {
                          return follows(other) || isConstant(other);
                        }));
  }
}

/// An op that makes a tensor out of scalars, such as a dropout mask, could run
/// at any time and would then hold memory. It stays behind its neighbour.
void TaskLister::pinGenerators() {
  constexpr int64_t mostListBytes = 64;
  auto isSmall = [](Type type) { return countBytes(type) <= mostListBytes; };
  unsigned neighbour = none;
  for (auto [number, task] : llvm::enumerate(tasks)) {
    if (task.time == 0 || isFollower[number])
      continue;
    bool isGenerator = !task.peakBytes &&
                       llvm::all_of(task.op->getOperandTypes(), isSmall) &&
                       !llvm::all_of(task.op->getResultTypes(), isSmall);
    if (isGenerator && neighbour != none)
      addEdge(neighbour, number);
    if (!llvm::all_of(task.op->getResultTypes(), isSmall) || task.peakBytes)
      neighbour = number;
  }
}

/// Adds edges to `task` from the earlier tasks that `kernelEnd` needs.
void TaskLister::orderBehindInputsOf(unsigned task, unsigned kernelEnd) {
  // The bound keeps the time linear. An edge that is missed costs only memory.
  constexpr unsigned mostVisits = 48;
  llvm::SmallSetVector<unsigned, 32> found;
  found.insert(kernelEnd);
  for (unsigned i = 0; i < found.size(); ++i) {
    unsigned other = found[i];
    if (other < task && !llvm::is_contained(tasks[task].predecessors, other))
      addEdge(other, task);
    if (other <= task)
      continue;
    for (unsigned earlier :
         ArrayRef(tasks[other].predecessors).take_front(mostVisits))
      if (found.size() < mostVisits && !isConstant(earlier))
        found.insert(earlier);
  }
}

/// The lowering makes one kernel of a pointwise op and its pointwise reader.
/// Run ahead of that reader's other inputs, as a ReLU's mask could be by a
/// whole forward pass, the op would hide nothing, and its result would need
/// memory.
void TaskLister::keepKernelsTogether() {
  std::vector<unsigned> kernelEnds(getCount(), none);
  for (unsigned task : llvm::reverse(llvm::seq(getCount()))) {
    if (!tasks[task].op->hasTrait<Pointwise>())
      continue;
    ArrayRef<unsigned> readers = tasks[task].successors;
    kernelEnds[task] = task;
    if (!readers.empty() && kernelEnds[readers.front()] != none &&
        cast<ShapedType>(tasks[task].op->getResult(0).getType()).getShape() ==
            cast<ShapedType>(tasks[readers.front()].op->getResult(0).getType())
                .getShape())
      kernelEnds[task] = kernelEnds[readers.front()];
  }
  for (auto [task, end] : llvm::enumerate(kernelEnds))
    if (end != none && end != task && !isFollower[task])
      orderBehindInputsOf(task, end);
}

/// For each feeder the start that it serves; a start serves itself.
std::vector<unsigned> TaskLister::findServedStarts() const {
  std::vector<unsigned> served(getCount(), none);
  for (unsigned task : llvm::reverse(llvm::seq(getCount()))) {
    auto starts = llvm::map_range(tasks[task].successors,
                                  [&](unsigned next) { return served[next]; });
    if (tasks[task].isStart)
      served[task] = task;
    else if (!starts.empty() && llvm::all_equal(starts))
      served[task] = *starts.begin();
  }
  return served;
}

void TaskLister::prioritize() {
  std::vector<unsigned> served = findServedStarts();

  // A task that keeps its place is ready just past it. `work` sums their times.
  std::vector<unsigned> ready(getCount());
  std::vector<double> work(getCount() + 1);
  for (auto [number, task] : llvm::enumerate(tasks)) {
    bool moves = served[number] != none || isFollower[number];
    if (moves)
      for (unsigned earlier : task.predecessors)
        ready[number] = std::max(ready[number], ready[earlier]);
    else if (!isConstant(number))
      ready[number] = number + 1;
    work[number + 1] = work[number] + (moves ? 0 : task.time);
  }

  for (unsigned number : llvm::reverse(llvm::seq(getCount()))) {
    Task &task = tasks[number];
    bool passesOn = task.isStart || isFollower[number];
    task.need = passesOn ? getCount() - 1 : number;
    task.priority = {getCount(), 0, number};
    if (passesOn)
      for (unsigned later : task.successors) {
        task.need = std::min(task.need, tasks[later].need);
        task.priority = std::min(task.priority, tasks[later].priority);
        task.feedsCollective |=
            tasks[later].isStart || tasks[later].feedsCollective;
      }
    if (task.isStart)
      task.slack = std::max(0.0, work[task.need] - work[ready[number]]);
    if (isFollower[number])
      continue;
    if (served[number] != none)
      task.priority = {ready[number], tasks[served[number]].need, number};
    else
      task.priority = {isConstant(number) ? 0 : number, getCount(), number};
  }
}

std::vector<Task> graph::listTasks(Block &block, const Lockstep &lockstep,
                                   const Simulator &simulator,
                                   bool keepsOrder) {
  TaskLister lister(block, simulator);
  lister.addDataEdges();
  lister.findFollowers();
  lister.keepKernelsTogether();
  lister.addEffectEdges(lockstep, keepsOrder);
  lister.addInPlaceEdges();
  lister.limitBriefTransfers();
  lister.pinGenerators();
  lister.prioritize();
  return std::move(lister.tasks);
}
