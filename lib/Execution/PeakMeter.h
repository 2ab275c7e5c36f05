// Tells the peak bytes of a lowered module without running it.

#ifndef GRAPH_LIB_EXECUTION_PEAKMETER_H
#define GRAPH_LIB_EXECUTION_PEAKMETER_H

#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "graph_runtime.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::graph {

/// Only a device knows the scratch space of its routines, so this opens one.
class PeakMeter {
public:
  /// `runtime` is the target's library. Failures are diagnostics at `loc`.
  static std::unique_ptr<PeakMeter> open(Target target, StringRef runtime,
                                         Location loc);
  PeakMeter(const PeakMeter &) = delete;
  PeakMeter &operator=(const PeakMeter &) = delete;
  ~PeakMeter();

  struct Peak {
    /// A bound on graphProgramPeakBytes, up to the planned sizes.
    int64_t bytes;
    /// An op for which that rests on a guess, or null.
    Operation *guessed;
  };
  Peak measure(ModuleOp lowered, StringRef entry);

  /// Figures hold only while this stays, as the count of threads does.
  int64_t getConfiguration() const;

private:
  explicit PeakMeter(Target target) : target(target) {}
  int64_t getScratchBytes(rt::CallOp call, FunctionType types);

  Target target;
  GraphImage image{};
  GraphProgram *program = nullptr;
  llvm::StringMap<int64_t> scratchByDescriptor;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_EXECUTION_PEAKMETER_H
