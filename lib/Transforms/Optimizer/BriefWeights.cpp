// Moves a weight's gather to its readers, and its gradient's scatter to its
// makers.

#include "BriefWeights.h"

#include "graph/Dialect/Sharding/Marks.h"
#include "graph/Dialect/Sharding/ShardingRule.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::graph;

template <typename Op>
static Op markBrief(Op op) {
  Builder builder(op.getContext());
  op->setAttr(marks::brief, builder.getUnitAttr());
  op->setAttr(marks::fusion, builder.getI64IntegerAttr(0));
  return op;
}

/// Whether the op makes one tensor out of its first operand and constants. Its
/// result would be as large as a whole weight, so each reader repeats it.
static bool isView(OpOperand &use) {
  Operation *op = use.getOwner();
  return use.getOperandNumber() == 0 && op->getNumResults() == 1 &&
         (op->hasTrait<Pointwise>() || op->hasTrait<Rearranging>()) &&
         !op->use_empty() &&
         llvm::all_of(op->getOperands().drop_front(),
                      [](Value x) { return matchPattern(x, m_Constant()); });
}

/// The parameter that the use is passed to, if every caller passes the same.
BlockArgument BriefWeights::findParameter(OpOperand &use) {
  auto callee = dyn_cast_or_null<FuncOp>(
      findCallee(use.getOwner(), tables).getOperation());
  unsigned number = use.getOperandNumber();
  if (!callee || callee.isExternal() || !callee.isPrivate() ||
      !llvm::all_of(users.getUsers(callee), [&](Operation *user) {
        return number < user->getNumOperands() &&
               user->getOperand(number) == use.get();
      }))
    return nullptr;
  return callee.getArgument(number);
}

static Value gatherBefore(Operation *reader, Value part, AllGatherOp gather,
                          ArrayRef<Operation *> views) {
  OpBuilder builder(reader);
  auto again = markBrief(cast<AllGatherOp>(builder.clone(*gather)));
  again.getXMutable().assign(part);
  Value whole = again;
  for (Operation *view : views) {
    IRMapping operands;
    for (Value constant : view->getOperands().drop_front())
      builder.clone(*constant.getDefiningOp(), operands);
    operands.map(view->getOperand(0), whole);
    whole = builder.clone(*view, operands)->getResult(0);
  }
  return whole;
}

void BriefWeights::serve(Value whole, Value part, AllGatherOp gather,
                         SmallVector<Operation *> views) {
  DenseMap<Operation *, Value> gathered;
  while (!whole.use_empty()) {
    OpOperand &use = *whole.use_begin();
    Operation *user = use.getOwner();
    if (BlockArgument parameter = findParameter(use)) {
      auto callee = cast<FuncOp>(parameter.getOwner()->getParentOp());
      for (Operation *caller : users.getUsers(callee))
        caller->setOperand(parameter.getArgNumber(), part);
      auto builder = OpBuilder::atBlockBegin(parameter.getOwner());
      auto standIn = DependOp::create(builder, parameter.getLoc(), parameter,
                                      ValueRange());
      parameter.replaceAllUsesExcept(standIn, standIn);
      parameter.setType(part.getType());
      changed.insert(callee);
      serve(standIn, parameter, gather, views);
      standIn.erase();
    } else if (isView(use)) {
      views.push_back(user);
      serve(user->getResult(0), part, gather, views);
      views.pop_back_val()->erase();
    } else {
      Operation *reader = part.getParentBlock()->findAncestorOpInBlock(*user);
      Value &own = gathered[reader];
      use.set(own = own ? own : gatherBefore(reader, part, gather, views));
    }
  }
}

void BriefWeights::sink(AllGatherOp gather) {
  serve(gather, gather.getX(), gather, {});
  gather.erase();
}

