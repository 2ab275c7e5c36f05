// Factors of bf16 on AVX-512, which multiplies two of them in each lane.

#ifndef GRAPH_RUNTIME_CPU_SIMD_BF16_H
#define GRAPH_RUNTIME_CPU_SIMD_BF16_H

#define GRAPH_ISA bf16
#define GRAPH_SIMD __attribute__((target("avx512bf16,avx512bw,avx512vl,fma")))

#include "core/BFloat16.h"
#include "cpu/simd/Avx512.h"
#include "graph_runtime.h"

namespace graph::runtime::bf16 {

/// Floats.h says what these are.
using Element = BFloat16;
constexpr GraphElementType elementType = GraphBF16;
constexpr int64_t termsPerLane = 2;

GRAPH_SIMD_INLINE inline Vector addTerms(Vector a, Vector b, Vector sum) {
  return _mm512_dpbf16_ps(sum, (__m512bh)a, (__m512bh)b);
}

GRAPH_SIMD_INLINE inline __m512i loadLowHalves(const Element *from, Mask mask) {
  return _mm512_cvtepu16_epi32(_mm256_maskz_loadu_epi16(mask, from));
}

GRAPH_SIMD_INLINE inline Vector load(const Element *from, Mask mask) {
  return (Vector)_mm512_slli_epi32(loadLowHalves(from, mask), 16);
}

GRAPH_SIMD_INLINE inline void store(Element *to, Vector x, Mask mask,
                                    bool accumulate = false) {
  _mm256_mask_storeu_epi16(
      to, mask,
      (__m256i)_mm512_cvtneps_pbh(accumulate ? x + load(to, mask) : x));
}

GRAPH_SIMD_INLINE inline Vector loadAcross(const Element *row, Mask mask,
                                           const Element *next, Mask nextMask) {
  return (Vector)(loadLowHalves(row, mask) | (__m512i)load(next, nextMask));
}

GRAPH_SIMD_INLINE inline Vector loadAlong(const Element *row, int64_t count) {
  uint64_t mask = (uint64_t{1} << std::clamp<int64_t>(count, 0, 2 * lanes)) - 1;
  return (Vector)_mm512_maskz_loadu_epi16(mask, row);
}

} // namespace graph::runtime::bf16

#endif // GRAPH_RUNTIME_CPU_SIMD_BF16_H
