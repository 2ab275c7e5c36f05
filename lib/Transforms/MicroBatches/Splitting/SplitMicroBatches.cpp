// --split-micro-batches: reads the options, and checks that the step fits them.

#include "PrepareComposites.h"
#include "Ranks.h"
#include "SplitStep.h"
#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Marks.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "graph/Transforms/Attention/Passes.h"
#include "graph/Transforms/Composites/Passes.h"
#include "graph/Transforms/Inlining/Passes.h"
#include "graph/Transforms/Losses/Passes.h"
#include "graph/Transforms/MicroBatches/Passes.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::graph {

#define GEN_PASS_DEF_SPLITMICROBATCHES
#include "graph/Transforms/MicroBatches/Passes.h.inc"

namespace {

/// The step gets a call for each.
constexpr int64_t maxMicroBatches = 4096;

int64_t countRows(BatchArgument argument) {
  return getTensorType(argument.value).getDimSize(argument.dim);
}

LogicalResult checkMeans(TrainingStep &step) {
  for (auto [number, type] : llvm::enumerate(step.getExit()->getOperandTypes()))
    if (!step.getUpdated(number) && !isa<FloatType>(getElementTypeOrSelf(type)))
      return emitError(step.function.getLoc())
             << "result " << number << " is a " << type
             << ", which has no mean";
  return success();
}

struct SplitMicroBatches : impl::SplitMicroBatchesBase<SplitMicroBatches> {
  using Base::Base;

  static OpPassManager getPreparation(SmallVector<std::string> kept = {}) {
    ExpandCompositesOptions options;
    options.inlineBodies = true;
    options.skip = std::move(kept);
    for (Target target : {Target::Cpu, Target::Cuda})
      options.targets.push_back(getTargetName(target).str());
    OpPassManager passes(ModuleOp::getOperationName());
    passes.addPass(createExpandComposites(options));
    passes.addPass(createGraphInline());
    passes.addPass(createCancelSorts());
    return passes;
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    getPreparation().getDependentDialects(registry);
  }

  InFlightDiagnostic fail() { return emitError(getOperation().getLoc()); }

  LogicalResult readBatch(TrainingStep &step);
  LogicalResult checkParts(TrainingStep &step, FuncOp shorter);
  LogicalResult checkRanks(TrainingStep &step);
  LogicalResult split();

