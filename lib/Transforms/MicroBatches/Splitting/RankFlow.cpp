// Follows a rank's rows through a step, and sums over the ranks where they end.
//
// An addend stays one through linear ops, so that a gradient is reduced once,
// and after the ops whose shapes depend on the rank's own lengths.

#include "BareSums.h"
#include "BatchFlow.h"
#include "Ranks.h"
#include "RowCounts.h"
#include "graph/Dialect/EdgeLayout.h"
#include "graph/Dialect/Gradients.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

/// What a rank has of a value of the step on all rows.
struct Share {
  enum Kind {
    Same,
    /// It may differ between ranks, as lengths and random numbers do.
    Own,
    Rows,
    Addend,
  };

  Kind kind = Same;
  BatchAxis axis;
  bool needsModel = false;
  /// It depends on a sum over the rows, or on a buffer that is updated.
  bool isTally = false;
  /// An op before it that would have needed other ranks' rows.
  Operation *coupling = nullptr;
};

class RankFlow {
public:
  RankFlow(TrainingStep &step, int64_t ranks)
      : step(step), ranks(ranks), axes(step.batch),
        builder(step.function.getLoc(), step.function.getContext()),
        counts(axes, builder, ranks) {}

  LogicalResult run();

private:
  bool is(Share::Kind kind, Value value) const {
    return shares.lookup(value).kind == kind;
  }
  bool isAddendOrZeros(Value value) const {
    return is(Share::Addend, value) || isZeros(value);
  }
  std::optional<int64_t> findRowsDim(Value value);
  bool givesRows(Operation *op);

  void describeArguments();
  Share inherit(Operation *op);
  std::optional<OpAxes> followRows(Operation *op, OpOperand *&rows);
  SmallVector<unsigned> findLinearOperands(Operation *op);
  Value getTotal(Value addend);
  void readTotals(Operation *op, ArrayRef<unsigned> kept);
  void readWholeCounts(Operation *op, const Share &share);
  void describeSplit(Operation *op, Share share, const OpAxes &own);
  void describeMixing(Operation *op, Share share);
  void visit(Operation *op);
  LogicalResult finishResult(OpOperand &result);

  TrainingStep &step;
  int64_t ranks;
  BatchAxes axes;
  ImplicitLocOpBuilder builder;
  RowCounts counts;
  DenseMap<Value, Share> shares;
  DenseMap<Value, Value> totals;
};

} // namespace

std::optional<int64_t> RankFlow::findRowsDim(Value value) {
  if (auto type = dyn_cast<RankedTensorType>(value.getType()))
    for (int64_t dim : llvm::seq(type.getRank()))
      if (type.isDynamicDim(dim) && axes.holdsRows(axes.getSample(value, dim)))
        return dim;
  return std::nullopt;
}

bool RankFlow::givesRows(Operation *op) {
  return llvm::any_of(op->getResults(), [&](Value result) {
    return findRowsDim(result).has_value();
  });
}

void RankFlow::describeArguments() {
  FuncOp function = step.function;
  auto parameters = function->getAttrOfType<IntegerAttr>(marks::parameters);
  for (BlockArgument argument : function.getArguments()) {
    // Of a model's arguments, only the weights are sure to be the same on all.
    bool isWeight =
        !parameters || argument.getArgNumber() < parameters.getInt();
    shares[argument] = {.kind = isWeight ? Share::Same : Share::Own,
                        .needsModel = isWeight};
  }
  for (unsigned result : llvm::seq(function.getNumResults()))
    if (Value buffer = step.getUpdated(result))
      shares[buffer].isTally = true;
  for (auto [argument, dim] : step.batch)
    shares[argument] = {Share::Rows, {dim}};
}

/// For an op that keeps neither rows nor addends.
Share RankFlow::inherit(Operation *op) {
  Share share;
  for (auto [number, input] : llvm::enumerate(getInputs(op))) {
    if (number < op->getNumOperands() && isUnread(op->getOpOperand(number)))
      continue;
    Share from = shares.lookup(input);
    if (from.kind == Share::Own || from.kind == Share::Rows)
      share.kind = Share::Own;
    share.needsModel |= from.needsModel;
    share.isTally |= from.isTally || from.kind == Share::Addend;
    share.coupling = share.coupling ? share.coupling : from.coupling;
  }
  if (auto shape = dyn_cast<ShapeOp>(op);
      shape ? !getTensorType(shape.getX()).hasStaticShape()
            : isa<NextSeedOp>(op))
    share.kind = Share::Own;
  return share;
}

