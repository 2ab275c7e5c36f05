// Reads and rounds the 16-bit float types.

#include "FloatBits.h"

using namespace standin::ptx;

static double getPowerOfTwo(int exponent) {
  return std::bit_cast<double>(static_cast<Bits>(exponent + 1023) << 52);
}

double standin::ptx::decodeHalf(uint16_t bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                : exponent == 0
                    ? fraction * getPowerOfTwo(-24)
                    : (1024 + fraction) * getPowerOfTwo(exponent - 25);
  return bits >> 15 ? -size : size;
}

Bits standin::ptx::encodeHalf(double value, Type type, Rounding rounding) {
  int fractionBits = type.kind == Type::BFloat ? 7 : 10;
  int bias = type.kind == Type::BFloat ? 127 : 15;
  Bits infinity = static_cast<Bits>(2 * bias + 1) << fractionBits;
  Bits sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isinf(value))
    return sign | infinity;

  // In units of the result's last place. Scaling by a power of two is exact.
  double size = std::abs(value);
  int exponent = static_cast<int>(std::bit_cast<Bits>(size) >> 52) - 1023;
  exponent = std::max(exponent, 1 - bias);
  double scaled = size * getPowerOfTwo(fractionBits - exponent);
  auto units = static_cast<int64_t>(scaled);
  double rest = scaled - units;
  bool isNearest = rounding == Rounding::Nearest;
  bool isAway = rounding == (sign ? Rounding::Down : Rounding::Up);
  units +=
      isNearest ? rest > 0.5 || (rest == 0.5 && units & 1) : isAway && rest > 0;
  // The leading one, and any carry, add to the exponent's field.
  Bits bits = (static_cast<Bits>(exponent + bias - 1) << fractionBits) + units;
  return sign | std::min(bits, isNearest || isAway ? infinity : infinity - 1);
}
