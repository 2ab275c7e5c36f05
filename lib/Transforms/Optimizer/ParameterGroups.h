// Reads the groups of --attach-optimizer.

#ifndef GRAPH_LIB_TRANSFORMS_OPTIMIZER_PARAMETERGROUPS_H
#define GRAPH_LIB_TRANSFORMS_OPTIMIZER_PARAMETERGROUPS_H

#include "mlir/IR/Location.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::graph {

enum class UpdateRule { Sgd, Momentum, Adam, Keep };

struct ParameterGroup {
  UpdateRule rule;
  /// They point into the option's text.
  SmallVector<StringRef> flags;
  /// Numbers of arguments.
  SmallVector<unsigned> parameters;
};

/// `trained` has the arguments that have a gradient.
FailureOr<SmallVector<ParameterGroup>>
readParameterGroups(ArrayRef<std::string> texts,
                    const SetVector<unsigned> &trained, Location loc);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_OPTIMIZER_PARAMETERGROUPS_H
