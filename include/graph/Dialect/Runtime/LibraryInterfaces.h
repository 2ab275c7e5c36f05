// How an op tells which routine of the runtime computes it.

#ifndef GRAPH_DIALECT_RUNTIME_LIBRARYINTERFACES_H
#define GRAPH_DIALECT_RUNTIME_LIBRARYINTERFACES_H

#include "graph/Dialect/Runtime/RuntimeAttrs.h"
#include "graph/Support/Target.h"

#include "graph/Dialect/Runtime/LibraryInterfaces.h.inc"

namespace mlir::graph::rt {

/// The routine that runs the whole op on the target, if there is one.
inline std::optional<Routine> chooseRoutine(Operation *op, Target target) {
  auto library = dyn_cast_or_null<LibraryOpInterface>(op);
  return library ? library.chooseRoutine(target) : std::nullopt;
}

} // namespace mlir::graph::rt

#endif // GRAPH_DIALECT_RUNTIME_LIBRARYINTERFACES_H
