// --graph-optimize: the default pipeline.

#include "graph/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::graph;
using llvm::cl::desc;
using llvm::cl::init;

namespace {
/// All but `skip` are handed on to the passes that have them.
struct Options : PassPipelineOptions<Options> {
  ListOption<std::string> skip{*this, "skip", desc("Passes to leave out")};
  Option<std::string> select{
      *this, "select", desc("Which micro-batches to open: 'ends' or 'cost'"),
      init("ends")};
  Option<std::string> machine{
      *this, "machine", desc("A file that graph-run --measure-machine wrote")};
  Option<double> computeRate{*this, "compute-rate", desc("FLOPs a second"),
                             init(-1)};
  Option<double> memoryBandwidth{*this, "memory-bandwidth",
                                 desc("Bytes a second"), init(-1)};
  Option<double> linkLatency{*this, "link-latency", desc("Seconds"), init(-1)};
  Option<double> linkBandwidth{*this, "link-bandwidth", desc("Bytes a second"),
                               init(-1)};
  Option<int64_t> memoryLimit{*this, "memory-limit", desc("Bytes"), init(-1)};
};
} // namespace

static SmallVector<std::unique_ptr<Pass>> listPasses(const Options &options) {
  SmallVector<std::unique_ptr<Pass>> passes;
  auto add = [&](std::unique_ptr<Pass> pass) {
    passes.push_back(std::move(pass));
  };
  auto simplify = [&] {
    add(createCanonicalizerPass());
    add(createCSEPass());
  };
  add(createUnlink());
  // A sort would keep the rows of a mixture of experts from being split.
  add(createCancelSorts());
  // A rank's slices would hide how masks and heads are made.
  add(createSimplifyAttention());
  // Split classes would hide an output layer's loss.
  add(createChunkCrossEntropy());
  // This goes early, while the ops that carry strategies are all there.
  add(createStepParallel({.ifNeeded = true}));
  // These go while the optimizer's composites are whole.
  auto onMachine = [&](auto own) {
    own.machineFile = options.machine;
    own.computeRate = options.computeRate;
    own.memoryBandwidth = options.memoryBandwidth;
    own.linkLatency = options.linkLatency;
    own.linkBandwidth = options.linkBandwidth;
    return own;
  };
  add(createSplitStages(onMachine(SplitStagesOptions{
      .memoryLimit = options.memoryLimit, .ifNeeded = true})));
  add(createSchedulePipeline(
      onMachine(SchedulePipelineOptions{.ifNeeded = true})));
  // Matrix products inside composites can accumulate only once they are in
  // sight. Each lowering expands what only the other target has a kernel for.
  add(createInlineComposites({Target::Cpu, Target::Cuda}));
  // The inliner also shows the lazy calls that ordinary functions wrap.
  add(createGraphInline());
  simplify();
  // These rewrite a lazy cell once, before it is opened.
  add(createCastBeforeGather());
  add(createAllReducePullDown({.onlyGains = true}));
  add(createInterleaveCollectives());
  add(createBeginEndOverlapInline({/*requireBackward=*/true, options.select,
                                   options.machine, options.computeRate,
                                   options.memoryBandwidth, options.linkLatency,
                                   options.linkBandwidth}));
  add(createSymbolDCEPass());
  add(createMergeConcatSlice());
  simplify();
  // This leaves adds in the closed functions for the next passes to absorb.
  add(createAccumulateAcrossCalls());
  add(createAccumulateScatters());
  add(createChannelsLast());
  // This comes before aggregation, where merging two covers would cost a copy.
  simplify();
  add(createCudnnInplaceAggregate());
  // With the adds gone, a few more ops can change layout.
  add(createChannelsLast());
  add(createSymbolDCEPass());
  add(createFuseCollectives());
  // It repeats fused ops whole, and leaves the scheduler what room there is.
  add(createRecompute({options.machine, options.computeRate,
                       options.memoryBandwidth, options.linkLatency,
                       options.linkBandwidth, options.memoryLimit}));
  // Whatever moves ops after the scheduler undoes its work.
  add(createOverlapCollectives({options.machine, options.computeRate,
                                options.memoryBandwidth, options.linkLatency,
                                options.linkBandwidth, options.memoryLimit}));
  add(createLinkCustomOp());
  return passes;
}

void graph::buildOptimizePipeline(OpPassManager &manager) {
  for (std::unique_ptr<Pass> &pass : listPasses(Options()))
    manager.addPass(std::move(pass));
}

static LogicalResult
buildFromText(OpPassManager &manager, StringRef text,
              function_ref<LogicalResult(const Twine &)> fail) {
  Options options;
  std::string error;
  llvm::raw_string_ostream errors(error);
  if (failed(options.parseFromString(text, errors)))
    return fail(error);
  llvm::StringSet<> names;
  for (std::unique_ptr<Pass> &pass : listPasses(options)) {
    names.insert(pass->getArgument());
    if (!llvm::is_contained(options.skip, pass->getArgument()))
      manager.addPass(std::move(pass));
  }
  for (const std::string &name : options.skip)
    if (!names.contains(name))
      return fail("graph-optimize has no pass '" + name + "' to skip");
  return success();
}

void graph::registerOptimizePipeline() {
  registerPassPipeline(
      "graph-optimize", "The default pipeline for a training step",
      buildFromText,
      [](function_ref<void(const mlir::detail::PassOptions &)> show) {
        show(Options());
      });
}
