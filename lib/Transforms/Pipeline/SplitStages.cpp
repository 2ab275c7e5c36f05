// --split-stages: reads the options and the marks, and cuts each cell.

#include "Cut.h"
#include "Parts.h"
#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Gradients.h"
#include "graph/Dialect/Marks.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "graph/Transforms/FunctionBuilding.h"
#include "graph/Transforms/Inlining/Passes.h"
#include "graph/Transforms/Pipeline/Passes.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::graph {

#define GEN_PASS_DEF_SPLITSTAGES
#include "graph/Transforms/Pipeline/Passes.h.inc"

namespace {

using namespace pipeline;
using StageMarks = DenseMap<Operation *, int64_t>;

bool asksForPipeline(ModuleOp module) {
  auto find = [](Operation *op) {
    return op->hasAttr(marks::stage) && !isa<FunctionOpInterface>(op)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return module->hasAttr(marks::pipeline) || module->hasAttr(marks::cut) ||
         module->hasAttr(marks::schedule) || module.walk(find).wasInterrupted();
}

/// A call without a mark has its callee's.
void readMarks(const JoinedCell &cell, SymbolTable &symbols,
               StageMarks &marked) {
  for (Operation &op : cell.getBody()) {
    std::optional<int64_t> stage = getNumberMark(&op, marks::stage);
    if (auto call = dyn_cast<CallOp>(op); call && !stage)
      stage = getNumberMark(symbols.lookup(call.getCallee()), marks::stage);
    if (stage)
      marked[&op] = *stage;
  }
}

LogicalResult checkMarks(const JoinedCell &cell, const Assignment &assignment,
                         const StageMarks &marked) {
  for (Operation &op : cell.getBody()) {
    auto mark = marked.find(&op);
    int64_t stage = assignment.stages.lookup_or(&op, -1);
    if (mark == marked.end() || mark->second == stage)
      continue;
    if (cell.forward.contains(&op))
      return op.emitOpError() << "is marked for stage " << mark->second
                              << ", but reads a value of stage " << stage;
    emitWarning(op.getLoc())
        << "the mark for stage " << mark->second
        << " has no effect: a gradient follows its forward op";
  }
  return success();
}

/// The step's argument from which alone the value is computed, or null.
BlockArgument findOnlySource(Value value) {
  BlockArgument found;
  DenseSet<Operation *> seen;
  for (SmallVector<Value> open{value}; !open.empty();) {
    Value next = open.pop_back_val();
    Operation *op = next.getDefiningOp();
    if ((op && op->hasAttr(marks::micro)) || (!op && found && found != next))
      return {};
    if (!op)
      found = cast<BlockArgument>(next);
    else if (seen.insert(op).second)
      open.append(getInputs(op));
  }
  return found;
}

struct SplitStages : impl::SplitStagesBase<SplitStages> {
  using Base::Base;

  void runOnUnlinked() override {
    auto step = getOperation().lookupSymbol<FuncOp>("main");
    if ((step && step->hasAttr(marks::holders)) ||
        (ifNeeded && !asksForPipeline(getOperation())))
      return markAllAnalysesPreserved();
    if (failed(checkStep(step)) || failed(split(step)))
      signalPassFailure();
  }

  InFlightDiagnostic fail() { return emitError(getOperation().getLoc()); }
  LogicalResult checkStep(FuncOp step);
  FailureOr<Schedule> readSchedule(const StageMarks &marked);
  FailureOr<SmallVector<int64_t>> readHolders(FuncOp step, int64_t count);
  LogicalResult split(FuncOp step);

  SmallVector<std::string> layers;
};

LogicalResult SplitStages::checkStep(FuncOp step) {
  ModuleOp module = getOperation();
  if (!step || step.isExternal() || step.getNumResults() == 0)
    return fail() << "stages need a graph.func @main that gives a loss";
  if (getNumberMark(module, marks::stages).value_or(1) > 1)
    return fail() << "the module is marked '" << marks::stages
                  << "', which gives each stage a function of its own";
  bool isForRanks = module->hasAttr(marks::partitioned);
  WalkResult walk = module.walk([&](CollectiveOpInterface op) {
    isForRanks = true;
    return op->hasTrait<PointToPoint>() || op.isStarted()
               ? op->emitOpError("is scheduled already, so its step cannot be "
                                 "cut into stages")
               : WalkResult::advance();
  });
  if (!isForRanks && getDeviceCount(module).value_or(1) > 1)
    return fail() << "the module is marked '" << marks::devices
                  << "', so --step-parallel must come first";
  return failure(walk.wasInterrupted());
}

FailureOr<Schedule> SplitStages::readSchedule(const StageMarks &marked) {
  ModuleOp module = getOperation();
  layers.assign(at.begin(), at.end());
  int64_t count = stages;
  if (!count && layers.empty()) {
    count = getNumberMark(module, marks::cut).value_or(0);
    if (auto names = module->getAttrOfType<ArrayAttr>(marks::cut))
      for (StringRef name : names.getAsValueRange<StringAttr>())
        layers.push_back(name.str());
  }
  if (!layers.empty() && !marked.empty())
    return marked.begin()->first->emitOpError(
        "has a stage, but the layers at which stages begin are named too");
  int64_t implied = layers.empty() ? 0 : std::ssize(layers) + 1;
  for (int64_t stage : llvm::make_second_range(marked))
    implied = std::max(implied, std::min(stage, maxStages) + 1);
  if (count && implied && count != implied)
    return fail() << count << " stages are asked for, but the "
                  << (marked.empty() ? "layers" : "marks") << " give "
                  << implied;
  return Schedule::get(
      module.getLoc(), getScheduleName(module, schedule),
      devices ? devices : getNumberMark(module, marks::pipeline).value_or(0),
      count ? count : implied);
}

/// For each argument: -1 for a parameter that any stage may hold, and -2 for
/// what is no parameter.
FailureOr<SmallVector<int64_t>> SplitStages::readHolders(FuncOp step,
                                                         int64_t count) {
  if (holders.size() > step.getNumArguments() ||
      llvm::any_of(holders, [&](int64_t x) { return x < -1 || x >= count; }))
    return fail() << "holders must list -1 or a stage below " << count
                  << " for at most " << step.getNumArguments() << " arguments";
  SmallVector<int64_t> found(step.getNumArguments(), -2);
  GradientMarks gradients = GradientMarks::read(step);
  std::fill_n(found.begin(), gradients.parameters.value_or(0), -1);
  for (std::optional<unsigned> number : gradients.gradientOf)
    if (number)
      found[*number] = -1;
  llvm::copy(holders, found.begin());
  return found;
}

LogicalResult SplitStages::split(FuncOp step) {
  ModuleOp module = getOperation();
  FailureOr<Machine> machine = resolveMachine(
      module.getLoc(), machineFile,
      {computeRate, memoryBandwidth, linkLatency, linkBandwidth});
  OpPassManager inlining(ModuleOp::getOperationName());
  inlining.addPass(createGraphInline());
  if (failed(machine) || failed(runPipeline(inlining, module)))
    return failure();
  SymbolTable symbols(module);
  FailureOr<std::vector<JoinedCell>> cells = joinCells(step, symbols);
  if (failed(cells))
    return failure();
  StageMarks marked;
  for (const JoinedCell &cell : *cells)
    readMarks(cell, symbols, marked);
  FailureOr<Schedule> order = readSchedule(marked);
  if (failed(order))
    return failure();
  FailureOr<SmallVector<int64_t>> held = readHolders(step, order->stages);
  if (failed(held))
    return failure();

  for (JoinedCell &cell : *cells) {
    StageFlow flow(cell, marked);
    CutLimits limits;
    limits.bytes = memoryLimit;
    SmallVector<std::pair<Value, unsigned>> unheld;
    for (auto [inner, outer] :
         llvm::zip_equal(cell.getBody().getArguments(),
                         cell.microBatches[0].getOperands())) {
      BlockArgument source = findOnlySource(outer);
      int64_t stage = source ? (*held)[source.getArgNumber()] : -2;
      if (stage >= 0)
        limits.holders[inner] = stage;
      else if (stage == -1)
        unheld.emplace_back(inner, source.getArgNumber());
    }
    FailureOr<Cut> cut = Cut();
    if (!layers.empty())
      cut = cutAtLayers(cell, flow, layers);
    else if (marked.empty())
      cut = cutByCost(cell, flow, *order, Simulator(module, *machine), limits);
    if (failed(cut))
      return failure();
    Assignment assignment = flow.assign(
        marked.empty() ? applyCut(flow, *cut) : marked, order->stages);
    if (failed(checkMarks(cell, assignment, marked)))
      return failure();
    for (auto [inner, number] : unheld)
      if (Stages readers = assignment.readers.lookup(inner);
          !readers.empty() &&
          ((*held)[number] < 0 || readers[0] < (*held)[number]))
        (*held)[number] = readers[0];
    callStages(cell, flow, std::move(assignment), symbols);
    for (FuncOp original : cell.originals)
      if (original.isPrivate() && original.symbolKnownUseEmpty(module))
        symbols.erase(original);
  }

  for (FuncOp function : module.getOps<FuncOp>())
    function->removeDiscardableAttr(marks::stage);
  WalkResult unread = module.walk([&](Operation *op) {
    return op->hasAttr(marks::stage) && !op->hasAttr(marks::micro)
               ? op->emitOpError("has a stage, which only the ops that lie "
                                 "directly in a micro-batch can have")
               : WalkResult::advance();
  });
  if (unread.wasInterrupted())
    return failure();
  // Stage 0 holds the parameters that no micro-batch reads.
  for (int64_t &stage : *held)
    stage = stage < 0 ? stage + 1 : stage;
  Builder builder(module.getContext());
  step->setDiscardableAttr(marks::holders, builder.getDenseI64ArrayAttr(*held));
  module->setAttr(marks::pipeline, builder.getI64IntegerAttr(order->ranks));
  module->removeAttr(marks::cut);
  if (!schedule.empty())
    module->setAttr(marks::schedule, builder.getStringAttr(schedule));
  return success();
}

} // namespace
} // namespace mlir::graph
