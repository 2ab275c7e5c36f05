// Logic, shifts and bit fields.

#include "Lanewise.h"

#include <algorithm>

using namespace standin::ptx;

static Bits getLowMask(unsigned count) {
  return count >= 64 ? ~Bits{0} : (Bits{1} << count) - 1;
}

static Bits joinWords(Bits low, Bits high) {
  return static_cast<uint32_t>(low) | high << 32;
}

/// Unlike the host's, this shifts everything out when the count is large.
static Bits shiftRight(Type type, Bits a, uint32_t count) {
  a = type.extend(a);
  if (type.kind == Type::Signed)
    return static_cast<int64_t>(a) >> std::min(count, 63u);
  return count < 64 ? a >> count : 0;
}

static Bits extractField(Type type, Bits a, uint8_t start, uint8_t length) {
  if (!length)
    return 0;
  Type field{type.kind, std::min(length, type.width)};
  return field.extend(shiftRight(type, a, start));
}

static Bits permuteBytes(Bits bytes, Bits selectors) {
  Bits result = 0;
  for (unsigned place = 0; place < 4; ++place, selectors >>= 4) {
    Bits byte = bytes >> (selectors & 7) * 8 & 0xFF;
    result |= (selectors & 8 ? (byte >> 7) * 0xFF : byte) << place * 8;
  }
  return result;
}

static Semantics selectFunnelShift(Opcode &opcode, Modes &modes) {
  std::optional<unsigned> isLeft = opcode.takeOneOf({"r", "l"});
  std::optional<unsigned> clamps = opcode.takeOneOf({"wrap", "clamp"});
  if (!isLeft || !clamps)
    return {};
  modes.variant = *isLeft | *clamps << 1;
  return lanewise<3>([](Modes modes, Bits a, Bits b, uint32_t count) {
    count = modes.variant & 2 ? std::min(count, 32u) : count & 31;
    return joinWords(a, b) >> (modes.variant & 1 ? 32 - count : count);
  });
}

Semantics standin::ptx::selectBitwise(Opcode &opcode, Modes &modes) {
  std::string_view name = opcode.name;
  if (name == "and")
    return lanewise<2>([](Modes, Bits a, Bits b) { return a & b; });
  if (name == "or")
    return lanewise<2>([](Modes, Bits a, Bits b) { return a | b; });
  if (name == "xor")
    return lanewise<2>([](Modes, Bits a, Bits b) { return a ^ b; });
  if (name == "not")
    return lanewise<1>([](Modes, Bits a) { return ~a; });
  if (name == "shl")
    return lanewise<2>([](Modes, Bits a, uint32_t count) {
      return count < 64 ? a << count : 0;
    });
  if (name == "shr")
    return lanewise<2>([](Modes modes, Bits a, uint32_t count) {
      return shiftRight(modes.type, a, count);
    });
  if (name == "shf")
    return selectFunnelShift(opcode, modes);
  if (name == "bfe")
    return lanewise<3>([](Modes modes, Bits a, uint8_t start, uint8_t length) {
      return extractField(modes.type, a, start, length);
    });
  if (name == "bfi")
    return lanewise<4>(
        [](Modes, Bits field, Bits a, uint8_t start, uint8_t length) {
          if (start >= 64)
            return a;
          Bits mask = getLowMask(length) << start;
          return (a & ~mask) | (field << start & mask);
        });
  if (name == "prmt")
    return lanewise<3>([](Modes, Bits a, Bits b, Bits selectors) {
      return permuteBytes(joinWords(a, b), selectors);
    });
  if (name == "popc")
    return lanewise<1>([](Modes modes, Bits a) -> Bits {
      return std::popcount(modes.type.extend(a));
    });
  if (name == "clz")
    return lanewise<1>([](Modes modes, Bits a) -> Bits {
      return modes.type.width - std::bit_width(modes.type.extend(a));
    });
  if (name == "brev")
    return lanewise<1>([](Modes modes, Bits a) {
      Bits reversed = 0;
      for (unsigned bit = 0; bit < modes.type.width; ++bit)
        reversed = reversed << 1 | (a >> bit & 1);
      return reversed;
    });
  return {};
}
