// Which functions a call or an application may run.

#include "graph/Analysis/Callees.h"

#include "graph/Dialect/Closures.h"

using namespace mlir;
using namespace mlir::graph;

Callees::Callees(ModuleOp module) {
  for (auto function : module.getOps<FunctionOpInterface>())
    byName[FlatSymbolRefAttr::get(function.getNameAttr())] = function;
  for (auto function : module.getOps<FunctionOpInterface>())
    function.walk([&](PartialOp partial) {
      Closures &closures = byType[partial.getType()];
      closures.makers.push_back(partial);
      if (Operation *target = byName.lookup(partial.getCalleeAttr()))
        closures.targets.insert(target);
    });
  sort(module);
}

void Callees::sort(ModuleOp module) {
  DenseSet<Operation *> seen;
  // A function, and whether its callees are done.
  SmallVector<std::pair<Operation *, bool>> pending;
  for (Operation &op : llvm::reverse(*module.getBody()))
    if (isa<FunctionOpInterface>(op))
      pending.emplace_back(&op, false);
  DenseSet<const void *> listed;
  while (!pending.empty()) {
    auto [op, isDone] = pending.pop_back_val();
    auto function = cast<FunctionOpInterface>(op);
    if (isDone) {
      bottomUp.push_back(function);
    } else if (seen.insert(op).second && !function.isExternal()) {
      pending.emplace_back(op, true);
      listed.clear();
      op->walk([&](CallOpInterface call) {
        if (ArrayRef<Operation *> callees = lookup(call);
            listed.insert(callees.data()).second)
          for (Operation *callee : callees)
            pending.emplace_back(callee, false);
      });
    }
  }
}

ArrayRef<Operation *> Callees::lookup(Operation *op) const {
  auto call = dyn_cast<CallOpInterface>(op);
  if (!call)
    return {};
  CallInterfaceCallable callable = call.getCallableForCallee();
  if (auto symbol = dyn_cast<SymbolRefAttr>(callable)) {
    auto found = byName.find(symbol);
    if (found == byName.end())
      return {};
    return found->second;
  }
  // The stages of a pipeline often have closures of one type.
  if (PartialOp maker = findMaker(cast<Value>(callable), [&](StringAttr name) {
        return byName.lookup(FlatSymbolRefAttr::get(name));
      }))
    if (auto found = byName.find(maker.getCalleeAttr()); found != byName.end())
      return found->second;
  auto found = byType.find(cast<Value>(callable).getType());
  return found == byType.end() ? ArrayRef<Operation *>()
                               : found->second.targets.getArrayRef();
}

Operation *Callees::lookupTarget(Operation *partial) const {
  return byName.lookup(cast<PartialOp>(partial).getCalleeAttr());
}

ArrayRef<Operation *> Callees::getMakers(Type closure) const {
  auto found = byType.find(closure);
  if (found == byType.end())
    return {};
  return found->second.makers;
}
