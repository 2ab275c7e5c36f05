// The pass that takes a module on buffers to the LLVM dialect.

#include "HostCode.h"
#include "Image.h"
#include "ScalarCode.h"
#include "graph/Codegen/CPU/VectorMath.h"
#include "graph/Codegen/LLVM/MachineCode.h"
#include "graph/Codegen/LLVM/Passes.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::graph {
#define GEN_PASS_DEF_LOWERTOLLVM
#include "graph/Codegen/LLVM/Passes.h.inc"
} // namespace mlir::graph

using namespace mlir;
using namespace mlir::graph;

namespace {

struct LowerToLLVMPass : graph::impl::LowerToLLVMBase<LowerToLLVMPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect, cf::ControlFlowDialect,
                    LLVM::LLVMDialect, NVVM::NVVMDialect, scf::SCFDialect>();
    registerTranslations(registry);
  }

  void runOnOperation() override {
    if (failed(lower(getOperation())))
      signalPassFailure();
  }

  LogicalResult lower(ModuleOp module);
};

} // namespace

static LogicalResult embedPtx(ModuleOp kernels, Externals &program) {
  if (kernels.getBody()->empty())
    return success();
  Externals libdevice(kernels);
  if (failed(lowerScalarCode(kernels, libdevice, "__nv_")))
    return failure();
  FailureOr<SmallString<0>> ptx = compileToPtx(kernels);
  if (succeeded(ptx))
    program.defineString(ptxSymbol, *ptx);
  return ptx;
}

LogicalResult LowerToLLVMPass::lower(ModuleOp module) {
  std::optional<Target> target = rt::getTarget(module, rt::targetMark);
  if (!target)
    return emitError(module.getLoc(),
                     "run --convert-graph-to-dnnl, --convert-graph-to-cudnn or "
                     "--convert-graph-to-reference first");
  // Whatever else the module holds could clash with the names made here.
  SmallVector<func::FuncOp> functions;
  for (Operation &op : llvm::make_early_inc_range(*module.getBody())) {
    auto function = dyn_cast<func::FuncOp>(op);
    if (function && function.isExternal())
      function.erase();
    else if (function)
      functions.push_back(function);
    else if (!isa<memref::GlobalOp>(op))
      return op.emitOpError("cannot be part of a compiled program");
  }
  auto start = module.lookupSymbol<func::FuncOp>(entry);
  if (!start)
    return emitError(module.getLoc(), "the module has no function @") << entry;

  bool usesPtx = target == Target::Cuda;
  OwningOpRef<ModuleOp> ptxKernels = ModuleOp::create(module.getLoc());
  Externals externals(module);
  KernelLibrary kernels(usesPtx ? *ptxKernels : module, usesPtx);
  HostContext context{
      externals, kernels,
      target == Target::Cpu ? TaskShape::Row : TaskShape::Element, usesPtx};
  if (failed(createImage(start, *target, externals)) ||
      failed(lowerConstants(module)))
    return failure();
  for (func::FuncOp function : functions)
    if (failed(lowerHostFunction(function, context)))
      return failure();
  kernels.finish();
  module->removeAttr(rt::targetMark);
  if (target == Target::Cpu)
    approximateMath(module);
  expandBf16Casts(module);
  return success(succeeded(embedPtx(*ptxKernels, externals)) &&
                 succeeded(lowerScalarCode(module, externals, "")));
}
