// The functions of one float that the dialect has no op for, as formulas.

#include "Site.h"
#include "graph/Dialect/MathOps.h"

#include <numbers>

namespace mlir::graph::hlo {

using std::numbers::pi;

static Expr roundDown(Expr x) { return x.expansion->create<FloorOp>(x); }

/// Newton's method, from Winitzki's approximation.
static Expr invertErf(Expr y) {
  constexpr double bend = 0.147;
  Expr size = abs(y), logarithm = log((1 - size) * (1 + size));
  Expr middle = 2 / (pi * bend) + logarithm / 2;
  Expr x = sqrt(maximum(sqrt(middle * middle - logarithm / bend) - middle, 0));
  for (int round = 0; round < 4; ++round)
    x = x - select(size > 0.5, 1 - size - erfc(x),
                   y.expansion->create<ErfOp>(x) - size) *
                exp(x * x) / (2 * std::numbers::inv_sqrtpi);
  x = select(size == 1, INFINITY, x);
  return select(y < 0, -x, x);
}

static Expr findSinh(Expr x) {
  Expr size = abs(x), grown = x.expansion->create<Expm1Op>(size),
       root = exp(size / 2);
  Expr y =
      select(size < 20, (grown + grown / (grown + 1)) / 2, root / 2 * root);
  return select(x < 0, -y, select(x == 0, x, y));
}

static Expr findAngle(Expr y, Expr x) {
  return y.expansion->create<Atan2Op>({y, x});
}

static Expr findAsinh(Expr x) {
  Expr size = abs(x), square = size * size;
  Expr y = select(size < 1e8, log1p(size + square / (1 + sqrt(1 + square))),
                  log(size) + std::numbers::ln2);
  return select(x < 0, -y, select(x == 0, x, y));
}

static Expr findAcosh(Expr x) {
  Expr y = select(x < 1e8, log1p(x - 1 + sqrt((x - 1) * (x + 1))),
                  log(x) + std::numbers::ln2);
  return select(x < 1, NAN, y);
}

/// The gamma functions go by Stirling's series, this far to the right of their
/// argument. They work in f64, as the way back cancels digits.
constexpr int gammaShift = 12;
constexpr double bernoulli[] = {1.0 / 6,   -1.0 / 30, 1.0 / 42,
                                -1.0 / 30, 5.0 / 66,  -691.0 / 2730};

static Expr widen(Expr x) {
  return x.to(x.expansion->getBuilder().getF64Type());
}
/// Pi times the distance from the nearest integer, with its sign.
static Expr findPhase(Expr x) { return (x - roundDown(x + 0.5)) * pi; }

static Expr findLogGamma(Expr given) {
  Expr x = widen(given), z = select(x < 0.5, 1 - x, x), isNear = z < gammaShift;
  Expr steps = z, series = z.constant(0);
  for (int step = 1; step < gammaShift; ++step)
    steps = steps * (z + step);
  Expr far = select(isNear, z + gammaShift, z);
  for (int n = std::size(bernoulli); n > 0; --n)
    series = series / (far * far) + bernoulli[n - 1] / (2 * n * (2 * n - 1));
  Expr y = (far - 0.5) * log(far) - far + std::log(2 * pi) / 2 + series / far -
           select(isNear, log(steps), 0);
  Expr sine = x.expansion->create<SinOp>(findPhase(x));
  y = select(x < 0.5, log(pi / abs(sine)) - y,
             select((x - 1) * (x - 2) == 0, 0, y));
  return select(abs(x) == INFINITY, INFINITY, y);
}

static Expr findDigamma(Expr given) {
  Expr x = widen(given), z = select(x < 0.5, 1 - x, x), far = z + gammaShift;
  Expr series = z.constant(0);
  for (int n = std::size(bernoulli); n > 0; --n)
    series = (series + bernoulli[n - 1] / (2 * n)) / (far * far);
  Expr y = log(far) - 0.5 / far - series, phase = findPhase(x);
  for (int step = 0; step < gammaShift; ++step)
    y = y - 1 / (z + step);
  Expr mirrored = y - pi * x.expansion->create<CosOp>(phase) /
                          x.expansion->create<SinOp>(phase);
  return select(x < 0.5, select(phase == 0, NAN, mirrored), y);
}

void addSpecialFunctionRules(Rules &rules) {
  // A formula of several steps is rounded once.
  auto formula = [&](StringRef name, Expr (*compute)(Expr)) {
    auto convert = [=](Site &site) -> Results {
      Expr x = site.inputs[0];
      if (!site.require(isa<FloatType>(x.getElementType()), "needs floats"))
        return {x};
      return {compute(x.getElementType().getIntOrFloatBitWidth() < 32
                          ? x.to(site.e.getBuilder().getF32Type())
                          : x)
                  .to(x.getElementType())};
    };
    rules[name] = {convert, 1, 0, /*isElementwise=*/true};
  };

  formula("stablehlo.ceil", [](Expr x) { return -roundDown(-x); });
  formula("stablehlo.cbrt", [](Expr x) {
    Expr root = pow(abs(x), 1.0 / 3);
    return select(x < 0, -root, root);
  });
  for (StringRef name : {"stablehlo.tan", "chlo.tan"})
    formula(name, [](Expr x) {
      return x.expansion->create<SinOp>(x) / x.expansion->create<CosOp>(x);
    });
  formula("chlo.atan", [](Expr x) { return findAngle(x, x.constant(1)); });
  formula("chlo.atanh", [](Expr x) { return (log1p(x) - log1p(-x)) / 2; });
  formula("chlo.cosh", [](Expr x) {
    Expr root = exp(abs(x) / 2);
    return root / 2 * root + 0.5 / root / root;
  });
  formula("chlo.erf_inv", invertErf);
  formula("chlo.sinh", findSinh);
  formula("chlo.acos",
          [](Expr x) { return findAngle(sqrt((1 - x) * (1 + x)), x); });
  formula("chlo.acosh", findAcosh);
  formula("chlo.asin",
          [](Expr x) { return findAngle(x, sqrt((1 - x) * (1 + x))); });
  formula("chlo.asinh", findAsinh);
  formula("chlo.digamma", findDigamma);
  formula("chlo.lgamma", findLogGamma);
}

} // namespace mlir::graph::hlo
