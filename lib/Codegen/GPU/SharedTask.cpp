// Generates a task whose reductions several lanes share. Each stage is a walk
// through the reduced iterations, and then an exchange between the lanes.
// Outputs are written only in the last walk, since one may replace an input.

#include "SharedTask.h"

#include "LaneExchange.h"
#include "Stages.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

class SharedTask {
public:
  SharedTask(KernelFrame &frame, const ThreadPlace &place, VectorBody &task)
      : frame(frame), builder(frame.builder), plan(frame.plan), place(place),
        stages(frame.op, frame.nest), task(task) {}

  void emit();

private:
  using Totals = SmallVector<Value>;

  void emitOps(VectorBody &body, unsigned first, bool varying, Scalar isReal);
  void emitInputs(VectorBody &body, bool varying, Scalar isReal = {});
  void emitOutputs(VectorBody &body, bool varying);
  Scalar countSteps();
  VectorBody enterStep(Scalar step);
  Totals addTerms(const VectorBody &step, ValueRange totals);
  Totals emitStep(VectorBody step, ValueRange totals);
  Totals walkInLoop(Totals totals);
  Totals walkInRegisters(Totals totals);
  void takeTotals(LaneExchange &exchange);

  /// A task has a total for each of its columns.
  int64_t countColumns() const { return plan.reducesRows ? 1 : plan.width; }

  KernelFrame &frame;
  ImplicitLocOpBuilder &builder;
  const ThreadPlan &plan;
  const ThreadPlace &place;
  Stages stages;
  /// Holds what is the same in all reduced iterations.
  VectorBody &task;

  unsigned stage = 0;
  /// Those whose terms this stage computes.
  SmallVector<rt::CombineOp> combines;
  /// The steps that stay in registers.
  SmallVector<VectorBody> kept;
};

} // namespace

/// The ops from stage `first` up to the present one. A check, the one kind with
/// an effect, is made once, and only `if isReal`.
void SharedTask::emitOps(VectorBody &body, unsigned first, bool varying,
                         Scalar isReal) {
  for (Operation &op : frame.op.getBody()->without_terminator()) {
    Stages::Place own = stages.get(&op);
    if (own.varies != varying || own.stage < first || own.stage > stage ||
        isa<rt::CombineOp>(op))
      continue;
    if (op.getNumResults() > 0)
      body.emit(&op);
    else if (own.stage == stage)
      frame.emitIf(isReal, [&] { body.emit(&op); });
  }
}

/// A thread that only repeats another's work must not read what that one
/// writes.
void SharedTask::emitInputs(VectorBody &body, bool varying, Scalar isReal) {
  for (OpOperand &operand : frame.op->getOpOperands()) {
    if (stages.varies(operand) != varying ||
        frame.op.getMatchingBlockArgument(&operand).use_empty())
      continue;
    if (isReal.get() &&
        llvm::is_contained(frame.op.getOutputs(), operand.get()))
      body.loadIf(operand, isReal);
    else
      body.load(operand);
  }
}

void SharedTask::emitOutputs(VectorBody &body, bool varying) {
  for (OpOperand &output : frame.op.getDpsInitsMutable())
    if (stages.varies(output) == varying)
      body.store(output,
                 body.get(frame.op.getMatchingYieldValue(&output)->get()));
}

/// A step is a reduced iteration, or a whole vector of them in a row.
Scalar SharedTask::countSteps() {
  Product length;
  for (const Loop &loop : frame.nest.loops)
    if (loop.isReduction)
      length = length * loop.extent;
  return frame.divide(frame.getNumber(length),
                      frame.getNumber(plan.reducesRows ? plan.width : 1));
}

VectorBody SharedTask::enterStep(Scalar step) {
  VectorBody body = task;
  ArrayRef<Loop> loops = frame.nest.loops;
  const Loop *outermost =
      llvm::find_if(loops, [](const Loop &loop) { return loop.isReduction; });
  for (size_t number : llvm::reverse(llvm::seq(loops.size()))) {
    if (!loops[number].isReduction)
      continue;
    Scalar stride =
        frame.getNumber(number + 1 == loops.size() ? plan.width : 1);
    Scalar base = frame.divide(frame.getNumber(loops[number].extent), stride);
    bool isWhole = &loops[number] == outermost;
    body.indices[number] =
        (isWhole ? step : frame.getRemainder(step, base)) * stride;
    step = isWhole ? step : frame.divide(step, base);
  }
  return body;
}

SharedTask::Totals SharedTask::addTerms(const VectorBody &step,
                                        ValueRange totals) {
  Totals sums;
  for (rt::CombineOp combine : combines) {
    SmallVector<Value> terms = step.spread(combine.getTerm());
    if (plan.reducesRows)
      terms = {combineInPairs(combine.getKind(), terms, builder)};
    for (Value term : terms)
      sums.push_back(combineInPairs(combine.getKind(),
                                    {totals[sums.size()], term}, builder));
  }
  return sums;
}

