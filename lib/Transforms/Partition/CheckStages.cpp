// Checks that the functions' stages can be obeyed.

#include "CheckStages.h"

#include "graph/Dialect/Sharding/Marks.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::graph;

static std::optional<int64_t> getOwnStage(Operation *function) {
  auto mark = function->getAttrOfType<IntegerAttr>(marks::stage);
  return mark ? std::optional(mark.getInt()) : std::nullopt;
}

LogicalResult graph::checkStagesOfFunctions(ModuleOp module, int64_t stages) {
  SmallVector<std::pair<Operation *, int64_t>> pending;
  for (auto function : module.getOps<FunctionOpInterface>()) {
    int64_t stage = getOwnStage(function).value_or(0);
    if (stage >= stages)
      return function.emitOpError()
             << "is in stage " << stage << ", but there are only " << stages;
    if (function.isPublic())
      pending.emplace_back(function, stage);
  }
  if (stages == 1)
    return success();

  SymbolTable symbols(module);
  DenseMap<Operation *, SmallVector<int64_t, 2>> reachedIn;
  while (!pending.empty()) {
    auto [function, stage] = pending.pop_back_val();
    // Of two stages, one is wrong for any callee that has its own.
    SmallVector<int64_t, 2> &seen = reachedIn[function];
    if (seen.size() == 2 || llvm::is_contained(seen, stage))
      continue;
    seen.push_back(stage);
    auto uses = SymbolTable::getSymbolUses(&function->getRegion(0));
    if (!uses)
      continue;
    for (const SymbolTable::SymbolUse &use : *uses) {
      auto callee = symbols.lookup<FunctionOpInterface>(
          use.getSymbolRef().getRootReference());
      if (!callee)
        continue;
      if (int64_t own = getOwnStage(callee).value_or(stage); own != stage)
        return use.getUser()->emitOpError()
               << "in stage " << stage << " uses @" << callee.getName()
               << ", which is in stage " << own
               << "; a function runs on its caller's ranks, so give each stage "
                  "a public function, or write the send and receive";
      pending.emplace_back(callee, stage);
    }
  }
  return success();
}
