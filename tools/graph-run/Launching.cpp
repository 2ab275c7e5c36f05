// Compiles and runs a module as the options say.

#include "Launching.h"

#include "RankRunner.h"
#include "Safetensors.h"
#include "SeededInputs.h"
#include "Tracer.h"
#include "graph_runtime_gpu.h"
#include "graph_runtime_memory.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::graph;

template <typename Types>
static double sumBytes(const Types &types) {
  double bytes = 0;
  for (const auto &type : types)
    bytes += static_cast<double>(HostType(type).getBytes().value_or(INT64_MAX));
  return bytes;
}

/// Refuses a run whose static sizes alone exceed the memory, before any of that
/// is filled.
static LogicalResult checkRoom(double tensorBytes,
                               ArrayRef<GraphProgram *> programs, Target target,
                               const Options &options) {
  double bytes = tensorBytes;
  if (target != Target::Cuda)
    for (const GraphProgram *program : programs)
      bytes += static_cast<double>(graphProgramArenaBytes(program));
  auto limit = static_cast<double>(graphHostMemoryLimit());
  if (bytes <= limit)
    return success();
  return fail(llvm::formatv(
      "'{0}': its inputs, results and arena take {1:f1} GiB, which is past the "
      "limit of {2:f1} GiB that this machine's memory sets",
      options.file.getValue(), bytes / 0x1p30, limit / 0x1p30));
}

static LogicalResult provideInputs(ArrayRef<HostType> types,
                                   std::optional<HostTensors> &inputs,
                                   const Options &options) {
  if (inputs)
    return success();
  llvm::Expected<HostTensors> weights =
      options.weights.empty()
          ? HostTensors()
          : readSafetensors(options.weights, types, /*onlyLeading=*/true);
  if (!weights)
    return fail(weights.takeError());
  types = types.drop_front(weights->size());
  llvm::Expected<HostTensors> tensors =
      options.inputs.empty()
          ? drawInputs(types, options.seed, options.dynamicSize)
          : readSafetensors(options.inputs, types);
  if (!tensors)
    return fail(tensors.takeError());
  inputs = std::move(*weights);
  llvm::move(*tensors, std::back_inserter(*inputs));
  return success();
}

static std::optional<LoadedProgram> loadOnRanks(ModuleOp module, Target target,
                                                const Options &options,
                                                Tracer *tracer) {
  CompileOptions compile = options.compileFor(target);
  auto instrument = [&](ModuleOp lowered) { tracer->instrument(lowered); };
  if (tracer)
    compile.instrument = instrument;
  if (auto launcher = Launcher::compile(tracer ? tracer->getModule() : module,
                                        compile, options.launch()))
    return LoadedProgram{nullptr, std::move(launcher)};
  return std::nullopt;
}

std::optional<LoadedProgram> LoadedProgram::load(ModuleOp module, Target target,
                                                 const Options &options) {
  FailureOr<int64_t> ranks = Launcher::countRanks(module, options.launch());
  if (failed(ranks))
    return std::nullopt;
  if (*ranks > 1 || options.perRank || options.traffic)
    return loadOnRanks(module, target, options, /*tracer=*/nullptr);
  if (auto executable = Executable::compile(module, options.compileFor(target)))
    return LoadedProgram{std::move(executable), nullptr};
  return std::nullopt;
}

llvm::Expected<Run> LoadedProgram::run(ArrayRef<HostTensor> inputs,
                                       uint64_t seed, unsigned warmRuns) const {
  return launcher ? runRanks(*launcher, inputs, seed, warmRuns)
                  : runProgram(*executable, inputs, seed, warmRuns);
}

static FailureOr<Run> runOnInputs(const std::optional<LoadedProgram> &loaded,
                                  Target target,
                                  std::optional<HostTensors> &inputs,
                                  unsigned warmRuns, const Options &options) {
  if (!loaded)
    return failure();
  const auto &[executable, launcher] = *loaded;
  SmallVector<HostType> types =
      launcher ? getInputTypes(*launcher) : getInputTypes(*executable);
  std::vector<GraphProgram *> programs =
      launcher ? launcher->getPrograms()
               : std::vector{executable->getProgram()};
  for (GraphProgram *program : programs)
    graphProgramAllowTf32(
        program, llvm::is_contained(options.tf32, Tf32Use::Products),
        llvm::is_contained(options.tf32, Tf32Use::Convolutions));
  // Each rank has its own blocks of the whole results too.
  double bytes =
      sumBytes(types) + (launcher ? sumBytes(launcher->getOutputTypes()) : 0);
  for (const GraphProgram *program : programs)
    bytes += sumBytes(getOutputTypes(program));
  if (failed(checkRoom(bytes, programs, target, options)) ||
      failed(provideInputs(types, inputs, options)))
    return failure();
  llvm::Expected<Run> run = loaded->run(*inputs, options.seed, warmRuns);
  if (!run)
    return fail(llvm::createFileError(options.file, run.takeError()));
  if (options.traffic)
    printTraffic(options.console(), launcher->getTraffic());
  return std::move(*run);
}

FailureOr<Run> graph::launchRanks(ModuleOp module, Target target,
                                  std::optional<HostTensors> &inputs,
                                  const Options &options, Tracer *tracer) {
  // A first run would show mostly the libraries' set-up.
  unsigned warmRuns = std::max<unsigned>(options.repeat, tracer ? 1 : 0);
  return runOnInputs(loadOnRanks(module, target, options, tracer), target,
                     inputs, warmRuns, options);
}

FailureOr<Run> graph::compileAndRun(ModuleOp module, Target target,
                                    std::optional<HostTensors> &inputs,
                                    const Options &options) {
  return runOnInputs(LoadedProgram::load(module, target, options), target,
                     inputs, options.repeat, options);
}
