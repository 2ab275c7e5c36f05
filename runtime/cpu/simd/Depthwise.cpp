// Depthwise convolutions and their gradients. They wait for memory, so each
// reads and writes its images once, from front to back.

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
  void runFilterGradient(void **buffers, std::byte *scratch) const;

  ConvolutionProblem problem;
  ImageSizes outer, inner;
  int64_t channels, taps;
  /// Between the taps of a channel, in scratch space.
  int64_t pitch;
  Terms rows, columns;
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

/// Fetches what lies some way after a window's last pixel, and after `own`.
static inline void fetchAhead(const float *image, std::span<const Term> down,
                              std::span<const Term> across, const float *own,
                              int vectors) {
  constexpr int64_t distance = 1024;
  if (down.empty() || across.empty())
    return;
  image += down.back().pixel + across.back().pixel;
  for (int j = 0; j < vectors; ++j) {
    prefetch(image + distance + j * lanes);
    prefetch(own + distance + j * lanes);
  }
}

GRAPH_SIMD void Depthwise::convolveRow(int64_t row, const float *from,
                                       const float *weights, float *to) const {
  from += row / outer[2] * inner[2] * inner[3] * channels;
  to += row * outer[3] * channels;
  std::span<const Term> down = rows[row % outer[2]];
  bool accumulate = problem.accumulate;
  for (std::span<const Term> across : columns) {
    forEachGroup(
        channels, [&](auto width, int64_t c, Mask last) GRAPH_SIMD_INLINE {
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
          fetchAhead(from + c, down, across, to + c, width);
          GRAPH_UNROLL
          for (int j = 0; j < width; ++j)
            store(to + c + j * lanes, sums[j], j + 1 == width ? last : allLanes,
                  accumulate);
        });
    to += channels;
  }
}

GRAPH_SIMD void Depthwise::correlateRow(int64_t row, const float *x,
                                        const float *dy, float *sums) const {
  x += row / outer[2] * inner[2] * inner[3] * channels;
  dy += row * outer[3] * channels;
  std::span<const Term> down = rows[row % outer[2]];
  for (std::span<const Term> across : columns) {
    forEachGroup(channels, [&](auto width, int64_t c,
                               Mask last) GRAPH_SIMD_INLINE {
      Vectors<width> slopes;
      GRAPH_UNROLL
      for (int j = 0; j < width; ++j)
        slopes[j] = load(dy + c + j * lanes, j + 1 == width ? last : allLanes);
      fetchAhead(x + c, down, across, dy + c, width);
      for (Term r : down)
        for (Term s : across) {
          const float *pixel = x + r.pixel + s.pixel + c;
          float *sum = sums + r.tap + s.tap + c;
          GRAPH_UNROLL
          for (int j = 0; j < width; ++j)
            store(sum + j * lanes,
                  multiplyAdd(
                      slopes[j],
                      load(pixel + j * lanes, j + 1 == width ? last : allLanes),
                      load(sum + j * lanes)));
        }
    });
    dy += channels;
  }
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
