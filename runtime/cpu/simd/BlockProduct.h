// The product of two matrices that fit one core's cache.

#ifndef GRAPH_RUNTIME_CPU_SIMD_BLOCKPRODUCT_H
#define GRAPH_RUNTIME_CPU_SIMD_BLOCKPRODUCT_H

#include "cpu/SharedRoutine.h"
#include "cpu/simd/Vector.h"

#include <bit>

namespace graph::runtime::GRAPH_ISA {

/// A tile of so many rows and `tileVectors` vectors stays in registers.
constexpr int64_t tileRows = 6;
constexpr int64_t panelWidth = 4 * lanes;

/// The multiple of `unit` that cuts `count` most evenly into the fewest pieces
/// of at most `most`.
constexpr int64_t getPieceSize(int64_t count, int64_t most, int64_t unit) {
  return roundUp(divideUp(count, divideUp(count, most)), unit);
}

/// Memory that the next product needs. A product fetches it a few lines at a
/// time, so that the wait for memory hides behind arithmetic.
class Lookahead {
public:
  template <typename T>
  void add(const T *start, int64_t rows, int64_t columns, int64_t stride) {
    if (rows <= 0 || columns <= 0)
      return;
    auto first = std::bit_cast<int64_t>(start);
    constexpr int64_t size = sizeof(T);
    regions[count++] = stride == columns
                           ? Region{first, 1, rows * columns * size, 0}
                           : Region{first, rows, columns * size, stride * size};
  }
  void add(const float *start, int64_t size) { add(start, 1, size, size); }

  /// Chooses the least pace that is done after so many steps.
  void spreadOver(int64_t steps, int64_t mostLines = maxPace) {
    int64_t lines = 0;
    for (const Region &region : std::span(regions, count)) {
      bool isAligned = (region.start | region.stride) % lineBytes == 0;
      lines += region.rows * (divideUp(region.columns, lineBytes) + !isAligned);
    }
    pace = std::min(divideUp(lines, std::max<int64_t>(steps, 1)), mostLines);
  }

  __attribute__((always_inline)) void step() {
    _Pragma("GCC unroll 1") for (int64_t line = 0; line < pace;
                                 ++line, next += lineBytes) {
      if (next >= end) {
        if (current == count)
          return;
        Region &region = regions[current];
        next = region.start & -lineBytes;
        end = region.start + region.columns;
        region.start += region.stride;
        current += --region.rows == 0;
      }
      prefetch(std::bit_cast<const void *>(next));
    }
  }

private:
  /// In bytes.
  struct Region {
    int64_t start, rows, columns, stride;
  };
  /// More lines at once would take the buffers that the product's loads need.
  static constexpr int64_t maxPace = 6, lineBytes = 64;

  Region regions[4];
  size_t count = 0, current = 0;
  int64_t pace = 1;
  int64_t next = 0, end = 0;
};

/// The left operand. It is read a lane at a time, so any layout of those will
/// do.
struct Left {
  static Left byRows(const Element *data, int64_t stride) {
    return {reinterpret_cast<const char *>(data),
            stride * int64_t{sizeof(Element)}, sizeof(float)};
  }
  /// Of lanes, as in a panel.
  static Left byColumns(const void *data, int64_t stride) {
    return {static_cast<const char *>(data), sizeof(float),
            stride * int64_t{sizeof(float)}};
  }

  const char *data;
  int64_t rowBytes, depthBytes;
};

/// The right operand is cut into panels of `panelWidth` columns, each dense and
/// row-major in lanes. The last is narrower, and padded to whole vectors.
inline int64_t getPanelWidth(int64_t columnsLeft) {
  return std::min(panelWidth, roundUp(columnsLeft, lanes));
}

struct BlockShape {
  int64_t rows, columns, depth;
};

/// Where a product goes. With `accumulate` it is added to what is there.
template <typename T>
struct Destination {
  T *data = nullptr;
  int64_t stride = 0;
  bool accumulate = false;
  /// Null, or a row to add to each of a rounded result.
  const T *bias = nullptr;
};

/// c = a * panels. If there is `rounded`, it gets the result, and c is only
/// read.
void multiplyBlock(BlockShape shape, Left a, const float *panels,
                   Destination<float> c, Lookahead ahead = {},
                   Destination<Element> rounded = {});

/// Copies b[depth, columns] into panels; a transposed one is b[columns, depth].
void packPanels(const Element *b, int64_t stride, bool transposed,
                int64_t depth, int64_t columns, float *panels);

} // namespace graph::runtime::GRAPH_ISA

#endif // GRAPH_RUNTIME_CPU_SIMD_BLOCKPRODUCT_H
