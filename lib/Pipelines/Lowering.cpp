// --convert-graph-to-*: the order of the passes that lower a module.

#include "graph/Codegen/Buffers/Passes.h"
#include "graph/Codegen/Fusion/Passes.h"
#include "graph/Codegen/GPU/Passes.h"
#include "graph/Conversion/Closures/Passes.h"
#include "graph/Conversion/GraphToLinalg/Passes.h"
#include "graph/Conversion/GraphToRuntime/Passes.h"
#include "graph/Conversion/Recurrences/Passes.h"
#include "graph/Conversion/UpstreamToGraph/Passes.h"
#include "graph/Pipelines/Passes.h"
#include "graph/Transforms/Composites/Passes.h"
#include "graph/Transforms/Layout/Passes.h"
#include "graph/Transforms/Losses/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassInstrumentation.h"

using namespace mlir;
using namespace mlir::graph;

constexpr Target allTargets[] = {Target::Cpu, Target::Cuda, Target::Reference};

/// Also the category of the pipeline's remarks.
static std::string getPipelineName(Target target) {
  switch (target) {
  case Target::Cpu:
    return "convert-graph-to-dnnl";
  case Target::Cuda:
    return "convert-graph-to-cudnn";
  case Target::Reference:
    return "convert-graph-to-reference";
  }
  llvm_unreachable("unknown target");
}

/// To plain functions of the ops that the target has a lowering for.
static void addPreparation(OpPassManager &passes, Target target) {
  passes.addPass(createLowerTosa());
  // A GPU would have to be waited for, to learn how many rows have a label.
  passes.addPass(createLoopOverChunks({.skipsIgnored = target == Target::Cpu}));
  passes.addPass(createLoopOverSteps());
  passes.addPass(createInlineComposites(target));
  passes.addPass(createConvertClosures());
  passes.addPass(createConvertElementwiseToLinalgPass());
  if (target == Target::Cpu)
    passes.addPass(createChannelsLast());
  if (target == Target::Cuda)
    passes.addPass(createFinishChannelsLast());
}

/// To calls and kernels on tensors.
static void addConversion(OpPassManager &passes, Target target) {
  passes.addPass(createEraseBarriers({.marksModule = target == Target::Cpu}));
  passes.addPass(createLegalizeUpstream());
  if (target == Target::Cuda)
    passes.addPass(createCallFusedAttention());
  passes.addPass(createCallPython());
  passes.addPass(createInferSizes());
  passes.addPass(createCallCollectives());
  passes.addPass(createCallLibraries({target}));
  passes.addPass(createLowerToKernels({target}));
}

/// To fewer and better kernels.
static void addFusion(OpPassManager &passes, Target target) {
  passes.addPass(createGeneralizeKernels());
  if (target != Target::Reference) {
    passes.addPass(createFuseWidenings());
    passes.addPass(createMergeUpdates());
    passes.addPass(createFuseKernels());
  }
  passes.addPass(createEraseDeadOps());
  if (target == Target::Cpu)
    passes.addPass(createRecomputeKernels({getPipelineName(target)}));
  passes.addPass(createHoistPhases());
  if (target != Target::Cuda)
    return;
  passes.addPass(createIntroduceCombines());
  passes.addPass(createEraseDeadOps());
  passes.addPass(createMergeReductions());
  passes.addPass(createSplitReductions());
  // The kernel that combines the parts can take in its readers.
  passes.addPass(createMergeReductions());
  passes.addPass(createEraseDeadOps());
}

/// To buffers that have their places.
static void addBuffers(OpPassManager &passes, const std::string &category,
                       bool mayCallCublas, bool reservesPlanned = false) {
  passes.addPass(createOrderUpdates({category}));
  passes.addPass(createAssignBuffers({category}));
  if (mayCallCublas)
    passes.addPass(createPadProducts());
  passes.addPass(createPlaceBuffers({category, reservesPlanned}));
}

