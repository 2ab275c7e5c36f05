// Writes a user's output file whole or not at all.

#ifndef GRAPH_SUPPORT_OUTPUT_H
#define GRAPH_SUPPORT_OUTPUT_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/JSON.h"

namespace mlir::graph {

/// Replaces the file at `path` ("-" for standard output) once `write` has
/// succeeded. Links are followed; devices and pipes are written directly.
llvm::Error writeOutput(StringRef path,
                        function_ref<llvm::Error(raw_ostream &)> write);

/// For JSON: bytes that are not UTF-8 become the replacement character.
inline std::string toUtf8(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

} // namespace mlir::graph

#endif // GRAPH_SUPPORT_OUTPUT_H
