// Depthwise convolutions and their gradients. A row is done a few channels at
// a time, whose filters and pixels stay in the first-level cache, while the
// next row is fetched from front to back.

#include "cpu/simd/BlockProduct.h"
#include "cpu/simd/Routines.h"

#include <vector>

using namespace graph::runtime;
using namespace graph::runtime::GRAPH_ISA;

namespace {

/// A term of a pixel's sum along one axis, as offsets in floats: into the other
/// image, and into the filters by tap and channel.
struct Term {
  int64_t pixel, tap;
};
/// For each position along an axis.
using Terms = std::vector<std::vector<Term>>;

/// The pixels of a row of y whose windows hold a tap of a filter's row.
struct Reach {
  /// Offsets of the first of them, and of its pixel of x.
  int64_t y = 0, x = 0;
  int64_t count = 0;
};

/// The outer image is the one that is walked: dx for the data gradient, else y.
class Depthwise final : public SharedRoutine {
public:
  explicit Depthwise(const ConvolutionProblem &problem);
  void run(void **buffers, std::byte *scratch) override;

private:
  Terms listTerms(int axis, int64_t pixelStride, int64_t tapStride) const;
  GRAPH_SIMD void convolveRow(int64_t row, const float *from,
                              const float *weights, float *to) const;
  GRAPH_SIMD void correlateRow(int64_t row, const float *x, const float *dy,
                               float *sums) const;
  Lookahead planFetching(int64_t row, const float *image, const float *own,
                         int64_t steps) const;
  void runFilterGradient(void **buffers, std::byte *scratch) const;

  ConvolutionProblem problem;
  ImageSizes outer, inner;
  int64_t channels, taps;
  /// Between the taps of a channel, in scratch space.
  int64_t pitch;
  Terms rows, columns;
  std::vector<Reach> reaches;
  Space weights, rowSums;
};

} // namespace

Terms Depthwise::listTerms(int axis, int64_t pixelStride,
                           int64_t tapStride) const {
  Terms terms(outer[2 + axis]);
  for (int64_t y = 0; y < problem.y.sizes[2 + axis]; ++y)
    for (int64_t tap = 0; tap < problem.w.sizes[2 + axis]; ++tap) {
      int64_t x = y * problem.window.strides[axis] +
                  tap * problem.dilations[axis] -
                  problem.window.padsBefore[axis];
      if (x < 0 || x >= problem.x.sizes[2 + axis])
        continue;
      bool walksX = problem.pass == ConvolutionPass::BackwardData;
      terms[walksX ? x : y].push_back(
          {(walksX ? y : x) * pixelStride, tap * tapStride});
    }
  return terms;
}

Depthwise::Depthwise(const ConvolutionProblem &problem)
    : problem(problem), outer(problem.y.getImageSizes()),
      inner(problem.x.getImageSizes()), channels(problem.groups),
      taps(problem.w.sizes[2] * problem.w.sizes[3]),
      pitch(roundUp(channels, lanes)) {
  if (problem.pass == ConvolutionPass::BackwardData)
    std::swap(outer, inner);
  rows = listTerms(0, inner[3] * channels, problem.w.sizes[3] * pitch);
  columns = listTerms(1, channels, pitch);
  reaches.resize(problem.w.sizes[3]);
  for (int64_t column = 0; column < std::ssize(columns); ++column)
    for (Term term : columns[column])
      if (Reach &reach = reaches[term.tap / pitch]; reach.count++ == 0)
        reach = {column * channels, term.pixel, 1};
  // A page apart, or one thread's prefetcher would take lines from the next.
  constexpr int64_t pageFloats = 1024;
  weights = reserve(taps * pitch + pageFloats, parts);
  rowSums = reserve(taps * pitch + pageFloats, parts);
}

/// Calls `visit(width, channel, mask)` for groups of up to four vectors that
/// cover a pixel. `width` is a constant, and `mask` is for the last vector.
template <typename Visit>
GRAPH_SIMD_INLINE static inline void forEachGroup(int64_t channels,
                                                  Visit visit) {
  int64_t first = 0;
  for (; channels - first > 3 * lanes; first += 4 * lanes)
    visit(std::integral_constant<int, 4>(), first,
          getMask(channels - first - 3 * lanes));
  int64_t left = channels - first;
  if (left > 2 * lanes)
    visit(std::integral_constant<int, 3>(), first, getMask(left - 2 * lanes));
  else if (left > lanes)
    visit(std::integral_constant<int, 2>(), first, getMask(left - lanes));
  else if (left > 0)
    visit(std::integral_constant<int, 1>(), first, getMask(left));
}

/// What the next row adds: its own pixels, and its window's last rows of
/// `image`.
Lookahead Depthwise::planFetching(int64_t row, const float *image,
                                  const float *own, int64_t steps) const {
  Lookahead ahead;
  int64_t line = inner[3] * channels, size = outer[3] * channels;
  ahead.add(own + size, size);
  if (std::span<const Term> down = rows[row % outer[2]]; !down.empty()) {
    bool walksX = problem.pass == ConvolutionPass::BackwardData;
    int64_t last = std::max(down.front().pixel, down.back().pixel);
    ahead.add(image + last + line,
              walksX ? line : line * problem.window.strides[0]);
  }
  ahead.spreadOver(steps * divideUp(channels, 4 * lanes), /*mostLines=*/32);
  return ahead;
}