  void runOnUnlinked() override {
    if (failed(split()))
      signalPassFailure();
  }
};

LogicalResult SplitMicroBatches::readBatch(TrainingStep &step) {
  FuncOp function = step.function;
  if (dims.size() > function.getNumArguments())
    return fail() << "dims has " << dims.size() << " entries, for "
                  << function.getNumArguments() << " arguments";
  for (BlockArgument argument : function.getArguments()) {
    unsigned number = argument.getArgNumber();
    int64_t dim = function.getArgAttr(number, marks::batch) ? 0 : -1;
    if (unsigned after = function.getNumArguments() - number;
        after <= dims.size())
      dim = dims[dims.size() - after];
    if (dim < 0)
      continue;
    auto type = dyn_cast<RankedTensorType>(argument.getType());
    if (!type || dim >= type.getRank())
      return fail() << "argument " << number << " has no dimension " << dim;
    step.batch.push_back({argument, dim});
    if (countRows(step.batch.back()) != countRows(step.batch.front()))
      return fail() << "the batch has different sizes in "
                    << step.batch.front().value.getType() << " and " << type;
  }
  if (step.batch.empty())
    return fail() << "no argument of @main is marked " << marks::batch;
  return success();
}

/// For a function that is written for one micro-batch, of a static size.
LogicalResult SplitMicroBatches::checkParts(TrainingStep &step,
                                            FuncOp shorter) {
  int64_t own = countRows(step.batch.front());
  step.wholeRows = rows ? rows : own * count;
  step.count = std::min<int64_t>(count, step.wholeRows);
  if (own != llvm::divideCeilSigned(step.wholeRows, step.count))
    return fail() << step.wholeRows << " rows in " << count.getValue()
                  << " micro-batches do not give parts of " << own;
  if (loss == "whole" && own == 1)
    return fail()
           << "in a step for one row, the batch cannot be told from "
              "other dimensions. Export it for more rows or a dynamic "
              "batch, or pass micro_loss=\"mean\" (the pass's loss=mean)";
  bool isEven = step.wholeRows % step.count == 0;
  auto isShorter = [&] {
    SmallVector<Type> types(step.function.getArgumentTypes());
    for (BatchArgument argument : step.batch)
      types[argument.value.getArgNumber()] = argument.getType(own - 1);
    return !shorter.isExternal() &&
           shorter.getArgumentTypes() == ArrayRef(types) &&
           shorter.getResultTypes() == step.function.getResultTypes();
  };
  if (!isEven && (loss == "whole" || !shorter || !isShorter()))
    return fail() << step.wholeRows << " rows do not split evenly into "
                  << step.count << " micro-batches; that takes loss=mean, and "
                  << "@main_shorter for " << own - 1 << " rows";
  return success();
}

LogicalResult SplitMicroBatches::checkRanks(TrainingStep &step) {
  if (getOperation()->hasAttr(marks::devices))
    return fail() << "the module is marked '" << marks::devices
                  << "' already, so it cannot be given ranks";
  // A static count of rows may have become any constant.
  if (int64_t own = countRows(step.batch.front()); ShapedType::isStatic(own))
    return fail()
           << "ranks need a dynamic count of rows, but the step fixes it at "
           << own << "; batch_dims (dims) says which tensors have rows";
  return success();
}

LogicalResult SplitMicroBatches::split() {
  if (count < 1 || count > maxMicroBatches)
    return fail() << "the limit is " << maxMicroBatches
                  << " micro-batches, and the least 1, not "
                  << count.getValue();
  if (loss != "whole" && loss != "mean")
    return fail() << "loss must be 'whole' or 'mean', but is '"
                  << loss.getValue() << "'";
  if (rows < 0 || (rows && !fromPart && loss == "whole"))
    return fail() << "rows must be positive, and needs from-part";
  if (ranks < 1 || ranks > maxDevices)
    return fail() << "ranks must be from 1 to " << maxDevices << ", but is "
                  << ranks.getValue();
  if (count == 1 && ranks == 1)
    return success();
  ModuleOp module = getOperation();
  TrainingStep step{module.lookupSymbol<FuncOp>("main"), {}, count, 0};
  if (!step.function || step.function.isExternal() ||
      step.function.getNumResults() == 0)
    return fail() << "micro-batches need a graph.func @main that gives a loss";
  if (failed(readBatch(step)) || (ranks > 1 && failed(checkRanks(step))))
    return failure();
  auto shorter = module.lookupSymbol<FuncOp>("main_shorter");
  int64_t own = countRows(step.batch.front());
  if (own > 0 && (fromPart || loss == "mean")) {
    if (failed(checkParts(step, shorter)))
      return failure();
  } else if (own == 0 || own == 1) {
    return success();
  }
  if (loss == "mean" && failed(checkMeans(step)))
    return failure();

  // Afterwards an op and its gradient are in different functions.
  OpPassManager joining(ModuleOp::getOperationName());
  joining.addPass(createSimplifyAttention());
  // A batch that grows has its counts found by what the loss reads, which
  // chunks would change.
  if (loss == "mean" || !step.wholeRows)
    joining.addPass(createChunkCrossEntropy());
  if (failed(runPipeline(joining, module)))
    return failure();
  if (loss == "whole") {
    OpPassManager preparation = getPreparation(prepareComposites(module));
    if (failed(runPipeline(preparation, module)) ||
        (ranks > 1 && failed(sumOverRanks(step, ranks))))
      return failure();
  }
  SymbolTable symbols(module);
  if (step.wholeRows % step.count == 0)
    shorter = nullptr;
  if (count > 1 &&
      failed(loss == "whole" ? splitWholeBatch(step, symbols)
                             : splitIntoMeans(step, shorter, symbols)))
    return failure();
  if (ranks > 1 && loss == "mean")
    averageOverRanks(step, ranks);
  if (ranks > 1)
    finishForRanks(step, ranks);
  return success();
}

} // namespace
} // namespace mlir::graph
