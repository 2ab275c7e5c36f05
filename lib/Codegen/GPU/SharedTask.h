// Generates a task whose reductions several lanes share.

#ifndef GRAPH_LIB_CODEGEN_GPU_SHAREDTASK_H
#define GRAPH_LIB_CODEGEN_GPU_SHAREDTASK_H

#include "VectorBody.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"

namespace mlir::graph {

struct ThreadPlace {
  Scalar taskInBlock, lane, hasTask;
};

/// For a kernel with `graph_rt.combine`. `task` has the parallel loops'
/// indices.
void emitSharedTask(KernelFrame &frame, const ThreadPlace &place,
                    VectorBody &task);

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_GPU_SHAREDTASK_H
