// A vector in one register of AVX-512.

#ifndef GRAPH_RUNTIME_CPU_SIMD_AVX512_H
#define GRAPH_RUNTIME_CPU_SIMD_AVX512_H

#include "cpu/simd/Lanes.h"

#include <array>
#include <immintrin.h>

namespace graph::runtime::GRAPH_ISA {

/// How many vectors of each row of a product the registers can hold.
constexpr int tileVectors = 4;
/// The second-level cache that products count on.
constexpr int64_t cacheBytes = 1 << 20;
constexpr bool takesAllMatmuls = true;

using Vector = float __attribute__((vector_size(64)));
template <size_t Size>
using Vectors = std::array<Vector, Size>;

GRAPH_SIMD_INLINE inline Vector splat(float x) { return _mm512_set1_ps(x); }

GRAPH_SIMD_INLINE inline Vector multiplyAdd(Vector a, Vector b, Vector sum) {
  return _mm512_fmadd_ps(a, b, sum);
}

GRAPH_SIMD_INLINE inline Vector load(const float *from) {
  return _mm512_loadu_ps(from);
}

GRAPH_SIMD_INLINE inline Vector load(const float *from, Mask mask) {
  return _mm512_maskz_loadu_ps(mask, from);
}

GRAPH_SIMD_INLINE inline void store(float *to, Vector x) {
  _mm512_storeu_ps(to, x);
}

GRAPH_SIMD_INLINE inline void store(float *to, Vector x, Mask mask,
                                    bool accumulate = false) {
  _mm512_mask_storeu_ps(to, mask, accumulate ? x + load(to, mask) : x);
}

/// Four perfect shuffles swap the row's and the lane's four bits.
GRAPH_SIMD_INLINE inline void transpose(Vectors<lanes> &rows) {
  GRAPH_UNROLL
  for (int round = 0; round < 4; ++round) {
    Vectors<lanes> old = rows;
    GRAPH_UNROLL
    for (size_t i = 0; i < lanes / 2; ++i) {
      Vector a = old[i], b = old[i + lanes / 2];
      rows[2 * i] = __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4,
                                            20, 5, 21, 6, 22, 7, 23);
      rows[2 * i + 1] = __builtin_shufflevector(
          a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    }
  }
}

} // namespace graph::runtime::GRAPH_ISA

#endif // GRAPH_RUNTIME_CPU_SIMD_AVX512_H
