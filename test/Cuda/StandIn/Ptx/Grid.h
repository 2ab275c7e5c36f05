// Runs one launch of a kernel.

#ifndef GRAPH_TEST_CUDA_STANDIN_PTX_GRID_H
#define GRAPH_TEST_CUDA_STANDIN_PTX_GRID_H

#include "Module.h"

namespace standin::ptx {

class Traffic;

struct Launch {
  const Module &module;
  const Kernel &kernel;
  unsigned gridSize, blockSize;
  /// Laid out as `kernel.arguments` says.
  std::vector<char> argumentBytes;
};

/// Runs the blocks, and each one's warps between barriers, first to last or in
/// reverse. `traffic` may be null.
void runGrid(const Launch &launch, bool isReversed, Traffic *traffic);

} // namespace standin::ptx

#endif // GRAPH_TEST_CUDA_STANDIN_PTX_GRID_H
