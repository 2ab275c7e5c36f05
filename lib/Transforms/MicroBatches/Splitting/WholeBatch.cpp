// Runs a step in micro-batches, with the whole batch's results.
//
// The ops that read rows move into a cell, which gives addends. All others
// stay, and read the totals. A total that the rows themselves need, as under a
// square root, gets a round over the micro-batches of its own, ahead of the
// last.

#include "PartBuilder.h"
#include "PartCalls.h"
#include "SplitStep.h"
#include "graph/Dialect/CollectiveOps.h"
#include "mlir/IR/Matchers.h"

#include <map>

using namespace mlir;
using namespace mlir::graph;

namespace {

struct PartRound {
  SmallVector<PartOutput> outputs;
  SmallVector<LazyCell> cells;
};

class WholeBatch {
public:
  WholeBatch(TrainingStep &step, SymbolTable &symbols)
      : step(step), symbols(symbols), flow(step) {}

  LogicalResult run();

private:
  bool isOnlyInParts(Value value) const;
  LogicalResult addOutput(Value value, Operation *reader, Value updated);
  LogicalResult findOutputs();
  void orderOps();
  LogicalResult checkInputs(const Part &part, int64_t round);
  LogicalResult buildCells(PartCalls &calls);
  void scaleCounters(PartCalls &calls);

  TrainingStep &step;
  SymbolTable &symbols;
  BatchFlow flow;
  static constexpr int64_t lastRound = INT32_MAX;
  std::map<int64_t, PartRound> rounds;
  /// The round after which the step has a value; none if before all.
  DenseMap<Value, int64_t> readyAfter;
  std::map<int64_t, SmallVector<Operation *>> opsAfter;
};

} // namespace

bool WholeBatch::isOnlyInParts(Value value) const {
  if (auto shape = value.getDefiningOp<ShapeOp>())
    value = shape.getX();
  Role role = flow.getRole(value);
  return role.kind != Role::Same && role.needsModel;
}

LogicalResult WholeBatch::addOutput(Value value, Operation *reader,
                                    Value updated) {
  Role role = flow.getRole(value);
  PartOutput output{PartOutput::First, value, flow.feedsLoss(value)};
  if (role.kind == Role::Sum) {
    output.kind = PartOutput::Sum;
  } else if (role.kind == Role::Own) {
    if (!updated)
      return refuseToSplit(value.getDefiningOp(),
                           "gives each micro-batch its own statistics, and no "
                           "buffer takes them");
    output.kind = PartOutput::Carried;
    output.updated = updated;
  } else if (role.kind == Role::Rows) {
    if (role.axis.outer != 1 || step.wholeRows)
      return refuseToSplit(reader, "needs all rows of the batch at once");
    output.kind = PartOutput::Joined;
    output.dim = role.axis.dim;
  }
  int64_t round = flow.isNeededEarly(value) ? role.round : lastRound;
  if (readyAfter.try_emplace(value, round).second)
    rounds[round].outputs.push_back(output);
  return success();
}

LogicalResult WholeBatch::findOutputs() {
  DenseSet<Operation *> needed;
  for (Operation &op : llvm::reverse(step.getBody())) {
    for (Value result : op.getResults())
      if (flow.isNeededEarly(result) && failed(addOutput(result, &op, {})))
        return failure();
    if (!needed.contains(&op) &&
        (wouldOpBeTriviallyDead(&op) || flow.getAxes(&op)))
      continue;

    for (auto [number, input] : llvm::enumerate(getInputs(&op))) {
      if (!isOnlyInParts(input))
        needed.insert(input.getDefiningOp());
      else if (!(isa<DependOp>(op) && number > 0) &&
               failed(addOutput(input, &op,
                                &op == step.getExit() ? step.getUpdated(number)
                                                      : Value())))
        return failure();
    }
  }
  return success();
}

void WholeBatch::orderOps() {
  constexpr int64_t never = int64_t(lastRound) + 1;
  int64_t lastEffect = -1;
  for (Operation &op : step.getBody().without_terminator()) {
    // All ranks reorder their all-reduces alike.
    bool hasEffects =
        !isMemoryEffectFree(&op) && !flow.getAxes(&op) && !isa<AllReduceOp>(op);
    int64_t round = hasEffects ? lastEffect : -1;
    for (auto [number, input] : llvm::enumerate(getInputs(&op)))
      if (!isa<DependOp>(op) || number == 0)
        round = std::max(round, readyAfter.lookup_or(input, -1));
    if (llvm::any_of(op.getResults(),
                     [&](Value result) { return isOnlyInParts(result); }))
      round = never;
    lastEffect = hasEffects ? round : lastEffect;
    opsAfter[round].push_back(&op);
    for (Value result : op.getResults())
      readyAfter.try_emplace(result, round);
  }
}

