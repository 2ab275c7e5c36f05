// What the vectors of all instruction sets have in common.

#ifndef GRAPH_RUNTIME_CPU_SIMD_LANES_H
#define GRAPH_RUNTIME_CPU_SIMD_LANES_H

#include <algorithm>
#include <cstdint>

// GRAPH_SIMD goes function by function: a flag for the whole file would also
// reach the inline functions that it shares with code for other processors.
#define GRAPH_SIMD_INLINE GRAPH_SIMD __attribute__((always_inline))
#define GRAPH_UNROLL _Pragma("GCC unroll 36")

namespace graph::runtime {

constexpr int64_t lanes = 16;
/// A bit for each lane. A masked load gives zero in the other lanes, whose
/// memory need not exist.
using Mask = uint16_t;
constexpr Mask allLanes = 0xFFFF;

/// The first `count` lanes, or all.
inline Mask getMask(int64_t count) {
  return static_cast<Mask>((1 << std::clamp<int64_t>(count, 0, lanes)) - 1);
}

/// Into the second-level cache. Any address will do.
inline void prefetch(const void *address) {
  __builtin_prefetch(address, /*rw=*/0, /*locality=*/2);
}

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CPU_SIMD_LANES_H
