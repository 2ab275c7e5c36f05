// Factors of f32, for the code that Bf16.h also compiles for pairs of bf16.

#ifndef GRAPH_RUNTIME_CPU_SIMD_FLOATS_H
#define GRAPH_RUNTIME_CPU_SIMD_FLOATS_H

#ifdef GRAPH_FOR_AVX512
#define GRAPH_ISA avx512
#define GRAPH_SIMD __attribute__((target("avx512f,fma")))
#include "cpu/simd/Avx512.h"
#else
#include "cpu/simd/Avx2.h"
#endif
#include "graph_runtime.h"

namespace graph::runtime::GRAPH_ISA {

/// The type of a product's factors.
using Element = float;
constexpr GraphElementType elementType = GraphF32;
/// A lane of a factor holds so many elements that are neighbours in the sum.
constexpr int64_t termsPerLane = 1;

GRAPH_SIMD_INLINE inline Vector addTerms(Vector a, Vector b, Vector sum) {
  return multiplyAdd(a, b, sum);
}

/// A lane for each column, where the sum goes from row to row.
GRAPH_SIMD_INLINE inline Vector loadAcross(const Element *row, Mask mask,
                                           const Element *next, Mask nextMask) {
  return load(row, mask);
}

/// Lanes from a row along which the sum goes. They are 0 past `count` elements.
GRAPH_SIMD_INLINE inline Vector loadAlong(const Element *row, int64_t count) {
  return load(row, getMask(count));
}

} // namespace graph::runtime::GRAPH_ISA

#endif // GRAPH_RUNTIME_CPU_SIMD_FLOATS_H