LogicalResult WholeBatch::checkInputs(const Part &part, int64_t round) {
  for (const PartInput &input : part.inputs) {
    if (!input.value)
      continue;
    Operation *source = input.value.getDefiningOp();
    if (readyAfter.lookup_or(input.value, -1) >= round)
      return refuseToSplit(source, "needs all micro-batches, and they need it");
    if (input.kind == PartInput::Rows &&
        getTensorType(input.value).isDynamicDim(input.axis.dim) &&
        flow.axes.getSample(input.value, input.axis.dim) != flow.axes.getRows())
      return refuseToSplit(source ? source : step.function,
                           "gives a tensor whose dynamic size mixes the batch "
                           "with another dimension");
  }
  return success();
}

LogicalResult WholeBatch::buildCells(PartCalls &calls) {
  for (auto &[number, round] : rounds)
    for (int64_t rows : calls.getPartSizes()) {
      // An early round has no backward pass.
      for (PartOutput &output : round.outputs)
        output.isForward |= number != lastRound;
      Part part = buildPart(flow, round.outputs, rows);
      if (failed(checkInputs(part, number)))
        return failure();
      if (number != lastRound)
        part.function->setSymName("cell_sums");
      round.cells.push_back(
          makeLazyCell(std::move(part), round.outputs, step, symbols));
      // Counting labels is too little work for a cell.
      if (number != lastRound &&
          llvm::none_of(round.outputs, [&](const PartOutput &output) {
            return flow.getRole(output.value).isLearned;
          }))
        round.cells.back().function.setNoInline(false);
    }
  return success();
}

/// What `value` is an integer increment of, by ones; else itself.
static Value findCounter(Value value) {
  while (true) {
    if (auto depend = value.getDefiningOp<DependOp>())
      value = depend.getValue();
    else if (auto add = value.getDefiningOp<AddOp>();
             add && matchPattern(add.getRhs(), m_One()))
      value = add.getLhs();
    else
      return value;
  }
}

/// Batch norm counts the batches that it has seen, each micro-batch as one.
void WholeBatch::scaleCounters(PartCalls &calls) {
  ImplicitLocOpBuilder builder(step.function.getLoc(), step.getExit());
  for (OpOperand &result : step.getExit()->getOpOperands()) {
    Value old = step.getUpdated(result.getOperandNumber());
    if (result.get() == old || findCounter(result.get()) != old)
      continue;
    Value parts = calls.createCount(getElementTypeOrSelf(old));
    Value each = SubOp::create(builder, result.get(), old);
    result.set(
        AddOp::create(builder, old, MulOp::create(builder, each, parts)));
  }
}

LogicalResult WholeBatch::run() {
  if (failed(flow.analyze()) || failed(findOutputs()))
    return failure();
  if (rounds.empty() && step.getExit()->getNumOperands() > 1 &&
      flow.getRole(step.getExit()->getOperand(0)).isLearned)
    emitWarning(step.function.getLoc())
        << "the step stays whole, since the model does not keep the rows of "
           "its inputs apart; is the batch in another dimension?";
  if (rounds.empty() && step.wholeRows)
    return emitError(step.function.getLoc()) << "no result reads the batch";
  orderOps();
  PartCalls calls(step, step.wholeRows ? 1 : flow.getLeastRows());
  if (failed(buildCells(calls)))
    return failure();
  for (DependOp depend : step.getBody().getOps<DependOp>()) {
    int64_t round = readyAfter.lookup_or(depend, -1);
    depend.getAfterMutable().assign(
        llvm::filter_to_vector(ValueRange(depend.getAfter()), [&](Value after) {
          return readyAfter.lookup_or(after, -1) <= round;
        }));
  }

  DenseMap<Value, Value> replaced;
  for (auto &[number, round] : rounds) {
    SmallVector<Value> values =
        calls.call(round.cells, round.outputs, replaced);
    for (auto [output, value] : llvm::zip_equal(round.outputs, values)) {
      output.value.replaceAllUsesWith(value);
      replaced[output.value] = value;
    }
    for (Operation *op : opsAfter[number])
      op->moveBefore(step.getExit());
  }
  for (Operation *op : llvm::reverse(opsAfter[int64_t(lastRound) + 1]))
    op->erase();
  if (flow.getLeastRows())
    scaleCounters(calls);
  eraseUnused(step.getBody());
  return success();
}

LogicalResult graph::splitWholeBatch(TrainingStep &step, SymbolTable &symbols) {
  return WholeBatch(step, symbols).run();
}