GRAPH_SIMD void Depthwise::convolveRow(int64_t row, const float *from,
                                       const float *weights, float *to) const {
  from += row / outer[2] * inner[2] * inner[3] * channels;
  to += row * outer[3] * channels;
  std::span<const Term> down = rows[row % outer[2]];
  bool accumulate = problem.accumulate;
  Lookahead ahead = planFetching(row, from, to, outer[3]);
  forEachGroup(
      channels, [&](auto width, int64_t c, Mask last) GRAPH_SIMD_INLINE {
        float *result = to + c;
        for (std::span<const Term> across : columns) {
          Vectors<width> sums{};
          for (Term r : down)
            for (Term s : across) {
              const float *pixel = from + r.pixel + s.pixel + c,
                          *tap = weights + r.tap + s.tap + c;
              GRAPH_UNROLL
              for (int j = 0; j < width; ++j)
                sums[j] = multiplyAdd(
                    load(pixel + j * lanes, j + 1 == width ? last : allLanes),
                    load(tap + j * lanes), sums[j]);
            }
          ahead.step();
          GRAPH_UNROLL
          for (int j = 0; j < width; ++j)
            store(result + j * lanes, sums[j], j + 1 == width ? last : allLanes,
                  accumulate);
          result += channels;
        }
      });
}

GRAPH_SIMD void Depthwise::correlateRow(int64_t row, const float *x,
                                        const float *dy, float *sums) const {
  x += row / outer[2] * inner[2] * inner[3] * channels;
  dy += row * outer[3] * channels;
  std::span<const Term> down = rows[row % outer[2]];
  Lookahead ahead = planFetching(row, x, dy,
                                 std::ssize(down) * std::ssize(reaches) *
                                     divideUp(outer[3], 4));
  int64_t xStep = problem.window.strides[1] * channels, yStep = channels;
  forEachGroup(
      channels, [&](auto width, int64_t c, Mask last) GRAPH_SIMD_INLINE {
        for (Term r : down) {
          float *sum = sums + r.tap + c;
          for (Reach reach : reaches) {
            Vectors<width> own{};
            const float *pixel = x + r.pixel + reach.x + c,
                        *slope = dy + reach.y + c;
            for (int64_t i = 0; i < reach.count;
                 ++i, pixel += xStep, slope += yStep) {
              if (i % 4 == 0)
                ahead.step();
              GRAPH_UNROLL
              for (int j = 0; j < width; ++j) {
                Mask mask = j + 1 == width ? last : allLanes;
                own[j] = multiplyAdd(load(slope + j * lanes, mask),
                                     load(pixel + j * lanes, mask), own[j]);
              }
            }
            GRAPH_UNROLL
            for (int j = 0; j < width; ++j)
              store(sum + j * lanes, own[j], allLanes, /*accumulate=*/true);
            sum += pitch;
          }
        }
      });
}

void Depthwise::runFilterGradient(void **buffers, std::byte *scratch) const {
  auto *dy = static_cast<float *>(buffers[0]),
       *x = static_cast<float *>(buffers[1]),
       *dw = static_cast<float *>(buffers[2]);
  // Summing in two levels keeps the rounding error of a long sum small.
  constexpr int64_t pixelsPerSum = 512;
  int64_t size = taps * pitch, rowsPerSum = divideUp(pixelsPerSum, outer[3]);
  forEachPart([&](int64_t part) {
    float *total = weights.get(scratch, part),
          *sums = rowSums.get(scratch, part);
    std::fill_n(total, size, 0.0F);
    Range share = getShare(outer[0] * outer[2], part, parts);
    for (int64_t first = share.begin; first < share.end; first += rowsPerSum) {
      std::fill_n(sums, size, 0.0F);
      for (int64_t row = first; row < share.take(first, rowsPerSum).end; ++row)
        correlateRow(row, x, dy, sums);
      std::transform(sums, sums + size, total, total, std::plus());
    }
  });
  for (int64_t c = 0; c < channels; ++c)
    for (int64_t tap = 0; tap < taps; ++tap, ++dw) {
      float sum = problem.accumulate ? *dw : 0;
      for (int64_t part = 0; part < parts; ++part)
        sum += weights.get(scratch, part)[tap * pitch + c];
      *dw = sum;
    }
}

void Depthwise::run(void **buffers, std::byte *scratch) {
  if (problem.pass == ConvolutionPass::BackwardFilter)
    return runFilterGradient(buffers, scratch);
  auto *from = static_cast<float *>(buffers[0]),
       *w = static_cast<float *>(buffers[1]),
       *to = static_cast<float *>(buffers[2]);
  forEachPart([&](int64_t part) {
    float *byTap = weights.get(scratch, part);
    for (int64_t tap = 0; tap < taps; ++tap)
      for (int64_t c = 0; c < pitch; ++c)
        byTap[tap * pitch + c] = c < channels ? w[c * taps + tap] : 0;
    Range share = getShare(outer[0] * outer[2], part, parts);
    for (int64_t row = share.begin; row < share.end; ++row)
      convolveRow(row, from, byTap, to);
  });
}

std::unique_ptr<Routine>
GRAPH_ISA::tryDepthwise(const ConvolutionProblem &problem) {
  if (problem.element != GraphF32 || !problem.channelsLast ||
      problem.groups < lanes || problem.x.sizes[1] != problem.groups ||
      problem.y.sizes[1] != problem.groups)
    return nullptr;
  return std::make_unique<Depthwise>(problem);
}
