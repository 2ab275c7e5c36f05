// A small product that one thread computes within a routine.

#ifndef GRAPH_RUNTIME_CPU_SCALEDPRODUCT_H
#define GRAPH_RUNTIME_CPU_SCALEDPRODUCT_H

#include <cstdint>

namespace graph::runtime {

/// A row-major matrix, or its transpose.
template <typename Real>
struct Factor {
  const Real &at(int64_t row, int64_t column) const {
    return data[transposed ? column * stride + row : row * stride + column];
  }

  const Real *data;
  int64_t stride;
  bool transposed = false;
};

/// c[m, n] = scale * ([c +] a[m, k] * b[k, n])
template <typename Real>
struct ScaledProduct {
  int64_t m, n, k;
  Factor<Real> a, b;
  Real *c;
  int64_t stride;
  Real scale = 1;
  bool accumulate = false;
};

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CPU_SCALEDPRODUCT_H
