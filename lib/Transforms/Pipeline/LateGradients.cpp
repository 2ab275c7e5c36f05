// Splits each stage's backward function by what the next stage waits for.

#include "LateGradients.h"

#include "Homes.h"
#include "Parts.h"
#include "graph/Analysis/CostModel.h"
#include "graph/Dialect/Closures.h"
#include "graph/Transforms/FunctionBuilding.h"
#include "graph/Transforms/MicroBatches/BackwardFunction.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::graph;
using namespace mlir::graph::pipeline;

static DenseSet<Operation *> findLateOps(FuncOp backward,
                                         ArrayRef<ApplyOp> applies,
                                         const DenseSet<Value> &awaited) {
  Block &body = backward.front();
  SmallVector<Value> roots;
  for (ApplyOp apply : applies)
    for (OpResult result : apply->getResults())
      if (awaited.contains(result))
        roots.push_back(body.back().getOperand(result.getResultNumber()));
  DenseSet<Operation *> products, late;
  for (Operation &op : body)
    if (countFlops(&op) > 0) {
      products.insert(&op);
      roots.append(getInputs(&op));
    }
  DenseSet<Operation *> urgent = findAncestors(body, roots);
  for (Operation &op : body.without_terminator())
    if (!urgent.contains(&op) &&
        (products.contains(&op) ||
         llvm::any_of(getInputs(&op), [&](Value input) {
           return late.contains(input.getDefiningOp());
         })))
      late.insert(&op);
  return late;
}

/// Returns which of its results have moved into the closure.
static BitVector splitFunction(FuncOp backward,
                               const DenseSet<Operation *> &late,
                               SymbolTable &symbols) {
  Block &body = backward.front();
  BitVector isLate;
  SmallVector<Value> kept, moved;
  for (Value result : body.back().getOperands()) {
    isLate.push_back(late.contains(result.getDefiningOp()));
    (isLate.back() ? moved : kept).push_back(result);
  }
  DenseSet<Operation *> early;
  for (Operation &op : body)
    if (!late.contains(&op))
      early.insert(&op);
  BackwardFunction outlined = outlineBackward(backward, early, moved);
  FuncOp weights = outlined.function.release();
  weights.setName((backward.getName() + "_weights").str());
  symbols.insert(weights, backward->getIterator());
  returnClosure(backward, kept, weights, outlined.captured);
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (late.contains(&op) || isOpTriviallyDead(&op))
      op.erase();
  return isLate;
}

DenseSet<Operation *> pipeline::deferWeightGradients(FuncOp step,
                                                     SymbolTable &symbols) {
  llvm::MapVector<PartialOp, SmallVector<ApplyOp>> applies;
  for (ApplyOp apply : step.getOps<ApplyOp>())
    if (isStageCall(apply))
      if (apply.getClosure().getDefiningOp<CallOp>())
        if (PartialOp maker =
                findMaker(apply.getClosure(), [&](StringAttr name) {
                  return symbols.lookup(name);
                }))
          applies[maker].push_back(apply);

  DenseSet<Operation *> added;
  DenseSet<Value> awaited = findInputsOfStages(step);
  SmallVector<Operation *> replaced;
  for (auto &[maker, own] : applies) {
    auto backward = symbols.lookup<FuncOp>(maker.getCallee());
    DenseSet<Operation *> late = findLateOps(backward, own, awaited);
    if (late.empty())
      continue;
    BitVector isLate = splitFunction(backward, late, symbols);
    auto type = ClosureType::get(
        step.getContext(),
        FunctionType::get(step.getContext(), own[0].getArgOperands().getTypes(),
                          backward.getResultTypes()));
    maker->getResult(0).setType(type);
    auto forward = maker->getParentOfType<FuncOp>();
    forward.setType(
        FunctionType::get(step.getContext(), forward.getArgumentTypes(),
                          forward.front().back().getOperandTypes()));
    for (ApplyOp old : own) {
      ImplicitLocOpBuilder builder(old.getLoc(), old);
      Value closure = old.getClosure();
      closure.setType(type);
      Operation *first =
          ApplyOp::create(builder, closure, old.getArgOperands());
      Operation *second =
          ApplyOp::create(builder, first->getResults().back(), ValueRange());
      for (Operation *op : {first, second})
        op->setDiscardableAttrs(old->getDiscardableAttrDictionary());
      unsigned early = 0, deferred = 0;
      for (OpResult result : old->getResults())
        result.replaceAllUsesWith(isLate[result.getResultNumber()]
                                      ? second->getResult(deferred++)
                                      : first->getResult(early++));
      added.insert(second);
      replaced.push_back(old);
    }
  }
  // Only now, so that no new value takes the address of one in `awaited`.
  for (Operation *op : replaced)
    op->erase();
  return added;
}
