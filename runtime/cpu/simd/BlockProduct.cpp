// The innermost loops of matrix products.

#include "cpu/simd/BlockProduct.h"

#include <cstring>
#include <utility>

using namespace graph::runtime;
using namespace graph::runtime::GRAPH_ISA;

/// How much of the depth lies between two steps of the lookahead.
constexpr int64_t depthPerStep = 8;
/// Panels come from the second-level cache, asked for this many floats early.
constexpr int64_t panelAhead = 24 * lanes;

namespace {
struct Tile {
  Left a;
  const float *panel;
  Destination<float> c;
  Destination<Element> rounded;
  int64_t depth;
  Mask lastMask;
};
} // namespace

/// The panel is `Pitch` vectors wide.
template <int Rows, int Pitch, int Width = std::min(Pitch, tileVectors)>
GRAPH_SIMD static void multiplyTile(const Tile &tile, Lookahead &ahead) {
  Vector sums[Rows][Width] = {};
  const int64_t rowStride = tile.a.rowBytes, depthStride = tile.a.depthBytes;
  const char *upper = tile.a.data;
  const char *lower = upper + 3 * rowStride;
  const float *b = tile.panel;
  auto addTerm = [&](size_t bytes = sizeof(float)) GRAPH_SIMD_INLINE {
    // Each row is one addressing mode away from these, but a compiler that sees
    // through them steps from row to row with additions.
    asm("" : "+r"(upper), "+r"(lower));
    Vector right[Width];
    GRAPH_UNROLL
    for (int j = 0; j < Width; ++j) {
      right[j] = load(b + j * lanes);
      __builtin_prefetch(b + panelAhead + j * lanes);
    }
    GRAPH_UNROLL
    for (int i = 0; i < Rows; ++i) {
      float lane = 0;
      std::memcpy(&lane, (i < 3 ? upper : lower) + i % 3 * rowStride, bytes);
      Vector left = splat(lane);
      GRAPH_UNROLL
      for (int j = 0; j < Width; ++j)
        sums[i][j] = addTerms(left, right[j], sums[i][j]);
    }
    upper += depthStride;
    lower += depthStride;
    b += Pitch * lanes;
  };
  int64_t depth = tile.depth / termsPerLane;
  for (; depth >= depthPerStep; depth -= depthPerStep) {
    ahead.step();
#pragma GCC unroll 2
    for (int k = 0; k < depthPerStep; ++k)
      addTerm();
  }
#pragma GCC unroll 1
  for (; depth > 0; --depth)
    addTerm();
  // Its neighbour may be a NaN, or lie outside the matrix.
  if (tile.depth % termsPerLane != 0)
    addTerm(sizeof(Element));

  auto forEachSum = [&, last = tile.lastMask](auto to,
                                              auto visit) GRAPH_SIMD_INLINE {
    GRAPH_UNROLL
    for (int i = 0; i < Rows; ++i) {
      GRAPH_UNROLL
      for (int j = 0; j < Width; ++j)
        visit(to.data + i * to.stride + j * lanes, sums[i][j],
              j + 1 == Width ? last : allLanes);
    }
  };
  auto addOld = [](auto *at, Vector &sum, Mask mask)
                    GRAPH_SIMD_INLINE { sum = sum + load(at, mask); };
  auto write = [](auto *at, Vector sum, Mask mask)
                   GRAPH_SIMD_INLINE { store(at, sum, mask); };
  if (tile.c.accumulate)
    forEachSum(tile.c, addOld);
  if (std::is_same_v<Element, float> || !tile.rounded.data)
    return forEachSum(tile.c, write);
  if (tile.rounded.bias)
    forEachSum(Destination<const Element>{tile.rounded.bias}, addOld);
  if (tile.rounded.accumulate)
    forEachSum(tile.rounded, addOld);
  forEachSum(tile.rounded, write);
}

constexpr int panelVectors = panelWidth / lanes;
static_assert(tileVectors == 1 || tileVectors == panelVectors,
              "the tiles of a panel share a kernel");
/// By rows, then by the panel's vectors.
constexpr auto tileKernels =
    []<int... Index>(std::integer_sequence<int, Index...>) {
      return std::array{
          multiplyTile<Index / panelVectors + 1, Index % panelVectors + 1>...};
    }(std::make_integer_sequence<int, tileRows * panelVectors>());

