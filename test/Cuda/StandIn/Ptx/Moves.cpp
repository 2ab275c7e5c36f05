// Instructions that copy bits within a thread.

#include "Lanewise.h"

using namespace standin::ptx;

static void pack(Warp &warp, const Instruction &instruction, Lanes lanes) {
  unsigned count = instruction.modes.count;
  Type part = instruction.modes.sourceType;
  forEachLane(lanes, [&](unsigned lane) {
    Bits whole = 0;
    for (unsigned index = 0; index < count; ++index)
      whole |= part.extend(warp.getOperand(instruction, index + 1)[lane])
               << index * part.width;
    warp.getOperand(instruction, 0)[lane] = whole;
  });
}

static void unpack(Warp &warp, const Instruction &instruction, Lanes lanes) {
  unsigned count = instruction.modes.count;
  unsigned partWidth = instruction.modes.sourceType.width;
  forEachLane(lanes, [&](unsigned lane) {
    Bits whole = warp.getOperand(instruction, count)[lane];
    for (unsigned index = 0; index < count; ++index)
      warp.getOperand(instruction, index)[lane] = whole >> index * partWidth;
  });
}

Semantics standin::ptx::selectMove(Opcode &opcode, Modes &modes) {
  auto copy = [](Modes, Bits a) { return a; };
  if (opcode.name == "mov") {
    if (opcode.operandCount != 3 && opcode.operandCount != 5)
      return lanewise<1>(copy);
    modes.count = opcode.operandCount - 1;
    modes.sourceType.width = modes.type.width / modes.count;
    return {opcode.resultCount == 1 ? pack : unpack, opcode.operandCount};
  }
  if (opcode.name == "selp" && !modes.type.isPair)
    return lanewise<3>(
        [](Modes, Bits a, Bits b, Bits holds) { return holds & 1 ? a : b; });
  if (opcode.name != "cvta")
    return {};
  opcode.take("to");
  if (opcode.takeOneOf({"global", "const"}))
    return lanewise<1>(copy);
  // Converting an address the wrong way leaves one that no access accepts.
  if (opcode.takeOneOf({"shared", "local", "param"}))
    return lanewise<1>([](Modes, Bits a) { return a ^ genericArrayBit; });
  return {};
}
