// The inner loops of attention, in f32 and in f64.

#include "cpu/attention/Arithmetic.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <oneapi/dnnl/dnnl.h>

using namespace graph::runtime;
using namespace graph::runtime::attention;

#define GRAPH_FOR_EACH_ISA                                                     \
  __attribute__((target_clones("avx512f", "avx2", "default")))
#define GRAPH_INLINE __attribute__((always_inline)) inline

/// Within two units in the last place; x counts as at most 88. Keeps a NaN, and
/// gives 0 in place of a subnormal number.
GRAPH_INLINE static float exponential(float x) {
  constexpr float rounder = 0x1.8p23F, ln2High = 0.693359375F,
                  ln2Low = -2.12194440e-4F;
  x = std::min(x, 88.0F);
  float rounded = x * std::numbers::log2e_v<float> + rounder;
  float n = rounded - rounder, r = x - n * ln2High - n * ln2Low;
  float series = 1.0F / 5040;
  for (float coefficient :
       {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F})
    series = series * r + coefficient;
  float power =
      std::bit_cast<float>((std::bit_cast<uint32_t>(rounded) + 127) << 23);
  return x < -87 ? 0 : series * power;
}

GRAPH_INLINE static double exponential(double x) { return std::exp(x); }

/// Folds `getTerm(i)` over a multiple of `rowLanes`, in an order that
/// vectorizes.
template <typename Real, typename Combine, typename GetTerm>
GRAPH_INLINE static Real fold(int64_t size, Real initial, Combine combine,
                              GetTerm getTerm) {
  Real lanes[rowLanes];
  std::fill_n(lanes, rowLanes, initial);
  for (int64_t first = 0; first < size; first += rowLanes)
    for (int64_t i = 0; i < rowLanes; ++i)
      lanes[i] = combine(lanes[i], getTerm(first + i));
  for (int64_t half : {8, 4, 2, 1})
    for (int64_t i = 0; i < half; ++i)
      lanes[i] = combine(lanes[i], lanes[i + half]);
  return lanes[0];
}

template <typename Real>
GRAPH_INLINE static Weights<Real> weigh(Real *row, int64_t size) {
  auto read = [row](int64_t i) { return row[i]; };
  Real top = fold<Real>(
      size, -INFINITY, [](Real a, Real b) { return std::max(a, b); }, read);
  top = top == -INFINITY ? 0 : top;
  for (int64_t i = 0; i < size; ++i)
    row[i] = exponential(row[i] - top);
  Real total = fold<Real>(size, 0, std::plus(), read);
  return {top, total == 0 ? 1 : total};
}

template <typename Real>
GRAPH_INLINE static Real dot(const Real *a, const Real *b, int64_t size) {
  int64_t whole = size - size % rowLanes;
  Real sum =
      fold<Real>(whole, 0, std::plus(), [=](int64_t i) { return a[i] * b[i]; });
  return std::inner_product(a + whole, a + size, b + whole, sum);
}

template <typename Real>
GRAPH_INLINE static void drop(Real *row, int64_t size, RowDropout dropout) {
  for (int64_t i = 0; i < size; ++i)
    row[i] *= dropout.getFactor<Real>(i);
}

template <typename Real>
GRAPH_INLINE static void slope(Real *__restrict row, Real *__restrict slopes,
                               int64_t size, Real logSumExp, Real offset,
                               std::optional<RowDropout> dropout) {
  if (dropout) {
    for (int64_t i = 0; i < size; ++i) {
      Real weight = exponential(row[i] - logSumExp),
           factor = dropout->getFactor<Real>(i);
      row[i] = weight * factor;
      slopes[i] = weight * (slopes[i] * factor - offset);
    }
    return;
  }
  for (int64_t i = 0; i < size; ++i) {
    row[i] = exponential(row[i] - logSumExp);
    slopes[i] = row[i] * (slopes[i] - offset);
  }
}

template <typename Real>
GRAPH_INLINE static void hide(Real *__restrict row, int64_t size,
                              const uint8_t *__restrict isSeen) {
  // As bits, this is a blend. A choice between floats becomes a masked store.
  using Bits = std::conditional_t<sizeof(Real) == 4, uint32_t, uint64_t>;
  constexpr auto hidden = std::bit_cast<Bits>(Real{-INFINITY});
  for (int64_t i = 0; i < size; ++i) {
    Bits keep = -static_cast<Bits>(isSeen[i] & 1);
    row[i] = std::bit_cast<Real>((std::bit_cast<Bits>(row[i]) & keep) |
                                 (hidden & ~keep));
  }
}

GRAPH_FOR_EACH_ISA static Weights<float> weighFloats(float *row, int64_t size) {
  return weigh(row, size);
}

GRAPH_FOR_EACH_ISA static void dropFloats(float *row, int64_t size,
                                          RowDropout dropout) {
  drop(row, size, dropout);
}