void GRAPH_ISA::multiplyBlock(BlockShape shape, Left a, const float *panels,
                              Destination<float> c, Lookahead ahead,
                              Destination<Element> rounded) {
  auto [rows, columns, terms] = shape;
  int64_t depth = divideUp(terms, termsPerLane);
  constexpr int64_t tileWidth = tileVectors * lanes;
  ahead.spreadOver(divideUp(rows, tileRows) * divideUp(columns, tileWidth) *
                   (depth / depthPerStep));
  Tile tile{a, panels, c, rounded, terms, 0};
  for (int64_t row = 0; row < rows; row += tileRows) {
    int64_t height = std::min(tileRows, rows - row);
    for (int64_t column = 0; column < columns; column += tileWidth) {
      int64_t first = column - column % panelWidth,
              vectors = getPanelWidth(columns - first) / lanes,
              width = std::min(vectors * lanes, tileWidth);
      tile.panel = panels + first * depth + column - first;
      if (c.data)
        tile.c.data = c.data + row * c.stride + column;
      if (rounded.data)
        tile.rounded.data = rounded.data + row * rounded.stride + column;
      if (rounded.bias)
        tile.rounded.bias = rounded.bias + column;
      tile.lastMask = getMask(columns - column - width + lanes);
      tileKernels[(height - 1) * panelVectors + vectors - 1](tile, ahead);
    }
    tile.a.data += tileRows * a.rowBytes;
  }
}

GRAPH_SIMD static void copyToPanels(const Element *b, int64_t stride,
                                    int64_t terms, int64_t columns,
                                    float *panels) {
  int64_t depth = divideUp(terms, termsPerLane),
          whole = columns - columns % panelWidth,
          lastWidth = getPanelWidth(columns - whole);
  Mask lastMask = getMask(columns - whole - lastWidth + lanes);
  const int64_t ahead =
      stride * termsPerLane * std::max<int64_t>(2, 512 / columns);
  for (int64_t k = 0; k < depth; ++k, b += stride * termsPerLane) {
    Mask hasNext = (k + 1) * termsPerLane <= terms ? allLanes : 0;
    auto copy = [&](int64_t column, Mask mask, float *to) GRAPH_SIMD_INLINE {
      const Element *from = b + column;
      __builtin_prefetch(from + ahead + column / lanes % termsPerLane * stride);
      store(to, loadAcross(from, mask, from + stride, mask & hasNext));
    };
    for (int64_t first = 0; first < whole; first += panelWidth) {
      GRAPH_UNROLL
      for (int64_t j = 0; j < panelWidth; j += lanes)
        copy(first + j, allLanes, panels + first * depth + k * panelWidth + j);
    }
    GRAPH_UNROLL
    for (int64_t j = 0; j < panelWidth; j += lanes)
      if (j < lastWidth)
        copy(whole + j, j + lanes == lastWidth ? lastMask : allLanes,
             panels + whole * depth + k * lastWidth + j);
  }
}

GRAPH_SIMD static void transposeToPanels(const Element *b, int64_t stride,
                                         int64_t terms, int64_t columns,
                                         float *panels) {
  int64_t depth = divideUp(terms, termsPerLane);
  for (int64_t column = 0; column < columns; column += lanes) {
    int64_t first = column - column % panelWidth,
            width = getPanelWidth(columns - first),
            count = std::min(lanes, columns - column);
    float *to = panels + first * depth + column - first;
    for (int64_t k = 0; k < depth; k += lanes) {
      Vectors<lanes> square;
      GRAPH_UNROLL
      for (int64_t j = 0; j < lanes; ++j) {
        const Element *from = b + (column + j) * stride + k * termsPerLane;
        prefetch(from + lanes * stride);
        square[j] =
            j < count ? loadAlong(from, terms - k * termsPerLane) : Vector{};
      }
      transpose(square);
      GRAPH_UNROLL
      for (int64_t i = 0; i < lanes; ++i)
        if (k + i < depth)
          store(to + (k + i) * width, square[i]);
    }
  }
}

void GRAPH_ISA::packPanels(const Element *b, int64_t stride, bool transposed,
                           int64_t depth, int64_t columns, float *panels) {
  (transposed ? transposeToPanels : copyToPanels)(b, stride, depth, columns,
                                                  panels);
}
