// Loads, stores and atomics.

#include "FloatBits.h"
#include "Opcode.h"
#include "Warp.h"

#include <cstring>

using namespace standin::ptx;

static Places locate(Warp &warp, const Instruction &instruction, Lanes lanes,
                     unsigned addressPosition, bool reads, bool writes) {
  Modes modes = instruction.modes;
  return warp.memory.locate(
      {modes.space, modes.type.width / 8u * modes.count, reads, writes, lanes,
       warp.getOperand(instruction, addressPosition), instruction.offset},
      warp);
}

template <typename Word>
static void load(Warp &warp, const Instruction &instruction, Lanes lanes) {
  Modes modes = instruction.modes;
  // All lanes read the same kernel argument, so one check serves.
  bool isUniform = modes.variant;
  unsigned first = std::countr_zero(lanes);
  Places places = locate(warp, instruction, isUniform ? 1u << first : lanes,
                         modes.count, /*reads=*/true, /*writes=*/false);
  for (unsigned index = 0; index < modes.count; ++index) {
    Bits *result = warp.getOperand(instruction, index);
    forEachLane(lanes, [&](unsigned lane) {
      Word word;
      std::memcpy(&word, places[isUniform ? first : lane] + index * sizeof word,
                  sizeof word);
      result[lane] = modes.type.extend(word);
    });
  }
}

template <typename Word>
static void store(Warp &warp, const Instruction &instruction, Lanes lanes) {
  Places places =
      locate(warp, instruction, lanes, 0, /*reads=*/false, /*writes=*/true);
  for (unsigned index = 0; index < instruction.modes.count; ++index) {
    const Bits *values = warp.getOperand(instruction, index + 1);
    forEachLane(lanes, [&](unsigned lane) {
      auto word = static_cast<Word>(values[lane]);
      std::memcpy(places[lane] + index * sizeof word, &word, sizeof word);
    });
  }
}

enum AtomicVariant : uint8_t { CompareAndSwap, Swap, Add };

static Bits getUpdated(Modes modes, Bits old, Bits a, Bits last) {
  Type type = modes.type;
  if (modes.variant == CompareAndSwap)
    return type.extend(old) == type.extend(a) ? last : old;
  if (modes.variant == Swap)
    return a;
  if (!type.isFloat())
    return old + a;
  modes.flushes = type.width == 32 && modes.space != Space::Shared;
  return encodeFloat(decodeFloat(old, type, modes.flushes) +
                         decodeFloat(a, type, modes.flushes),
                     modes);
}

static void update(Warp &warp, const Instruction &instruction, Lanes lanes) {
  Places places =
      locate(warp, instruction, lanes, 1, /*reads=*/true, /*writes=*/true);
  size_t bytes = instruction.modes.type.width / 8;
  forEachLane(lanes, [&](unsigned lane) {
    Bits old = 0;
    std::memcpy(&old, places[lane], bytes);
    Bits updated = getUpdated(
        instruction.modes, old, warp.getOperand(instruction, 2)[lane],
        warp.getOperand(instruction, instruction.operandCount - 1)[lane]);
    std::memcpy(places[lane], &updated, bytes);
    warp.getOperand(instruction, 0)[lane] = old;
  });
}

static Semantics selectAtomic(Opcode &opcode, Modes &modes) {
  opcode.takeOneOf({"relaxed", "acquire", "release", "acq_rel"});
  opcode.takeOneOf({"cta", "gpu", "sys"});
  std::optional<unsigned> variant = opcode.takeOneOf({"cas", "exch", "add"});
  if (!variant)
    return {};
  modes.variant = *variant;
  return {update, *variant == CompareAndSwap ? 4u : 3u};
}

Semantics standin::ptx::selectAccess(Opcode &opcode, Modes &modes) {
  bool loads = opcode.name == "ld";
  if ((!loads && opcode.name != "st" && opcode.name != "atom") ||
      modes.type.width < 8 || modes.type.isPair)
    return {};
  if (auto space = opcode.takeOneOf({"global", "shared", "local", "param"}))
    modes.space = static_cast<Space>(*space + 1);
  else if (loads && opcode.take("const"))
    modes.space = Space::Global;
  if (opcode.name == "atom")
    return selectAtomic(opcode, modes);

  if (loads && modes.space == Space::Global)
    opcode.take("nc");
  opcode.takeOneOf({"ca", "cg", "cs", "lu", "wb", "wt"}); // Hints for caches.
  if (std::optional<unsigned> vector = opcode.takeOneOf({"v2", "v4"}))
    modes.count = 2 << *vector;
  // Wider vectors need sm_100.
  if (modes.type.width * modes.count > 128)
    return {};
  modes.variant = opcode.namesArgument && modes.space == Space::Param;
  constexpr Handler handlers[][2] = {{store<uint8_t>, load<uint8_t>},
                                     {store<uint16_t>, load<uint16_t>},
                                     {store<uint32_t>, load<uint32_t>},
                                     {store<uint64_t>, load<uint64_t>}};
  return {handlers[std::countr_zero(modes.type.width / 8u)][loads],
          modes.count + 1u};
}
