// The least work that an op of a lowered program stands for.

#ifndef GRAPH_RUN_WORK_H
#define GRAPH_RUN_WORK_H

#include "mlir/IR/Operation.h"

namespace mlir::graph {

struct LeastWork {
  /// Nothing if the op has a dynamic size.
  static std::optional<LeastWork> of(Operation *lowered);

  double flops = 0;
  /// The type of a product's factors.
  std::string element;
  /// The traffic that perfect fusion would leave.
  double bytes = 0;
};

/// As in "8x4xf32, 4x2xf32 -> 8x2xf32".
std::string describeTensors(Operation *lowered);

} // namespace mlir::graph

#endif // GRAPH_RUN_WORK_H
