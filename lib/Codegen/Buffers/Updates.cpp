// Finds the arguments that a function can turn into a result where they lie.

#include "Updates.h"

#include "Bufferizer.h"
#include "graph/Analysis/FunctionGraph.h"
#include "graph/Conversion/GraphToLinalg/Indexing.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::graph;

/// The result that the use's op can compute in the used value's buffer, or
/// null.
Value Updates::findSuccessor(OpOperand &use) const {
  Operation *op = use.getOwner();
  if (getViewed(op) == use.get() ||
      (isOrderedUpdate(op) && use.getOperandNumber() == 0))
    return op->getResult(0);
  if (auto call = dyn_cast<func::CallOp>(op)) {
    auto found = resultOfArgument.find(
        {call.getCalleeAttr().getAttr(), use.getOperandNumber()});
    return found == resultOfArgument.end() ? Value()
                                           : call.getResult(found->second);
  }
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return loop.getTiedLoopResult(&use);
  if (auto writer = dyn_cast<DestinationStyleOpInterface>(op);
      writer && writer.isDpsInit(&use))
    return writer.getTiedOpResult(&use);
  if (auto kernel = dyn_cast<linalg::GenericOp>(op))
    for (OpOperand &init : kernel.getDpsInitsMutable())
      if (init.get().getDefiningOp<tensor::EmptyOp>() &&
          init.get().getType() == use.get().getType() &&
          kernel.getMatchingIndexingMap(&init) ==
              kernel.getMatchingIndexingMap(&use))
        return kernel.getTiedOpResult(&init);
  return {};
}

static bool canGiveAway(Value value) {
  auto function = dyn_cast<func::FuncOp>(value.getParentBlock()->getParentOp());
  return value.hasOneUse() && !matchPattern(value, m_Constant()) &&
         !(isa<BlockArgument>(value) && function && function.isPublic());
}

void Updates::analyze(func::FuncOp function, ArrayRef<CallOpInterface> calls) {
  DenseSet<Value> claimed;
  for (BlockArgument argument : function.getArguments()) {
    unsigned number = argument.getArgNumber();
    size_t givers = llvm::count_if(calls, [&](CallOpInterface call) {
      return canGiveAway(call->getOperand(number));
    });
    if (!isStaticTensor(argument.getType()) || 2 * givers < calls.size())
      continue;

    SmallVector<OpOperand *> chain;
    for (Value value = argument;
         value && value.hasOneUse() && claimed.insert(value).second;
         value = findSuccessor(*chain.back()))
      chain.push_back(&*value.use_begin());
    if (chain.empty() || !isa<func::ReturnOp>(chain.back()->getOwner()) ||
        chain.back()->get().getType() != argument.getType())
      continue;
    unsigned result = chain.back()->getOperandNumber();
    byFunction[function.getSymNameAttr()][result] = number;
    resultOfArgument[{function.getSymNameAttr(), number}] = result;
    links.insert_range(chain);
  }
}

Updates::Updates(ModuleOp module) {
  FunctionGraph functions(module);
  for (FunctionOpInterface any : functions.getBottomUp())
    if (auto function = dyn_cast<func::FuncOp>(*any);
        function && !function.isExternal() && function.isPrivate() &&
        !functions.isRecursive(any) && !functions.getCalls(any).empty())
      analyze(function, functions.getCalls(any));
}
