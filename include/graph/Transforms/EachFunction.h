// Rewrites functions in parallel, with remarks as if they had taken turns.

#ifndef GRAPH_TRANSFORMS_EACHFUNCTION_H
#define GRAPH_TRANSFORMS_EACHFUNCTION_H

#include "graph/Transforms/Remarks.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// The functions of `module` and of the modules in it.
SmallVector<FunctionOpInterface> listFunctions(ModuleOp module);

/// Calls `rewrite` on the context's threads. It may change only its function's
/// body, must not read another's, and reports through the remarks that it is
/// given. Those come out on the calling thread, in the order of `functions`.
void rewriteEach(
    ArrayRef<FunctionOpInterface> functions, StringRef pass,
    function_ref<void(FunctionOpInterface, const Remarks &)> rewrite);

/// The same for a rewrite of each function that has nothing to report.
inline void forEachFunction(ModuleOp module,
                            function_ref<void(Operation *)> rewrite) {
  rewriteEach(listFunctions(module), "",
              [&](FunctionOpInterface function, const Remarks &) {
                rewrite(function);
              });
}

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_EACHFUNCTION_H
