// The machines that a module can be lowered for.

#ifndef GRAPH_SUPPORT_TARGET_H
#define GRAPH_SUPPORT_TARGET_H

#include "mlir/Support/LLVM.h"

#include <optional>

namespace mlir::graph {

enum class Target { Cpu, Cuda, Reference };

/// Reads "cpu", "cuda" or "reference".
std::optional<Target> parseTarget(StringRef name);
StringRef getTargetName(Target target);

} // namespace mlir::graph

#endif // GRAPH_SUPPORT_TARGET_H
