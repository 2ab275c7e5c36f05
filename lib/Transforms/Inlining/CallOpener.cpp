// Inlines chosen calls and applications, and removes their plumbing.
//
// One sweep in program order does both. By the time it reaches an application,
// the call that made the closure is open and the tuples between them are gone,
// so the closure is a `partial`, perhaps behind `depend`.

#include "graph/Transforms/Inlining/CallOpener.h"

#include "graph/Analysis/ProgramOrder.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Marks.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::graph;

std::optional<StringRef>
graph::findObstacleToOpening(FunctionOpInterface callee,
                             FunctionOpInterface caller,
                             const FunctionGraph &functions) {
  if (callee.isExternal())
    return "is only declared";
  if (callee == caller || functions.isRecursive(callee))
    return "is recursive";
  if (!getOnlyReturn(callee))
    return "is not one block that ends in a return";
  return std::nullopt;
}

namespace {

class CallOpener {
public:
  CallOpener(FunctionOpInterface function, DenseSet<Operation *> chosen,
             const FunctionGraph &functions)
      : function(function), chosen(std::move(chosen)), functions(functions),
        builder(function.getContext()) {}

  void run(ClosureTargets &targets, GrowthBudget &growth);

private:
  int64_t countCopies(ArrayRef<Operation *> sites,
                      const ClosureTargets &targets) const;
  void sweep(std::vector<Operation *> ops);
  void visitApply(ApplyOp apply);
  void flattenAfter(DependOp depend);
  Value getElement(Value tuple, unsigned index);
  Value createDepend(Location loc, Value value, ValueRange after);
  SmallVector<Value> cloneBody(FunctionOpInterface callee, ValueRange inputs,
                               Location caller);
  void replace(Operation *op, ValueRange results);

  /// Whether the value is a `make_tuple` or `partial`, perhaps behind `depend`.
  bool isBuiltHere(Value value) const {
    Operation *maker = value.getDefiningOp();
    return (maker && maker->hasTrait<Bundling>()) ||
           builtDepends.contains(value);
  }

  FunctionOpInterface function;
  DenseSet<Operation *> chosen;
  const FunctionGraph &functions;
  OpBuilder builder;
  /// The ops that the sweep has yet to visit, the next one last.
  std::vector<Operation *> pending;
  /// The calls, applications and partials that came out of opened bodies.
  DenseSet<Operation *> exposed;
  DenseSet<Value> builtDepends;
  /// The elements of tuples behind `depend`, each behind the same edges.
  DenseMap<std::pair<Value, unsigned>, Value> elements;
};

} // namespace

void CallOpener::replace(Operation *op, ValueRange results) {
  op->replaceAllUsesWith(results);
  chosen.erase(op);
  exposed.erase(op);
  op->erase();
}

Value CallOpener::createDepend(Location loc, Value value, ValueRange after) {
  if (after.empty())
    return value;
  Value later = DependOp::create(builder, loc, value, after);
  if (isBuiltHere(value))
    builtDepends.insert(later);
  return later;
}

SmallVector<Value> CallOpener::cloneBody(FunctionOpInterface callee,
                                         ValueRange inputs, Location caller) {
  Block &body = callee.front();
  IRMapping mapping;
  mapping.map(body.getArguments(), inputs);
  size_t oldSize = pending.size();
  for (Operation &original : body.without_terminator())
    builder.clone(original, mapping)
        ->walk<WalkOrder::PreOrder>([&](Operation *op) {
          op->setLoc(CallSiteLoc::get(op->getLoc(), caller));
          pending.push_back(op);
          if (isa<CallOpInterface, PartialOp>(op))
            exposed.insert(op);
        });
  std::reverse(pending.begin() + oldSize, pending.end());
  return llvm::map_to_vector(body.back().getOperands(), [&](Value value) {
    return mapping.lookup(value);
  });
}

Value CallOpener::getElement(Value tuple, unsigned index) {
  SmallVector<DependOp> depends;
  Value element;
  while (!(element = elements.lookup({tuple, index}))) {
    auto depend = tuple.getDefiningOp<DependOp>();
    if (!depend) {
      element = tuple.getDefiningOp()->getOperand(index);
      break;
    }
    depends.push_back(depend);
    tuple = depend.getValue();
  }
  for (DependOp depend : llvm::reverse(depends)) {
    builder.setInsertionPoint(depend);
    element = createDepend(depend.getLoc(), element, depend.getAfter());
    elements[{depend, index}] = element;
  }
  return element;
}

/// To wait for a tuple or a closure is to wait for what it holds.
void CallOpener::flattenAfter(DependOp depend) {
  if (llvm::none_of(depend.getAfter(),
                    [&](Value value) { return isBuiltHere(value); }))
    return;
  SetVector<Value> seen(llvm::from_range, depend.getAfter());
  SmallVector<Value> leaves;
  for (size_t i = 0; i < seen.size(); ++i) {
    if (isBuiltHere(seen[i]))
      seen.insert_range(seen[i].getDefiningOp()->getOperands());
    else
      leaves.push_back(seen[i]);
  }
  depend.getAfterMutable().assign(leaves);
}