/// `rows` becomes the operand that is followed. One that only has the rows'
/// size, as the loss's slope has, matters where it is summed.
std::optional<OpAxes> RankFlow::followRows(Operation *op, OpOperand *&rows) {
  auto getAxis = [&](Value value) {
    return is(Share::Rows, value) ? std::optional(shares.at(value).axis)
                                  : std::nullopt;
  };
  for (OpOperand &operand : op->getOpOperands())
    if (!isUnread(operand) && getAxis(operand.get())) {
      rows = &operand;
      return axes.followAll(operand, getAxis);
    }
  if (givesRows(op))
    return std::nullopt;
  for (OpOperand &operand : op->getOpOperands())
    if (std::optional<int64_t> dim = findRowsDim(operand.get());
        dim && !isUnread(operand))
      if (auto found = axes.follow(op, operand.getOperandNumber(), {*dim});
          found && found->isSummed)
        return found;
  return std::nullopt;
}

/// The operands that can stay addends, in an op that reads no rows.
SmallVector<unsigned> RankFlow::findLinearOperands(Operation *op) {
  auto isAddend = [&](Value value) { return is(Share::Addend, value); };
  if (op->getNumResults() != 1 || llvm::none_of(op->getOperands(), isAddend) ||
      givesRows(op))
    return {};
  if (roundsAddends(op))
    return {};
  std::optional<ShardingRule> rule = getRule(op);
  if (!rule)
    return {};
  for (ArrayRef<unsigned> linear : rule->linear) {
    auto values = llvm::map_to_vector(
        linear, [&](unsigned number) { return op->getOperand(number); });
    // One number is cheaper to reduce than the tensor that it scales.
    auto isWorthKeeping = [&](Value value) {
      return isAddend(value) &&
             (!isScalar(value) || isScalar(op->getResult(0)));
    };
    if (llvm::any_of(values, isWorthKeeping) &&
        llvm::all_of(values, [&](Value x) { return isAddendOrZeros(x); }))
      return llvm::to_vector(linear);
  }
  return {};
}

Value RankFlow::getTotal(Value addend) {
  Value &total = totals[addend];
  if (!total) {
    Location reader = builder.getLoc();
    builder.setLoc(addend.getLoc());
    total = reduceOverRanks(builder, addend, ranks);
    builder.setLoc(reader);
    axes.infer(total.getDefiningOp());
    Share share = shares.at(addend);
    share.kind = Share::Same;
    shares[total] = share;
  }
  return total;
}

void RankFlow::readTotals(Operation *op, ArrayRef<unsigned> kept) {
  op->walk([&](Operation *reader) {
    for (OpOperand &operand : reader->getOpOperands())
      if (is(Share::Addend, operand.get()) && !isUnread(operand) &&
          !(reader == op &&
            llvm::is_contained(kept, operand.getOperandNumber())))
        operand.set(getTotal(operand.get()));
  });
}

/// A size serves as a number, and not to shape or index a rank's own tensors,
/// if it becomes a float or meets a tally.
void RankFlow::readWholeCounts(Operation *op, const Share &share) {
  bool makesFloat =
      isa<CastOp>(op) && isa<FloatType>(getElementTypeOrSelf(op->getResult(0)));
  if (!makesFloat &&
      !(share.isTally && op->hasTrait<Pointwise>() && !givesRows(op)))
    return;
  for (OpOperand &operand : op->getOpOperands())
    if (counts.isCount(operand.get())) {
      operand.set(counts.createTotal(operand.get()));
      shares[operand.get()] = {Share::Own};
    }
}

void RankFlow::describeSplit(Operation *op, Share share, const OpAxes &own) {
  auto results = ArrayRef(own.tensors).drop_front(op->getNumOperands());
  for (auto [result, axis] : llvm::zip_equal(op->getResults(), results)) {
    share.kind = axis                                ? Share::Rows
                 : op->hasTrait<UpdatesStatistics>() ? Share::Own
                                                     : Share::Addend;
    share.axis = axis.value_or(BatchAxis());
    shares[result] = share;
  }
}

