// Finds a step's micro-batches, and joins each cell with its closure.

#include "JoinedCell.h"

#include "graph/Analysis/PlannedSizes.h"
#include "graph/Dialect/Composites/OptimizerOps.h"
#include "graph/Dialect/Marks.h"
#include "graph/Dialect/Planning.h"
#include "graph/Transforms/FunctionBuilding.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::graph;
using namespace mlir::graph::pipeline;

SmallVector<Value> MicroBatch::getOperands() const {
  SmallVector<Value> operands(call->getOperands());
  if (apply)
    llvm::append_range(operands, ApplyOp(apply).getArgOperands());
  operands.append(seeds);
  return operands;
}

void pipeline::setPlannedSizes(FuncOp function, unsigned argument,
                               Type planned) {
  auto type = dyn_cast<RankedTensorType>(function.getArgumentTypes()[argument]);
  if (type && !type.hasStaticShape())
    function.setArgAttr(
        argument, marks::planned,
        DenseI64ArrayAttr::get(type.getContext(),
                               cast<RankedTensorType>(planned).getShape()));
}

/// What follows from the gradients' norm stays in the step, where each rank can
/// do its share.
static void makeOnlyCell(FuncOp step, SymbolTable &symbols) {
  Block &body = step.front();
  FuncOp cell = createPrivateFunction(step.getLoc(), "cell").release();
  DenseSet<Operation *> staying;
  for (Operation &op : llvm::make_early_inc_range(body.without_terminator())) {
    if (isa<GlobalNormOp>(op) || llvm::any_of(getInputs(&op), [&](Value input) {
          return staying.contains(input.getDefiningOp());
        }))
      staying.insert(&op);
    else
      op.moveBefore(&cell.front(), cell.front().end());
  }
  auto isInCell = [&](OpOperand &use) {
    return cell->isAncestor(use.getOwner());
  };
  auto isInStep = [&](OpOperand &use) { return !isInCell(use); };
  for (BlockArgument argument : body.getArguments())
    argument.replaceUsesWithIf(addArgument(cell, argument.getType()), isInCell);
  SmallVector<Value> results;
  for (Operation &op : cell.front())
    for (Value result : op.getResults())
      if (llvm::any_of(result.getUses(), isInStep))
        results.push_back(result);
  setResults(cell, results);
  cell.setNoInline(true);
  for (unsigned number : llvm::seq(cell.getNumArguments()))
    if (Attribute names = step.getArgAttr(number, marks::dims))
      cell.setArgAttr(number, marks::dims, names);
  symbols.insert(cell, step->getIterator());

  auto builder = ImplicitLocOpBuilder::atBlockBegin(step.getLoc(), &body);
  auto call = CallOp::create(builder, cell.getResultTypes(),
                             SymbolRefAttr::get(cell), body.getArguments());
  call->setDiscardableAttr(marks::micro, builder.getI64IntegerAttr(0));
  for (auto [inner, outer] : llvm::zip_equal(results, call.getResults())) {
    Operation *op = inner.getDefiningOp();
    inner.replaceUsesWithIf(op->hasTrait<OpTrait::ConstantLike>()
                                ? builder.clone(*op)->getResult(0)
                                : outer,
                            isInStep);
  }
}

static BlockArgument appendArgument(FuncOp function, Type type) {
  (void)function.insertArgument(function.getNumArguments(), type, {},
                                function.getLoc());
  return function.getArguments().back();
}

static LogicalResult inlineClosure(JoinedCell &cell, SymbolTable &symbols) {
  Operation *exit = &cell.getBody().back();
  auto partial = exit->getOperands().back().getDefiningOp<PartialOp>();
  auto backward =
      partial ? symbols.lookup<FuncOp>(partial.getCallee()) : nullptr;
  for (MicroBatch &micro : cell.microBatches) {
    Value closure = micro.results.pop_back_val();
    if (closure.hasOneUse())
      micro.apply = dyn_cast<ApplyOp>(*closure.user_begin());
    if (!backward || backward.isExternal() || !micro.apply ||
        micro.apply.getClosure() != closure ||
        micro.apply->getBlock() != micro.call->getBlock())
      return micro.call.emitOpError(
          "cannot be cut into stages: its cell must make the closure that it "
          "returns, and the step must apply that once");
    llvm::append_range(micro.results, micro.apply.getResults());
  }
  cell.originals.push_back(backward);
  IRMapping copies;
  for (BlockArgument argument : backward.getArguments()) {
    if (argument.getArgNumber() < partial->getNumOperands()) {
      copies.map(argument, partial->getOperand(argument.getArgNumber()));
    } else {
      copies.map(argument, appendArgument(cell.function, argument.getType()));
      cell.late.insert(copies.lookup(argument));
    }
  }
  OpBuilder builder(exit);
  for (Operation &op : backward.front().without_terminator())
    builder.clone(op, copies);
  SmallVector<Value> results(exit->getOperands().drop_back());
  for (Value result : backward.front().back().getOperands())
    results.push_back(copies.lookup(result));
  exit->erase();
  setResults(cell.function, results);
  if (partial->use_empty()) {
    cell.forward.erase(partial);
    partial.erase();
  }
  return success();
}

