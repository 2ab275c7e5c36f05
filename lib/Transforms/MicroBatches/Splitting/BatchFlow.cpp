// Follows the batch through a step, to the sums in which it ends.

#include "BatchFlow.h"

#include "BareSums.h"
#include "FreeRows.h"
#include "graph/Dialect/Axes.h"
#include "graph/Dialect/Gradients.h"
#include "graph/Dialect/ImportMarks.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::graph;

LogicalResult graph::refuseToSplit(Operation *op, const Twine &reason,
                                   StringRef parts) {
  InFlightDiagnostic error = emitError(op->getLoc()) << '\'';
  if (auto prim = dyn_cast<PrimOp>(op))
    error << prim.getName();
  else
    error << op->getName().getStringRef();
  return error << "' " << reason.str() << ", so " << parts
               << " cannot give the whole batch's loss. "
                  "micro_loss=\"mean\" (the pass's loss=mean) asks for the "
                  "mean of the parts' losses; batch_dims (dims) says where the "
                  "batch is";
}

LogicalResult graph::refuseCoupling(Operation *op, StringRef parts) {
  bool hasRule =
      getRule(op) && (!isa<PrimOp>(op) || op->hasAttr(marks::shardingRule));
  return refuseToSplit(
      op,
      hasRule ? "couples the samples of the batch"
              : "has no rule that says that it keeps the samples apart",
      parts);
}

static bool hasFloats(Value value) {
  return isa<FloatType>(getElementTypeOrSelf(value));
}

const OpAxes *BatchFlow::getAxes(Operation *op) const {
  auto found = splits.find(op);
  return found == splits.end() ? nullptr : &found->second;
}

bool BatchFlow::readsTotal(OpOperand &operand) const {
  return getRole(operand.get()).kind == Role::Sum && !isUnread(operand) &&
         !passingSums.contains(operand.getOwner());
}

void BatchFlow::describeArguments() {
  FuncOp function = step.function;
  auto parameters = function->getAttrOfType<IntegerAttr>(marks::parameters);
  DenseSet<int64_t> trained;
  for (unsigned result : llvm::seq(function.getNumResults()))
    if (auto mark = function.getResultAttrOfType<IntegerAttr>(
            result, marks::gradientOf))
      trained.insert(mark.getInt());
  for (BlockArgument argument : function.getArguments()) {
    int64_t number = argument.getArgNumber();
    bool isTrained =
        parameters ? trained.contains(number) : hasFloats(argument);
    roles[argument] = {.isGiven = true,
                       .needsModel =
                           !parameters || number < parameters.getInt(),
                       .isLearned = isTrained,
                       .isSmooth = isTrained};
  }
  // A step that is written for one micro-batch cannot read the batch whole.
  for (auto [argument, dim] : step.batch)
    roles[argument] = {.kind = Role::Rows,
                       .axis = {dim},
                       .isGiven = true,
                       .needsModel = step.wholeRows != 0};
}

/// A micro-batch does not wait for a total, which would cost a further round.
void BatchFlow::dropCrossingEdges(DependOp depend) {
  if (isRecomputeBarrier(depend))
    return;
  int64_t round = getRole(depend.getValue()).round;
  depend.getAfterMutable().assign(
      llvm::filter_to_vector(ValueRange(depend.getAfter()), [&](Value after) {
        Role role = getRole(after);
        return role.round <= (role.kind == Role::Same ? 0 : round);
      }));
}

Role BatchFlow::inherit(Operation *op) {
  Role role;
  for (auto [number, input] : llvm::enumerate(getInputs(op))) {
    Role from = getRole(input);
    bool isOperand = number < op->getNumOperands();
    if (isOperand && isUnread(op->getOpOperand(number))) {
      role.needsModel |= isa<ShapeOp>(op) && from.needsModel;
      role.round = std::max(role.round, from.round);
      continue;
    }
    bool isTotal = from.kind == Role::Sum && !passingSums.contains(op);
    role.needsModel |= from.needsModel;
    role.isLearned |= from.isLearned;
    role.isSmooth |= from.isSmooth;
    role.round = std::max(role.round, from.round + isTotal);
    Value total = isTotal && from.isSmooth ? input : from.total;
    if (!role.joinsTotals)
      role.joinsTotals = from.joinsTotals;
    if (!total || total == role.total)
      continue;
    // Totals that are added make one sum over the batch.
    bool isAdded = op->hasTrait<Sum>() || isa<SubOp>(op);
    if (role.total && !isAdded && !role.joinsTotals)
      role.joinsTotals = op;
    role.total = role.total && isAdded ? op->getResult(0) : total;
  }
  return role;
}

