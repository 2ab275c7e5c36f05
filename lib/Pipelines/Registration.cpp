// Makes the project's dialects and passes known to an MLIR host.

#include "graph/Registration.h"

#include "graph/Analysis/OpRules.h"
#include "graph/Codegen/Buffers/Passes.h"
#include "graph/Codegen/Fusion/Passes.h"
#include "graph/Codegen/GPU/Passes.h"
#include "graph/Codegen/LLVM/Passes.h"
#include "graph/Conversion/Closures/Passes.h"
#include "graph/Conversion/GraphToLinalg/LoweringInterface.h"
#include "graph/Conversion/GraphToLinalg/Passes.h"
#include "graph/Conversion/GraphToRuntime/Passes.h"
#include "graph/Conversion/Recurrences/Passes.h"
#include "graph/Conversion/StablehloToGraph/Passes.h"
#include "graph/Conversion/UpstreamToGraph/Passes.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "graph/Pipelines/Passes.h"
#include "graph/Report/Passes.h"
#include "graph/Transforms/Passes.h"
#include "graph/Verifier/Passes.h"
#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"

#include <mutex>

using namespace mlir;

void graph::registerDialects(DialectRegistry &registry) {
  registry.insert<GraphDialect, rt::RuntimeDialect>();
  registerOpRules(registry);
  registerLinalgLowerings(registry);
  func::registerInlinerExtension(registry);
  registerRuntimeModels(registry);
}

void graph::registerPasses() {
  static std::once_flag once;
  std::call_once(once, [] {
    registerDynamicShapesPasses();
    registerCompositesPasses();
    registerInliningPasses();
    registerAttentionPasses();
    registerConcatsPasses();
    registerLossesPasses();
    registerAccumulationPasses();
    registerLayoutPasses();
    registerPartitionPasses();
    registerCollectivesPasses();
    registerOverlapPasses();
    registerMicroBatchesPasses();
    registerOptimizerPasses();
    registerRecomputePasses();
    registerPipelinePasses();
    registerUpstreamToGraphPasses();
    registerStablehloToGraphPasses();
    registerClosuresPasses();
    registerRecurrencesPasses();
    registerGraphToLinalgPasses();
    registerGraphToRuntimePasses();
    registerFusionPasses();
    registerBuffersPasses();
    registerGpuKernelsPasses();
    registerMachineCodePasses();
    registerVerifierPasses();
    registerReportPasses();
    registerPipelinesPasses();
    registerLoweringPipelines();
    registerOptimizePipeline();
  });
}

void graph::registerEverything(DialectRegistry &registry) {
  static std::once_flag once;
  std::call_once(once, registerAllPasses);
  registerPasses();
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerStablehloStandIns(registry);
  registerDialects(registry);
}
