// Compiles and runs a module as the options say.

#ifndef GRAPH_RUN_LAUNCHING_H
#define GRAPH_RUN_LAUNCHING_H

#include "Options.h"
#include "Runner.h"

namespace mlir::graph {

class Tracer;

/// A compiled module, on as many ranks as it and the options ask for.
struct LoadedProgram {
  /// Failures are diagnostics.
  static std::optional<LoadedProgram> load(ModuleOp module, Target target,
                                           const Options &options);

  llvm::Expected<Run> run(ArrayRef<HostTensor> inputs, uint64_t seed,
                          unsigned warmRuns = 0) const;

  /// It has one of these.
  std::unique_ptr<Executable> executable;
  std::unique_ptr<Launcher> launcher;
};

/// Both read or draw `inputs`, unless an earlier run has.
FailureOr<Run> compileAndRun(ModuleOp module, Target target,
                             std::optional<HostTensors> &inputs,
                             const Options &options);
/// With a tracer, its copy of the module runs.
FailureOr<Run> launchRanks(ModuleOp module, Target target,
                           std::optional<HostTensors> &inputs,
                           const Options &options, Tracer *tracer = nullptr);

} // namespace mlir::graph

#endif // GRAPH_RUN_LAUNCHING_H
