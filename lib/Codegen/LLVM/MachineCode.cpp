// Compiles a module of the LLVM dialect.

#include "graph/Codegen/LLVM/MachineCode.h"

#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

#include <mutex>

using namespace mlir;

void graph::registerTranslations(DialectRegistry &registry) {
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
}

void graph::initializeTargets() {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
  });
}

static void optimize(llvm::Module &module, llvm::TargetMachine &machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager cycles;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder passes(&machine);
  passes.registerModuleAnalyses(modules);
  passes.registerCGSCCAnalyses(cycles);
  passes.registerFunctionAnalyses(functions);
  passes.registerLoopAnalyses(loops);
  passes.crossRegisterProxies(loops, functions, cycles, modules);
  passes.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2)
      .run(module, modules);
}

StringRef graph::getLibdevicePath() {
  const char *chosen = std::getenv("GRAPH_LIBDEVICE");
  return chosen ? chosen : GRAPH_LIBDEVICE;
}

static LogicalResult linkLibdevice(llvm::Module &module, Location loc) {
  auto isFromLibdevice = [](llvm::Function &function) {
    return function.getName().starts_with("__nv_");
  };
  if (llvm::none_of(module, isFromLibdevice))
    return success();
  StringRef path = graph::getLibdevicePath();
  llvm::SMDiagnostic problem;
  auto library = llvm::getLazyIRFileModule(path, problem, module.getContext());
  if (!library)
    return emitError(loc) << "cannot read CUDA's libdevice.10.bc at '" << path
                          << "' (set GRAPH_LIBDEVICE to its path): "
                          << problem.getMessage();
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  if (llvm::Linker::linkModules(module, std::move(library),
                                llvm::Linker::LinkOnlyNeeded))
    return emitError(loc) << "cannot link '" << path << "'";
  for (llvm::Function &function :
       llvm::make_filter_range(module, isFromLibdevice))
    if (!function.isDeclaration())
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
  return success();
}

/// On a processor without bf16, LLVM calls this even to carry one round a loop.
/// libgcc has it only from version 13 on.
static void defineRoundingToBf16(llvm::Module &module) {
  llvm::IRBuilder<> builder(module.getContext());
  auto *function = llvm::Function::Create(
      llvm::FunctionType::get(builder.getBFloatTy(), builder.getFloatTy(),
                              /*isVarArg=*/false),
      llvm::GlobalValue::InternalLinkage, "__truncsfbf2", module);
  builder.SetInsertPoint(
      llvm::BasicBlock::Create(module.getContext(), "", function));
  llvm::Value *x = function->getArg(0);
  llvm::Value *bits = builder.CreateBitCast(x, builder.getInt32Ty());
  llvm::Value *isOdd = builder.CreateAnd(builder.CreateLShr(bits, 16), 1);
  llvm::Value *toNearestEven = builder.CreateAdd(
      bits, builder.CreateAdd(isOdd, builder.getInt32(0x7FFF)));
  llvm::Value *quietNan = builder.CreateOr(bits, 0x400000);
  bits = builder.CreateSelect(builder.CreateFCmpUNO(x, x), quietNan,
                              toNearestEven);
  bits =
      builder.CreateTrunc(builder.CreateLShr(bits, 16), builder.getInt16Ty());
  builder.CreateRet(builder.CreateBitCast(bits, builder.getBFloatTy()));
}

namespace {
/// LLVM prints a remark for each loop that it cannot vectorize as we ask.
struct QuietOptimizer : llvm::DiagnosticHandler {
  bool handleDiagnostics(const llvm::DiagnosticInfo &diagnostic) override {
    return isa<llvm::DiagnosticInfoOptimizationBase>(diagnostic);
  }
};
} // namespace

static FailureOr<SmallString<0>>
compile(ModuleOp source, const llvm::Triple &triple, StringRef processor,
        StringRef features, bool optimizes = true) {
  graph::initializeTargets();
  std::string problem;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!target)
    return emitError(source.getLoc(), problem);
  std::unique_ptr<llvm::TargetMachine> machine(target->createTargetMachine(
      triple, processor, features, {}, llvm::Reloc::PIC_, std::nullopt,
      optimizes ? llvm::CodeGenOptLevel::Default
                : llvm::CodeGenOptLevel::None));

  llvm::LLVMContext context;
  context.setDiagnosticHandler(std::make_unique<QuietOptimizer>());
  std::unique_ptr<llvm::Module> module =
      translateModuleToLLVMIR(source, context);
  if (!module)
    return failure();
  module->setTargetTriple(triple);
  module->setDataLayout(machine->createDataLayout());
  bool isPtx = triple.isNVPTX();
  if (isPtx && failed(linkLibdevice(*module, source.getLoc())))
    return failure();
  // LLVM's default on Intel's processors is half a register, to spare the clock
  // speed that the matrix products around a kernel give up anyway.
  if (triple.isX86())
    for (llvm::Function &function : *module)
      if (!function.isDeclaration())
        function.addFnAttr("prefer-vector-width", "512");
  if (optimizes)
    optimize(*module, *machine);
  if (triple.isX86())
    defineRoundingToBf16(*module);

  SmallString<0> code;
  llvm::raw_svector_ostream stream(code);
  llvm::legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, stream, nullptr,
                                   isPtx ? llvm::CodeGenFileType::AssemblyFile
                                         : llvm::CodeGenFileType::ObjectFile))
    return emitError(source.getLoc(), "LLVM cannot emit code for ")
           << triple.str();
  passes.run(*module);
  return code;
}

FailureOr<SmallString<0>> graph::compileForHost(ModuleOp module,
                                                HostCode kind) {
  llvm::Triple triple(llvm::sys::getProcessTriple());
  if (kind == HostCode::Portable)
    return compile(module, triple, "generic", "");
  llvm::SubtargetFeatures features;
  for (const auto &feature : llvm::sys::getHostCPUFeatures())
    features.AddFeature(feature.getKey(), feature.getValue());
  return compile(module, triple, llvm::sys::getHostCPUName(),
                 features.getString(), kind != HostCode::Unoptimized);
}

/// The driver compiles PTX for its own GPU, so the architecture only limits the
/// instructions. sm_75 is the oldest in CUDA 13, and bf16 came with sm_80.
FailureOr<SmallString<0>> graph::compileToPtx(ModuleOp module) {
  auto findBf16 = [](Operation *op) {
    return llvm::any_of(op->getResultTypes(), llvm::IsaPred<BFloat16Type>)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return compile(module, llvm::Triple("nvptx64-nvidia-cuda"),
                 module.walk(findBf16).wasInterrupted() ? "sm_80" : "sm_75",
                 "+ptx71");
}
