// Large matrix products. Each thread keeps a block of the right operand in its
// second-level cache, and streams the left operand and the result past it.

#include "cpu/simd/BlockProduct.h"
#include "cpu/simd/Routines.h"

#include <limits>
#include <utility>

using namespace graph::runtime;
using namespace graph::runtime::GRAPH_ISA;

/// A block of the right operand fills three eighths of the cache. Two blocks
/// each of the left one and of the result take most of the rest.
constexpr int64_t blockFloats = cacheBytes * 3 / 8 / sizeof(float),
                  blockRows = 48, maxDepth = 384, maxColumns = 512;
static_assert(blockRows % lanes == 0 && blockRows <= panelWidth,
              "a block of the left operand is packed as one unpadded panel");

namespace {

/// Into how many parts each loop is cut.
struct Grid {
  int64_t batch = 1, rows = 1, columns = 1, depth = 1;
};

class Product final : public SharedRoutine {
public:
  Product(const MatmulProblem &problem,
          std::optional<ConvolutionProblem> windows);
  void run(void **buffers, std::byte *scratch) override;

private:
  struct Block {
    Range rows, columns, depth;
  };
  struct Matrices {
    const float *a, *b;
    float *c;
    bool accumulate;
  };

  void multiply(Matrices matrices, Block whole, float *panels,
                float *tiles) const;

  MatmulProblem problem;
  std::optional<ConvolutionProblem> windows;
  Grid grid;
  BlockShape step;
  Space panels, tiles, partials;
};

/// A row-major matrix, which may hold the transpose of an operand.
struct Stored {
  const float *at(int64_t row, int64_t column) const {
    return data + (transposed ? column * stride + row : row * stride + column);
  }
  void fetch(Range rows, Range columns, Lookahead &ahead) const {
    ahead.add(at(rows.begin, columns.begin),
              (transposed ? columns : rows).size(),
              (transposed ? rows : columns).size(), stride);
  }

  const float *data;
  int64_t stride;
  bool transposed;
};

} // namespace

/// The grid whose busiest part takes the least time.
static Grid chooseGrid(const MatmulProblem &problem, int64_t parts) {
  if (problem.batch >= parts)
    return {.batch = parts};
  // In multiplications that take as long as moving an element.
  constexpr double moveCost = 32;
  Grid best;
  double least = std::numeric_limits<double>::infinity();
  for (int64_t rows = 1; rows <= parts; ++rows)
    for (int64_t columns = 1; rows * columns <= parts; ++columns) {
      int64_t depth =
          problem.batch > 1 ? 1 : std::min(parts / (rows * columns), problem.k);
      double m = divideUp(problem.m, rows * tileRows) * tileRows,
             n = divideUp(problem.n, columns * lanes) * lanes,
             k = divideUp(problem.k, depth);
      double moved = m * k / 4 + k * n + (depth > 1 ? 4 * m * n : 0);
      if (double time = m * n * k + moveCost * moved; time < least) {
        least = time;
        best = {1, rows, columns, depth};
      }
    }
  return best;
}

/// Packs a block of the matrix whose rows are the windows of an image.
GRAPH_SIMD static void packWindows(const ConvolutionProblem &problem,
                                   const float *x, Range pixels, Range columns,
                                   float *panels) {
  auto [batch, channels, height, width] = problem.x.getImageSizes();
  int64_t rows = problem.y.sizes[2], across = problem.y.sizes[3],
          run = problem.w.sizes[3] * channels, line = width * channels;
  int64_t firstTap = columns.begin / run;
  Extent strides{problem.window.strides[0], problem.window.strides[1]},
      pads{problem.window.padsBefore[0], problem.window.padsBefore[1]};
  // One vector longer, for the zeros that pad the last panel.
  alignas(Vector) float window[maxColumns + lanes];
  for (int64_t pixel = pixels.begin; pixel < pixels.end; ++pixel) {
    auto [strip, column] =
        std::div(static_cast<int>(pixel), static_cast<int>(across));
    auto [image, row] = std::div(strip, static_cast<int>(rows));
    int64_t top = row * strides[0] - pads[0],
            left = (column * strides[1] - pads[1]) * channels;
    // A row of a window is one run of memory, but for the padding.
    for (int64_t tap = firstTap, at = columns.begin; at < columns.end; ++tap) {
      int64_t y = top + tap, end = std::min(columns.end, (tap + 1) * run);
      const float *from = x + (image * height + y) * line;
      for (int64_t offset = left + at - tap * run; at < end;
           at += lanes, offset += lanes) {
        Mask mask =
            getMask(std::min(end - at, line - offset)) & ~getMask(-offset);
        prefetch(from + offset + 2 * run);
        store(window + (at - columns.begin),
              load(from + offset, y >= 0 && y < height ? mask : 0));
      }
      at = end;
    }
    store(window + columns.size(), Vector{});
    for (int64_t first = 0; first < columns.size(); first += panelWidth) {
      int64_t size = getPanelWidth(columns.size() - first);
      float *to =
          panels + first * pixels.size() + (pixel - pixels.begin) * size;
      for (int64_t j = 0; j < size; j += lanes)
        store(to + j, load(window + first + j));
    }
  }
}

