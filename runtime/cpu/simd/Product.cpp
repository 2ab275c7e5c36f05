// Large matrix products. Each thread keeps a block of the right operand in its
// second-level cache, and streams the left operand and the result past it.

#include "cpu/simd/Routines.h"
#include "cpu/simd/Windows.h"

#include <limits>
#include <utility>

using namespace graph::runtime;
using namespace graph::runtime::GRAPH_ISA;

/// A block of the right operand fills three eighths of the cache. Two blocks
/// each of the left one and of the result take most of the rest.
constexpr int64_t blockFloats = cacheBytes * 3 / 8 / sizeof(float),
                  blockRows = 48, maxDepth = maxPackedPixels, maxColumns = 512;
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
  /// What one part reads and writes. `rounded` is for a result of Elements that
  /// are no floats, and `c` then has room only for a block's columns, if any.
  struct Matrices {
    const Element *a, *b;
    Destination<float> c;
    Destination<Element> rounded;
  };

  bool rounds() const { return problem.resultElement != GraphF32; }
  void multiply(Matrices matrices, Block whole, float *panels,
                float *tiles) const;
  GRAPH_SIMD void roundPartials(Element *c, Range share,
                                std::byte *scratch) const;

  MatmulProblem problem;
  std::optional<ConvolutionProblem> windows;
  Grid grid;
  BlockShape step;
  Space panels, tiles, partials, unrounded;
};

/// A row-major matrix, which may hold the transpose of an operand.
template <typename T>
struct Stored {
  T *at(int64_t row, int64_t column) const {
    return data + (transposed ? column * stride + row : row * stride + column);
  }
  void fetch(Range rows, Range columns, Lookahead &ahead) const {
    ahead.add(at(rows.begin, columns.begin),
              (transposed ? columns : rows).size(),
              (transposed ? rows : columns).size(), stride);
  }

  T *data;
  int64_t stride;
  bool transposed = false;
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
      int64_t depth = problem.batch > 1 || problem.hasBias
                          ? 1
                          : std::min(parts / (rows * columns), problem.k);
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

Product::Product(const MatmulProblem &problem,
                 std::optional<ConvolutionProblem> windows)
    : problem(problem), windows(windows), grid(chooseGrid(problem, parts)) {
  parts = grid.batch * grid.rows * grid.columns * grid.depth;
  int64_t columns = divideUp(problem.n, grid.columns * lanes) * lanes;
  // A transposed block's rows must be whole cache lines.
  step.rows = problem.transposeA && termsPerLane > 1 ? panelWidth : blockRows;
  int64_t terms = divideUp(problem.k, grid.depth);
  step.depth = getPieceSize(terms, maxDepth, lanes * termsPerLane);
  int64_t depth = step.depth / termsPerLane;
  step.columns =
      getPieceSize(columns,
                   std::min<int64_t>(blockFloats / depth, maxColumns) /
                       panelWidth * panelWidth,
                   panelWidth);
  panels = reserve(depth * step.columns, parts);
  tiles = reserve(problem.transposeA ? depth * step.rows : 0, parts);
  if (grid.depth > 1)
    partials = reserve(problem.m * problem.n, grid.depth - !rounds());
  else if (rounds() && terms > step.depth)
    unrounded = reserve(divideUp(problem.m, grid.rows * tileRows) * tileRows *
                            step.columns,
                        parts);
}

void Product::multiply(Matrices matrices, Block whole, float *panels,
                       float *tiles) const {
  Stored<const Element> a{matrices.a,
                          problem.transposeA ? problem.m : problem.k,
                          problem.transposeA},
      b{matrices.b, problem.transposeB ? problem.k : problem.n,
        problem.transposeB};
  Stored<float> c{matrices.c.data, matrices.c.stride};
  Stored<Element> rounded{matrices.rounded.data, matrices.rounded.stride};
  auto isRounded = [&](const Block &block) {
    return rounded.data && block.depth.end == whole.depth.end;
  };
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
        if (!rounded.data)
          c.fetch(after, soon.columns, ahead);
        else if (c.data)
          c.fetch(
              {after.begin - whole.rows.begin, after.end - whole.rows.begin},
              {0, soon.columns.size()}, ahead);
        if (isRounded(soon))
          rounded.fetch(after, soon.columns, ahead);
      }
      if (left < sharers && !isLast && !windows) {
        Block share = next;
        Range &outer = b.transposed ? share.columns : share.depth;
        Range part = getShare(outer.size(), left, sharers);
        outer = {outer.begin + part.begin, outer.begin + part.end};
        b.fetch(share.depth, share.columns, ahead);
      }
      const Element *corner = a.at(rows.begin, depth.begin);
      // Long strides would crowd a tile into a few sets of the cache.
      bool packs = a.transposed &&
                   (termsPerLane > 1 || a.stride % 128 == 0 || a.stride > 256);
      if (packs)
        packPanels(corner, a.stride, false, depth.size(), rows.size(), tiles);
      Destination<float> sums = matrices.c;
      sums.accumulate |= depth.begin > whole.depth.begin;
      if (c.data)
        sums.data = rounded.data ? c.at(rows.begin - whole.rows.begin, 0)
                                 : c.at(rows.begin, columns.begin);
      Destination<Element> result = matrices.rounded;
      result.data =
          isRounded(block) ? rounded.at(rows.begin, columns.begin) : nullptr;
      if (result.bias)
        result.bias += columns.begin;
      multiplyBlock({rows.size(), columns.size(), depth.size()},
                    packs ? Left::byColumns(tiles, getPanelWidth(rows.size()))
                    : a.transposed ? Left::byColumns(corner, a.stride)
                                   : Left::byRows(corner, a.stride),
                    panels, sums, ahead, result);
    }
    block = next;
  }
}