GRAPH_FOR_EACH_ISA static void slopeFloats(float *row, float *slopes,
                                           int64_t size, float logSumExp,
                                           float offset,
                                           std::optional<RowDropout> dropout) {
  slope(row, slopes, size, logSumExp, offset, dropout);
}

GRAPH_FOR_EACH_ISA static void hideFloats(float *row, int64_t size,
                                          const uint8_t *isSeen) {
  hide(row, size, isSeen);
}

GRAPH_FOR_EACH_ISA static float dotFloats(const float *a, const float *b,
                                          int64_t size) {
  return dot(a, b, size);
}

GRAPH_FOR_EACH_ISA static void divideFloats(float *row, int64_t size,
                                            float divisor) {
  for (int64_t i = 0; i < size; ++i)
    row[i] /= divisor;
}

GRAPH_FOR_EACH_ISA static void widenHalves(const BFloat16 *from, float *to,
                                           int64_t size) {
  convert<BFloat16, float>(from, to, size);
}

GRAPH_FOR_EACH_ISA static void roundFloats(const float *from, BFloat16 *to,
                                           int64_t size) {
  // Clang leaves a constructor undefined that only such clones call.
  for (int64_t i = 0; i < size; ++i)
    to[i].bits = BFloat16::round(from[i]);
}

float attention::sumProducts(const float *a, const float *b, int64_t size) {
  return dotFloats(a, b, size);
}

double attention::sumProducts(const double *a, const double *b, int64_t size) {
  return dot(a, b, size);
}

void attention::divideRow(float *row, int64_t size, float divisor) {
  divideFloats(row, size, divisor);
}

void attention::divideRow(double *row, int64_t size, double divisor) {
  for (int64_t i = 0; i < size; ++i)
    row[i] /= divisor;
}

void attention::convert(const BFloat16 *from, float *to, int64_t size) {
  widenHalves(from, to, size);
}

void attention::convert(const float *from, BFloat16 *to, int64_t size) {
  roundFloats(from, to, size);
}

Weights<float> attention::weighRow(float *row, int64_t size) {
  return weighFloats(row, size);
}

Weights<double> attention::weighRow(double *row, int64_t size) {
  return weigh(row, size);
}

void attention::dropFromRow(float *row, int64_t size, RowDropout dropout) {
  dropFloats(row, size, dropout);
}

void attention::dropFromRow(double *row, int64_t size, RowDropout dropout) {
  drop(row, size, dropout);
}

void attention::slopeRow(float *row, float *slopes, int64_t size,
                         float logSumExp, float offset,
                         std::optional<RowDropout> dropout) {
  slopeFloats(row, slopes, size, logSumExp, offset, dropout);
}

void attention::slopeRow(double *row, double *slopes, int64_t size,
                         double logSumExp, double offset,
                         std::optional<RowDropout> dropout) {
  slope(row, slopes, size, logSumExp, offset, dropout);
}

void attention::hideInRow(float *row, int64_t size, const uint8_t *isSeen) {
  hideFloats(row, size, isSeen);
}

void attention::hideInRow(double *row, int64_t size, const uint8_t *isSeen) {
  hide(row, size, isSeen);
}

bool attention::compute(const ScaledProduct<float> &product) {
  auto [m, n, k, a, b, c, stride, scale, accumulate] = product;
  return dnnl_sgemm(a.transposed ? 'T' : 'N', b.transposed ? 'T' : 'N', m, n, k,
                    scale, a.data, a.stride, b.data, b.stride,
                    accumulate ? scale : 0, c, stride) == dnnl_success;
}

/// oneDNN has no f64. Takes `rowLanes` columns and a part of the depth, which
/// it copies so that they lie in order whichever way b does.
GRAPH_FOR_EACH_ISA static void addPanel(const ScaledProduct<double> &product,
                                        int64_t column, int64_t first,
                                        int64_t depth,
                                        double (*panel)[rowLanes]) {
  int64_t width = std::min(rowLanes, product.n - column);
  for (int64_t inner = 0; inner < depth; ++inner)
    for (int64_t j = 0; j < rowLanes; ++j)
      panel[inner][j] = j < width ? product.b.at(first + inner, column + j) : 0;
  for (int64_t row = 0; row < product.m; ++row) {
    double sums[rowLanes] = {};
    for (int64_t inner = 0; inner < depth; ++inner)
      for (int64_t j = 0; j < rowLanes; ++j)
        sums[j] += product.a.at(row, first + inner) * panel[inner][j];
    double *c = product.c + row * product.stride + column;
    for (int64_t j = 0; j < width; ++j)
      c[j] = (first + depth == product.k ? product.scale : 1) *
             ((product.accumulate || first > 0 ? c[j] : 0) + sums[j]);
  }
}

bool attention::compute(const ScaledProduct<double> &product) {
  constexpr int64_t maxDepth = 128;
  double panel[maxDepth][rowLanes];
  for (int64_t first = 0; first < product.k; first += maxDepth)
    for (int64_t column = 0; column < product.n; column += rowLanes)
      addPanel(product, column, first, std::min(maxDepth, product.k - first),
               panel);
  return true;
}
