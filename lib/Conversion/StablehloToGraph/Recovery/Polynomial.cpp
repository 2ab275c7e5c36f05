// Polynomials over tensors in index notation.

#include "Polynomial.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace mlir::graph::hlo {

std::optional<double> Polynomial::getNumber() const {
  if (terms.empty())
    return 0;
  if (terms.size() > 1 || !terms.begin()->first.empty())
    return std::nullopt;
  return terms.begin()->second;
}

static void addTerm(Polynomial &sum, const Polynomial::Factors &factors,
                    double coefficient) {
  double &total = sum.terms[factors];
  total += coefficient;
  if (std::isfinite(total) &&
      std::abs(total) <= sum.algebra->tolerance * std::abs(coefficient))
    sum.terms.erase(factors);
}

Polynomial operator+(Polynomial a, const Polynomial &b) {
  for (const auto &[factors, coefficient] : b.terms)
    addTerm(a, factors, coefficient);
  return a;
}

Polynomial operator-(const Polynomial &a, const Polynomial &b) {
  return a + b * -1;
}

Polynomial operator*(const Polynomial &a, const Polynomial &b) {
  Polynomial product{a.algebra, {}};
  for (const auto &[left, first] : a.terms)
    for (const auto &[right, second] : b.terms) {
      Polynomial::Factors factors = left;
      for (auto [atom, halves] : right)
        if ((factors[atom] += halves) == 0)
          factors.erase(atom);
      addTerm(product, factors, first * second);
    }
  return product;
}

Polynomial operator*(Polynomial a, double factor) {
  if (factor == 0)
    a.terms.clear();
  for (double &coefficient : llvm::make_second_range(a.terms))
    coefficient *= factor;
  return a;
}

bool operator==(const Polynomial &a, const Polynomial &b) {
  return a.terms.size() == b.terms.size() && (a - b).terms.empty();
}

Polynomial Algebra::number(double value) {
  return Polynomial{this, {{{}, 1}}} * value;
}

Polynomial Algebra::unknown(IndexSet indices) {
  atoms.push_back({indices, 0, std::nullopt});
  return {this, {{{{atoms.size() - 1, 2}}, 1}}};
}

double Algebra::count(IndexSet indices) const {
  double product = 1;
  for (auto [index, size] : llvm::enumerate(sizes))
    if (indices >> index & 1)
      product *= static_cast<double>(size);
  return product;
}

IndexSet Algebra::getFree(const Polynomial &x) const {
  IndexSet free = 0;
  for (const auto &factors : llvm::make_first_range(x.terms))
    for (unsigned atom : llvm::make_first_range(factors))
      free |= atoms[atom].free;
  return free;
}

unsigned Algebra::findAtom(const Polynomial &inner, IndexSet summed) {
  for (auto [number, atom] : llvm::enumerate(atoms))
    if (atom.summed == summed && atom.inner == inner)
      return number;
  atoms.push_back({getFree(inner) & ~summed, summed, inner});
  return atoms.size() - 1;
}

Polynomial Algebra::sum(const Polynomial &x, IndexSet indices) {
  Polynomial total = number(0);
  for (const auto &[factors, coefficient] : x.terms) {
    Polynomial::Factors outside, inside;
    for (auto [atom, halves] : factors)
      (atoms[atom].free & indices ? inside : outside)[atom] = halves;
    Polynomial addend{this, {{inside, 1}}},
        term{this, {{outside, coefficient}}};
    IndexSet summed = getFree(addend) & indices;
    if (summed)
      term = term * Polynomial{this, {{{{findAtom(addend, summed), 2}}, 1}}};
    total = std::move(total) + term * count(indices & ~summed);
  }
  return total;
}

Polynomial Algebra::mean(const Polynomial &x, IndexSet indices) {
  return sum(x, indices) * (1 / count(indices));
}

Polynomial Algebra::raise(const Polynomial &x, int halves) {
  if (std::optional<double> base = x.getNumber())
    return number(std::pow(*base, halves / 2.0));
  // The root of a square is not its base.
  if (x.terms.size() > 1 || halves % 2)
    return {this, {{{{findAtom(x, 0), halves}}, 1}}};
  Polynomial::Factors factors = x.terms.begin()->first;
  for (int &own : llvm::make_second_range(factors))
    own *= halves / 2;
  return {this, {{factors, std::pow(x.terms.begin()->second, halves / 2)}}};
}

} // namespace mlir::graph::hlo
