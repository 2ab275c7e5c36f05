// --step-parallel: from a few strategies to one program for every rank.

#include "CheckStages.h"
#include "Partitioner.h"

#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/EdgeLayout.h"
#include "graph/Dialect/Marks.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "graph/Dialect/Sharding/Mesh.h"
#include "graph/Support/Output.h"
#include "graph/Support/Source.h"
#include "graph/Transforms/Composites/Passes.h"
#include "graph/Transforms/Partition/Passes.h"
#include "graph/Transforms/Partition/StrategyFile.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::graph {

#define GEN_PASS_DEF_STEPPARALLEL
#include "graph/Transforms/Partition/Passes.h.inc"

static bool hasEdgeMark(Operation *op, StringRef mark) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  auto has = [&](ArrayAttr list) {
    return list && llvm::any_of(list.getAsRange<DictionaryAttr>(),
                                [&](auto all) { return all.contains(mark); });
  };
  return function &&
         (has(function.getAllArgAttrs()) || has(function.getAllResultAttrs()));
}

static Operation *findOp(ModuleOp module, bool (*matches)(Operation *)) {
  Operation *found = nullptr;
  module.walk(
      [&](Operation *op) { found = !found && matches(op) ? op : found; });
  return found;
}

/// Whether the op is already written for one rank.
static bool isManual(Operation *op) {
  return isa<CollectiveOpInterface>(op) || op->hasTrait<RankDependent>() ||
         hasEdgeMark(op, marks::layout);
}

static bool isStarted(Operation *op) { return isa<WaitOp>(op); }

static bool isAnnotated(Operation *op) {
  return op->hasAttr(marks::strategy) || op->hasAttr(marks::inLayouts) ||
         op->hasAttr(marks::outLayouts) || hasEdgeMark(op, marks::sharding);
}

static int64_t getMark(Operation *op, StringRef name, int64_t absent) {
  auto mark = op->getAttrOfType<IntegerAttr>(name);
  return mark ? mark.getInt() : absent;
}

constexpr int64_t defaultShardThreshold = 64 << 10;

namespace {

struct StepParallel : impl::StepParallelBase<StepParallel> {
  using Base::Base;

  static OpPassManager getExpansion(ArrayRef<std::string> kept = {}) {
    ExpandCompositesOptions options;
    options.inlineBodies = true;
    options.skip.assign(kept.begin(), kept.end());
    OpPassManager passes(ModuleOp::getOperationName());
    passes.addPass(createExpandComposites(options));
    return passes;
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    getExpansion().getDependentDialects(registry);
  }

  void runOnUnlinked() override {
    if (getOperation()->hasAttr(marks::partitioned))
      return markAllAnalysesPreserved();
    if (failed(run()))
      signalPassFailure();
  }

  InFlightDiagnostic error() { return emitError(getOperation().getLoc()); }

  LogicalResult loadFile() {
    std::string message;
    std::unique_ptr<llvm::MemoryBuffer> file = readSource(load, &message);
    if (!file)
      return error() << "cannot read the strategies: " << message;
    return loadStrategies(getOperation(), file->getBuffer(), load);
  }

  LogicalResult saveFile(StringRef text) {
    llvm::Error failure = writeOutput(save, [&](raw_ostream &out) {
      out << text;
      return llvm::Error::success();
    });
    if (failure)
      return error() << toString(std::move(failure));
    return success();
  }

  LogicalResult checkFunctions(int64_t count, int64_t stages) {
    if (!Stage::get(count, stages, 0))
      return error() << count << " devices do not divide into " << stages
                     << " stages";
    for (auto function : getOperation().getOps<FunctionOpInterface>()) {
      if (function.isPublic() && !function.isExternal())
        continue;
      if (hasEdgeMark(function, marks::sharding))
        return function.emitOpError()
               << "has a '" << marks::sharding
               << "', which is for public functions with a body";
      for (StringRef mark : {marks::batch, marks::divisors})
        if (hasEdgeMark(function, mark))
          emitWarning(function.getLoc())
              << "the '" << mark << "' of @" << function.getName()
              << " has no effect; it is for public functions with a body";
    }
    return checkStagesOfFunctions(getOperation(), stages);
  }

  /// The options become marks, so that a saved file has them.
  bool readFlag(bool option, StringRef mark) {
    if (option)
      getOperation()->setAttr(mark, BoolAttr::get(&getContext(), true));
    auto flag = getOperation()->getAttrOfType<BoolAttr>(mark);
    return flag && flag.getValue();
  }