/// A gradient's addends meet in the micro-batch, so that it has one total.
bool BatchFlow::passesSum(Operation *op) {
  auto isSum = [&](Value value) { return getRole(value).kind == Role::Sum; };
  auto isTensorSum = [&](Value value) {
    return isSum(value) && !isScalar(value);
  };
  if (op->getNumResults() != 1 || llvm::none_of(op->getOperands(), isSum) ||
      (lossOps.contains(op) && llvm::none_of(op->getOperands(), isTensorSum)))
    return false;
  if (roundsAddends(op))
    return false;
  std::optional<ShardingRule> rule = getRule(op);
  if (!rule)
    return false;
  // Sizes, indices and constant factors are the same for every addend.
  auto isFixed = [&](OpOperand &operand) {
    Value value = operand.get();
    Role role = getRole(value);
    if (operand.getOperandNumber() == rule->accumulator)
      return isZeros(value);
    return role.kind == Role::Same && role.round == 0 &&
           (!hasFloats(value) ||
            (isScalar(value) && matchPattern(value, m_Constant())));
  };
  return llvm::any_of(rule->linear, [&](ArrayRef<unsigned> linear) {
    return llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
      if (llvm::is_contained(linear, operand.getOperandNumber()))
        return isSum(operand.get()) && operand.get().hasOneUse();
      return isUnread(operand) || isFixed(operand);
    });
  });
}

/// Returns whether it replaced the op by a bare sum.
bool BatchFlow::simplifySum(Operation *op) {
  Operation *end = op->getNextNode();
  if (auto mean = dyn_cast<ReduceMeanOp>(op)) {
    Count count = separateDivision(mean, step.wholeRows ? step.count : 1);
    if (step.wholeRows && getRole(mean.getX()).isSmooth && lossOps.contains(op))
      means[count.getSize()].push_back(op);
  } else if (!separateAccumulator(op)) {
    return false;
  }
  for (Operation *added = op->getNextNode(); added != end;
       added = added->getNextNode()) {
    ownOps.insert(added);
    for (DenseSet<Operation *> *ops : {&lossOps, &answerOps})
      if (ops->contains(op))
        ops->insert(added);
  }
  return true;
}

/// The step runs the op once, on the whole batch. Where that only reorders the
/// data's rows, as in mixup, the micro-batches take theirs from the result.
void BatchFlow::describeWhole(Operation *op, Role role, Value rows) {
  role.isGiven = true;
  for (Value result : op->getResults()) {
    Role &own = roles[result] = role;
    auto type = dyn_cast<RankedTensorType>(result.getType());
    BatchAxis axis = getRole(rows).axis;
    if (!role.needsModel && type &&
        type.getRank() == getTensorType(rows).getRank() &&
        axes.getSample(rows, axis.dim) == axes.getRows() &&
        axes.getSample(result, axis.dim) == axes.getRows()) {
      own.kind = Role::Rows;
      own.axis = axis;
    }
  }
}

