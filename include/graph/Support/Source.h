// Reads a user's .mlir file.

#ifndef GRAPH_SUPPORT_SOURCE_H
#define GRAPH_SUPPORT_SOURCE_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/MemoryBuffer.h"

#include <optional>

namespace mlir::graph {

/// MLIR's parser and printer recurse, and overflow the stack on very deep
/// nesting. Returns a located message if brackets, aliases or an expression are
/// past their limits, and otherwise nothing.
std::optional<std::string> findDeepNesting(llvm::MemoryBufferRef source);

/// Opens `path` ("-" for standard input) for MLIR's parser, without the
/// byte-order mark that some editors write. Returns null and sets `error` on
/// failure.
std::unique_ptr<llvm::MemoryBuffer> readSource(StringRef path,
                                               std::string *error);

/// Starts an error about a file that accompanies the program, such as a machine
/// file, and not about the program.
inline InFlightDiagnostic emitFileError(MLIRContext *context, StringRef path) {
  return emitError(FileLineColLoc::get(context, path, 0, 0));
}

} // namespace mlir::graph

#endif // GRAPH_SUPPORT_SOURCE_H
