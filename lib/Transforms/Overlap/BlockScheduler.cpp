// Applies a schedule to a block, if the simulator finds it faster.

#include "BlockScheduler.h"

#include "graph/Dialect/CollectiveOps.h"
#include "graph/Transforms/Overlap/Estimate.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::graph;

constexpr int64_t leastDefaultHeadroom = 64 << 20;

static void split(CollectiveOpInterface collective) {
  OpBuilder builder(collective->getBlock(), ++collective->getIterator());
  Value result = collective->getResult(0);
  auto wait =
      WaitOp::create(builder, collective.getLoc(), result.getType(), result);
  result.replaceAllUsesExcept(wait->getResult(0), wait);
  collective.setStarted(true);
}

static void join(Operation *start, Operation *wait) {
  cast<CollectiveOpInterface>(start).setStarted(false);
  wait->replaceAllUsesWith(start);
  wait->erase();
}

static std::string formatTime(double seconds) {
  if (seconds < 1e-3)
    return llvm::formatv("{0:f1} us", seconds * 1e6);
  return llvm::formatv("{0:f1} ms", seconds * 1e3);
}

/// For each start, the seconds of work and of other transfers before its wait.
static std::vector<double> measureFlights(ArrayRef<Task> tasks,
                                          ArrayRef<unsigned> order) {
  std::vector<double> flights(tasks.size());
  double work = 0;
  for (unsigned task : order) {
    if (tasks[task].isWait)
      flights[task - 1] = work - flights[task - 1];
    work += tasks[task].time + tasks[task].transfer.getTime();
    if (tasks[task].isStart)
      flights[task] = work;
  }
  return flights;
}

void BlockScheduler::decline(Operation *op, StringRef name,
                             const Twine &reason) {
  if (remarks)
    remarks->declined(op->getLoc(), name, reason);
}

BlockScheduler::BlockScheduler(Simulator &simulator, const Lockstep &lockstep,
                               int64_t memoryLimit, bool keepsOrder)
    : simulator(simulator), lockstep(lockstep), keepsOrder(keepsOrder) {
  for (FunctionOpInterface function : simulator.getCallees().getBottomUp())
    function->walk([&](Block *block) {
      if (!block->getOps<CollectiveOpInterface>().empty() ||
          block->getParentOp() == function)
        peakBytes =
            std::max(peakBytes, originalPeaks[block] =
                                    simulator.getTotals(*block).peakBytes);
    });
  headroom = memoryLimit < 0 ? std::max(peakBytes / 10, leastDefaultHeadroom)
                             : std::max<int64_t>(memoryLimit - peakBytes, 0);
}

void BlockScheduler::run(FunctionOpInterface function, const Remarks *remarks) {
  this->remarks = remarks;
  function->walk([&](Block *block) {
    // The bodies that it runs may have been scheduled since it was simulated.
    if (llvm::any_of(*block, [](Operation &op) {
          return op.getNumRegions() || isa<CallOpInterface>(op);
        }))
      simulator.simulate(*block);
    run(*block);
  });
}

void BlockScheduler::run(Block &block) {
  SmallVector<CollectiveOpInterface> collectives;
  for (auto collective : block.getOps<CollectiveOpInterface>()) {
    if (collective.isStarted())
      return;
    if (collective.canStart())
      collectives.push_back(collective);
  }
  if (collectives.empty() || !block.mightHaveTerminator())
    return;
  if (!lockstep.isRunByAllRanks(block))
    return decline(collectives.front(), "Block",
                   "only some ranks may run its block, and the others "
                   "rely on the order of its collectives");
  if (!tryScheduling(block, collectives))
    decline(collectives.front(), "Block",
            "no work in its block can hide a collective, as far as "
            "dependences and the memory limit allow");
}

bool BlockScheduler::tryScheduling(
    Block &block, ArrayRef<CollectiveOpInterface> collectives) {
  Totals before = simulator.getTotals(block);
  int64_t limit = originalPeaks.at(&block) + headroom;
  auto original = llvm::to_vector(llvm::make_pointer_range(block));

  llvm::for_each(collectives, split);
  std::vector<Task> tasks = listTasks(block, lockstep, simulator, keepsOrder);
  Schedule schedule = scheduleTasks(
      tasks, {tasks, LiveBytes(block, simulator.getHeldBytes()), limit});
  for (unsigned task : schedule.order)
    tasks[task].op->moveBefore(&block, block.end());

  std::vector<double> flights = measureFlights(tasks, schedule.order);
  auto joinWhere = [&](bool isInFlight) {
    for (auto [number, task] : llvm::enumerate(tasks))
      if (task.isStart && (flights[number] > 0) == isInFlight)
        join(task.op, tasks[number + 1].op);
  };
  joinWhere(false);

  Totals after = simulator.simulate(block);
  // Sums in another order differ in their last bits.
  if (after.time >= before.time * (1 - 1e-9)) {
    joinWhere(true);
    for (Operation *op : original)
      op->moveBefore(&block, block.end());
    simulator.simulate(block);
    return false;
  }
  if (!remarks)
    return true;
  report(tasks, schedule, flights);
  remarks->saved(block.getParentOp()->getLoc(), "Block",
                 "exposed communication falls from " +
                     formatTime(before.exposed.getTotal()) + " to " +
                     formatTime(after.exposed.getTotal()) + " in a step of " +
                     formatTime(after.time),
                 before.peakBytes - after.peakBytes);
  return true;
}

void BlockScheduler::report(ArrayRef<Task> tasks, const Schedule &schedule,
                            ArrayRef<double> flights) {
  for (auto [number, task] : llvm::enumerate(tasks)) {
    if (!task.isStart)
      continue;
    if (flights[number] > 0)
      remarks->moved(task.op->getLoc(), "Start",
                     "it takes " + formatTime(task.transfer.getTime()) +
                         ", and " + formatTime(flights[number]) +
                         " of other work stand before its wait",
                     task.transfer.bytes);
    else
      decline(task.op, "Start",
              schedule.lackedMemory[number]
                  ? "an earlier start would pass the memory limit"
                  : "its result is needed at once");
  }
}

double graph::estimateScheduledTime(FunctionOpInterface function,
                                    const Machine &machine) {
  auto module = function->getParentOfType<ModuleOp>();
  Simulator simulator(module, machine);
  Replication replication(module);
  Lockstep lockstep(module, replication);
  BlockScheduler(simulator, lockstep, /*memoryLimit=*/-1)
      .run(function, /*remarks=*/nullptr);
  return simulator.getTotals(function.front()).time;
}
