// The passes that take the graph dialect to linalg, or to a target's buffers.

#include "graph/Codegen/Buffers/Bufferize.h"
#include "graph/Codegen/Buffers/Frames.h"
#include "graph/Codegen/Fusion/Kernels.h"
#include "graph/Codegen/Fusion/Recompute.h"
#include "graph/Codegen/GPU/PadProducts.h"
#include "graph/Codegen/GPU/Reductions.h"
#include "graph/Conversion/Closures/Passes.h"
#include "graph/Conversion/GraphToLinalg/Barriers.h"
#include "graph/Conversion/GraphToLinalg/Indexing.h"
#include "graph/Conversion/GraphToLinalg/LowerOps.h"
#include "graph/Conversion/GraphToLinalg/Shapes/Phases.h"
#include "graph/Conversion/GraphToRuntime/AttentionCalls.h"
#include "graph/Conversion/GraphToRuntime/CollectiveCalls.h"
#include "graph/Conversion/GraphToRuntime/LibraryCalls.h"
#include "graph/Conversion/GraphToRuntime/PythonCalls.h"
#include "graph/Conversion/UpstreamToGraph/Moves.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "graph/Pipelines/Passes.h"
#include "graph/Transforms/Composites/Passes.h"
#include "graph/Transforms/DeadOps.h"
#include "graph/Transforms/EachFunction.h"
#include "graph/Transforms/Layout/Passes.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::graph {
#define GEN_PASS_DEF_CONVERTGRAPHTOCUDNN
#define GEN_PASS_DEF_CONVERTGRAPHTODNNL
#define GEN_PASS_DEF_CONVERTGRAPHTOLINALG
#define GEN_PASS_DEF_CONVERTGRAPHTOREFERENCE
#define GEN_PASS_DEF_PLANBUFFERS
#include "graph/Pipelines/Passes.h.inc"
} // namespace mlir::graph

using namespace mlir;
using namespace mlir::graph;

static ReductionStyle getReductionStyle(Target target) {
  switch (target) {
  case Target::Cpu:
    return {.useF64 = true, .minTasks = 16};
  case Target::Cuda:
    return {.useF64 = false, .storesTerms = true};
  case Target::Reference:
    return {};
  }
  llvm_unreachable("unknown target");
}

/// On a module whose buffers are yet to be planned: the name of its target.
constexpr StringLiteral kernelsMark = "graph_rt.kernels";

static void mark(ModuleOp module, StringRef name, Target target) {
  module->setAttr(name,
                  StringAttr::get(module.getContext(), getTargetName(target)));
}

static void prepareReductions(Operation *function) {
  introduceCombines(function);
  eraseDeadOps(function);
  mergeAroundCombines(function);
  splitLongReductions(function);
  mergeAroundCombines(function);
  eraseDeadOps(function);
}

static LogicalResult lowerToKernels(ModuleOp module, Target target) {
  for (StringRef name : {rt::targetMark, kernelsMark})
    if (module->hasAttr(name))
      return emitError(module.getLoc(), "the module is already lowered for ")
             << module->getAttr(name);
  bool hasCheckpoints = eraseBarriers(module);
  raiseMoves(module);
  decomposeAggregates(module);
  eraseDeadOps(module);
  module.walk([](cf::AssertOp assertion) {
    OpBuilder builder(assertion);
    rt::CheckOp::create(builder, assertion.getLoc(), assertion.getArg(),
                        assertion.getMsg(), ValueRange());
    assertion.erase();
  });
  if (target == Target::Cuda)
    createCudnnAttentionCalls(module);
  if (failed(createPythonCalls(module)))
    return failure();
  FailureOr<ShapeTable> shapes = inferOnHost(module);
  if (failed(shapes) || failed(guardKernels(module, *shapes)) ||
      failed(createCollectiveCalls(module, *shapes)))
    return failure();
  createLibraryCalls(module, *shapes, target);
  if (failed(lowerOpsToLinalg(module, *shapes, getReductionStyle(target))))
    return failure();
  rewriteEach(listFunctions(module), "convert-graph-to-dnnl",
              [&](FunctionOpInterface function, const Remarks &remarks) {
                generalizeKernels(function);
                if (target == Target::Cuda)
                  fuseWidenings(function);
                if (target != Target::Reference)
                  fuseKernels(function);
                eraseDeadOps(function);
                if (target == Target::Cpu)
                  recomputeKernels(function, hasCheckpoints, remarks);
                hoistPhases(function);
                if (target == Target::Cuda)
                  prepareReductions(function);
              });
  mark(module, kernelsMark, target);
  return success();
}

static LogicalResult lowerToBuffers(ModuleOp module, Target target,
                                    StringRef passName) {
  bool isReference = target == Target::Reference;
  if (failed(bufferize(module, {.reuseInputs = !isReference,
                                .sharesScatters = target == Target::Cuda,
                                .passName = passName})))
    return failure();
  padProducts(module);
  planBuffers(module, /*useFrames=*/!isReference, passName);
  module->removeAttr(kernelsMark);
  mark(module, rt::targetMark, target);
  return success();
}

/// Whether the module has images, and none that --graph-channels-last converts.
static bool isChannelsLast(ModuleOp module) {
  bool hasNhwc = false, hasNchw = false;
  module.walk([&](FormattedOpInterface op) {
    if (cast<ShapedType>(op->getOperand(0).getType()).getRank() == 4)
      (op.getFormat() == "NHWC" ? hasNhwc : hasNchw) = true;
  });
  return hasNhwc && !hasNchw;
}

