// Measures how far two tensors are apart.

#include "Difference.h"

#include <cmath>

using namespace mlir;
using namespace mlir::graph;

Difference::Difference(const HostTensor &from, const HostTensor &to) {
  bool isFloat = from.getType().isFloat();
  auto get = [&](const HostTensor &tensor, int64_t i) -> long double {
    if (isFloat)
      return tensor.getReal(i);
    return tensor.getInteger(i);
  };
  for (int64_t i = 0, count = from.size(); i < count; ++i) {
    long double a = get(from, i), b = get(to, i);
    bool differs = a != b && !(std::isnan(a) && std::isnan(b));
    if (differs && !first)
      first = i;
    if (std::isfinite(a) && std::isfinite(b)) {
      distance += (a - b) * (a - b);
      size += a * a;
    } else if (!differs) {
      ++notFinite;
    } else if (!firstNotFinite) {
      firstNotFinite = i;
    }
  }
  distance = std::sqrt(distance);
  size = std::sqrt(size);
}
