// --graph-loop-over-steps: runs a recurrence or its gradient step by step.
//
// Nothing is known of the sizes of what a loop carries. So a reshape, which
// moves no data, restates them in the body and after the loop.

#include "Cells.h"
#include "graph/Conversion/Recurrences/Passes.h"
#include "graph/Dialect/RecurrentOps.h"
#include "graph/Transforms/DynamicShapes/Link.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::graph;
using expr::Expr;
using expr::Results;

namespace {

/// Replaces an op whose results are some sequences and then the last states.
class StepLoop {
public:
  /// From the states and a slice of each sequence that the op reads, to a slice
  /// of each sequence that it gives and the new states.
  using Step = function_ref<Results(Expr w, ArrayRef<Expr> slices,
                                    ArrayRef<Expr> states)>;

  StepLoop(Operation *op, bool isBatchFirst, int64_t gatesWidth)
      : op(op), outer(op), types(op), e(outer, op->getLoc(), types, nullptr),
        builder(e.getBuilder()), gates(e.read(op->getOperand(0))),
        w(e.read(op->getOperand(recurrentWeightOperand))),
        timeAxis(isBatchFirst), gatesWidth(gatesWidth) {}

  /// `gatesResult` is the number of the result that is as wide as the gates.
  void run(bool runsBackwards, unsigned gatesResult, Step step);

private:
  expr::Sizes getSizes(Value tensor, bool isGates) const;
  Expr widen(Expr x);
  Expr createTime(scf::ForOp loop, bool runsBackwards);

  Operation *op;
  OpBuilder outer;
  TypeInference types;
  expr::Expansion e;
  ImplicitLocOpBuilder &builder;
  Expr gates, w;
  int64_t timeAxis, gatesWidth;
};

} // namespace

/// x, or an error at run time. A single reshape would only check the product
/// of the sizes.
static Expr requireSizes(Expr x, ArrayRef<expr::Size> sizes) {
  for (auto [axis, size] : llvm::enumerate(sizes)) {
    expr::Sizes own = x.getSizes();
    if (size.tensor == x.value ||
        (ShapedType::isStatic(size.known) && size.known == own[axis].known))
      continue;
    own[axis] = size;
    x = reshape(x, own);
  }
  return x;
}

/// Those that an operand or a result must have.
expr::Sizes StepLoop::getSizes(Value tensor, bool isGates) const {
  expr::Size width = isGates ? gatesWidth : w.getShape().back();
  if (isSequence(tensor))
    return {gates.getSize(0), gates.getSize(1), width};
  return {gates.getSize(1 - timeAxis), width};
}

Expr StepLoop::widen(Expr x) {
  return x.getElementType().isF64() ? x : x.to(builder.getF32Type());
}

Expr StepLoop::createTime(scf::ForOp loop, bool runsBackwards) {
  Value time = loop.getInductionVar();
  if (runsBackwards)
    time = arith::SubIOp::create(
        builder,
        arith::SubIOp::create(builder, loop.getUpperBound(), loop.getStep()),
        time);
  time = arith::IndexCastOp::create(builder, e.getIndexType(), time);
  return e.read(tensor::FromElementsOp::create(
                    builder, RankedTensorType::get({}, e.getIndexType()), time)
                    .getResult());
}

