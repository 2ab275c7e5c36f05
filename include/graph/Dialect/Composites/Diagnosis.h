// Turns the errors of an attempt into the reason for a remark.

#ifndef GRAPH_DIALECT_COMPOSITES_DIAGNOSIS_H
#define GRAPH_DIALECT_COMPOSITES_DIAGNOSIS_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Threading.h"

namespace mlir::graph {

/// While it lives, this thread's diagnostics are kept from the user, and the
/// first one's text goes to `reason`.
class Diagnosis : public ScopedDiagnosticHandler {
public:
  Diagnosis(MLIRContext *context, std::string &reason)
      : ScopedDiagnosticHandler(context) {
    reason.clear();
    setHandler([&reason, thread = llvm::get_threadid()](Diagnostic &error) {
      if (llvm::get_threadid() != thread)
        return failure();
      if (reason.empty())
        reason = error.str();
      return success();
    });
  }
};

} // namespace mlir::graph

#endif // GRAPH_DIALECT_COMPOSITES_DIAGNOSIS_H
