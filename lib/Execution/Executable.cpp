// Compiles a module to machine code, in memory or as a shared library.

#include "graph/Execution/Executable.h"

#include "MemoryLimit.h"
#include "graph/Codegen/LLVM/MachineCode.h"
#include "graph/Codegen/LLVM/Passes.h"
#include "graph/Execution/CompileCache.h"
#include "graph/Execution/Launcher.h"
#include "graph/Pipelines/Passes.h"
#include "graph/Support/Output.h"
#include "graph/Support/Tool.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::graph;
namespace fs = llvm::sys::fs;

static bool isSmallBuffer(Type type) {
  constexpr double maxElements = 4096, assumedDynamicSize = 16;
  auto buffer = dyn_cast<MemRefType>(type);
  double elements = 1;
  for (int64_t size : buffer ? buffer.getShape() : ArrayRef<int64_t>())
    elements *= ShapedType::isDynamic(size) ? assumedDynamicSize
                                            : static_cast<double>(size);
  return elements <= maxElements;
}

static HostCode chooseHostCode(ModuleOp lowered,
                               const CompileOptions &options) {
  // A CUDA program's host code only queues work, often on another machine.
  if (options.target == Target::Cuda)
    return HostCode::Portable;
  // Optimizing a small reference program takes far longer than running it.
  bool isSmall = options.target == Target::Reference;
  lowered.walk([&](Operation *op) {
    isSmall = isSmall && llvm::all_of(op->getOperandTypes(), isSmallBuffer);
  });
  return isSmall ? HostCode::Unoptimized : HostCode::Native;
}

/// The runtimes lie beside the one that this library links.
static std::string getRuntimeFolder() {
  Dl_info info;
  dladdr(reinterpret_cast<void *>(&graphProgramCreate), &info);
  SmallString<128> folder(llvm::sys::path::parent_path(info.dli_fname));
  std::ignore = fs::make_absolute(folder);
  return std::string(folder);
}

static std::string getRuntimePath(Target target) {
  std::string suffix =
      target == Target::Reference ? "" : "_" + getTargetName(target).str();
  return getRuntimeFolder() + "/libgraph_runtime" + suffix + ".so";
}

/// There is a `meter` if there is a memory limit.
static FailureOr<SmallString<0>> lowerToObject(ModuleOp source,
                                               const CompileOptions &options,
                                               PeakMeter *meter) {
  OwningOpRef<ModuleOp> module = source.clone();
  auto entry = module->lookupSymbol<FunctionOpInterface>(options.entry);
  if (!entry || entry.isExternal())
    return emitError(source.getLoc(), "the module defines no function @")
           << options.entry;
  // Functions that the entry never reaches need not be lowerable.
  for (auto function : module->getOps<FunctionOpInterface>())
    function == entry ? function.setPublic() : function.setPrivate();

  PassManager pruning(source.getContext()), passes(source.getContext());
  pruning.addPass(createSymbolDCEPass());
  if (failed(pruning.run(*module)))
    return failure();
  buildLoweringPipeline(passes, options.target, /*plansBuffers=*/true,
                        /*reservesPlanned=*/meter != nullptr);
  skipVerifierBetweenStages(passes);
  auto lower = [&](ModuleOp copy) { return passes.run(copy); };
  if (meter)
    module = lowerWithinLimit(*module, options, *meter, lower);
  if (meter ? !module : failed(lower(*module)))
    return failure();
  HostCode kind = chooseHostCode(*module, options);
  if (options.instrument)
    options.instrument(*module);
  PassManager codegen(source.getContext());
  codegen.addPass(createLowerToLLVM({options.entry}));
  if (failed(codegen.run(*module)))
    return failure();
  return compileForHost(*module, kind);
}

static FailureOr<SmallString<0>>
compileToObject(ModuleOp module, const CompileOptions &options) {
  // A new option stops this from compiling until it is part of the key.
  const auto &[target, entry, cache, instrument, memoryLimit] = options;
  std::string key = (getTargetName(target) + " @" + entry).str();
  std::unique_ptr<PeakMeter> meter;
  if (memoryLimit) {
    meter = PeakMeter::open(target, getRuntimePath(target), module.getLoc());
    if (!meter)
      return failure();
    key += " within " + std::to_string(*memoryLimit) + " as " +
           std::to_string(meter->getConfiguration());
  }
  auto lower = [&] { return lowerToObject(module, options, meter.get()); };
  if (!cache || instrument)
    return lower();
  return cache->getOrCompile(module, key, lower);
}

static LogicalResult checkRuntime(Target target, Location loc) {
  if (fs::exists(getRuntimePath(target)))
    return success();
  return emitError(loc) << "this build has no " << getTargetName(target)
                        << " runtime: " << getRuntimePath(target)
                        << " is missing";
}

