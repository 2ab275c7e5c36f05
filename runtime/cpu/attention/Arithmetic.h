// The inner loops of attention, in f32 and in f64.

#ifndef GRAPH_RUNTIME_CPU_ATTENTION_ARITHMETIC_H
#define GRAPH_RUNTIME_CPU_ATTENTION_ARITHMETIC_H

#include "core/BFloat16.h"
#include "cpu/ScaledProduct.h"
#include "cpu/attention/Dropout.h"

#include <cstdint>
#include <optional>

namespace graph::runtime::attention {

/// Sums and maxima are kept for this many lanes, so that their loops vectorize.
constexpr int64_t rowLanes = 16;

template <typename Real>
struct Weights {
  Real top, total;
};

/// Turns scores into exp(score - top), where `top` is the greatest. A row that
/// is all minus infinity becomes zeros, with a top of 0 and a total of 1. The
/// size is a multiple of `rowLanes`.
Weights<float> weighRow(float *row, int64_t size);
Weights<double> weighRow(double *row, int64_t size);

/// Multiplies weights by their factors.
void dropFromRow(float *row, int64_t size, RowDropout dropout);
void dropFromRow(double *row, int64_t size, RowDropout dropout);

/// Turns scores into weights after dropout, and the gradients of those into the
/// scores'.
void slopeRow(float *row, float *slopes, int64_t size, float logSumExp,
              float offset, std::optional<RowDropout> dropout);
void slopeRow(double *row, double *slopes, int64_t size, double logSumExp,
              double offset, std::optional<RowDropout> dropout);

/// Puts minus infinity where the low bit of `isSeen` is clear.
void hideInRow(float *row, int64_t size, const uint8_t *isSeen);
void hideInRow(double *row, int64_t size, const uint8_t *isSeen);

float sumProducts(const float *a, const float *b, int64_t size);
double sumProducts(const double *a, const double *b, int64_t size);

void divideRow(float *row, int64_t size, float divisor);
void divideRow(double *row, int64_t size, double divisor);

template <typename From, typename To>
__attribute__((always_inline)) inline void convert(const From *from, To *to,
                                                   int64_t size) {
  for (int64_t i = 0; i < size; ++i)
    to[i] = To(from[i]);
}
void convert(const BFloat16 *from, float *to, int64_t size);
void convert(const float *from, BFloat16 *to, int64_t size);

/// On the calling thread, if that is one of a team. Returns whether it could.
bool compute(const ScaledProduct<float> &product);
bool compute(const ScaledProduct<double> &product);

} // namespace graph::runtime::attention

#endif // GRAPH_RUNTIME_CPU_ATTENTION_ARITHMETIC_H
