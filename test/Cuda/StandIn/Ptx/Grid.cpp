// Runs a launch block by block, and a block from barrier to barrier.

#include "Grid.h"

#include "Warp.h"

#include <deque>

using namespace standin::ptx;

namespace {
class GridRunner {
public:
  GridRunner(const Launch &launch, bool isReversed, Traffic *traffic)
      : launch(launch), isReversed(isReversed), memory(launch, traffic) {}

  unsigned getNth(unsigned index, unsigned count) const {
    return isReversed ? count - 1 - index : index;
  }
  void runBlock(unsigned block);

private:
  const Launch &launch;
  bool isReversed;
  Memory memory;
  std::deque<Warp> warps;
};
} // namespace

static std::string describeStop(const Instruction *barrier) {
  return barrier ? "waits at '" + std::string(barrier->text) + "'" : "exits";
}

void GridRunner::runBlock(unsigned block) {
  unsigned warpCount = (launch.blockSize + warpLanes - 1) / warpLanes;
  memory.startBlock(block);
  const Instruction *barrier = nullptr;
  for (bool starts = true; starts || barrier; starts = false) {
    for (unsigned index = 0; index < warpCount; ++index) {
      // Without a barrier, each warp takes over the registers of the last.
      unsigned slot = starts && !barrier ? 0 : index;
      if (slot == warps.size())
        warps.emplace_back(launch, memory);
      if (starts)
        warps[slot].start(block, getNth(index, warpCount) * warpLanes);
      const Instruction *stop = warps[slot].run();
      if (index && stop != barrier)
        fail("not all threads reach the same barrier: warp ",
             getNth(0, warpCount), " ", describeStop(barrier), ", and warp ",
             getNth(index, warpCount), " ", describeStop(stop));
      barrier = stop;
    }
    memory.passBarrier();
  }
}

void standin::ptx::runGrid(const Launch &launch, bool isReversed,
                           Traffic *traffic) {
  GridRunner runner(launch, isReversed, traffic);
  for (unsigned index = 0; index < launch.gridSize; ++index) {
    unsigned block = runner.getNth(index, launch.gridSize);
    try {
      runner.runBlock(block);
    } catch (const Fault &fault) {
      fail(fault.what(), ", in block ", block, " of kernel '",
           launch.kernel.name, "'");
    }
  }
}
