// Turns the bits of each float type into doubles, and back.

#ifndef GRAPH_TEST_CUDA_STANDIN_PTX_FLOATBITS_H
#define GRAPH_TEST_CUDA_STANDIN_PTX_FLOATBITS_H

#include "Kernel.h"

#include <algorithm>
#include <cmath>

namespace standin::ptx {

double decodeHalf(uint16_t bits);
/// Rounds once, to f16 or bf16.
Bits encodeHalf(double value, Type type, Rounding rounding);

/// What `.ftz` makes of an operand or result.
inline Bits flushSubnormal(Bits bits, Type type) {
  Bits exponent = type.width == 64            ? 0x7FF0'0000'0000'0000
                  : type.width == 32          ? 0x7F80'0000
                  : type.kind == Type::BFloat ? 0x7F80
                                              : 0x7C00;
  return bits & exponent ? bits : bits & type.getSignBit();
}

inline double decodeFloat(Bits bits, Type type, bool flushes) {
  if (flushes)
    bits = flushSubnormal(bits, type);
  if (type.width == 32)
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (type.width == 64)
    return std::bit_cast<double>(bits);
  if (type.kind == Type::BFloat)
    return std::bit_cast<float>(static_cast<uint32_t>(bits << 16));
  return decodeHalf(bits);
}

/// The host's rounding mode must be that of `modes`.
inline Bits encodeFloat(double value, Modes modes) {
  Type type = modes.type;
  if (modes.saturates)
    value = value > 0 ? std::min(value, 1.0) : 0;
  // A GPU's NaN has a full payload, which careless rounding carries out of.
  if (std::isnan(value) && type.width < 64)
    return type.getSignBit() - 1;
  Bits bits = type.width == 32
                  ? std::bit_cast<uint32_t>(static_cast<float>(value))
              : type.width == 64 ? std::bit_cast<Bits>(value)
                                 : encodeHalf(value, type, modes.rounding);
  return modes.flushes ? flushSubnormal(bits, type) : bits;
}

} // namespace standin::ptx

#endif // GRAPH_TEST_CUDA_STANDIN_PTX_FLOATBITS_H