/// Drawn in the step, a seed does not depend on the cut or the schedule.
static void hoistSeeds(JoinedCell &cell) {
  for (NextSeedOp seed :
       llvm::make_early_inc_range(cell.getBody().getOps<NextSeedOp>())) {
    Value argument = appendArgument(cell.function, seed.getType());
    bool isLate = !cell.forward.erase(seed);
    if (isLate)
      cell.late.insert(argument);
    for (MicroBatch &micro : cell.microBatches) {
      OpBuilder builder(isLate ? micro.apply.getOperation() : micro.call);
      micro.seeds.push_back(builder.clone(*seed)->getResult(0));
    }
    seed.replaceAllUsesWith(argument);
    seed.erase();
  }
}

static DenseSet<Operation *> findOpsOfLoss(const JoinedCell &cell,
                                           FuncOp step) {
  DenseMap<Value, Value> inside;
  for (const MicroBatch &micro : cell.microBatches)
    for (auto [outer, inner] :
         llvm::zip_equal(micro.results, cell.getBody().back().getOperands()))
      inside[outer] = inner;
  SmallVector<Value> roots, open{step.front().back().getOperand(0)};
  DenseSet<Operation *> seen;
  while (!open.empty()) {
    Value value = open.pop_back_val();
    if (Value inner = inside.lookup(value))
      roots.push_back(inner);
    else if (Operation *op = value.getDefiningOp();
             op && seen.insert(op).second)
      open.append(getInputs(op));
  }
  return findAncestors(cell.getBody(), roots);
}

FailureOr<std::vector<JoinedCell>> pipeline::joinCells(FuncOp step,
                                                       SymbolTable &symbols) {
  auto isMicroBatch = [](CallOp call) { return call->hasAttr(marks::micro); };
  if (llvm::none_of(step.getOps<CallOp>(), isMicroBatch))
    makeOnlyCell(step, symbols);
  llvm::MapVector<FuncOp, SmallVector<MicroBatch, 0>> calls;
  for (CallOp call :
       llvm::make_filter_range(step.getOps<CallOp>(), isMicroBatch)) {
    auto callee = symbols.lookup<FuncOp>(call.getCallee());
    if (!callee || callee.isExternal())
      return call.emitOpError(
          "cannot be cut into stages: it must call a graph.func with a body");
    calls[callee].push_back(
        {call, nullptr, llvm::to_vector_of<Value>(call->getResults())});
  }

  PlannedSizes sizes(cast<ModuleOp>(symbols.getOp()));
  std::vector<JoinedCell> cells;
  for (auto &[callee, microBatches] : calls) {
    JoinedCell &cell = cells.emplace_back(
        JoinedCell{callee.getName().str(), callee.clone(), microBatches});
    cell.originals.push_back(callee);
    cell.function.setPrivate();
    symbols.insert(cell.function, step->getIterator());
    cell.forward.insert_range(
        llvm::make_pointer_range(cell.getBody().without_terminator()));
    bool hasClosure = callee.getNumResults() &&
                      isa<ClosureType>(callee.getResultTypes().back());
    if (hasClosure && failed(inlineClosure(cell, symbols)))
      return failure();
    hoistSeeds(cell);
    cell.ofLoss = findOpsOfLoss(cell, step);
    if (!hasClosure)
      cell.forward = cell.ofLoss;
    for (auto [number, operand] :
         llvm::enumerate(cell.microBatches.front().getOperands()))
      if (!sizes.empty())
        setPlannedSizes(cell.function, number, sizes.getType(operand));
  }
  return cells;
}
