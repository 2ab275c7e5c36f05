// Float arithmetic. It is done in f64, which is wide enough that rounding twice
// changes no sum, product, quotient or root of a narrower type.

#include "FloatBits.h"
#include "Lanewise.h"

using namespace standin::ptx;

template <size_t Arity, typename Compute>
static Semantics inDouble(Compute) {
  return lanewise<Arity>([](Modes modes, auto... operands) {
    return encodeFloat(
        Compute()(decodeFloat(operands, modes.type, modes.flushes)...), modes);
  });
}

static Bits multiplyAndAdd(Modes modes, Bits a, Bits b, Bits c) {
  auto decode = [&](Bits bits) {
    return decodeFloat(bits, modes.type, modes.flushes);
  };
  double x = decode(a), y = decode(b), z = decode(c);
  if (modes.type.width == 64)
    return encodeFloat(std::fma(x, y, z), modes);
  if (modes.type.width == 32)
    return encodeFloat(std::fmaf(x, y, z), modes);
  // An inexact sum is made odd, so that it cannot pass for a tie.
  double product = x * y, sum = product + z, part = sum - product;
  double lost = (product - (sum - part)) + (z - part);
  if (std::isfinite(sum) && lost != 0 && !(std::bit_cast<Bits>(sum) & 1))
    sum = std::nextafter(sum, lost * INFINITY);
  return encodeFloat(sum, modes);
}

enum ExtremeVariant : uint8_t { IsMaximum = 1, KeepsNan = 2 };

static Bits chooseExtreme(Modes modes, Bits a, Bits b) {
  double x = decodeFloat(a, modes.type, modes.flushes);
  double y = decodeFloat(b, modes.type, modes.flushes);
  if (std::isunordered(x, y))
    return encodeFloat(modes.variant & KeepsNan ? NAN
                       : std::isnan(x)          ? y
                                                : x,
                       modes);
  bool isLess = x < y || (x == y && std::signbit(x));
  return encodeFloat(isLess == bool(modes.variant & IsMaximum) ? y : x, modes);
}

/// These give the nearest result, where a GPU may be a few places off.
static Semantics selectApproximation(std::string_view name, Modes modes) {
  // Only the upper word counts, and libdevice refines that.
  if (name == "rcp" && modes.type.width == 64)
    return lanewise<1>([](Modes modes, Bits a) {
      constexpr Bits upper = ~Bits{0} << 32;
      double x = decodeFloat(a & upper, modes.type, modes.flushes);
      return encodeFloat(1 / x, modes) & upper;
    });
  if (name == "div") // The reciprocal of a huge divisor is flushed.
    return inDouble<2>([](double x, double y) {
      return std::abs(y) > 0x1p126 ? x * std::copysign(0.0, y) : x / y;
    });
  if (name == "rcp")
    return inDouble<1>([](double x) { return 1 / x; });
  if (name == "sqrt")
    return inDouble<1>([](double x) { return std::sqrt(x); });
  if (name == "rsqrt")
    return inDouble<1>([](double x) { return 1 / std::sqrt(x); });
  if (name == "ex2")
    return inDouble<1>([](double x) { return std::exp2(x); });
  if (name == "lg2")
    return inDouble<1>([](double x) { return std::log2(x); });
  if (name == "sin")
    return inDouble<1>([](double x) { return std::sin(x); });
  if (name == "cos")
    return inDouble<1>([](double x) { return std::cos(x); });
  if (name == "tanh")
    return inDouble<1>([](double x) { return std::tanh(x); });
  return {};
}

static Semantics selectRounded(Opcode &opcode, Modes &modes) {
  std::string_view name = opcode.name;
  modes.rounding = opcode.takeRounding().value_or(Rounding::Nearest);
  if (name == "div") {
    opcode.take("full");
    return inDouble<2>([](double x, double y) { return x / y; });
  }
  if (name == "rcp")
    return inDouble<1>([](double x) { return 1 / x; });
  if (name == "sqrt")
    return inDouble<1>([](double x) { return std::sqrt(x); });
  modes.saturates = opcode.take("sat");
  if (name == "add")
    return inDouble<2>([](double x, double y) { return x + y; });
  if (name == "sub")
    return inDouble<2>([](double x, double y) { return x - y; });
  if (name == "mul")
    return inDouble<2>([](double x, double y) { return x * y; });
  if (name == "fma" || name == "mad")
    return lanewise<3>([](auto... all) { return multiplyAndAdd(all...); });
  return {};
}

Semantics standin::ptx::selectFloat(Opcode &opcode, Modes &modes) {
  std::string_view name = opcode.name;
  if (name == "copysign")
    return lanewise<2>([](Modes modes, Bits a, Bits b) {
      Bits sign = modes.type.getSignBit();
      return (a & sign) | (b & ~sign);
    });
  modes.flushes = opcode.take("ftz");
  if (name == "neg" || name == "abs") {
    modes.variant = name == "neg";
    return lanewise<1>([](Modes modes, Bits a) {
      Bits sign = modes.type.getSignBit();
      a = modes.flushes ? flushSubnormal(a, modes.type) : a;
      return modes.variant ? a ^ sign : a & ~sign;
    });
  }
  if (name == "min" || name == "max") {
    modes.variant =
        (name == "max" ? IsMaximum : 0) | (opcode.take("NaN") ? KeepsNan : 0);
    return lanewise<2>([](auto... all) { return chooseExtreme(all...); });
  }
  return opcode.take("approx") ? selectApproximation(name, modes)
                               : selectRounded(opcode, modes);
}
