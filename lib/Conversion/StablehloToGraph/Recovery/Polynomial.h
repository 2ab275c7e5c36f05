// Polynomials over tensors in index notation, in a form that makes equal ones
// alike.

#ifndef GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_RECOVERY_POLYNOMIAL_H
#define GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_RECOVERY_POLYNOMIAL_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"

#include <map>
#include <optional>
#include <vector>

namespace mlir::graph::hlo {

/// A bit for each index.
using IndexSet = uint32_t;

class Algebra;

struct Polynomial {
  /// Twice the exponent of each atom, so that roots are factors too.
  using Factors = std::map<unsigned, int>;

  std::optional<double> getNumber() const;

  Algebra *algebra;
  std::map<Factors, double> terms;
};

Polynomial operator+(Polynomial a, const Polynomial &b);
Polynomial operator-(const Polynomial &a, const Polynomial &b);
Polynomial operator*(const Polynomial &a, const Polynomial &b);
Polynomial operator*(Polynomial a, double factor);
bool operator==(const Polynomial &a, const Polynomial &b);

/// Holds the atoms: unknown tensors, sums of a product, and bases of powers.
class Algebra {
public:
  /// Coefficients count as equal within a share of `tolerance`, as a program's
  /// constants are rounded.
  Algebra(ArrayRef<int64_t> sizes, double tolerance)
      : sizes(sizes), tolerance(tolerance) {}
  Algebra(const Algebra &) = delete;

  Polynomial number(double value);
  Polynomial unknown(IndexSet indices);
  Polynomial sum(const Polynomial &x, IndexSet indices);
  Polynomial mean(const Polynomial &x, IndexSet indices);
  /// x to the power of `halves` / 2.
  Polynomial raise(const Polynomial &x, int halves);
  double count(IndexSet indices) const;

  /// Of each index.
  SmallVector<int64_t> sizes;
  const double tolerance;

private:
  struct Atom {
    IndexSet free, summed;
    /// Absent in an unknown.
    std::optional<Polynomial> inner;
  };

  IndexSet getFree(const Polynomial &x) const;
  unsigned findAtom(const Polynomial &inner, IndexSet summed);

  std::vector<Atom> atoms;
};

} // namespace mlir::graph::hlo

#endif // GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_RECOVERY_POLYNOMIAL_H
