// graph-run: runs a program, checks passes on it, or compiles it ahead of time.

#include "Check.h"
#include "Launching.h"
#include "Printing.h"
#include "RankRunner.h"
#include "Safetensors.h"
#include "Timing.h"

#include "graph/Conversion/StablehloToGraph/Passes.h"
#include "graph/Execution/CompileCache.h"
#include "graph/Pipelines/Passes.h"
#include "graph/Registration.h"
#include "graph/Support/Source.h"
#include "graph/Support/Tool.h"
#include "graph/Transforms/Inlining/Passes.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::graph;

/// Takes a list of passes, or a pipeline anchored on the module.
static LogicalResult runPipeline(const Options::Text &option, ModuleOp module) {
  StringRef pipeline = StringRef(option).trim();
  if (pipeline.starts_with("builtin.module(") && pipeline.ends_with(")"))
    pipeline = pipeline.split('(').second.drop_back();
  auto manager = PassManager::on<ModuleOp>(module.getContext(),
                                           PassManager::Nesting::Implicit);
  limitUpstreamInlining(manager);
  std::string problem;
  llvm::raw_string_ostream problemStream(problem);
  if (failed(parsePassPipeline(pipeline, manager, problemStream)))
    return fail("cannot parse --" + option.ArgStr + "=" + option + "\n" +
                StringRef(problem).rtrim());
  graph::skipVerifierBetweenStages(manager);
  return manager.run(module);
}

static FailureOr<Run> runAndPrint(ModuleOp module, const Options &options) {
  std::optional<HostTensors> inputs;
  FailureOr<Run> run =
      options.traces() ? runTraced(module, options)
                       : compileAndRun(module, options.target, inputs, options);
  if (failed(run))
    return failure();
  printResults(options.report(), run->results, options.print);
  if (options.repeat == 0)
    return run;
  printCost(options.report() << "time: ", *run);
  // A GPU's host only queues the work.
  if (run->ranks.size() > 1 && options.target != Target::Cuda)
    printExposed(options.report(), run->ranks);
  return run;
}

/// Leaves `module` as the checked passes made it, and returns its run.
static FailureOr<Run> runCheck(ModuleOp module, const Options &options) {
  Target firstTarget = options.checkTarget.getNumOccurrences()
                           ? options.checkTarget.getValue()
                           : options.target.getValue();
  // The passes go first, so that a mistake in them shows before a long run.
  OwningOpRef<ModuleOp> original = module.clone();
  if (failed(runPipeline(options.check, module)))
    return failure();

  std::optional<HostTensors> inputs;
  FailureOr<Run> before =
      compileAndRun(*original, firstTarget, inputs, options);
  if (failed(before))
    return failure();
  FailureOr<Run> after = compileAndRun(module, options.target, inputs, options);
  if (failed(after))
    return failure();
  if (options.print)
    printResults(options.report(), after->results, /*inFull=*/true);
  printCost(options.report() << "before: ", *before);
  printCost(options.report() << "after:  ", *after);
  if (failed(judge({*original, firstTarget, before->results},
                   {module, options.target, after->results}, *inputs, options)))
    return failure();
  return after;
}

static LogicalResult processModule(ModuleOp module, const Options &options) {
  auto importing = PassManager::on<ModuleOp>(module.getContext());
  importing.addPass(createImportStablehlo());
  if (holdsStablehlo(module) && failed(importing.run(module)))
    return failure();
  if (failed(runPipeline(options.passes, module)))
    return failure();
  if (options.simulate)
    return simulateAndPrint(module, options);
  FailureOr<Run> run = Run();
  if (options.checks())
    run = runCheck(module, options);
  else if (!options.onlyCompiles())
    run = runAndPrint(module, options);
  if (failed(run) || !options.leads())
    return run;

  if (!options.library.empty() &&
      failed(emitLibrary(module, options.compileFor(options.target),
                         options.library)))
    return failure();
  if (!options.outputs.empty())
    if (llvm::Error error = writeSafetensors(options.outputs, run->results))
      return fail(std::move(error));
  return success();
}

static LogicalResult processFile(const Options &options) {
  DialectRegistry registry;
  registerEverything(registry);
  MLIRContext context(registry);
  context.printOpOnDiagnostic(false);
  if (!options.file.getNumOccurrences())
    return measureWithoutProgram(context, options);

  std::string problem;
  std::unique_ptr<llvm::MemoryBuffer> source =
      readSource(options.file, &problem);
  if (!source)
    return fail(problem);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(source), SMLoc());
  SourceMgrDiagnosticHandler diagnostics(sources, &context);
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  return module ? processModule(*module, options) : failure();
}

int main(int argc, char **argv) {
  Tool tool("graph-run", argc, argv);
  Options options;
  cl::HideUnrelatedOptions(options.category);
  cl::ParseCommandLineOptions(
      argc, argv,
      "Runs a program of the graph dialect. FILE is MLIR text or bytecode, or "
      "- for standard input.\n");
  if (graphIsUnderMpi()) {
    options.process.reset(graphCommunicatorCreateMpi());
    if (!options.process)
      return failed(fail(graphLastError()));
  }
  llvm::Expected<CompileCache> cache =
      CompileCache::open(options.cachePlace, [](const std::string &warning) {
        llvm::WithColor::warning(llvm::errs(), "graph-run") << warning << "\n";
      });
  if (!cache)
    return failed(fail(cache.takeError()));
  options.cache = &*cache;
  return failed(validate(options)) || failed(processFile(options));
}