LogicalResult BatchFlow::describeSplit(Operation *op, Role role,
                                       const OpAxes &own) {
  if (role.joinsTotals)
    return refuseToSplit(role.joinsTotals,
                         "couples the samples: it combines two sums over the "
                         "batch, and the gradient needs both");
  if (role.total && lossOps.contains(op))
    return refuseToSplit(op, "couples the samples: it gives each of them a sum "
                             "over the batch");
  role.total = nullptr;
  splits[op] = own;
  auto results = ArrayRef(own.tensors).drop_front(op->getNumOperands());
  bool isNorm = !own.isSummed && llvm::is_contained(results, std::nullopt);
  bool isForwardNorm = isNorm && op->hasTrait<UpdatesStatistics>();
  if (isForwardNorm) {
    Value x = op->getOperand(0);
    int64_t rank = getTensorType(x).getRank(), values = 1;
    for (int64_t dim : llvm::seq(rank))
      if (dim !=
          getChannelAxis(cast<FormattedOpInterface>(op).getFormat(), rank))
        values *= axes.getSample(x, dim);
    leastRows = std::max<int64_t>(leastRows, values == axes.getRows() ? 2 : 1);
  }
  role.needsModel |= isNorm;
  for (auto [result, axis] : llvm::zip_equal(op->getResults(), results)) {
    role.kind = axis ? Role::Rows : isForwardNorm ? Role::Own : Role::Sum;
    role.axis = axis.value_or(BatchAxis());
    roles[result] = role;
  }
  return success();
}

LogicalResult BatchFlow::visit(Operation *op) {
  if (auto depend = dyn_cast<DependOp>(op))
    dropCrossingEdges(depend);
  axes.infer(op);
  if (passesSum(op))
    passingSums.insert(op);
  Role role = inherit(op);
  Value rows;
  std::optional<OpAxes> own;
  for (auto [number, input] : llvm::enumerate(getInputs(op))) {
    bool isOperand = number < op->getNumOperands();
    if (isOperand && isUnread(op->getOpOperand(number)))
      continue;
    if (getRole(input).kind == Role::Own)
      role.kind = Role::Own;
    if (rows || getRole(input).kind != Role::Rows)
      continue;
    rows = input;
    if (isOperand)
      own = axes.followAll(op->getOpOperand(number), [&](Value value) {
        Role other = getRole(value);
        return other.kind == Role::Rows ? std::optional(other.axis)
                                        : std::nullopt;
      });
  }

  // A constant may have other readers, so it is bound only where it is summed.
  if (auto sum =
          step.wholeRows && !rows ? findRepeatedSum(*this, op) : std::nullopt;
      sum && bound.contains(op->getOperand(sum->first)) &&
      bound.at(op->getOperand(sum->first)) == sum->second) {
    own = axes.follow(op, sum->first, sum->second);
    role.needsModel = true;
  }

  bool isAnswer = answerOps.contains(op);
  bool isSum =
      own && own->isSummed &&
      llvm::is_contained(ArrayRef(own->tensors).take_back(op->getNumResults()),
                         std::nullopt);
  // A buffer is not worth another round, and an effect happens once.
  if ((!isAnswer && (role.round > 0 || !isMemoryEffectFree(op))) ||
      (isSum && !role.needsModel))
    own.reset();
  if (own && isSum && simplifySum(op))
    return success();
  if (own) {
    if (failed(describeSplit(op, role, *own)))
      return failure();
  } else if (rows) {
    if (role.needsModel && (isAnswer || step.wholeRows))
      return refuseCoupling(op);
    role.round += role.needsModel;
    role.kind = Role::Same;
    describeWhole(op, role, rows);
  } else {
    if (passingSums.contains(op))
      role.kind = Role::Sum;
    if (role.kind == Role::Own && op->getNumRegions())
      return refuseToSplit(op, "reads a micro-batch's statistics in a region");
    role.isGiven = role.kind == Role::Same &&
                   (!isMemoryEffectFree(op) || op->getNumRegions());
    if (op->getNumResults() == 1 && isBound(op->getResult(0)) &&
        !op->hasTrait<OpTrait::ConstantLike>()) {
      role.kind = Role::Rows;
      role.axis = bound.at(op->getResult(0));
      role.needsModel = true;
    }
    for (Value result : op->getResults())
      roles[result] = role;
  }
  for (Value result : op->getResults())
    roles[result].isSmooth &= hasFloats(result);
  return success();
}

