// --schedule-pipeline: checks a step that is cut, and gives it to the ranks.

#include "LateGradients.h"
#include "RankPrograms.h"
#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Marks.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "graph/Transforms/Pipeline/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::graph {

#define GEN_PASS_DEF_SCHEDULEPIPELINE
#include "graph/Transforms/Pipeline/Passes.h.inc"

namespace {

using namespace pipeline;

bool isScheduled(FuncOp step) {
  return step->hasAttr(marks::foreign) ||
         llvm::any_of(step.getOps(), [](Operation &op) {
           return op.hasAttr(marks::pipelineRank);
         });
}

LogicalResult checkSeeds(ModuleOp module, FuncOp step) {
  WalkResult walk = module.walk([&](NextSeedOp seed) {
    auto function = seed->getParentOfType<FunctionOpInterface>();
    return seed->getParentOp() == step ||
                   (function != step && function.isPublic())
               ? WalkResult::advance()
               : seed.emitOpError(
                     "would depend on the pipeline's schedule; draw "
                     "the seed in the cell or the step itself");
  });
  return failure(walk.wasInterrupted());
}

struct SchedulePipeline : impl::SchedulePipelineBase<SchedulePipeline> {
  using Base::Base;

  void runOnUnlinked() override {
    auto step = getOperation().lookupSymbol<FuncOp>("main");
    bool isCut = step && !step.isExternal() && step->hasAttr(marks::holders);
    if (!isCut && (ifNeeded || (step && isScheduled(step))))
      return markAllAnalysesPreserved();
    if (!isCut)
      fail() << "@main has no stages; run --split-stages first";
    if (!isCut || failed(write(step)))
      signalPassFailure();
  }

  InFlightDiagnostic fail() { return emitError(getOperation().getLoc()); }
  FailureOr<Schedule> readSchedule(FuncOp step);
  LogicalResult write(FuncOp step);
};

FailureOr<Schedule> SchedulePipeline::readSchedule(FuncOp step) {
  ModuleOp module = getOperation();
  int64_t last = 0;
  for (Operation &op : step.front())
    last = std::max(last, getNumberMark(&op, marks::stage).value_or(0));
  for (int64_t stage :
       step->getAttrOfType<DenseI64ArrayAttr>(marks::holders).asArrayRef())
    last = std::max(last, stage);
  return Schedule::get(module.getLoc(), getScheduleName(module, schedule),
                       getNumberMark(module, marks::pipeline).value_or(0),
                       std::min(last, maxStages) + 1);
}

LogicalResult SchedulePipeline::write(FuncOp step) {
  ModuleOp module = getOperation();
  FailureOr<Schedule> order = readSchedule(step);
  FailureOr<Machine> machine = resolveMachine(
      module.getLoc(), machineFile,
      {computeRate, memoryBandwidth, linkLatency, linkBandwidth});
  if (failed(order) || failed(machine) || failed(checkSeeds(module, step)))
    return failure();
  int64_t ranks = order->ranks, inner = getDeviceCount(module).value_or(1);
  if (rank < -1 || rank >= ranks)
    return fail() << "rank must be below " << ranks << ", but is "
                  << rank.getValue();
  if (inner > maxDevices / ranks)
    return fail() << ranks << " ranks of " << inner
                  << " devices pass the limit of " << maxDevices;

  SymbolTable symbols(module);
  DenseSet<Operation *> deferred;
  if (order->defersWeights())
    deferred = deferWeightGradients(step, symbols);
  repeatForEachRank(module, ranks, inner);
  Homes homes(step, *order);
  SmallVector<SmallVector<int64_t>> targets;
  for (auto [number, value] :
       llvm::enumerate(step.front().back().getOperands())) {
    if (!isa<RankedTensorType>(value.getType()))
      return fail() << "a pipeline gives only tensors, but result " << number
                    << " is a " << value.getType();
    std::optional<int64_t> holder = homes.getHolderOfResult(number);
    if (holder || rank < 0)
      targets.push_back({holder.value_or(homes.get(value).value_or(0))});
    else
      targets.push_back(llvm::to_vector(llvm::seq(ranks)));
  }
  Timetable table = makeTimetable(step, *order, homes, deferred, targets,
                                  Simulator(module, *machine));
  for (const Message &message : table.messages)
    if (!isa<RankedTensorType>(message.value.getType()))
      return emitError(message.value.getLoc())
             << "rank " << message.to << " needs this "
             << message.value.getType() << " of rank " << message.from
             << ", but only tensors can be sent";

  Builder builder(module.getContext());
  module->setAttr(marks::devices, builder.getI64IntegerAttr(ranks * inner));
  module->setAttr(marks::partitioned, builder.getUnitAttr());
  module->removeAttr(marks::pipeline);
  module->removeAttr(marks::schedule);
  step->removeDiscardableAttr(marks::holders);
  RankPrograms programs{step, homes, table, targets, inner};
  if (rank < 0) {
    programs.writeAll(symbols);
    return success();
  }
  programs.writeOnly(rank);
  OpPassManager cleaning(ModuleOp::getOperationName());
  cleaning.addPass(createSymbolDCEPass());
  return runPipeline(cleaning, module);
}

} // namespace
} // namespace mlir::graph
