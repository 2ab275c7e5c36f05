// Compiles a module to machine code, in memory or as a shared library.

#ifndef GRAPH_EXECUTION_EXECUTABLE_H
#define GRAPH_EXECUTION_EXECUTABLE_H

#include "graph/Support/Target.h"
#include "graph_runtime_ranks.h"
#include "mlir/IR/BuiltinOps.h"

#include <memory>
#include <string>

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace mlir::graph {

class CompileCache;

struct CompileOptions {
  Target target = Target::Cpu;
  std::string entry = "main";
  CompileCache *cache = nullptr;
  /// May add ops once the buffers are planned. Such code is never cached.
  function_ref<void(ModuleOp)> instrument = nullptr;
  /// The most that graphProgramPeakBytes may reach, up to the planned sizes.
  std::optional<int64_t> memoryLimit;
};

/// A module compiled into this process. Tuples in the entry's signature are
/// flattened. Failures are reported as diagnostics.
class Executable {
public:
  /// Lowers a copy of `module`, without optimizing it, and opens the device.
  /// With a communicator, which must outlive it, it is that rank's program.
  static std::unique_ptr<Executable>
  compile(ModuleOp module, const CompileOptions &options,
          GraphCommunicator *communicator = nullptr);
  /// As `compile`, but leaves it to the caller to make programs of the image.
  static std::unique_ptr<Executable> load(ModuleOp module,
                                          const CompileOptions &options);
  ~Executable();

  const GraphImage *getImage() const { return image; }

  /// Run it with graphProgramRun. It no longer needs the module's context.
  GraphProgram *getProgram() const { return program; }

private:
  Executable() = default;

  std::unique_ptr<llvm::orc::LLJIT> jit;
  const GraphImage *image = nullptr;
  GraphProgram *program = nullptr;
};

/// Writes a shared library that exports `graphImage` and needs only the
/// target's runtime. An earlier file at `path` survives a failure.
LogicalResult emitLibrary(ModuleOp module, const CompileOptions &options,
                          StringRef path);

} // namespace mlir::graph

#endif // GRAPH_EXECUTION_EXECUTABLE_H
