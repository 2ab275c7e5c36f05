// A vector in two registers of AVX2.

#ifndef GRAPH_RUNTIME_CPU_SIMD_AVX2_H
#define GRAPH_RUNTIME_CPU_SIMD_AVX2_H

#include "cpu/simd/Lanes.h"

#include <array>
#include <immintrin.h>

#define GRAPH_ISA avx2
#define GRAPH_SIMD __attribute__((target("avx2,fma")))

namespace graph::runtime::avx2 {

/// How many vectors of each row of a product the registers can hold.
constexpr int tileVectors = 1;
/// The second-level cache that products count on.
constexpr int64_t cacheBytes = 512 << 10;
/// Outside convolutions, most of oneDNN's products are about 5% faster.
constexpr bool takesAllMatmuls = false;

constexpr size_t halfLanes = lanes / 2;
using Half = float __attribute__((vector_size(32)));
/// GCC would keep a `vector_size(64)` in memory.
struct Vector {
  Half low, high;
};
template <size_t Size>
using Vectors = std::array<Vector, Size>;

GRAPH_SIMD_INLINE inline Vector operator+(Vector a, Vector b) {
  return {a.low + b.low, a.high + b.high};
}

GRAPH_SIMD_INLINE inline Vector operator-(Vector a, Vector b) {
  return {a.low - b.low, a.high - b.high};
}

GRAPH_SIMD_INLINE inline Vector operator*(float a, Vector b) {
  return {a * b.low, a * b.high};
}

GRAPH_SIMD_INLINE inline Vector splat(float x) {
  return {_mm256_set1_ps(x), _mm256_set1_ps(x)};
}

GRAPH_SIMD_INLINE inline Vector multiplyAdd(Vector a, Vector b, Vector sum) {
  return {_mm256_fmadd_ps(a.low, b.low, sum.low),
          _mm256_fmadd_ps(a.high, b.high, sum.high)};
}

/// Moves each of the low eight bits to its lane's sign.
GRAPH_SIMD_INLINE inline __m256i toSigns(int bits) {
  return _mm256_sllv_epi32(_mm256_set1_epi32(bits),
                           _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24));
}

GRAPH_SIMD_INLINE inline Vector load(const float *from) {
  return {_mm256_loadu_ps(from), _mm256_loadu_ps(from + halfLanes)};
}

GRAPH_SIMD_INLINE inline Vector load(const float *from, Mask mask) {
  if (mask == allLanes)
    return load(from);
  return {_mm256_maskload_ps(from, toSigns(mask)),
          _mm256_maskload_ps(from + halfLanes, toSigns(mask >> halfLanes))};
}

GRAPH_SIMD_INLINE inline void store(float *to, Vector x) {
  _mm256_storeu_ps(to, x.low);
  _mm256_storeu_ps(to + halfLanes, x.high);
}

GRAPH_SIMD_INLINE inline void store(float *to, Vector x, Mask mask,
                                    bool accumulate = false) {
  // Masked stores are slow on AMD's processors.
  if (mask == allLanes)
    return store(to, accumulate ? x + load(to) : x);
  if (accumulate)
    x = x + load(to, mask);
  _mm256_maskstore_ps(to, toSigns(mask), x.low);
  _mm256_maskstore_ps(to + halfLanes, toSigns(mask >> halfLanes), x.high);
}

using Square = std::array<Half, halfLanes>;

/// Two perfect shuffles transpose each quarter, and two quarters change places.
GRAPH_SIMD_INLINE inline void transpose(Square &rows) {
  GRAPH_UNROLL
  for (size_t i = 0; i < 2 * halfLanes; i += 4) {
    Half *four = &rows[i % halfLanes];
    Half a = four[0], b = four[1], c = four[2], d = four[3];
    four[0] = _mm256_unpacklo_ps(a, c);
    four[1] = _mm256_unpackhi_ps(a, c);
    four[2] = _mm256_unpacklo_ps(b, d);
    four[3] = _mm256_unpackhi_ps(b, d);
  }
  GRAPH_UNROLL
  for (size_t i = 0; i < 4; ++i) {
    Half a = rows[i], b = rows[i + 4];
    rows[i] = __builtin_shufflevector(a, b, 0, 1, 2, 3, 8, 9, 10, 11);
    rows[i + 4] = __builtin_shufflevector(a, b, 4, 5, 6, 7, 12, 13, 14, 15);
  }
}

GRAPH_SIMD_INLINE inline void transpose(Vectors<lanes> &rows) {
  Square quarters[2][2];
  GRAPH_UNROLL
  for (size_t i = 0; i < lanes; ++i) {
    quarters[i / halfLanes][0][i % halfLanes] = rows[i].low;
    quarters[i / halfLanes][1][i % halfLanes] = rows[i].high;
  }
  GRAPH_UNROLL
  for (size_t i = 0; i < 4; ++i)
    transpose(quarters[i / 2][i % 2]);
  GRAPH_UNROLL
  for (size_t i = 0; i < lanes; ++i)
    rows[i] = {quarters[0][i / halfLanes][i % halfLanes],
               quarters[1][i / halfLanes][i % halfLanes]};
}

} // namespace graph::runtime::avx2

#endif // GRAPH_RUNTIME_CPU_SIMD_AVX2_H