static llvm::Expected<const GraphImage *>
loadImage(llvm::orc::LLJIT &jit, StringRef object, Target target) {
  // Never unloaded: the libraries that a runtime brings keep threads.
  std::string path = getRuntimePath(target);
  void *runtime = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (!runtime)
    return llvm::createStringError(dlerror());
  jit.getMainJITDylib().addGenerator(
      std::make_unique<llvm::orc::DynamicLibrarySearchGenerator>(
          llvm::sys::DynamicLibrary(runtime),
          jit.getDataLayout().getGlobalPrefix()));
  if (llvm::Error error =
          jit.addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(object)))
    return error;
  auto getImage = jit.lookup("graphImage");
  if (!getImage)
    return getImage.takeError();
  return getImage->toPtr<const GraphImage *()>()();
}

std::unique_ptr<Executable> Executable::load(ModuleOp module,
                                             const CompileOptions &options) {
  auto fail = [&](const Twine &message) {
    emitError(module.getLoc(), message);
    return nullptr;
  };
  if (failed(checkRuntime(options.target, module.getLoc())))
    return nullptr;
  FailureOr<SmallString<0>> object = compileToObject(module, options);
  if (failed(object))
    return nullptr;

  initializeTargets();
  auto jit = llvm::orc::LLJITBuilder()
                 .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
                 .create();
  if (!jit)
    return fail(llvm::toString(jit.takeError()));
  llvm::Expected<const GraphImage *> image =
      loadImage(**jit, *object, options.target);
  if (!image)
    return fail(llvm::toString(image.takeError()));

  std::unique_ptr<Executable> executable(new Executable);
  executable->jit = std::move(*jit);
  executable->image = *image;
  return executable;
}

std::unique_ptr<Executable>
Executable::compile(ModuleOp module, const CompileOptions &options,
                    GraphCommunicator *communicator) {
  int64_t ranks = communicator ? graphCommunicatorSize(communicator) : 1;
  if (failed(Launcher::countRanks(module, {.ranks = ranks})))
    return nullptr;
  std::unique_ptr<Executable> executable = load(module, options);
  if (!executable)
    return nullptr;
  executable->program = graphProgramCreateRank(executable->image, communicator);
  if (executable->program)
    return executable;
  emitError(module.getLoc(), graphLastError());
  return nullptr;
}

Executable::~Executable() {
  if (program)
    graphProgramDestroy(program);
}

/// Links through the system's C compiler, which knows where libm is.
static llvm::Error link(StringRef object, Target target, StringRef path) {
  llvm::ErrorOr<std::string> linker = llvm::sys::findProgramByName("cc");
  if (!linker)
    return llvm::createStringError(
        "linking needs a C compiler named cc on the PATH");
  SmallString<128> objectPath, libraryPath;
  if (std::error_code code = fs::createTemporaryFile("graph", "o", objectPath))
    return llvm::errorCodeToError(code);
  ScratchFile removeObject(objectPath);
  if (std::error_code code =
          fs::createTemporaryFile("graph", "so", libraryPath))
    return llvm::errorCodeToError(code);
  ScratchFile removeLibrary(libraryPath);
  auto writeBytes = [](StringRef to, StringRef bytes) {
    return writeOutput(to, [&](raw_ostream &stream) {
      stream << bytes;
      return llvm::Error::success();
    });
  };
  if (llvm::Error error = writeBytes(objectPath, object))
    return error;

  std::string runtime = getRuntimePath(target),
              core = getRuntimePath(Target::Reference);
  std::string searchPath = "-rpath=$ORIGIN:" + getRuntimeFolder();
  if (llvm::sys::ExecuteAndWait(
          *linker, {*linker, "-shared", "-o", libraryPath, objectPath, runtime,
                    core, "-lm", "-Wl,--no-undefined", "-Xlinker", searchPath}))
    return llvm::createStringError("the linker failed");
  auto library = llvm::MemoryBuffer::getFile(libraryPath);
  if (!library)
    return llvm::errorCodeToError(library.getError());
  return writeBytes(path, (*library)->getBuffer());
}

LogicalResult graph::emitLibrary(ModuleOp module, const CompileOptions &options,
                                 StringRef path) {
  if (failed(checkRuntime(options.target, module.getLoc())))
    return failure();
  FailureOr<SmallString<0>> object = compileToObject(module, options);
  if (failed(object))
    return failure();
  if (llvm::Error error = link(*object, options.target, path))
    return emitError(module.getLoc(), "cannot write the library: ")
           << llvm::toString(std::move(error));
  return success();
}