Product::Product(const MatmulProblem &problem,
                 std::optional<ConvolutionProblem> windows)
    : problem(problem), windows(windows), grid(chooseGrid(problem, parts)) {
  parts = grid.batch * grid.rows * grid.columns * grid.depth;
  int64_t columns = divideUp(problem.n, grid.columns * lanes) * lanes;
  step.rows = blockRows;
  step.depth = getPieceSize(divideUp(problem.k, grid.depth), maxDepth, lanes);
  step.columns =
      getPieceSize(columns,
                   std::min<int64_t>(blockFloats / step.depth, maxColumns) /
                       panelWidth * panelWidth,
                   panelWidth);
  panels = reserve(step.depth * step.columns, parts);
  tiles = reserve(problem.transposeA ? step.depth * step.rows : 0, parts);
  partials = reserve(problem.m * problem.n, grid.depth - 1);
}

void Product::multiply(Matrices matrices, Block whole, float *panels,
                       float *tiles) const {
  Stored a{matrices.a, problem.transposeA ? problem.m : problem.k,
           problem.transposeA},
      b{matrices.b, problem.transposeB ? problem.k : problem.n,
        problem.transposeB},
      c{matrices.c, problem.n, false};
  auto getFirst = [](Range range, int64_t most) {
    return range.take(range.begin, most);
  };
  // Moves to the next piece, and tells whether that began the range anew.
  auto advance = [&](Range &piece, Range range, int64_t most) {
    bool wraps = piece.end == range.end;
    piece = wraps ? getFirst(range, most) : range.take(piece.end, most);
    return wraps;
  };

  Block block{getFirst(whole.rows, step.rows),
              getFirst(whole.columns, step.columns),
              getFirst(whole.depth, step.depth)};
  for (bool isLast = false; !isLast;) {
    Block next = block;
    isLast = advance(next.depth, whole.depth, step.depth) &&
             advance(next.columns, whole.columns, step.columns);
    auto [rows, columns, depth] = block;
    if (windows)
      packWindows(*windows, b.data, depth, columns, panels);
    else
      packPanels(b.at(depth.begin, columns.begin), b.stride, b.transposed,
                 depth.size(), columns.size(), panels);

    // The last few blocks of rows share the fetching of the next panels.
    int64_t left = divideUp(whole.rows.size(), step.rows),
            sharers = std::min<int64_t>(left, 4);
    for (Range after = rows; left-- > 0; rows = after) {
      const Block &soon = advance(after, whole.rows, step.rows) ? next : block;
      Lookahead ahead;
      if (left > 0 || !isLast) {
        a.fetch(after, soon.depth, ahead);
        c.fetch(after, soon.columns, ahead);
      }
      if (left < sharers && !isLast && !windows) {
        Block share = next;
        Range &outer = b.transposed ? share.columns : share.depth;
        Range part = getShare(outer.size(), left, sharers);
        outer = {outer.begin + part.begin, outer.begin + part.end};
        b.fetch(share.depth, share.columns, ahead);
      }
      const float *corner = a.at(rows.begin, depth.begin);
      // Long strides would crowd a tile into a few sets of the cache.
      bool packs = a.transposed && (a.stride % 128 == 0 || a.stride > 256);
      if (packs)
        packPanels(corner, a.stride, false, depth.size(), rows.size(), tiles);
      multiplyBlock(
          {rows.size(), columns.size(), depth.size()},
          packs          ? Left::byColumns(tiles, getPanelWidth(rows.size()))
          : a.transposed ? Left::byColumns(corner, a.stride)
                         : Left::byRows(corner, a.stride),
          panels, matrices.c + rows.begin * c.stride + columns.begin, c.stride,
          matrices.accumulate || depth.begin > whole.depth.begin, ahead);
    }
    block = next;
  }
}

void Product::run(void **buffers, std::byte *scratch) {
  auto *a = static_cast<float *>(buffers[0]),
       *b = static_cast<float *>(buffers[1]),
       *c = static_cast<float *>(buffers[2]);
  int64_t m = problem.m, n = problem.n, k = problem.k;
  forEachPart([&](int64_t part) {
    int64_t rest = part;
    auto takeShare = [&](int64_t count, int64_t shares, int64_t unit) {
      return getShare(count, std::exchange(rest, rest / shares) % shares,
                      shares, unit);
    };
    Range batch = takeShare(problem.batch, grid.batch, 1),
          rows = takeShare(m, grid.rows, tileRows),
          columns = takeShare(n, grid.columns, lanes);
    if (rows.size() == 0 || columns.size() == 0)
      return;
    // What is left numbers the share of the depth.
    for (int64_t i = batch.begin; i < batch.end; ++i)
      multiply({a + problem.batchedA * i * m * k,
                b + problem.batchedB * i * k * n,
                rest ? partials.get(scratch, rest - 1) : c + i * m * n,
                problem.accumulate && !rest},
               {rows, columns, getShare(k, rest, grid.depth)},
               panels.get(scratch, part), tiles.get(scratch, part));
  });
  addPartials(c, m * n, partials, grid.depth - 1, scratch);
}

std::unique_ptr<Routine>
GRAPH_ISA::tryProduct(const MatmulProblem &problem,
                      std::optional<ConvolutionProblem> windows) {
  // Copying the right operand pays only if enough rows use it.
  if (problem.element != GraphF32 || problem.m < lanes || problem.n < lanes ||
      problem.k < lanes || problem.m * problem.n * problem.k < 1 << 18)
    return nullptr;
  return std::make_unique<Product>(problem, windows);
}
