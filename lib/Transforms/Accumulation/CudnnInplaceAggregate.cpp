// --cudnn-inplace-aggregate: turns sums into covers and accumulations.

#include "FuseBatchNorm.h"
#include "SumAggregator.h"

#include "graph/Analysis/FunctionGraph.h"
#include "graph/Analysis/ProgramOrder.h"
#include "graph/Dialect/Marks.h"
#include "graph/Transforms/Accumulation/Passes.h"

namespace mlir::graph {

#define GEN_PASS_DEF_CUDNNINPLACEAGGREGATE
#include "graph/Transforms/Accumulation/Passes.h.inc"

namespace {

/// One group can make another possible, so the pass repeats until a round
/// changes nothing. Networks take one round, and one more to confirm it.
constexpr int maxRounds = 8;

struct CudnnInplaceAggregate
    : impl::CudnnInplaceAggregateBase<CudnnInplaceAggregate> {
  using Base::Base;

  void runOnUnlinked() override {
    GroupRegistry registry;
    registry.markOnly = markOnly;
    getOperation().walk([&](Operation *op) {
      if (auto group = op->getRawDictionaryAttrs().getAs<IntegerAttr>(
              marks::inplaceGroup);
          group && group.getInt() < INT32_MAX)
        registry.nextNumber = std::max(registry.nextNumber, group.getInt() + 1);
    });
    for (ModuleOp module : listModules(getOperation()))
      for (auto function : module.getOps<FunctionOpInterface>()) {
        if (fuseBatchNorm)
          fuseBatchNorms(function);
        rewrite(function, registry);
      }
    markConsumers(registry);
  }

  void rewrite(FunctionOpInterface function, GroupRegistry &registry) {
    Remarks remarks(getArgument(), function);
    SmallVector<DeclinedSum> declined;
    bool changed = true;
    for (int round = 0; changed && round < maxRounds; ++round) {
      auto ops = listInProgramOrder(function);
      if (!ops)
        return remarks.declinedUnordered(function.getLoc());
      llvm::MapVector<Block *, SmallVector<Operation *>> sums;
      // A sum that covers must stay: its group names its buffer.
      for (Operation *op : *ops)
        if (op->hasTrait<Sum>() && !op->hasAttr(marks::skip) &&
            !op->hasAttr(marks::inplaceGroup))
          sums[op->getBlock()].push_back(op);

      SymbolicShapes shapes(*ops);
      declined.clear();
      changed = false;
      for (auto &list : llvm::make_second_range(sums))
        changed |= aggregateSums(list, shapes, registry, remarks, declined);
    }
    for (auto [loc, reason] : declined)
      remarks.declined(loc, "Group", reason);
  }
};

} // namespace
} // namespace mlir::graph