GRAPH_SIMD void Product::roundPartials(Element *c, Range share,
                                       std::byte *scratch) const {
  for (int64_t i = share.begin; i < share.end; i += lanes) {
    Mask mask = getMask(share.end - i);
    Vector sum{};
    for (int64_t index = 0; index < grid.depth; ++index)
      sum = sum + load(partials.get(scratch, index) + i, mask);
    store(c + i, sum, mask, problem.accumulate);
  }
}

void Product::run(void **buffers, std::byte *scratch) {
  auto *a = static_cast<Element *>(buffers[0]),
       *b = static_cast<Element *>(buffers[1]);
  auto *c = static_cast<float *>(buffers[problem.getResultBuffer()]);
  auto *rounded = static_cast<Element *>(buffers[problem.getResultBuffer()]);
  auto *bias = problem.hasBias ? static_cast<Element *>(buffers[2]) : nullptr;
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
    for (int64_t i = batch.begin; i < batch.end; ++i) {
      Matrices matrices{a + problem.batchedA * i * m * k,
                        b + problem.batchedB * i * k * n};
      if (int64_t index = rest - !rounds(); grid.depth > 1 && index >= 0)
        matrices.c = {partials.get(scratch, index), n};
      else if (!rounds())
        matrices.c = {c + i * m * n, n, problem.accumulate};
      else
        matrices.rounded = {rounded + i * m * n, n, problem.accumulate, bias};
      if (unrounded.stride > 0)
        matrices.c = {unrounded.get(scratch, part), step.columns};
      multiply(matrices, {rows, columns, getShare(k, rest, grid.depth)},
               panels.get(scratch, part), tiles.get(scratch, part));
    }
  });
  if (!rounds())
    addPartials(c, m * n, partials, grid.depth - 1, scratch);
  else if (grid.depth > 1)
    forEachPart([&](int64_t part) {
      roundPartials(rounded, getShare(m * n, part, parts, lanes), scratch);
    });
}

std::unique_ptr<Routine>
GRAPH_ISA::tryProduct(const MatmulProblem &problem,
                      std::optional<ConvolutionProblem> windows) {
  // Copying the right operand pays only if enough rows use it.
  if (problem.element != elementType ||
      (problem.hasBias && problem.resultElement == GraphF32) ||
      problem.m < lanes || problem.n < lanes || problem.k < lanes ||
      problem.m * problem.n * problem.k < 1 << 18)
    return nullptr;
  return std::make_unique<Product>(problem, windows);
}
