// The results that a program's caller may give their arguments' memory.

#ifndef GRAPH_ANALYSIS_INPLACERESULTS_H
#define GRAPH_ANALYSIS_INPLACERESULTS_H

#include "graph/Analysis/BufferLiveness.h"
#include "graph/Dialect/Gradients.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::graph {

/// The argument for each such result's number.
using InPlaceResults = llvm::MapVector<unsigned, BlockArgument>;

/// Those of a public function that are marked `graph.updates`, and have the
/// static type of their argument.
inline InPlaceResults listInPlaceResults(func::FuncOp function) {
  InPlaceResults found;
  if (!function.isPublic() || !function.getBody().hasOneBlock())
    return found;
  GradientMarks marked = GradientMarks::read(function);
  for (auto [number, type, argument] :
       llvm::enumerate(function.getResultTypes(), marked.updates))
    if (auto tensor = dyn_cast<RankedTensorType>(type);
        argument && tensor && tensor.hasStaticShape() &&
        function.getArgumentTypes()[*argument] == type)
      found[number] = function.getArgument(*argument);
  return found;
}

/// What a tensor is a view of, or itself.
inline Value skipViews(Value tensor) {
  while (Operation *op = tensor.getDefiningOp()) {
    Value viewed = getViewed(op);
    if (!viewed)
      break;
    tensor = viewed;
  }
  return tensor;
}

} // namespace mlir::graph

#endif // GRAPH_ANALYSIS_INPLACERESULTS_H