SharedTask::Totals SharedTask::emitStep(VectorBody step, ValueRange totals) {
  emitInputs(step, /*varying=*/true);
  emitOps(step, 0, /*varying=*/true, place.hasTask);
  if (stage == stages.lastLooping)
    emitOutputs(step, /*varying=*/true);
  return addTerms(step, totals);
}

SharedTask::Totals SharedTask::walkInLoop(Totals totals) {
  auto combine = *frame.op.getBody()->getOps<rt::CombineOp>().begin();
  int64_t parts = combine.getParts().value_or(1), spacing = plan.lanes * parts;
  Scalar first = place.lane, steps = countSteps();
  if (parts > 1)
    first = first + frame.toPosition(task.get(combine.getPart())[0]) *
                        frame.getNumber(plan.lanes);
  auto unlessIdle = [&](Scalar end) {
    return select(place.hasTask, end, end.like(0));
  };
  totals = frame.emitLoop(
      first, unlessIdle(steps), spacing, totals, plan.stepsInFlight,
      [&](Scalar step, ValueRange carried) {
        // A tensor that needs parts may outgrow the cache, which then holds its
        // end. Going backwards also leaves its start there for the next kernel.
        return emitStep(enterStep(parts > 1 ? steps - step - 1 : step),
                        carried);
      });
  if (!plan.hasTail)
    return totals;
  return frame.emitLoop(
      steps * frame.getNumber(plan.width) + first,
      unlessIdle(frame.getNumber(frame.nest.loops.back().extent)), spacing,
      totals, 1, [&](Scalar index, ValueRange carried) {
        VectorBody single = task;
        single.width = 1;
        single.indices.back() = index;
        return emitStep(single, carried);
      });
}

/// A step beyond the end repeats the last, and its results are dropped.
SharedTask::Totals SharedTask::walkInRegisters(Totals totals) {
  Scalar steps = countSteps();
  auto getStep = [&](size_t number) {
    return place.lane + frame.getNumber(plan.lanes * number);
  };
  while (std::ssize(kept) < plan.unrolledSteps) {
    Scalar step = getStep(kept.size());
    kept.push_back(enterStep(min(step, steps - 1)));
    emitInputs(kept.back(), /*varying=*/true,
               step.compare("lt", steps) & place.hasTask);
  }
  for (auto [number, step] : llvm::enumerate(kept)) {
    Scalar isInside = getStep(number).compare("lt", steps);
    step.adopt(task);
    emitOps(step, stage, /*varying=*/true, isInside & place.hasTask);
    if (stage == stages.lastLooping)
      frame.emitIf(isInside & place.hasTask,
                   [&] { emitOutputs(step, /*varying=*/true); });
    Totals sums = addTerms(step, totals);
    for (auto [total, sum] : llvm::zip_equal(totals, sums))
      total = arith::SelectOp::create(builder, isInside.get(), sum, total);
  }
  return totals;
}

void SharedTask::takeTotals(LaneExchange &exchange) {
  Totals totals = exchange.getTotals();
  for (auto [number, combine] : llvm::enumerate(combines))
    task.set(combine, Elements(ArrayRef(totals).slice(number * countColumns(),
                                                      countColumns())));
  ++stage;
  emitOps(task, stage, /*varying=*/false, place.hasTask);
}

void SharedTask::emit() {
  emitInputs(task, /*varying=*/false, place.hasTask);
  emitOps(task, 0, /*varying=*/false, place.hasTask);
  while (true) {
    combines.clear();
    SmallVector<LaneExchange::Share> shares;
    Totals totals;
    for (auto combine : frame.op.getBody()->getOps<rt::CombineOp>()) {
      if (stages.get(combine).stage != stage + 1)
        continue;
      combines.push_back(combine);
      shares.append(countColumns(), {combine.getKind()});
      totals.append(countColumns(), arith::getIdentityValue(
                                        combine.getKind(), combine.getType(),
                                        builder, builder.getLoc()));
    }
    totals = plan.unrolledSteps ? walkInRegisters(totals) : walkInLoop(totals);
    for (auto [share, total] : llvm::zip_equal(shares, totals))
      share.value = total;
    LaneExchange exchange(frame, shares, place.taskInBlock, place.lane);
    if (stage < stages.lastLooping) {
      takeTotals(exchange);
      continue;
    }
    Scalar isFirst = place.lane.compare("eq", place.lane.like(0));
    return frame.emitIf(place.hasTask & isFirst, [&] {
      takeTotals(exchange);
      emitOutputs(task, /*varying=*/false);
    });
  }
}

void graph::emitSharedTask(KernelFrame &frame, const ThreadPlace &place,
                           VectorBody &task) {
  SharedTask(frame, place, task).emit();
}
