// Instructions that pass values between the lanes of a warp.

#include "Opcode.h"
#include "Warp.h"

#include <algorithm>

using namespace standin::ptx;

enum ShuffleVariant : uint8_t { Up, Down, Butterfly, Indexed };
enum VoteVariant : uint8_t { All, Any, Ballot };

static Lanes getMembers(Warp &warp, const Instruction &instruction,
                        unsigned lane) {
  Lanes members =
      warp.getOperand(instruction, instruction.operandCount - 1)[lane];
  if (!(members >> lane & 1))
    fail("lane ", lane, " is not in its own member mask");
  return members;
}

/// The lane to read, unless it lies outside the reader's segment.
static std::optional<int> findSourceLane(unsigned variant, int lane,
                                         Bits operand, Bits control) {
  int step = operand & 31, segment = control >> 8 & 31;
  int first = lane & segment, bound = first | (control & 31 & ~segment);
  int source = variant == Up          ? lane - step
               : variant == Down      ? lane + step
               : variant == Butterfly ? lane ^ step
                                      : first | (step & ~segment);
  if (variant == Up ? source < bound : source > bound)
    return std::nullopt;
  return source;
}

static void shuffle(Warp &warp, const Instruction &instruction, Lanes lanes) {
  unsigned results = instruction.modes.count;
  // A copy, as the result may be the same register.
  std::array<Bits, warpLanes> values;
  std::copy_n(warp.getOperand(instruction, results), warpLanes, values.begin());
  forEachLane(lanes, [&](unsigned lane) {
    std::optional<int> found =
        findSourceLane(instruction.modes.variant, lane,
                       warp.getOperand(instruction, results + 1)[lane],
                       warp.getOperand(instruction, results + 2)[lane]);
    int source = found.value_or(lane);
    if (!((getMembers(warp, instruction, lane) & lanes) >> source & 1))
      fail("lane ", lane, " reads lane ", source, ", which takes no part");
    warp.getOperand(instruction, 0)[lane] = values[source];
    if (results == 2)
      warp.getOperand(instruction, 1)[lane] = found.has_value();
  });
}

static void vote(Warp &warp, const Instruction &instruction, Lanes lanes) {
  Lanes ayes = 0;
  forEachLane(lanes, [&](unsigned lane) {
    ayes |= (warp.getOperand(instruction, 1)[lane] & 1) << lane;
  });
  unsigned variant = instruction.modes.variant;
  forEachLane(lanes, [&](unsigned lane) {
    Lanes members = getMembers(warp, instruction, lane) & lanes;
    Lanes ballot = ayes & members;
    warp.getOperand(instruction, 0)[lane] = variant == All   ? ballot == members
                                            : variant == Any ? ballot != 0
                                                             : ballot;
  });
}

Semantics standin::ptx::selectExchange(Opcode &opcode, Modes &modes) {
  bool isShuffle = opcode.name == "shfl";
  if ((!isShuffle && opcode.name != "vote") || !opcode.take("sync"))
    return {};
  std::optional<unsigned> variant =
      isShuffle ? opcode.takeOneOf({"up", "down", "bfly", "idx"})
                : opcode.takeOneOf({"all", "any", "ballot"});
  if (!variant)
    return {};
  modes.variant = *variant;
  if (!isShuffle)
    return {vote, 3, Flow::Exchange};
  modes.count = opcode.resultCount == 2 ? 2 : 1;
  return {shuffle, modes.count + 4u, Flow::Exchange};
}