void StepLoop::run(bool runsBackwards, unsigned gatesResult, Step step) {
  Results sequences{requireSizes(gates, getSizes(gates.value, true))};
  SmallVector<Value> states, initial;
  for (Value operand :
       op->getOperands().drop_front(recurrentWeightOperand + 1)) {
    Expr checked = requireSizes(e.read(operand), getSizes(operand, false));
    if (isSequence(operand))
      sequences.push_back(checked);
    else
      states.push_back(widen(checked).value);
  }
  auto getResultSizes = [&](OpResult result) {
    return getSizes(result, result.getResultNumber() == gatesResult);
  };
  SmallVector<OpResult> carried;
  for (OpResult result : op->getResults().drop_back(states.size())) {
    if (result.use_empty())
      continue;
    carried.push_back(result);
    initial.push_back(
        broadcast(gates.constant(0), getResultSizes(result)).value);
  }
  llvm::append_range(carried, op->getResults().take_back(states.size()));
  initial.append(states);

  Expr wide = widen(w);
  Value zero = arith::ConstantIndexOp::create(builder, 0),
        one = arith::ConstantIndexOp::create(builder, 1),
        steps = builder.createOrFold<tensor::DimOp>(gates.value, timeAxis);
  auto loop = scf::ForOp::create(builder, zero, steps, one, initial);
  builder.setInsertionPointToStart(loop.getBody());
  Expr time = createTime(loop, runsBackwards);
  NamedAttribute axis = e.attribute("axis", timeAxis);
  Results slices, before;
  for (Expr sequence : sequences)
    slices.push_back(widen(e.create<GatherOp>({sequence, time}, axis)));
  for (auto [result, value] :
       llvm::zip_equal(carried, loop.getRegionIterArgs()))
    before.push_back(reshape(e.read(Value(value)), getResultSizes(result)));
  Results all = step(wide, slices, ArrayRef(before).take_back(states.size()));
  SmallVector<Value> after;
  for (auto [result, old] : llvm::zip_equal(carried, before)) {
    Expr next = all[result.getResultNumber()];
    if (isSequence(result))
      next = e.create<ScatterAddOp>({old, time, next.to(old.getElementType())},
                                    axis);
    after.push_back(next.value);
  }
  scf::YieldOp::create(builder, after);

  builder.setInsertionPointAfter(loop);
  for (auto [result, value] : llvm::zip_equal(carried, loop.getResults())) {
    Expr sized = reshape(e.read(Value(value)), getResultSizes(result));
    result.replaceAllUsesWith(expr::convertShape(
        builder, op->getLoc(), sized.to(gates.getElementType()).value,
        result.getType()));
  }
  op->erase();
}

static int64_t getGatesWidth(StringRef cell, Value w) {
  ArrayRef<int64_t> shape = getTensorType(w).getShape();
  return shape[0] + (cell == "gru" ? shape[1] : 0);
}

static void lowerToLoop(RecurrenceOp op) {
  StringRef cell = op.getCell();
  StepLoop(op, op.getBatchFirst(), getGatesWidth(cell, op.getW()))
      .run(op.getReverse(), /*gatesResult=*/1,
           [&](Expr w, ArrayRef<Expr> driven, ArrayRef<Expr> states) {
             CellStep step{cell, w, Results(states)};
             Expr gates = step.computeGates(driven.front());
             Results next = step.computeNewStates(gates);
             Results all{next.front(), gates};
             all.append(step.states);
             all.append(next);
             return all;
           });
}

static void lowerToLoop(RecurrenceGradOp op) {
  StringRef cell = op.getCell();
  StepLoop(op, op.getBatchFirst(), getGatesWidth(cell, op.getW()))
      .run(!op.getReverse(), /*gatesResult=*/0,
           [&](Expr w, ArrayRef<Expr> slices, ArrayRef<Expr> dstates) {
             Expr gates = slices[0], dy = slices[1];
             Results dnew(dstates);
             dnew.front() = dnew.front() + dy;
             return CellStep{cell, w, Results(slices.drop_front(2))}
                 .computeGradients(gates, dnew);
           });
}

namespace mlir::graph {

#define GEN_PASS_DEF_LOOPOVERSTEPS
#include "graph/Conversion/Recurrences/Passes.h.inc"

namespace {

struct LoopOverSteps : impl::LoopOverStepsBase<LoopOverSteps> {
  void runOnOperation() override {
    SmallVector<RecurrenceOp> forward;
    SmallVector<RecurrenceGradOp> backward;
    getOperation().walk([&](Operation *op) {
      if (auto recurrence = dyn_cast<RecurrenceOp>(op))
        forward.push_back(recurrence);
      else if (auto gradient = dyn_cast<RecurrenceGradOp>(op))
        backward.push_back(gradient);
    });
    if (forward.empty() && backward.empty())
      return markAllAnalysesPreserved();
    // A lowering derives the phases itself.
    unlinkPhases(getOperation());
    for (RecurrenceOp op : forward)
      lowerToLoop(op);
    for (RecurrenceGradOp op : backward)
      lowerToLoop(op);
  }
};

} // namespace
} // namespace mlir::graph
