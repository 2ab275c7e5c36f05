// Integer arithmetic. The low bits of a sum or product depend only on the low
// bits of its operands, so most handlers serve every width.

#include "Lanewise.h"

using namespace standin::ptx;

static bool isLess(Type type, Bits a, Bits b) {
  Bits bias = type.kind == Type::Signed ? Bits{1} << 63 : 0;
  return (type.extend(a) ^ bias) < (type.extend(b) ^ bias);
}

static Bits multiplyHigh(Type type, Bits a, Bits b) {
  auto widen = [&](Bits bits) -> __uint128_t {
    bits = type.extend(bits);
    if (type.kind == Type::Signed)
      return static_cast<int64_t>(bits);
    return bits;
  };
  return widen(a) * widen(b) >> type.width;
}

/// A GPU does not trap on a zero divisor or on overflow.
static Bits divide(Type type, Bits a, Bits b) {
  a = type.extend(a);
  b = type.extend(b);
  if (b == 0)
    return ~Bits{0};
  if (type.kind != Type::Signed)
    return a / b;
  return b == ~Bits{0} ? -a : static_cast<int64_t>(a) / static_cast<int64_t>(b);
}

enum CarryVariant : uint8_t {
  ReadsCarry = 1,
  WritesCarry = 2,
  Subtracts = 4,
  AddsLowProduct = 8,
  AddsHighProduct = 16
};

static void runWithCarry(Warp &warp, const Instruction &instruction,
                         Lanes lanes) {
  Type type = instruction.modes.type, word{Type::Unsigned, type.width};
  unsigned variant = instruction.modes.variant;
  Bits *carry = warp.getRow(Carry);
  forEachLane(lanes, [&](unsigned lane) {
    auto get = [&](unsigned position) {
      return warp.getOperand(instruction, position)[lane];
    };
    Bits first = variant & AddsLowProduct ? get(1) * get(2)
                 : variant & AddsHighProduct
                     ? multiplyHigh(type, get(1), get(2))
                     : get(1);
    __uint128_t last = word.extend(get(instruction.operandCount - 1));
    last += variant & ReadsCarry ? carry[lane] : 0;
    __uint128_t total =
        word.extend(first) + (variant & Subtracts ? -last : last);
    warp.getOperand(instruction, 0)[lane] = total;
    if (variant & WritesCarry)
      carry[lane] = total >> type.width & 1;
  });
}

static Semantics selectWithCarry(Opcode &opcode, Modes &modes) {
  std::string_view name = opcode.name;
  if (name.ends_with('c')) {
    name.remove_suffix(1);
    modes.variant |= ReadsCarry;
  }
  if (name == "sub")
    modes.variant |= Subtracts;
  if (name == "add" || name == "sub")
    return {runWithCarry, 3};
  std::optional<unsigned> half = opcode.takeOneOf({"lo", "hi"});
  if (name != "mad" || !half)
    return {};
  modes.variant |= *half ? AddsHighProduct : AddsLowProduct;
  return {runWithCarry, 4};
}

template <typename Multiply>
static Semantics withAddendIf(bool adds, Multiply multiply) {
  if (!adds)
    return lanewise<2>(multiply);
  return lanewise<3>([](Modes modes, Bits a, Bits b, Bits c) {
    return Multiply()(modes, a, b) + c;
  });
}

static Semantics selectProduct(Opcode &opcode) {
  bool adds = opcode.name == "mad";
  if (opcode.take("lo"))
    return withAddendIf(adds, [](Modes, Bits a, Bits b) { return a * b; });
  if (opcode.take("hi"))
    return withAddendIf(adds, [](Modes modes, Bits a, Bits b) {
      return multiplyHigh(modes.type, a, b);
    });
  if (opcode.take("wide"))
    return withAddendIf(adds, [](Modes modes, Bits a, Bits b) {
      return modes.type.extend(a) * modes.type.extend(b);
    });
  return {};
}

Semantics standin::ptx::selectInteger(Opcode &opcode, Modes &modes) {
  std::string_view name = opcode.name;
  modes.variant = opcode.take("cc") ? WritesCarry : 0;
  if (modes.variant || name == "addc" || name == "subc" || name == "madc")
    return selectWithCarry(opcode, modes);
  if (name == "mul" || name == "mad")
    return selectProduct(opcode);
  if (name == "add")
    return lanewise<2>([](Modes, Bits a, Bits b) { return a + b; });
  if (name == "sub")
    return lanewise<2>([](Modes, Bits a, Bits b) { return a - b; });
  if (name == "neg")
    return lanewise<1>([](Modes, Bits a) { return -a; });
  if (name == "abs")
    return lanewise<1>(
        [](Modes modes, Bits a) { return isLess(modes.type, a, 0) ? -a : a; });
  if (name == "min")
    return lanewise<2>([](Modes modes, Bits a, Bits b) {
      return isLess(modes.type, a, b) ? a : b;
    });
  if (name == "max")
    return lanewise<2>([](Modes modes, Bits a, Bits b) {
      return isLess(modes.type, a, b) ? b : a;
    });
  if (name == "div")
    return lanewise<2>(
        [](Modes modes, Bits a, Bits b) { return divide(modes.type, a, b); });
  if (name == "rem")
    return lanewise<2>([](Modes modes, Bits a, Bits b) {
      return a - divide(modes.type, a, b) * b;
    });
  return {};
}