static bool hasTosa(ModuleOp module) {
  Dialect *tosa = module.getContext()->getLoadedDialect("tosa");
  auto find = [&](Operation *op) {
    return op->getDialect() == tosa ? WalkResult::interrupt()
                                    : WalkResult::advance();
  };
  return tosa && module.walk(find).wasInterrupted();
}

/// Upstream's, for the tosa ops that were not raised.
static OpPassManager getTosaLowering() {
  OpPassManager passes(ModuleOp::getOperationName());
  // This makes every function a func.func.
  passes.addPass(createConvertClosures());
  OpPassManager &onFunctions = passes.nest<func::FuncOp>();
  onFunctions.addPass(tosa::createTosaOptionalDecompositionsPass());
  onFunctions.addPass(tosa::createTosaToLinalgNamed());
  onFunctions.addPass(tosa::createTosaToLinalg());
  passes.addPass(createTosaToArithPass({.includeApplyRescale = true}));
  passes.addPass(createTosaToTensorPass());
  passes.addPass(createCanonicalizerPass());
  return passes;
}

namespace {

/// Runs the passes that come before a lowering, then the lowering.
template <typename Base, Target Kernels = Target::Reference>
class Lowering : public Base {
public:
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    getPreparation().getDependentDialects(registry);
    getTosaLowering().getDependentDialects(registry);
    registry.insert<GraphDialect, rt::RuntimeDialect, cf::ControlFlowDialect,
                    linalg::LinalgDialect, math::MathDialect,
                    memref::MemRefDialect>();
  }

  void runOnOperation() override {
    OpPassManager preparation = getPreparation(), tosa = getTosaLowering();
    ModuleOp module = this->getOperation();
    if ((hasTosa(module) && failed(this->runPipeline(tosa, module))) ||
        failed(this->runPipeline(preparation, module)) || failed(lower(module)))
      this->signalPassFailure();
  }

protected:
  virtual OpPassManager getPreparation() const {
    OpPassManager passes(ModuleOp::getOperationName());
    passes.addPass(createInlineComposites(Kernels));
    passes.addPass(createConvertClosures());
    passes.addPass(createConvertElementwiseToLinalgPass());
    return passes;
  }
  virtual LogicalResult lower(ModuleOp module) = 0;
};

struct ToLinalg : Lowering<graph::impl::ConvertGraphToLinalgBase<ToLinalg>> {
  using Lowering::Lowering;

  LogicalResult lower(ModuleOp module) override {
    eraseDeadOps(module);
    lowerBarriersToCalls(module);
    FailureOr<ShapeTable> shapes = inferOnHost(module);
    if (failed(shapes))
      return failure();
    if (libraryCalls)
      createProductCalls(module, *shapes);
    if (failed(lowerOpsToLinalg(module, *shapes, {})))
      return failure();
    module.walk([&](Operation *op) {
      if (isOrderedUpdate(op))
        lowerUpdateToLoops(op, *shapes);
    });
    module.walk([](rt::CheckOp check) {
      OpBuilder builder(check);
      cf::AssertOp::create(builder, check.getLoc(), check.getCondition(),
                           check.getMessage());
      check.erase();
    });
    eraseDeadOps(module);
    return success();
  }
};

template <typename Base, Target Kernels>
class TargetLowering : public Lowering<Base, Kernels> {
public:
  using Lowering<Base, Kernels>::Lowering;

protected:
  LogicalResult lower(ModuleOp module) override {
    if (failed(lowerToKernels(module, Kernels)))
      return failure();
    return this->plansBuffers
               ? lowerToBuffers(module, Kernels, this->getArgument())
               : success();
  }
};

struct ToReference
    : TargetLowering<graph::impl::ConvertGraphToReferenceBase<ToReference>,
                     Target::Reference> {
  using TargetLowering::TargetLowering;
};

struct ToCudnn : TargetLowering<graph::impl::ConvertGraphToCudnnBase<ToCudnn>,
                                Target::Cuda> {
  using TargetLowering::TargetLowering;

  LogicalResult lower(ModuleOp module) override {
    // cuDNN takes either format, so this pass only gets to cancel the
    // transposes that closures kept apart.
    OpPassManager layout(ModuleOp::getOperationName());
    layout.addPass(createChannelsLast());
    if (isChannelsLast(module) && failed(runPipeline(layout, module)))
      return failure();
    return TargetLowering::lower(module);
  }
};

struct ToDnnl
    : TargetLowering<graph::impl::ConvertGraphToDnnlBase<ToDnnl>, Target::Cpu> {
  using TargetLowering::TargetLowering;

  OpPassManager getPreparation() const override {
    OpPassManager passes = Lowering::getPreparation();
    passes.addPass(createChannelsLast());
    return passes;
  }
};

struct PlanBuffers : graph::impl::PlanBuffersBase<PlanBuffers> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto name = module->getAttrOfType<StringAttr>(kernelsMark);
    std::optional<Target> target = name ? parseTarget(name) : std::nullopt;
    if (!target)
      emitError(module.getLoc(), "run --convert-graph-to-dnnl, -cudnn or "
                                 "-reference with plan-buffers=false first");
    if (!target || failed(lowerToBuffers(module, *target, getArgument())))
      signalPassFailure();
  }
};

} // namespace
