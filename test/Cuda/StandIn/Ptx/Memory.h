// Checks each access of a launch, and finds the bytes that it means.

#ifndef GRAPH_TEST_CUDA_STANDIN_PTX_MEMORY_H
#define GRAPH_TEST_CUDA_STANDIN_PTX_MEMORY_H

#include "Grid.h"
#include "Races.h"

#include <unordered_map>

namespace standin::ptx {

/// One instruction's access, by some lanes of a warp.
struct Request {
  Space space;
  /// A power of two.
  unsigned bytes;
  bool reads, writes;
  Lanes lanes;
  const Bits *bases;
  Bits offset;

  bool isAtomic() const { return reads && writes; }
};

using Places = std::array<char *, warpLanes>;

class Memory {
public:
  Memory(const Launch &launch, Traffic *traffic);

  void startBlock(unsigned block);
  void passBarrier() { ++now.phase; }
  Places locate(const Request &request, Warp &warp);

private:
  char *locateGlobal(const Request &request, Bits address);
  char *locateInArray(const Request &request, Bits address, char *local);
  std::span<char> findRegion(Bits address);
  History *findGlobalHistory(Bits address);
  void noteAccess(const Request &request, History *history);

  const Launch &launch;
  Traffic *traffic;
  Accessor now;
  std::vector<char> argumentBytes, sharedBytes;
  std::vector<History> sharedHistory;

  /// The allocations that were met so far, and the latest of them.
  std::vector<std::span<char>> regions;
  std::span<char> region;
  std::unordered_map<Bits, std::vector<History>> globalHistory;
  Bits latestPage = 0;
  History *latestHistory = nullptr;
};

} // namespace standin::ptx

#endif // GRAPH_TEST_CUDA_STANDIN_PTX_MEMORY_H
