// 3x3 convolutions of stride 1 and their data gradients, as 16 matrix products.
//
// With many tiles, the threads share them out and work on a few at a time. With
// few, all tiles are transformed first, and the threads share out the filters.

#include "cpu/simd/Routines.h"
#include "cpu/simd/WinogradImages.h"

#include <bit>
#include <mutex>

using namespace graph::runtime;
using namespace graph::runtime::GRAPH_ISA;
using namespace graph::runtime::GRAPH_ISA::winograd;

constexpr int64_t taps = filterSide * filterSide;

namespace {

/// The biased exponents of some numbers, but for those that are 0.
struct Exponents {
  void add(Exponents more) {
    most = std::max(most, more.most);
    sum += more.sum;
    count += more.count;
  }
  /// Past it, a number is 2^10 times the typical one, or products overflow.
  int64_t getLimit() const {
    return std::min<int64_t>((sum / std::max<int64_t>(count, 1)) + 10,
                             127 + 50);
  }

  int64_t most = 0, sum = 0, count = 0;
};

/// The data gradient is the convolution of dy with the filters turned by half a
/// circle, and with their inputs and outputs swapped.
class Winograd final : public SharedRoutine {
public:
  Winograd(const ConvolutionProblem &problem, TiledImage source,
           TiledImage result, std::unique_ptr<Routine> direct)
      : problem(problem), source(std::move(source)), result(std::move(result)),
        direct(std::move(direct)), tiles(this->source.countTiles()),
        channels(this->source.countChannels()),
        filters(this->result.countChannels()), sharesTiles(tiles > 4 * filters),
        chunk(getPieceSize(sharesTiles ? divideUp(tiles, parts) : tiles,
                           mostTiles, tileRows)),
        patches(sharesTiles ? reservePoints(chunk, channels, parts)
                            : reservePoints(tiles, channels, 1)),
        weights(
            reservePoints(channels, panelWidth,
                          sharesTiles ? divideUp(filters, panelWidth) : parts)),
        products(reservePoints(chunk, panelWidth, parts)) {
    // Only one of the two runs, so they share their scratch space.
    reserveScratch(std::max<int64_t>(
        this->direct->getScratchBytes() - getScratchBytes(), 0));
  }

  void run(void **buffers, std::byte *scratch) override;

private:
  static constexpr int64_t mostTiles = 48;

  struct PointSpace {
    Points get(std::byte *scratch, int64_t index = 0) const {
      return {space.get(scratch, index), space.stride / points};
    }
    Space space;
  };
  PointSpace reservePoints(int64_t rows, int64_t columns, int64_t count) {
    return {reserve(points * Points::getStride(rows, columns), count)};
  }

  Exponents survey(const float *numbers, int64_t count) const;
  void convolve(const float *x, const float *w, float *y,
                std::byte *scratch) const;
  GRAPH_SIMD void transformFilters(const float *w, Range panel, Range depth,
                                   Points to) const;
  void multiply(Range some, Range panel, Points a, Points b, Points c,
                float *y) const;

  ConvolutionProblem problem;
  TiledImage source, result;
  std::unique_ptr<Routine> direct;
  int64_t tiles, channels, filters;
  bool sharesTiles;
  /// How many tiles a thread multiplies at a time.
  int64_t chunk;
  PointSpace patches, weights, products;
};

} // namespace

GRAPH_SIMD static Exponents findExponents(const float *numbers, Range range) {
  // Short enough for sums in 32 bits, which vectorize well.
  constexpr int64_t run = 1 << 16;
  Exponents all;
  for (int64_t first = range.begin; first < range.end; first += run) {
    uint32_t most = 0, sum = 0, count = 0;
    for (int64_t i = first, end = range.take(first, run).end; i < end; ++i) {
      uint32_t exponent = std::bit_cast<uint32_t>(numbers[i]) << 1 >> 24;
      most = std::max(most, exponent);
      sum += exponent;
      count += exponent != 0;
    }
    all.add({most, sum, count});
  }
  return all;
}

Exponents Winograd::survey(const float *numbers, int64_t count) const {
  Exponents all;
  std::mutex mutex;
  forEachPart([&](int64_t part) {
    Exponents some = findExponents(numbers, getShare(count, part, parts));
    std::lock_guard lock(mutex);
    all.add(some);
  });
  return all;
}

GRAPH_SIMD void Winograd::transformFilters(const float *w, Range panel,
                                           Range depth, Points to) const {
  bool isForward = problem.pass == ConvolutionPass::Forward;
  int64_t width = getPanelWidth(panel.size());
  // By tap, channel and filter, whichever way the weights lie.
  alignas(Vector) float gathered[taps][lanes * panelWidth];
  for (int64_t first = depth.begin; first < depth.end; first += lanes) {
    int64_t count = depth.take(first, lanes).size();
    for (int64_t tap = 0; tap < taps; ++tap)
      if (isForward)
        packPanels(w + (panel.begin * taps + tap) * channels + first,
                   taps * channels, true, count, panel.size(), gathered[tap]);
      else
        packPanels(w + (first * taps + tap) * filters + panel.begin,
                   taps * filters, false, count, panel.size(),
                   gathered[taps - 1 - tap]);
    for (int64_t i = 0; i < count * width; i += lanes)
      transformSquare<FilterToPoints>(
          [&](size_t tap) GRAPH_SIMD_INLINE { return load(gathered[tap] + i); },
          [&](size_t point, Vector value) GRAPH_SIMD_INLINE {
            store(to[point] + first * width + i, value);
          });
  }
}