  LogicalResult readSharding(PartitionOptions &options) {
    ModuleOp module = getOperation();
    Builder builder(module.getContext());
    if (shardOptimizer)
      module->setAttr(marks::shardOptimizer, builder.getBoolAttr(true));
    for (auto [option, mark] :
         {std::pair(&shardThreshold, marks::shardThreshold),
          std::pair(&shardSize, marks::shardSize)}) {
      if (*option < -1)
        return error() << option->ArgStr << " must not be negative, but is "
                       << option->getValue();
      if (*option >= 0)
        module->setAttr(mark, builder.getI64IntegerAttr(*option));
    }
    auto isOn = module->getAttrOfType<BoolAttr>(marks::shardOptimizer);
    for (StringRef mark : {marks::shardThreshold, marks::shardSize})
      if (!isOn && module->hasAttr(mark))
        emitWarning(module.getLoc())
            << "'" << mark << "' has no effect without '"
            << marks::shardOptimizer << "'";
    if (!isOn || !isOn.getValue())
      return success();
    options.sharding = {
        getMark(module, marks::shardThreshold, defaultShardThreshold),
        getMark(module, marks::shardSize, 0)};
    if (int64_t size = options.sharding->size; size && options.devices % size)
      return error() << "the shard size " << size << " must divide the "
                     << options.devices << " devices"
                     << (options.stages > 1 ? " of a stage" : "");
    return success();
  }

  LogicalResult run() {
    ModuleOp module = getOperation();
    if (!load.empty() && failed(loadFile()))
      return failure();
    ScopedDiagnosticHandler pointToFile(
        &getContext(), [&](Diagnostic &problem) {
          if (!load.empty() &&
              problem.getSeverity() == DiagnosticSeverity::Error)
            problem.attachNote(FileLineColLoc::get(&getContext(), load, 0, 0))
                << "the module has this file's annotations";
          return failure();
        });
    int64_t count = getMark(module, marks::devices, 0);
    std::optional<int64_t> outerRanks;
    if (withinRanks)
      outerRanks = std::max<int64_t>(std::exchange(count, 0), 1);
    if (devices != 0 &&
        !(ifNeeded && (count != 0 || module->hasAttr(marks::pipeline))))
      count = devices;
    if (count < 0 || count > maxDevices / outerRanks.value_or(1))
      return error() << "the device count must be from 1 to "
                     << maxDevices / outerRanks.value_or(1) << ", but is "
                     << count;
    Operation *manual = findOp(module, withinRanks ? isStarted : isManual);
    if (ifNeeded && (count == 0 || (manual && !findOp(module, isAnnotated))))
      return success();
    if (count == 0)
      return error() << "--step-parallel needs a device count: mark the module "
                     << "with '" << marks::devices << "' or give devices=";
    if (manual && withinRanks)
      return manual->emitOpError(
          "is scheduled already, so it cannot be partitioned");
    if (manual)
      return manual->emitOpError()
             << "is written for one rank, but its graph is being partitioned "
             << "for " << count << " devices";
    int64_t stages = getMark(module, marks::stages, 1);
    if (failed(checkFunctions(count, stages)))
      return failure();
    PartitionOptions options{count / stages, stages, fullBatch, std::nullopt};
    options.outerRanks = outerRanks;
    options.ownStatistics = readFlag(ownStatistics, marks::ownStatistics);
    options.sequenceParallel =
        readFlag(sequenceParallel, marks::sequenceParallel);
    if (failed(readSharding(options)))
      return failure();
    if (withinRanks && (stages > 1 || options.sharding))
      return error()
             << "within-ranks takes neither stages nor optimizer sharding";

    Builder builder(module.getContext());
    module->setAttr(marks::devices,
                    builder.getI64IntegerAttr(count * outerRanks.value_or(1)));
    std::string strategies = save.empty() ? "" : saveStrategies(module);
    // Copies of a reshape would each have the tokens gathered.
    OpPassManager merging(ModuleOp::getOperationName());
    merging.addPass(createCSEPass());
    if (options.sequenceParallel && failed(runPipeline(merging, module)))
      return failure();
    auto expand = [&](ArrayRef<std::string> kept) {
      OpPassManager expansion = getExpansion(kept);
      return runPipeline(expansion, module);
    };
    if (failed(partition(module, options, expand)))
      return failure();
    module->setAttr(marks::partitioned, builder.getUnitAttr());
    return save.empty() ? success() : saveFile(strategies);
  }
};

} // namespace
} // namespace mlir::graph