void CallOpener::visitApply(ApplyOp apply) {
  Value closure = apply.getClosure();
  if (!isBuiltHere(closure))
    return;
  SetVector<Value> after;
  while (auto depend = closure.getDefiningOp<DependOp>()) {
    after.insert_range(depend.getAfter());
    closure = depend.getValue();
  }
  auto partial = closure.getDefiningOp<PartialOp>();
  bool opens = chosen.contains(apply);
  if (!opens && !exposed.contains(partial) && !exposed.contains(apply))
    return;

  // The closure's edges pass to all that the body reads, to one input of a
  // call, or failing that to the results.
  FunctionOpInterface callee = functions.lookup(partial.getCalleeAttr());
  Location loc = apply.getLoc();
  SmallVector<Value> inputs(partial.getCaptures());
  llvm::append_range(inputs, apply.getArgOperands());
  bool isOrdered = false;
  for (auto [index, input] : llvm::enumerate(inputs)) {
    if (opens ? callee.getArgument(index).use_empty() : isOrdered)
      continue;
    input = createDepend(loc, input, after.getArrayRef());
    isOrdered = true;
  }

  SmallVector<Value> results;
  if (opens) {
    results = cloneBody(callee, inputs, loc);
  } else {
    auto call = CallOp::create(builder, loc, apply.getResultTypes(),
                               partial.getCalleeAttr(), inputs);
    call->setDiscardableAttrs(apply->getRawDictionaryAttrs());
    call->setAttr(marks::keepClosed, builder.getUnitAttr());
    if (auto index =
            call->getAttrOfType<IntegerAttr>(marks::aggregateInputIndex))
      call->setAttr(marks::aggregateInputIndex,
                    builder.getI64IntegerAttr(std::max<int64_t>(
                        index.getInt() - 1 + partial.getNumOperands(), 0)));
    results = call.getResults();
  }
  if (!isOrdered)
    for (Value &result : results)
      result = createDepend(loc, result, after.getArrayRef());
  replace(apply, results);
}

void CallOpener::sweep(std::vector<Operation *> ops) {
  pending = std::move(ops);
  std::reverse(pending.begin(), pending.end());
  while (!pending.empty()) {
    Operation *op = pending.back();
    pending.pop_back();
    builder.setInsertionPoint(op);
    if (auto item = dyn_cast<TupleGetItemOp>(op)) {
      if (isBuiltHere(item.getTuple()))
        replace(op, getElement(item.getTuple(), item.getIndex()));
    } else if (auto depend = dyn_cast<DependOp>(op)) {
      flattenAfter(depend);
      if (isBuiltHere(depend.getValue()))
        builtDepends.insert(depend);
    } else if (auto apply = dyn_cast<ApplyOp>(op)) {
      visitApply(apply);
    } else if (auto call = dyn_cast<CallOpInterface>(op);
               call && chosen.contains(op)) {
      replace(op, cloneBody(functions.getCallee(call), call.getArgOperands(),
                            op->getLoc()));
    }
  }
}

/// The ops that opening these calls and applications copies.
int64_t CallOpener::countCopies(ArrayRef<Operation *> sites,
                                const ClosureTargets &targets) const {
  DenseMap<Operation *, int64_t> uses;
  for (Operation *site : sites) {
    auto apply = dyn_cast<ApplyOp>(site);
    FunctionOpInterface callee =
        apply ? targets.lookup(apply.getClosure()).target
              : functions.getCallee(cast<CallOpInterface>(site));
    ++uses[callee];
  }
  int64_t copies = 0;
  for (auto [callee, count] : uses)
    copies += count * countOpsIn(callee);
  return copies;
}

void CallOpener::run(ClosureTargets &targets, GrowthBudget &growth) {
  auto listOps = [&] {
    return listInProgramOrder(function).value_or(std::vector<Operation *>());
  };
  std::vector<Operation *> ops = listOps();
  targets.analyze(function, ops);
  SmallVector<Operation *> added(chosen.begin(), chosen.end());
  while (
      succeeded(growth.spend(countCopies(added, targets), function.getLoc()))) {
    sweep(std::move(ops));
    ops = listOps();
    if (chosen.empty())
      break;
    // These closures were made one call further down.
    targets.analyze(function, ops);
    SetVector<Operation *> makers;
    for (Operation *apply : chosen)
      if (auto origin = targets.lookup(apply->getOperand(0));
          origin.target && origin.maker)
        makers.insert(origin.maker);
    if (makers.empty())
      break;
    chosen.insert_range(makers);
    added.assign(makers.begin(), makers.end());
  }

  for (Operation *&op : llvm::reverse(ops)) {
    if ((op->hasTrait<Bundling>() || op->hasTrait<Forwarding>()) &&
        op->use_empty()) {
      std::exchange(op, nullptr)->erase();
    } else if (auto call = dyn_cast<CallOpInterface>(op);
               call && exposed.contains(op)) {
      FunctionOpInterface callee = functions.getCallee(call);
      if (!callee || isLazyCell(callee))
        op->setAttr(marks::keepClosed, builder.getUnitAttr());
    }
  }
  llvm::erase(ops, nullptr);
  targets.analyze(function, ops);
}

void graph::openCalls(FunctionOpInterface function,
                      DenseSet<Operation *> chosen,
                      const FunctionGraph &functions, ClosureTargets &targets,
                      GrowthBudget &growth) {
  CallOpener(function, std::move(chosen), functions).run(targets, growth);
}
