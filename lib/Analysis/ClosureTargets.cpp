// Which function a closure calls, and which call made it.

#include "graph/Analysis/ClosureTargets.h"

#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Marks.h"

using namespace mlir;
using namespace mlir::graph;

static bool mayHoldClosure(Type type) {
  return isa<TupleType, ClosureType>(type);
}

void ClosureTargets::visitCall(CallOpInterface call) {
  ArrayRef<Fact> results;
  auto apply = dyn_cast<ApplyOp>(*call);
  if (!call->hasAttr(marks::keepClosed))
    results = returned.lookup(apply ? facts.lookup(apply.getClosure()).target
                                    : functions.getCallee(call));
  for (OpResult result : call->getResults()) {
    if (!mayHoldClosure(result.getType()))
      continue;
    unsigned index = result.getResultNumber();
    Fact fact = index < results.size() ? results[index] : Fact();
    fact.maker = call;
    ++fact.depth;
    facts[result] = fact;
  }
}

void ClosureTargets::analyze(FunctionOpInterface function,
                             ArrayRef<Operation *> ops) {
  facts.shrink_and_clear();
  auto listFacts = [&](ValueRange values) -> ArrayRef<Fact> {
    if (llvm::none_of(values.getTypes(), mayHoldClosure))
      return {};
    std::vector<Fact> &list = lists.emplace_back();
    for (Value value : values)
      list.push_back(facts.lookup(value));
    return list;
  };

  for (Operation *op : ops) {
    if (llvm::none_of(op->getResultTypes(), mayHoldClosure))
      continue;
    Fact fact;
    if (auto partial = dyn_cast<PartialOp>(op)) {
      fact.target = functions.lookup(partial.getCalleeAttr());
    } else if (auto tuple = dyn_cast<MakeTupleOp>(op)) {
      fact.elements = listFacts(tuple.getElements());
    } else if (auto depend = dyn_cast<DependOp>(op)) {
      fact = facts.lookup(depend.getValue());
    } else if (auto item = dyn_cast<TupleGetItemOp>(op)) {
      Fact whole = facts.lookup(item.getTuple());
      if (!whole.elements.empty())
        fact = whole.elements[item.getIndex()];
      // The makers that a callee's facts name are inside that callee.
      if (whole.maker)
        fact.maker = whole.maker;
      fact.depth += whole.depth;
    } else {
      if (auto call = dyn_cast<CallOpInterface>(op))
        visitCall(call);
      continue;
    }
    facts[op->getResult(0)] = fact;
  }

  if (Operation *end = getOnlyReturn(function);
      end && !functions.isRecursive(function))
    returned[function] = listFacts(end->getOperands());
}

ClosureTargets::Origin ClosureTargets::lookup(Value closure) const {
  return facts.lookup(closure);
}
