// Comparisons. Each is the set of outcomes for which it holds.

#include "FloatBits.h"
#include "Lanewise.h"

using namespace standin::ptx;

enum Outcome : uint8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

template <typename Number>
static Outcome getOutcome(Number a, Number b) {
  return a < b ? Less : a == b ? Equal : a > b ? Greater : Unordered;
}

static Bits compareFloats(Modes modes, Bits a, Bits b) {
  return (getOutcome(decodeFloat(a, modes.type, modes.flushes),
                     decodeFloat(b, modes.type, modes.flushes)) &
          modes.variant) != 0;
}

static Bits compareIntegers(Modes modes, Bits a, Bits b) {
  Type type = modes.type;
  Bits bias = type.kind == Type::Signed ? Bits{1} << 63 : 0;
  return (getOutcome(type.extend(a) ^ bias, type.extend(b) ^ bias) &
          modes.variant) != 0;
}

static void comparePairs(Warp &warp, const Instruction &instruction,
                         Lanes lanes) {
  forEachLane(lanes, [&](unsigned lane) {
    Bits a = warp.getOperand(instruction, 2)[lane];
    Bits b = warp.getOperand(instruction, 3)[lane];
    for (unsigned half = 0; half < 2; ++half)
      warp.getOperand(instruction, half)[lane] =
          compareFloats(instruction.modes, a >> 16 * half, b >> 16 * half);
  });
}

Semantics standin::ptx::selectComparison(Opcode &opcode, Modes &modes) {
  if (opcode.name != "setp")
    return {};
  // In the order of their sets' bits.
  std::optional<unsigned> test =
      opcode.takeOneOf({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu",
                        "equ", "leu", "gtu", "neu", "geu"});
  if (!test)
    return {};
  modes.variant = *test + 1;
  if (!modes.type.isFloat())
    return lanewise<2>([](auto... all) { return compareIntegers(all...); });
  modes.flushes = opcode.take("ftz");
  if (modes.type.isPair)
    return {comparePairs, 4};
  return lanewise<2>([](auto... all) { return compareFloats(all...); });
}
