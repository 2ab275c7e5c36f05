// Packs the windows of an image as the right operand of a product.

#include "cpu/simd/Windows.h"

using namespace graph::runtime;
using namespace graph::runtime::GRAPH_ISA;

namespace {

/// A window's first element. One that reaches into the padding lies outside.
struct Corner {
  int64_t offset;
  int32_t top;
  /// In elements of an image's row.
  int32_t left;
};

/// Columns that are neighbours in the image too.
struct Stretch {
  /// From a window's corner.
  int64_t offset;
  int32_t down, across, size;
};

class WindowPacker {
public:
  WindowPacker(const ConvolutionProblem &problem, const Element *x,
               Range pixels)
      : x(x), height(problem.x.sizes[2]),
        line(problem.x.sizes[3] * problem.x.sizes[1]),
        run(problem.w.sizes[3] * problem.x.sizes[1]),
        depth(divideUp(pixels.size(), termsPerLane)) {
    findCorners(problem, pixels);
  }

  GRAPH_SIMD void packPanel(Range columns, float *panel) const;

private:
  void findCorners(const ConvolutionProblem &problem, Range pixels);
  Stretch findStretch(int64_t column, int64_t end) const {
    int64_t down = column / run, across = column % run;
    return {down * line + across, static_cast<int32_t>(down),
            static_cast<int32_t>(across),
            static_cast<int32_t>(std::min(end - column, run - across))};
  }
  /// A bit for each of the stretch's elements that is no padding.
  uint64_t findInside(const Corner &corner, const Stretch &stretch) const {
    auto below = [](int64_t count) {
      return count >= 64 ? ~uint64_t{0}
                         : (uint64_t{1} << std::max<int64_t>(count, 0)) - 1;
    };
    int64_t row = corner.top + stretch.down,
            left = corner.left + stretch.across;
    if (row < 0 || row >= height)
      return 0;
    return below(std::min<int64_t>(stretch.size, line - left)) & ~below(-left);
  }

  const Element *x;
  int64_t height, line, run, depth;
  Corner corners[maxPackedPixels + 1];
};

} // namespace

void WindowPacker::findCorners(const ConvolutionProblem &problem,
                               Range pixels) {
  int64_t rows = problem.y.sizes[2], columns = problem.y.sizes[3];
  int64_t column = pixels.begin % columns, row = pixels.begin / columns % rows,
          image = pixels.begin / columns / rows;
  const Window &window = problem.window;
  for (Corner &corner : std::span(corners, pixels.size())) {
    int64_t top = row * window.strides[0] - window.padsBefore[0],
            left = (column * window.strides[1] - window.padsBefore[1]) *
                   problem.x.sizes[1];
    corner = {(image * height + top) * line + left, static_cast<int32_t>(top),
              static_cast<int32_t>(left)};
    if (++column < columns)
      continue;
    column = 0;
    if (++row == rows) {
      row = 0;
      ++image;
    }
  }
  // It completes an odd count with zeros.
  corners[pixels.size()] = {0, static_cast<int32_t>(height), 0};
}

GRAPH_SIMD void WindowPacker::packPanel(Range columns, float *panel) const {
  constexpr int64_t stepsAhead = 8;
  int64_t width = getPanelWidth(columns.size());
  for (int64_t column = columns.begin; column < columns.end;) {
    Stretch stretch = findStretch(column, columns.end);
    // The last also writes the zeros that pad the panel.
    int64_t first = column - columns.begin;
    column += stretch.size;
    int64_t size = column == columns.end ? width - first : stretch.size;
    for (int64_t step = 0; step < depth; ++step) {
      const Corner *own = corners + step * termsPerLane,
                   *next = own + termsPerLane - 1;
      uint64_t inside = findInside(*own, stretch),
               nextInside = findInside(*next, stretch);
      const Element *from = x + own->offset + stretch.offset,
                    *nextFrom = x + next->offset + stretch.offset;
      const Corner *soon =
          corners + std::min(step + stepsAhead, depth - 1) * termsPerLane;
      float *to = panel + step * width + first;
      GRAPH_UNROLL
      for (int64_t j = 0; j < panelWidth; j += lanes) {
        if (j >= size)
          break;
        __builtin_prefetch(x + soon[j / lanes % termsPerLane].offset +
                           stretch.offset + j);
        store(to + j,
              loadAcross(from + j, inside >> j, nextFrom + j, nextInside >> j),
              getMask(size - j));
      }
    }
  }
}

void GRAPH_ISA::packWindows(const ConvolutionProblem &problem, const Element *x,
                            Range pixels, Range columns, float *panels) {
  WindowPacker packer(problem, x, pixels);
  int64_t depth = divideUp(pixels.size(), termsPerLane);
  for (int64_t first = columns.begin; first < columns.end; first += panelWidth)
    packer.packPanel(columns.take(first, panelWidth),
                     panels + (first - columns.begin) * depth);
}