/// A count or one smooth sum may scale the gradient. A table of the model's
/// sums, as of a router's loads, makes each sample's loss depend on the others.
LogicalResult BatchFlow::checkEarlyTotals() {
  DenseSet<Operation *> inParts;
  for (Operation &op : llvm::reverse(step.getBody())) {
    if (!splits.contains(&op) && !inParts.contains(&op) &&
        llvm::all_of(op.getResults(), [&](Value result) {
          return getRole(result).kind == Role::Same;
        }))
      continue;
    for (auto [number, input] : llvm::enumerate(getInputs(&op))) {
      inParts.insert(input.getDefiningOp());
      if (getRole(input).kind != Role::Sum ||
          (number < op.getNumOperands() &&
           !readsTotal(op.getOpOperand(number))))
        continue;
      early.insert(input);
      if (getRole(input).isLearned && !isScalar(input))
        return refuseToSplit(input.getDefiningOp(),
                             "couples the samples: each one's gradient depends "
                             "on its sums over the batch");
    }
  }
  return success();
}

/// In a step for one micro-batch, a mean's gradient divides by that one's count
/// as a plain number. Any other such number may or may not be meant as a count.
LogicalResult BatchFlow::growCounts() {
  DenseMap<int64_t, SmallVector<OpOperand *>> divisors;
  for (Operation &op : step.getBody()) {
    if (!isa<DivOp, MulOp>(op) || ownOps.contains(&op))
      continue;
    for (OpOperand &operand : op.getOpOperands().drop_front(isa<DivOp>(op))) {
      APFloat constant(0.0);
      if (!matchPattern(operand.get(), m_ConstantFloat(&constant)))
        continue;
      double number = constant.convertToDouble();
      number = isa<DivOp>(op) ? number : 1 / number;
      if (!(number > 1 && number < 0x1p53) ||
          std::abs(number / std::round(number) - 1) > 1e-6)
        continue;
      int64_t count = std::llround(number);
      Role other = getRole(op.getOperand(1 - operand.getOperandNumber()));
      if (count % axes.getRows())
        continue;
      if (lossOps.contains(&op) && other.kind == Role::Sum)
        return refuseToSplit(&op, "divides a sum over the batch by " +
                                      Twine(count) +
                                      ", which may or may not count its rows");
      if (isa<DivOp>(op) && !lossOps.contains(&op) &&
          (other.kind == Role::Same || isBound(op.getResult(0))))
        divisors[count].push_back(&operand);
    }
  }
  for (auto &[count, ops] : means) {
    if (divisors[count].size() != ops.size())
      return refuseToSplit(ops.front(),
                           "has a gradient with one micro-batch's size built "
                           "in; export the step with a dynamic batch");
    for (OpOperand *divisor : divisors[count]) {
      ImplicitLocOpBuilder builder(divisor->getOwner()->getLoc(),
                                   divisor->getOwner());
      Value factor = CountBuilder(builder).createScalar(
          step.count, getElementTypeOrSelf(divisor->get()));
      divisor->set(MulOp::create(builder, divisor->get(), factor));
    }
  }
  return success();
}

/// In a step for one micro-batch, such a sum may have to grow with the batch.
LogicalResult BatchFlow::checkRepeatedSums() {
  for (Operation &op : step.getBody())
    if (answerOps.contains(&op) && !op.use_empty() && !splits.contains(&op) &&
        findRepeatedSum(*this, &op))
      return refuseToSplit(&op, "sums a constant along what may or may not be "
                                "the batch");
  return success();
}

LogicalResult BatchFlow::visitAll() {
  roles.clear();
  splits.clear();
  passingSums.clear();
  describeArguments();
  for (Operation &op : step.getBody().without_terminator())
    if (!isOpTriviallyDead(&op) && failed(visit(&op)))
      return failure();
  return success();
}

LogicalResult BatchFlow::analyze() {
  Block &body = step.getBody();
  eraseUnused(body);
  SmallVector<Value> answers;
  for (OpOperand &result : step.getExit()->getOpOperands())
    if (!step.getUpdated(result.getOperandNumber()))
      answers.push_back(result.get());
  lossOps = findAncestors(body, step.getExit()->getOperand(0));
  answerOps = findAncestors(body, answers);
  if (failed(visitAll()))
    return failure();
  bound = findBoundValues(*this);
  if ((!bound.empty() && failed(visitAll())) || failed(checkEarlyTotals()))
    return failure();
  return success(!step.wholeRows ||
                 (succeeded(checkRepeatedSums()) && succeeded(growCounts())));
}
