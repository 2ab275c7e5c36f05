// The transforms of Winograd's F(2x2, 3x3), on sixteen channels at once.
//
// A patch of 4x4 pixels and a 3x3 filter are each taken to 16 points, where
// their convolution is 16 products in place of 36. Unlike with larger tiles, a
// result is made only from points of its own window: along an axis, the first
// never meets d[3], nor the second d[0]. So a window of zeros gives exactly 0,
// a spike stays in its windows, and a constant region gives equal results.

#ifndef GRAPH_RUNTIME_CPU_SIMD_WINOGRADTRANSFORMS_H
#define GRAPH_RUNTIME_CPU_SIMD_WINOGRADTRANSFORMS_H

#include "cpu/simd/Vector.h"

namespace graph::runtime::GRAPH_ISA::winograd {

constexpr size_t filterSide = 3, tileSide = 2, patchSide = 4;
constexpr int64_t points = patchSide * patchSide;

struct PatchToPoints {
  static constexpr size_t inputs = patchSide, outputs = patchSide;
  GRAPH_SIMD_INLINE static Vectors<4> apply(const Vectors<4> &d) {
    return {d[0] - d[2], d[1] + d[2], d[2] - d[1], d[3] - d[1]};
  }
};

struct FilterToPoints {
  static constexpr size_t inputs = filterSide, outputs = patchSide;
  GRAPH_SIMD_INLINE static Vectors<4> apply(const Vectors<3> &g) {
    Vector ends = g[0] + g[2];
    return {g[0], 0.5F * (ends + g[1]), 0.5F * (ends - g[1]), g[2]};
  }
};

struct PointsToTile {
  static constexpr size_t inputs = patchSide, outputs = tileSide;
  GRAPH_SIMD_INLINE static Vectors<2> apply(const Vectors<4> &m) {
    return {m[1] + m[2] + m[0], m[1] - m[2] + m[3]};
  }
};

/// Transforms a square along both axes. `read(index)` and `write(index, value)`
/// count in row-major order.
template <typename Transform, typename Read, typename Write>
GRAPH_SIMD_INLINE inline void transformSquare(Read read, Write write) {
  constexpr size_t inputs = Transform::inputs, outputs = Transform::outputs;
  Vectors<outputs> rows[inputs];
  Vectors<inputs> line;
  GRAPH_UNROLL
  for (size_t i = 0; i < inputs; ++i) {
    GRAPH_UNROLL
    for (size_t j = 0; j < inputs; ++j)
      line[j] = read(i * inputs + j);
    rows[i] = Transform::apply(line);
  }
  GRAPH_UNROLL
  for (size_t j = 0; j < outputs; ++j) {
    GRAPH_UNROLL
    for (size_t i = 0; i < inputs; ++i)
      line[i] = rows[i][j];
    Vectors<outputs> column = Transform::apply(line);
    GRAPH_UNROLL
    for (size_t i = 0; i < outputs; ++i)
      write(i * outputs + j, column[i]);
  }
}

} // namespace graph::runtime::GRAPH_ISA::winograd

#endif // GRAPH_RUNTIME_CPU_SIMD_WINOGRADTRANSFORMS_H
