// The inner loops of attention, in f32 and in f64.

#ifndef GRAPH_RUNTIME_CPU_ATTENTION_ARITHMETIC_H
#define GRAPH_RUNTIME_CPU_ATTENTION_ARITHMETIC_H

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

/// A row-major matrix, or its transpose.
template <typename Real>
struct Factor {
  Real at(int64_t row, int64_t column) const {
    return data[transposed ? column * stride + row : row * stride + column];
  }

  const Real *data;
  int64_t stride;
  bool transposed = false;
};

/// c[m, n] = [c +] scale * a[m, k] * b[k, n]
template <typename Real>
struct ScaledProduct {
  int64_t m, n, k;
  Real scale;
  Factor<Real> a, b;
  Real *c;
  int64_t stride;
  bool accumulate = false;
};

/// On the calling thread, if that is one of a team. Returns whether it could.
bool compute(const ScaledProduct<float> &product);
bool compute(const ScaledProduct<double> &product);

} // namespace graph::runtime::attention

#endif // GRAPH_RUNTIME_CPU_ATTENTION_ARITHMETIC_H
