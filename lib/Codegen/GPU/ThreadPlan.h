// Decides how a kernel's iterations are dealt to the threads of a GPU.

#ifndef GRAPH_LIB_CODEGEN_GPU_THREADPLAN_H
#define GRAPH_LIB_CODEGEN_GPU_THREADPLAN_H

#include "graph/Codegen/Kernels/LoopNest.h"

namespace mlir::graph {

constexpr int64_t warpSize = 32;
/// The most that one instruction loads or stores.
constexpr int64_t vectorBytes = 16;
/// Their partial results must fit a block's shared memory.
constexpr unsigned maxCombines = 8;

/// A task is one iteration of the parallel loops, or `width` of them if the
/// last loop is one. Its lanes are threads of one block, which share its
/// reduced iterations.
struct ThreadPlan {
  static ThreadPlan get(linalg::GenericOp kernel, const LoopNest &nest,
                        const Buffers &buffers);

  int64_t getTasksInBlock() const { return blockSize / lanes; }

  /// The iterations of the last loop that a thread does at once.
  int64_t width = 1;
  /// Whether the last loop may end with fewer, which are done one by one.
  bool hasTail = false;
  int64_t lanes = 1, blockSize = 256;
  /// If the last loop is reduced, neighbouring threads are lanes of one task.
  /// Otherwise they are neighbouring tasks. Either way they read neighbours.
  bool reducesRows = false;
  /// If not 0, a lane has at most so many steps, and keeps what they load in
  /// registers from one reduction to the next.
  int64_t unrolledSteps = 0;
  /// The steps of a loop whose loads are in flight together.
  int64_t stepsInFlight = 1;
  /// In a transpose, the loop that an input is contiguous along. A warp takes
  /// `crossTile` of its iterations, so that it reads whole sectors too.
  std::optional<unsigned> crossLoop;
  int64_t crossTile = 1;
  /// Whether 32 bits hold every position.
  bool isNarrow = false;
};

/// Whether a buffer starts at a multiple of `width` elements.
bool startsAligned(Value buffer, int64_t width);
/// Whether an operand's elements along the last loop make aligned vectors.
bool hasVectors(OpOperand &operand, const LoopNest &nest, int64_t width);

/// Into how many parts a reduction on tensors must be cut to fill a GPU.
int64_t countParts(linalg::GenericOp kernel);

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_GPU_THREADPLAN_H
