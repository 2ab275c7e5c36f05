// Copies the ops of each repeated launch, and gives later readers the copies.

#include "Repeater.h"

#include "graph/Analysis/Storage.h"
#include "graph/Dialect/ImportMarks.h"
#include "graph/Dialect/Marks.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

class Repeater {
public:
  explicit Repeater(const LaunchList &list)
      : list(list), builder(list.launches.front().op) {}

  void run(ArrayRef<EvictionPlan::Repetition> repetitions);

private:
  Value getLatest(Value value) const { return latest.lookup_or(value, value); }
  Value redirect(Value value);
  Value copy(Value value);
  Operation *copy(Operation *op);
  Value createBarrier(Value value, Location loc);

  const LaunchList &list;
  OpBuilder builder;
  /// The launch in front of which ops are being put.
  unsigned now = 0;
  /// The newest copy of each buffer's value.
  DenseMap<Value, Value> latest;
  /// The values put in front of this launch that equal no earlier op's.
  DenseSet<Value> distinct;
  /// The buffers of the launches so far, but for some that are dead.
  SmallVector<unsigned> earlier;
};

} // namespace

/// It waits for the newest value that is alive anyway, so that no scheduler
/// moves the copy back.
Value Repeater::createBarrier(Value value, Location loc) {
  auto isDead = [&](unsigned buffer) {
    ArrayRef<unsigned> readers = list.buffers[buffer].readers;
    return readers.empty() || readers.back() < now;
  };
  while (!earlier.empty() && isDead(earlier.back()))
    earlier.pop_back();
  SmallVector<Value, 1> after;
  for (unsigned buffer : llvm::reverse(earlier))
    if (Value other = getLatest(list.buffers[buffer].value); other != value) {
      after.push_back(other);
      break;
    }
  auto barrier = DependOp::create(builder, loc, value, after);
  barrier->setDiscardableAttr(marks::recompute, builder.getUnitAttr());
  return barrier;
}

Operation *Repeater::copy(Operation *op) {
  auto operands = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return copy(operand); });
  bool isDistinct = llvm::any_of(
      operands, [&](Value operand) { return distinct.contains(operand); });
  if (!isDistinct && !isView(op) && !operands.empty()) {
    operands.front() = createBarrier(operands.front(), op->getLoc());
    isDistinct = true;
  }
  Operation *again = builder.clone(*op);
  again->setOperands(operands);
  for (StringRef mark :
       {marks::inplaceGroup, marks::inplaceAlgo, marks::inplaceOutputIndex})
    again->removeDiscardableAttr(mark);
  if (isDistinct)
    distinct.insert_range(again->getResults());
  return again;
}

Value Repeater::copy(Value value) {
  Operation *op = value.getDefiningOp();
  if (!list.absorbed.contains(op))
    return getLatest(value);
  // What the first computation had to wait for is long done.
  if (auto depend = dyn_cast<DependOp>(op))
    return copy(depend.getValue());
  return copy(op)->getResult(0);
}

/// The value, as made from the newest copies. A closure captures only buffers:
/// a view beside its tensor would be stored twice.
Value Repeater::redirect(Value value) {
  Operation *op = value.getDefiningOp();
  auto found = list.absorbed.find(op);
  if (found == list.absorbed.end())
    return getLatest(value);
  SmallVector<Value> operands(op->getOperands());
  for (Value &operand :
       MutableArrayRef(operands).take_front(isView(op) ? 1 : operands.size()))
    operand = redirect(operand);
  if (llvm::equal(operands, op->getOperands()) &&
      list.isInClosure(found->second) == list.isInClosure(now))
    return value;
  Operation *again = builder.clone(*op);
  again->setOperands(operands);
  return again->getResult(0);
}

void Repeater::run(ArrayRef<EvictionPlan::Repetition> repetitions) {
  for (; now < list.launches.size(); ++now) {
    const LaunchList::Launch &launch = list.launches[now];
    builder.setInsertionPoint(launch.op);
    distinct = {};
    while (!repetitions.empty() && repetitions.front().before == now) {
      const EvictionPlan::Repetition &next = repetitions.consume_front();
      const LaunchList::Launch &repeated = list.launches[next.launch];
      Operation *again = copy(repeated.op);
      for (unsigned buffer : next.restored)
        latest[list.buffers[buffer].value] =
            again->getResult(buffer - repeated.firstOutput);
    }

    SmallVector<OpOperand *> uses;
    if (!isa<ShapeOp>(launch.op))
      llvm::append_range(uses,
                         llvm::make_pointer_range(launch.op->getOpOperands()));
    visitUsedValuesDefinedAbove(launch.op->getRegions(),
                                [&](OpOperand *use) { uses.push_back(use); });
    for (OpOperand *use : uses)
      use->set(redirect(use->get()));
    llvm::append_range(earlier, launch.getOutputs());
    if (now == list.cellEnd)
      earlier.clear();
  }
}

void graph::repeatLaunches(const LaunchList &list, const EvictionPlan &plan) {
  Repeater(list).run(plan.repetitions);
}
