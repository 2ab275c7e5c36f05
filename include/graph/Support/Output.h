// Writes a user's output file whole or not at all.

#ifndef GRAPH_SUPPORT_OUTPUT_H
#define GRAPH_SUPPORT_OUTPUT_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

namespace mlir::graph {

/// Replaces the file at `path` ("-" for standard output) once `write` has
/// succeeded. Links are followed; devices and pipes are written directly.
llvm::Error writeOutput(StringRef path,
                        function_ref<llvm::Error(raw_ostream &)> write);

} // namespace mlir::graph

#endif // GRAPH_SUPPORT_OUTPUT_H