void Winograd::multiply(Range some, Range panel, Points a, Points b, Points c,
                        float *y) const {
  int64_t width = getPanelWidth(panel.size()), row = roundUp(channels, lanes);
  for (int64_t point = 0; point < points; ++point) {
    int64_t next = (point + 1) % points;
    Lookahead ahead;
    ahead.add(b[next], channels * width);
    ahead.add(a[next], some.size() * row);
    ahead.add(c[next], some.size() * width);
    multiplyBlock({some.size(), width, channels}, Left::byRows(a[point], row),
                  b[point], {c[point], width}, ahead);
  }
  result.writeTiles(y, some, panel, c, width, problem.accumulate);
}

/// The transforms mix a window's pixels and a filter's taps. That would let
/// noise through a tap of 0, let an outlier swamp what a small tap makes of it,
/// and turn an infinity into NaN. Such windows take the direct sum, and only
/// they do, so that an outlier changes no bit of another.
void Winograd::run(void **buffers, std::byte *scratch) {
  auto *x = static_cast<float *>(buffers[0]),
       *w = static_cast<float *>(buffers[1]),
       *y = static_cast<float *>(buffers[2]);
  int64_t weightCount = filters * taps * channels;
  Exponents ofW = survey(w, weightCount);
  if (ofW.count < weightCount || ofW.most > ofW.getLimit())
    return direct->run(buffers, scratch);
  Exponents ofX = survey(x, source.countElements());
  if (ofX.most <= ofX.getLimit())
    return convolve(x, w, y, scratch);

  std::vector<float> sums(y, y + result.countElements());
  void *operands[] = {x, w, sums.data()};
  direct->run(operands, scratch);
  convolve(x, w, y, scratch);
  for (int64_t first = 0; first < source.countElements(); first += channels)
    if (findExponents(x, {first, first + channels}).most > ofX.getLimit())
      for (int64_t pixel : source.listWindows(first / channels, result))
        std::copy_n(sums.data() + (pixel * filters), filters,
                    y + (pixel * filters));
}

void Winograd::convolve(const float *x, const float *w, float *y,
                        std::byte *scratch) const {
  int64_t row = roundUp(channels, lanes);
  Range all{0, filters};
  if (sharesTiles) {
    forEachPart([&](int64_t part) {
      for (int64_t first = 0; first < filters; first += panelWidth)
        transformFilters(w, all.take(first, panelWidth),
                         getShare(channels, part, parts, lanes),
                         weights.get(scratch, first / panelWidth));
    });
    return forEachPart([&](int64_t part) {
      Range share = getShare(tiles, part, parts);
      Points a = patches.get(scratch, part);
      for (int64_t tile = share.begin; tile < share.end; tile += chunk) {
        Range some = share.take(tile, chunk);
        source.readPatches(x, some, a, row);
        for (int64_t first = 0; first < filters; first += panelWidth)
          multiply(some, all.take(first, panelWidth), a,
                   weights.get(scratch, first / panelWidth),
                   products.get(scratch, part), y);
      }
    });
  }
  Points a = patches.get(scratch);
  forEachPart([&](int64_t part) {
    Range share = getShare(tiles, part, parts);
    source.readPatches(x, share, {a.data + share.begin * row, a.stride}, row);
  });
  forEachPart([&](int64_t part) {
    Range share = getShare(filters, part, parts, lanes);
    Points b = weights.get(scratch, part);
    for (int64_t first = share.begin; first < share.end; first += panelWidth) {
      Range panel = share.take(first, panelWidth);
      transformFilters(w, panel, {0, channels}, b);
      for (int64_t tile = 0; tile < tiles; tile += chunk)
        multiply(Range{0, tiles}.take(tile, chunk), panel,
                 {a.data + tile * row, a.stride}, b,
                 products.get(scratch, part), y);
    }
  });
}

std::unique_ptr<Routine>
GRAPH_ISA::withWinograd(const ConvolutionProblem &problem,
                        std::unique_ptr<Routine> direct) {
  auto [filters, channels, height, width] = problem.w.getImageSizes();
  // A filter's gradient would mix the products of neighbouring taps.
  if (problem.pass == ConvolutionPass::BackwardFilter ||
      problem.element != GraphF32 || !problem.channelsLast ||
      problem.groups != 1 || Extent{height, width} != Extent{3, 3} ||
      !areAll(problem.window.strides, 1) || !areAll(problem.dilations, 1))
    return direct;
  // Below these sizes the products save less than the transforms cost.
  ImageSizes x = problem.x.getImageSizes(), y = problem.y.getImageSizes();
  if (std::min(filters, channels) < lanes ||
      std::max(filters, channels) < 2 * lanes || std::min(y[2], y[3]) < 6 ||
      y[0] * y[2] * y[3] < 384)
    return direct;

  int64_t top = problem.window.padsBefore[0],
          left = problem.window.padsBefore[1];
  if (problem.pass == ConvolutionPass::BackwardData)
    return std::make_unique<Winograd>(problem,
                                      TiledImage(y, x, {2 - top, 2 - left}),
                                      TiledImage(x, x), std::move(direct));
  return std::make_unique<Winograd>(problem, TiledImage(x, y, {top, left}),
                                    TiledImage(y, y), std::move(direct));
}
