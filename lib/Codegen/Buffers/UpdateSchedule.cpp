// Moves the kernels that update arguments to where they can run first.
//
// The ops that do not float keep their order, and are numbered from 1. Each
// floating op gets a slot: the number of the one that it is to follow, or 0.

#include "UpdateSchedule.h"

#include "graph/Analysis/Bytes.h"
#include "graph/Analysis/InPlaceResults.h"
#include "graph/Analysis/LiveBytes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::graph;

/// Updating so many bytes of gradients takes a GPU far longer than a launch.
constexpr int64_t gatheredBytes = 64 << 20;

bool graph::isFreeOfWork(Operation *op) {
  return getViewed(op) || isa<tensor::EmptyOp>(op) ||
         op->hasTrait<OpTrait::ConstantLike>();
}

int64_t graph::countHeldBytes(Operation *op) {
  int64_t bytes = 0;
  for (Value value : listReadValues(op))
    if (Operation *source = skipViews(value).getDefiningOp();
        source && !isFreeOfWork(source))
      bytes += countBytes(value.getType());
  return bytes;
}

namespace {

struct Task {
  Operation *op;
  /// The ops that it must follow.
  SmallVector<Operation *> needs;
  int64_t ownSlot, slot = 0;
  /// The longest chain of floating kernels that ends in it.
  int64_t level = 0;
};

class SlotFinder {
public:
  SlotFinder(const UpdateSchedule &schedule, Block &block);

  void run();

private:
  /// No task is put earlier than its present slot.
  void followNeeds();
  void gatherKernels();
  void delaySources();

  const UpdateSchedule &schedule;
  Block &block;
  /// By their numbers.
  SmallVector<Operation *> fixed{nullptr};
  std::vector<Task> tasks;
  DenseMap<Operation *, int64_t> slots, levels;
};

} // namespace

SlotFinder::SlotFinder(const UpdateSchedule &schedule, Block &block)
    : schedule(schedule), block(block) {
  for (Operation &op : block.without_terminator()) {
    if (!schedule.floating.contains(&op)) {
      slots[&op] = std::ssize(fixed);
      fixed.push_back(&op);
      continue;
    }
    Task task{&op, {}, std::ssize(fixed) - 1};
    for (Value value : listReadValues(&op))
      task.needs.push_back(value.getDefiningOp());
    if (auto found = schedule.writers.find(&op);
        found != schedule.writers.end()) {
      task.needs.append(found->second);
      task.needs.push_back(schedule.commit);
    }
    if (schedule.anchored.contains(&op))
      task.slot = task.ownSlot;
    tasks.push_back(std::move(task));
  }
}

void SlotFinder::followNeeds() {
  for (Task &task : tasks) {
    int64_t level = 0;
    for (Operation *need : task.needs) {
      task.slot = std::max(task.slot, slots.lookup(need));
      level = std::max(level, levels.lookup(need));
    }
    slots[task.op] = task.slot;
    levels[task.op] = task.level = level + (isFreeOfWork(task.op) ? 0 : 1);
  }
}

void SlotFinder::gatherKernels() {
  SmallVector<int64_t> held(fixed.size());
  int64_t last = 0;
  for (const Task &task : tasks)
    if (!isFreeOfWork(task.op)) {
      held[task.slot] += countHeldBytes(task.op);
      last = std::max(last, task.slot);
    }
  SmallVector<int64_t> ends;
  int64_t waiting = 0;
  for (auto [slot, bytes] : llvm::enumerate(held))
    if (waiting += bytes; waiting >= gatheredBytes) {
      ends.push_back(static_cast<int64_t>(slot));
      waiting = 0;
    }
  if (ends.empty() || ends.back() < last)
    ends.push_back(last);
  for (Task &task : tasks)
    if (const int64_t *end = llvm::lower_bound(ends, task.slot);
        end != ends.end())
      task.slot = std::max(task.slot, schedule.writers.contains(task.op)
                                          ? *end
                                          : std::min(*end, task.ownSlot));
  followNeeds();
}

/// What reads no tensor, such as the zeros that a sum starts from, waits for
/// its first reader.
void SlotFinder::delaySources() {
  for (Task &task : llvm::reverse(tasks)) {
    auto kernel = dyn_cast<linalg::GenericOp>(task.op);
    if (!kernel || !kernel.getInputs().empty() ||
        schedule.writers.contains(kernel) ||
        !kernel.getBody()->getOps<tensor::ExtractOp>().empty())
      continue;
    int64_t first = std::ssize(fixed) - 1;
    for (Operation *user : kernel->getUsers())
      first = std::min(
          first, slots.lookup_or(block.findAncestorOpInBlock(*user), first));
    slots[kernel] = task.slot = first;
  }
}

void SlotFinder::run() {
  followNeeds();
  if (schedule.gathersKernels)
    gatherKernels();
  delaySources();
  // Kernels of one level do not depend on each other.
  auto getKey = [&](const Task *task) {
    return std::tuple(task->slot, schedule.gathersKernels ? task->level : 0,
                      task);
  };
  auto order = llvm::to_vector(llvm::make_pointer_range(tasks));
  llvm::sort(order, [&](const Task *a, const Task *b) {
    return getKey(a) < getKey(b);
  });
  for (const Task &task : llvm::make_pointee_range(order)) {
    if (Operation *last = std::exchange(fixed[task.slot], task.op))
      task.op->moveAfter(last);
    else if (task.op != &block.front())
      task.op->moveBefore(&block.front());
  }
}

void UpdateSchedule::apply(Block &block) const {
  SlotFinder(*this, block).run();
}
