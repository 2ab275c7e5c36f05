// Sorts the body of a kernel by the reductions that its values wait for.

#ifndef GRAPH_LIB_CODEGEN_GPU_STAGES_H
#define GRAPH_LIB_CODEGEN_GPU_STAGES_H

#include "graph/Codegen/Kernels/LoopNest.h"

namespace mlir::graph {

/// Stage k can run once k rounds of `graph_rt.combine` are done.
class Stages {
public:
  Stages(linalg::GenericOp kernel, const LoopNest &nest);

  struct Place {
    unsigned stage = 0;
    /// Whether it differs between the reduced iterations.
    bool varies = false;
  };

  Place get(Operation *op) const { return places.at(op); }
  bool varies(OpOperand &operand) const;
  /// The stages up to this one go through the reduced iterations.
  unsigned lastLooping = 0;

private:
  const LoopNest &nest;
  DenseMap<Operation *, Place> places;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_GPU_STAGES_H