/// If the terms of `sum` are one result of each micro-batch's backward pass,
/// has that pass return its part.
bool BriefWeights::scatterInCell(Operation *sum, uint64_t dim,
                                 ReduceScatterOp model) {
  auto first = dyn_cast<OpResult>(sum->getOperand(0));
  if (!first)
    return false;
  auto getCall = [](Value term) -> Operation * {
    auto apply = term.getDefiningOp<ApplyOp>();
    return apply && apply.getClosure().hasOneUse()
               ? apply.getClosure().getDefiningOp<CallOp>()
               : nullptr;
  };
  auto findCell = [&](Value term) {
    return getCall(term) ? findCallee(getCall(term), tables) : nullptr;
  };
  FunctionOpInterface cell = findCell(first);
  if (!cell || cell.isExternal() || !cell.isPrivate() ||
      users.getUsers(cell).size() != sum->getNumOperands())
    return false;
  auto getPlace = [](Value term) {
    return cast<OpResult>(term.getDefiningOp<ApplyOp>().getClosure())
        .getResultNumber();
  };
  for (Value term : sum->getOperands())
    if (findCell(term) != cell || !term.hasOneUse() ||
        getPlace(term) != getPlace(first) ||
        cast<OpResult>(term).getResultNumber() != first.getResultNumber())
      return false;
  auto partial = cell.front()
                     .back()
                     .getOperand(getPlace(first))
                     .getDefiningOp<PartialOp>();
  FunctionOpInterface backward =
      partial && partial->hasOneUse() ? findCallee(partial, tables) : nullptr;
  if (!backward || backward.isExternal() || !backward.isPrivate() ||
      users.getUsers(backward).size() != 1)
    return false;

  Operation &exit = backward.front().back();
  Value part = scatter(exit.getOperand(first.getResultNumber()), dim, model);
  exit.setOperand(first.getResultNumber(), part);
  MLIRContext *context = model.getContext();
  auto closure = ClosureType::get(
      context,
      FunctionType::get(context, partial.getType().getSignature().getInputs(),
                        exit.getOperandTypes()));
  partial.getResult().setType(closure);
  for (Value term : sum->getOperands()) {
    term.setType(part.getType());
    term.getDefiningOp<ApplyOp>().getClosure().setType(closure);
  }
  changed.insert_range(
      std::array{cell.getOperation(), backward.getOperation()});
  return true;
}

/// The operands in which the op is linear, if all others are scalars that the
/// group agrees on.
static SmallVector<unsigned> findScaledOperands(Operation *op,
                                                Replication &replication,
                                                DenseIntElementsAttr groups) {
  Value result = op->getResult(0);
  if (!op->hasTrait<Pointwise>())
    return {};
  // Parts that are rounded before they are summed lose precision.
  if (isa<CastOp>(op))
    return {};
  for (ArrayRef<unsigned> linear : ShardingRule(op).linear)
    if (llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
          return llvm::is_contained(linear, operand.getOperandNumber())
                     ? operand.get().getType() == result.getType()
                     : getTensorType(operand.get()).getRank() == 0 &&
                           replication.isEqualWithin(operand.get(), groups);
        }))
      return llvm::to_vector(linear);
  return {};
}

Value BriefWeights::scatter(Value x, uint64_t dim, ReduceScatterOp model) {
  Operation *op = x.hasOneUse() ? x.getDefiningOp() : nullptr;
  SmallVector<int64_t> shape(getTensorType(x).getShape());
  shape[dim] /= model.getGroupSize();
  RankedTensorType type = getTensorType(x).clone(shape);
  if (auto transpose = dyn_cast_or_null<TransposeOp>(op)) {
    transpose.getXMutable().assign(
        scatter(transpose.getX(), transpose.getPermutation()[dim], model));
    x.setType(type);
    return x;
  }
  SmallVector<unsigned> linear;
  if (op && op->getNumResults() == 1)
    linear = findScaledOperands(op, replication, model.getGroups());
  if (linear.empty()) {
    OpBuilder builder(model.getContext());
    builder.setInsertionPointAfterValue(x);
    return markBrief(ReduceScatterOp::create(builder, model.getLoc(), type, x,
                                             model.getGroups(), dim, "sum"));
  }
  if (!op->hasTrait<Sum>() || !scatterInCell(op, dim, model))
    for (unsigned number : linear)
      op->setOperand(number, scatter(op->getOperand(number), dim, model));
  x.setType(type);
  return x;
}

void BriefWeights::hoist(ReduceScatterOp op) {
  if (op.getReduction() != "sum")
    return;
  op.getResult().replaceAllUsesWith(scatter(op.getX(), op.getAxis(), op));
  op.erase();
}

void BriefWeights::finish() {
  for (Operation *op : changed) {
    auto function = cast<FunctionOpInterface>(op);
    Block &body = function.front();
    function.setType(function.cloneTypeWith(body.getArgumentTypes(),
                                            body.back().getOperandTypes()));
  }
}
