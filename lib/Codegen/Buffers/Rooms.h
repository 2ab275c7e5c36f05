// Sets parts of the frames aside for the buffers of dynamic size.

#ifndef GRAPH_LIB_CODEGEN_BUFFERS_ROOMS_H
#define GRAPH_LIB_CODEGEN_BUFFERS_ROOMS_H

#include "graph/Analysis/BufferLiveness.h"
#include "graph/Codegen/Buffers/PlannedRun.h"

namespace mlir::graph {

/// The op that takes the buffer over at its last use, so that its block must
/// not free it: a terminator or a loop. Null if there is none.
Operation *findNextOwner(Value buffer, const Liveness &liveness);

/// A room is a static allocation of a buffer's planned bytes, so it shares
/// memory with all others, and up to the planned sizes a run needs no more than
/// its frame. The room of a buffer that a function returns is its caller's. A
/// buffer that passes through a branch, a loop or a recursion gets none.
class Rooms {
public:
  explicit Rooms(ModuleOp module) : run(module) {}

  /// Callees must come before their `calls`.
  void reserve(func::FuncOp function, ArrayRef<CallOpInterface> calls,
               bool isRecursive);
  /// The buffer that lies in a static allocation, or else that itself.
  Value takeTenant(Value allocation);

private:
  Value createRoom(Operation *user, int64_t bytes, Value tenant);
  void moveToCallers(Value tenant, func::FuncOp function, unsigned result,
                     ArrayRef<CallOpInterface> calls);
  void replaceRoom(Value tenant, Value other);

  PlannedRun run;
  /// Each allocation's buffer, and each buffer's room as a `memref<?xi8>`.
  DenseMap<Value, Value> tenants, rooms;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_BUFFERS_ROOMS_H
