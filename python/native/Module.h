// A module of IR with a context of its own, whose diagnostics become
// exceptions.

#ifndef GRAPH_PYTHON_NATIVE_MODULE_H
#define GRAPH_PYTHON_NATIVE_MODULE_H

#include "RemarkLog.h"
#include "graph/Dialect/Gradients.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/MLIRContext.h"
#include "mlir/IR/OwningOpRef.h"

#include <exception>
#include <mutex>
#include <stdexcept>

namespace mlir::graph::python {

/// The text as valid UTF-8, without trailing space.
std::string toMessage(StringRef report);

/// graph_opt.Error.
struct Error : std::runtime_error {
  explicit Error(StringRef report) : runtime_error(toMessage(report)) {}
};

/// Every method runs without the GIL, and may be called from any thread.
class Module {
public:
  explicit Module(StringRef text);

  /// In the format of a strategy file.
  std::string getStrategies();
  /// Errors give `origin` as the text's name.
  void setStrategies(StringRef json, StringRef origin);

  /// Those of `main`.
  GradientMarks getGradientMarks();
  /// An array<i64> that marks @main; empty if there is none.
  std::vector<int64_t> getListMark(const std::string &name);

  std::string print(bool locations);
  /// Returns the passes' warnings.
  std::string runPasses(StringRef pipeline);

  /// Those of the last `runPasses`, unless `compile` has run since.
  RemarkLog getRemarks();

  struct Notes {
    RemarkLog remarks;
    std::string warnings;
  };
  /// Hands what `pipeline` makes of the module, which stays as it is, to
  /// `backEnd`. Returns what both had to say.
  Notes compile(StringRef pipeline, CompileCache &cache,
                function_ref<LogicalResult(ModuleOp)> backEnd);

private:
  /// Adds the diagnostics of `action` to `report`, and throws that if it fails.
  void check(function_ref<LogicalResult()> action);

  /// Works on a copy, since a pass that fails may leave anything behind.
  OwningOpRef<ModuleOp> transformed(StringRef pipeline);

  std::mutex mutex;
  /// The diagnostics and remarks of the action at hand.
  std::string report;
  RemarkLog remarks;
  /// Ctrl-C, if it came while a pass was in Python.
  std::exception_ptr interruption;
  MLIRContext context{MLIRContext::Threading::DISABLED};
  OwningOpRef<ModuleOp> module;
};

} // namespace mlir::graph::python

#endif // GRAPH_PYTHON_NATIVE_MODULE_H