/// For an op that reads rows, and does not keep them apart. Where that only
/// reorders the data, as in mixup, each rank does so among its own rows.
void RankFlow::describeMixing(Operation *op, Share share) {
  if (auto largest = dyn_cast<ReduceMaxOp>(op)) {
    builder.setInsertionPointAfter(op);
    Value all = reduceOverRanks(builder, largest, ranks, "max");
    largest.getResult().replaceAllUsesExcept(all, all.getDefiningOp());
    // The all-reduce, its only reader, takes this on.
    share.kind = Share::Same;
    shares[largest] = share;
    return;
  }
  bool onlyPicks = op->hasTrait<Rearranging>() || op->hasTrait<Gathering>() ||
                   isa<StridedSliceOp>(op);
  for (Value result : op->getResults()) {
    Share &own = shares[result] = share;
    if (std::optional<int64_t> dim = findRowsDim(result)) {
      own.kind = Share::Rows;
      own.axis = {*dim};
    }
    if (!own.coupling &&
        (own.needsModel || own.kind != Share::Rows || !onlyPicks))
      own.coupling = op;
  }
}

void RankFlow::visit(Operation *op) {
  axes.infer(op);
  builder.setInsertionPoint(op);
  builder.setLoc(op->getLoc());
  OpOperand *rows = nullptr;
  std::optional<OpAxes> own = followRows(op, rows);
  bool readsRows = own || rows || llvm::any_of(getInputs(op), [&](Value input) {
                     return op->getNumRegions() && is(Share::Rows, input);
                   });
  SmallVector<unsigned> kept;
  if (!readsRows)
    kept = findLinearOperands(op);
  bool isLinear = !kept.empty();
  if (isLinear || (own && own->isSummed && !own->tensors.back())) {
    if (auto mean = dyn_cast<ReduceMeanOp>(op); mean && !isLinear) {
      separateDivision(mean);
      return;
    }
    if (std::optional<unsigned> acc = getRule(op)->accumulator) {
      if (!is(Share::Addend, op->getOperand(*acc)) && separateAccumulator(op))
        return;
      kept.push_back(*acc);
    }
  }

  Share share = inherit(op);
  readTotals(op, kept);
  readWholeCounts(op, share);
  // A size that now reads totals is no longer a rank's own count.
  if (share.isTally)
    axes.infer(op);
  if (own)
    return describeSplit(op, share, *own);
  if (readsRows)
    return describeMixing(op, share);
  if (isLinear)
    share.kind = Share::Addend;
  for (Value result : op->getResults())
    shares[result] = share;
}

LogicalResult RankFlow::finishResult(OpOperand &result) {
  FuncOp function = step.function;
  unsigned number = result.getOperandNumber();
  Value value = result.get();
  Share share = shares.lookup(value);
  bool mustAgree = number == 0 ||
                   function.getResultAttr(number, marks::gradientOf) ||
                   (!function->hasAttr(marks::parameters) &&
                    share.kind != Share::Rows && !step.getUpdated(number));
  if (mustAgree && share.coupling)
    return refuseCoupling(share.coupling, "ranks");
  if (share.kind == Share::Addend) {
    result.set(getTotal(value));
  } else if (counts.isCount(value)) {
    result.set(counts.createTotal(value));
  } else if (share.kind == Share::Rows && share.axis.outer == 1) {
    function.setResultAttr(number, marks::layout,
                           getRowsLayout(value, share.axis.dim, ranks));
  } else if (share.kind == Share::Own && mustAgree &&
             isa<FloatType>(getElementTypeOrSelf(value))) {
    // The weights must stay equal, even after noise of each rank's own.
    CountBuilder scalars(builder);
    Value one = scalars.createScalar(1, builder.getF64Type());
    Value all = scalars.createScalar(ranks, builder.getF64Type());
    result.set(weighOverRanks(builder, value, DivOp::create(builder, one, all),
                              ranks));
  }
  return success();
}

LogicalResult RankFlow::run() {
  Block &body = step.getBody();
  eraseUnused(body);
  describeArguments();
  for (Operation &op : body.without_terminator())
    visit(&op);
  builder.setInsertionPoint(step.getExit());
  builder.setLoc(step.function.getLoc());
  for (OpOperand &result : step.getExit()->getOpOperands())
    if (failed(finishResult(result)))
      return failure();
  eraseUnused(body);
  return success();
}

LogicalResult graph::sumOverRanks(TrainingStep &step, int64_t ranks) {
  return RankFlow(step, ranks).run();
}
