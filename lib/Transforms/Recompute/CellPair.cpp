// Joins a cell with the function of its closure, and parts them again.

#include "CellPair.h"

#include "graph/Dialect/Marks.h"
#include "graph/Transforms/DeadOps.h"
#include "graph/Transforms/MicroBatches/BackwardFunction.h"

using namespace mlir;
using namespace mlir::graph;

/// Whether the closure is only returned, by itself or in a tuple.
static bool isOnlyReturned(Operation *op) {
  if (op->hasOneUse() && isa<MakeTupleOp>(*op->user_begin()))
    op = *op->user_begin();
  return op->hasOneUse() && isa<ReturnOp>(*op->user_begin());
}

SmallVector<CellPair> graph::findCellPairs(ModuleOp module,
                                           const Callees &callees) {
  SmallVector<CellPair> pairs;
  std::optional<SymbolTable::UseRange> uses =
      SymbolTable::getSymbolUses(&module.getBodyRegion());
  if (!uses)
    return pairs;
  DenseMap<StringAttr, unsigned> counts;
  for (const SymbolTable::SymbolUse &use : *uses)
    ++counts[use.getSymbolRef().getRootReference()];
  for (FuncOp cell : module.getOps<FuncOp>()) {
    if (!llvm::hasSingleElement(cell.getOps<PartialOp>()))
      continue;
    PartialOp partial = *cell.getOps<PartialOp>().begin();
    auto backward = dyn_cast_or_null<FuncOp>(callees.lookupTarget(partial));
    if (backward && !backward.isExternal() && backward.isPrivate() &&
        counts.lookup(backward.getSymNameAttr()) == 1 &&
        backward.getOps<PartialOp>().empty() && isOnlyReturned(partial))
      pairs.push_back({cell, backward, partial});
  }
  return pairs;
}

/// Gives `backward` the outlined body, with the `passed` values of the cell as
/// its last arguments. Returns what it captures.
static SmallVector<Value> replaceBackward(FuncOp backward,
                                          BackwardFunction outlined,
                                          ArrayRef<BlockArgument> passed) {
  Block &body = outlined.function->front();
  SmallVector<DictionaryAttr> newMarks, oldMarks, marks;
  outlined.function->getAllArgAttrs(newMarks);
  backward.getAllArgAttrs(oldMarks);
  DenseMap<Value, Value> lastArguments;
  for (BlockArgument value : passed)
    lastArguments[value] = body.addArgument(value.getType(), value.getLoc());
  SmallVector<Value> captured;
  BitVector isPassed(body.getNumArguments());
  for (auto [number, value] : llvm::enumerate(outlined.captured)) {
    if (Value last = lastArguments.lookup(value)) {
      body.getArgument(number).replaceAllUsesWith(last);
      isPassed.set(number);
    } else {
      captured.push_back(value);
      marks.push_back(newMarks[number]);
    }
  }
  body.eraseArguments(isPassed);
  // The names of dimensions mean other sizes now.
  for (NamedAttrList own : ArrayRef(oldMarks).take_back(passed.size())) {
    own.erase(marks::dims);
    marks.push_back(own.getDictionary(backward.getContext()));
  }
  backward.getBody().takeBody(outlined.function->getBody());
  backward.setFunctionType(FunctionType::get(backward.getContext(),
                                             body.getArgumentTypes(),
                                             backward.getResultTypes()));
  backward.setAllArgAttrs(marks);
  return captured;
}

void CellPair::rewriteJoined(function_ref<void()> rewrite) {
  Block &body = cell.front();
  Operation *exit = &body.back(), *backwardExit = &backward.front().back();
  unsigned ownArguments = body.getNumArguments();
  for (BlockArgument argument : backward.getArguments())
    argument.replaceAllUsesWith(
        argument.getArgNumber() < partial->getNumOperands()
            ? partial->getOperand(argument.getArgNumber())
            : body.addArgument(argument.getType(), argument.getLoc()));
  partial.getCapturesMutable().clear();
  body.getOperations().splice(body.end(), backward.front().getOperations());
  rewrite();

  // The cell's terminator goes last, and keeps both sides' results meanwhile.
  DenseSet<Operation *> forward;
  for (Operation &op : llvm::make_range(body.begin(), exit->getIterator()))
    forward.insert(&op);
  SmallVector<Value> results(backwardExit->getOperands());
  unsigned ownResults = exit->getNumOperands();
  exit->insertOperands(ownResults, results);
  exit->moveAfter(backwardExit);
  backwardExit->erase();
  eraseDeadOps(cell);
  exit->eraseOperands(ownResults, results.size());
  SmallVector<Operation *> late;
  for (Operation &op : body.without_terminator())
    if (!forward.contains(&op))
      late.push_back(&op);

  // The outliner reads the marks of every argument.
  FunctionType type = cell.getFunctionType();
  SmallVector<DictionaryAttr> marks;
  cell.getAllArgAttrs(marks);
  marks.resize(body.getNumArguments(), DictionaryAttr::get(cell.getContext()));
  cell.setFunctionType(type.clone(body.getArgumentTypes(), type.getResults()));
  cell.setAllArgAttrs(marks);
  partial.getCapturesMutable().assign(
      replaceBackward(backward, outlineBackward(cell, forward, results),
                      body.getArguments().drop_front(ownArguments)));
  partial->moveBefore(exit);
  if (Operation *user = *partial->user_begin(); user != exit)
    user->moveBefore(exit);

  for (Operation *op : llvm::reverse(late))
    op->erase();
  eraseDeadOps(cell);
  BitVector isPassed(body.getNumArguments());
  isPassed.set(ownArguments, isPassed.size());
  (void)cell.eraseArguments(isPassed);
}
