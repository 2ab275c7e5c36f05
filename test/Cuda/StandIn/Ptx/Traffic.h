// Counts the global memory that a launch moves, against the least possible.

#ifndef GRAPH_TEST_CUDA_STANDIN_PTX_TRAFFIC_H
#define GRAPH_TEST_CUDA_STANDIN_PTX_TRAFFIC_H

#include "Memory.h"

namespace standin::ptx {

/// Each load or store of a warp moves every 32-byte sector that it touches,
/// with no cache, so that strides and second passes both show. The exception is
/// a broadcast operand: one that is only read, has at most 64 KiB, and is at
/// most a quarter of the largest. Each of its sectors counts once.
class Traffic {
public:
  struct Totals {
    size_t touched = 0;
    /// The distinct bytes that were read, and those that were written.
    size_t least = 0;
  };

  explicit Traffic(const Launch &launch);

  void note(const Places &places, Lanes lanes, unsigned bytes, bool writes);
  Totals getTotals() const;

private:
  /// Buffers share allocations, so an operand reaches from one of the launch's
  /// arguments to the next.
  struct Operand {
    size_t touchedSectors = 0;
    /// By sector, a bit for each byte that was read, and one for each written.
    std::unordered_map<Bits, Bits> usedBytes;
  };

  std::map<Bits, Operand, std::greater<>> operands;
};

} // namespace standin::ptx

#endif // GRAPH_TEST_CUDA_STANDIN_PTX_TRAFFIC_H