static void addUpstreamConversion(OpPassManager &passes, bool callsLibrary) {
  passes.addPass(createEraseDeadOps());
  passes.addPass(createBarriersToCalls());
  passes.addPass(createInferSizes({.guardsKernels = false}));
  if (callsLibrary)
    passes.addPass(createCallProducts());
  passes.addPass(createLowerToLinalg());
  passes.addPass(createEraseDeadOps());
}

static void addStages(OpPassManager &passes, Target target, bool plansBuffers,
                      bool reservesPlanned = false) {
  addConversion(passes, target);
  addFusion(passes, target);
  if (plansBuffers)
    addBuffers(passes, getPipelineName(target), target == Target::Cuda,
               reservesPlanned);
}

void graph::buildLoweringPipeline(OpPassManager &passes, Target target,
                                  bool plansBuffers, bool reservesPlanned) {
  passes.addPass(createCountWhileLoops());
  addPreparation(passes, target);
  addStages(passes, target, plansBuffers, reservesPlanned);
}

namespace {

struct TargetOptions : PassPipelineOptions<TargetOptions> {
  Option<bool> plansBuffers{
      *this, "plan-buffers", llvm::cl::init(true),
      llvm::cl::desc("If false, stop at kernels on tensors, for "
                     "--graph-plan-buffers")};
};

struct LinalgOptions : PassPipelineOptions<LinalgOptions> {
  Option<bool> callsLibrary{
      *this, "library-calls", llvm::cl::init(false),
      llvm::cl::desc("Hand convolutions and matmuls to oneDNN")};
};

struct SparingVerifier : PassInstrumentation {
  void runAfterPass(Pass *pass, Operation *op) override {
    if (!unverified.contains(pass) && failed(verify(op)))
      signalPassFailure(pass);
  }

  DenseSet<Pass *> unverified;
};

} // namespace

void graph::registerLoweringPipelines() {
  for (Target target : allTargets)
    PassPipelineRegistration<TargetOptions>(
        getPipelineName(target),
        ("Lower to kernels, calls and planned buffers for the " +
         getTargetName(target) + " target")
            .str(),
        [target](OpPassManager &passes, const TargetOptions &options) {
          buildLoweringPipeline(passes, target, options.plansBuffers);
        });
  PassPipelineRegistration<LinalgOptions>(
      "convert-graph-to-linalg",
      "Lower every graph op to upstream dialects, on tensors",
      [](OpPassManager &passes, const LinalgOptions &options) {
        addPreparation(passes, Target::Reference);
        addUpstreamConversion(passes, options.callsLibrary);
      });
  PassPipelineRegistration<>(
      "graph-plan-buffers",
      "Give each tensor a buffer, and each buffer a place",
      [](OpPassManager &passes) {
        addBuffers(passes, "graph-plan-buffers", /*mayCallCublas=*/true);
      });
}

void graph::skipVerifierBetweenStages(PassManager &passes) {
  OpPassManager all(ModuleOp::getOperationName());
  for (Target target : allTargets)
    addStages(all, target, /*plansBuffers=*/true);
  addUpstreamConversion(all, /*callsLibrary=*/true);
  DenseSet<TypeID> stages;
  for (Pass &stage : all.getPasses())
    stages.insert(stage.getTypeID());

  auto verifier = std::make_unique<SparingVerifier>();
  // These change a module only through other passes, which are verified.
  TypeID conditional[] = {createLowerTosa()->getTypeID(),
                          createFinishChannelsLast()->getTypeID()};
  Pass *previous = nullptr;
  for (Pass &pass : passes.getPasses()) {
    if (llvm::is_contained(conditional, pass.getTypeID()))
      verifier->unverified.insert(&pass);
    bool isStage = stages.contains(pass.getTypeID());
    if (previous && isStage)
      verifier->unverified.insert(previous);
    previous = isStage ? &pass : nullptr;
  }
  if (verifier->unverified.empty())
    return;
  passes.enableVerifier(false);
  passes.addInstrumentation(std::move(verifier));
}
