// Decides where and how long each allocated buffer lives.

#ifndef GRAPH_LIB_CODEGEN_BUFFERS_FRAMES_H
#define GRAPH_LIB_CODEGEN_BUFFERS_FRAMES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// With `useFrames`, a function's static allocations become views of one frame.
/// The caller passes it as a last argument, out of its own frame; a recursive
/// function allocates its frame when it runs. Every other buffer is freed after
/// its last use, unless that use hands it over. A remark of `passName` compares
/// each frame with the most bytes that are alive at once in it. Rooms.h
/// explains `reservesRooms`.
void planBuffers(ModuleOp module, bool useFrames, bool reservesRooms,
                 StringRef passName);

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_BUFFERS_FRAMES_H
