// The forms of `cvt`.

#include "FloatBits.h"
#include "Lanewise.h"

using namespace standin::ptx;

/// In `cvt`, `.ftz` concerns f32 alone.
static double decodeSource(Modes modes, Bits a) {
  return decodeFloat(a, modes.sourceType,
                     modes.flushes && modes.sourceType.width == 32);
}

static Bits convertFloat(Modes modes, Bits a) {
  double value = decodeSource(modes, a);
  bool roundsToInteger = modes.variant;
  modes.flushes &= modes.type.width == 32;
  return encodeFloat(roundsToInteger ? std::nearbyint(value) : value, modes);
}

static void convertToPair(Warp &warp, const Instruction &instruction,
                          Lanes lanes) {
  forEachLane(lanes, [&](unsigned lane) {
    auto convert = [&](unsigned position) {
      return convertFloat(instruction.modes,
                          warp.getOperand(instruction, position)[lane]);
    };
    warp.getOperand(instruction, 0)[lane] = convert(1) << 16 | convert(2);
  });
}

static Bits getLargest(Type type) {
  return ~Bits{0} >> (64 - type.width + (type.kind == Type::Signed));
}

static Bits convertToInteger(Modes modes, Bits a) {
  Type type = modes.type;
  double value = std::nearbyint(decodeSource(modes, a));
  if (std::isnan(value))
    return type.width == 64 || modes.sourceType.width == 64
               ? type.extend(type.getSignBit())
               : 0;
  bool isSigned = type.kind == Type::Signed;
  double limit = std::ldexp(1.0, type.width - isSigned);
  if (value >= limit)
    return getLargest(type);
  if (value >= 0)
    return static_cast<Bits>(value);
  return isSigned ? static_cast<int64_t>(std::max(value, -limit)) : 0;
}

static Bits convertFromInteger(Modes modes, Bits a) {
  a = modes.sourceType.extend(a);
  bool isNegative = modes.sourceType.kind == Type::Signed && a >> 63;
  Bits size = isNegative ? -a : a;
  // Bits that f64 would round off leave a mark, so that only one step rounds.
  if (modes.type.width < 64 && size >> 53 && size & 0x7FF)
    size = (size & ~Bits{0x7FF}) | 0x800;
  double high = static_cast<int64_t>(size >> 32) * 0x1p32;
  double low = static_cast<int64_t>(size & 0xFFFF'FFFF);
  return encodeFloat(isNegative ? -high - low : high + low, modes);
}

static Bits saturateInteger(Modes modes, Bits a) {
  a = modes.sourceType.extend(a);
  Bits largest = getLargest(modes.type);
  if (modes.sourceType.kind != Type::Signed || !(a >> 63))
    return std::min(a, largest);
  return modes.type.kind == Type::Signed ? std::max(a, ~largest) : 0;
}

Semantics standin::ptx::selectConversion(Opcode &opcode, Modes &modes) {
  if (opcode.name != "cvt")
    return {};
  Type to = modes.type, from = modes.sourceType = opcode.takeType();
  if (!from.width || from.isPair || (to.isPair && !from.isFloat()))
    return {};
  modes.saturates = opcode.take("sat");
  if (!to.isFloat() && !from.isFloat()) {
    if (modes.saturates)
      return lanewise<1>([](auto... all) { return saturateInteger(all...); });
    return lanewise<1>([](Modes modes, Bits a) {
      return modes.type.extend(modes.sourceType.extend(a));
    });
  }

  modes.flushes = opcode.take("ftz");
  std::optional<unsigned> toInteger;
  if (from.isFloat())
    toInteger = opcode.takeOneOf({"rni", "rzi", "rmi", "rpi"});
  modes.variant = toInteger.has_value();
  modes.rounding = toInteger
                       ? static_cast<Rounding>(*toInteger)
                       : opcode.takeRounding().value_or(Rounding::Nearest);
  if (!from.isFloat())
    return lanewise<1>([](auto... all) { return convertFromInteger(all...); });
  if (to.isFloat() && to.isPair)
    return {convertToPair, 3};
  if (to.isFloat())
    return lanewise<1>([](auto... all) { return convertFloat(all...); });
  if (!toInteger || to.isPair)
    return {};
  return lanewise<1>([](auto... all) { return convertToInteger(all...); });
}
