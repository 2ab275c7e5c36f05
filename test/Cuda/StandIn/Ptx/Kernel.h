// A PTX kernel in the form that the executor runs.

#ifndef GRAPH_TEST_CUDA_STANDIN_PTX_KERNEL_H
#define GRAPH_TEST_CUDA_STANDIN_PTX_KERNEL_H

#include <array>
#include <bit>
#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace standin::ptx {

/// What a kernel may not do, or what the executor does not know.
struct Fault : std::runtime_error {
  using runtime_error::runtime_error;
};

template <typename... Parts>
[[noreturn, gnu::noinline]] void fail(Parts... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw Fault(message.str());
}

/// A register's value. Bits above its width are arbitrary: readers drop them.
using Bits = uint64_t;
/// A bit for each thread of a warp.
using Lanes = uint32_t;
constexpr unsigned warpLanes = 32;

template <typename Body>
void forEachLane(Lanes lanes, Body body) {
  for (; lanes; lanes &= lanes - 1)
    body(static_cast<unsigned>(std::countr_zero(lanes)));
}

struct Type {
  enum Kind : uint8_t { Unsigned, Signed, Float, BFloat };

  /// The low `width` bits, extended by their sign if the type has one.
  Bits extend(Bits bits) const {
    unsigned spare = 64 - width;
    bits <<= spare;
    return kind == Signed ? static_cast<int64_t>(bits) >> spare : bits >> spare;
  }
  bool isFloat() const { return kind >= Float; }
  Bits getSignBit() const { return Bits{1} << (width - 1); }

  Kind kind = Unsigned;
  /// Of one element, and 1 for a predicate.
  uint8_t width = 0;
  /// Whether a register holds two 16-bit elements, as in `f16x2`.
  bool isPair = false;
};

enum class Rounding : uint8_t { Nearest, Zero, Down, Up };

/// `Argument` is a kernel's parameter, and `Param` that of a call.
enum class Space : uint8_t { Generic, Global, Shared, Local, Param, Argument };

/// What the modifiers of an instruction say.
struct Modes {
  Type type, sourceType;
  Rounding rounding = Rounding::Nearest;
  Space space = Space::Generic;
  bool flushes = false, saturates = false;
  /// Each family of instructions has its own use for this.
  uint8_t variant = 0;
  /// The elements of a vector operand.
  uint8_t count = 1;
};

struct Instruction;
class Warp;
using Handler = void (*)(Warp &, const Instruction &, Lanes);

/// An index into a warp's registers, which also hold the constants.
using Register = uint32_t;
enum SpecialRegister : Register {
  Sink,
  Carry,
  ThreadIndex,
  LaneIndex,
  BlockIndex,
  BlockSize,
  GridSize,
  FirstOrdinaryRegister
};

/// `Exchange` waits for the lanes that its last operand lists.
enum class Flow : uint8_t { Next, Branch, Exit, Barrier, Exchange };

struct Instruction {
  Handler handler = nullptr;
  /// In the order of the text, with vectors spread out.
  std::array<Register, 9> operands{};
  uint8_t operandCount = 0;
  Flow flow = Flow::Next;
  Modes modes;
  bool isBranchTarget = false, isGuardNegated = false;
  /// `Sink` if there is none.
  Register guard = Sink;
  uint32_t target = 0;
  /// Lanes that diverged run the lowest rank first, and so meet again.
  uint32_t rank = 0;
  /// Added to the address.
  Bits offset = 0;
  std::string_view text;
};

/// A variable outside global memory. Each lies in an address window of its own,
/// so that no overrun reaches a neighbour.
struct Array {
  static constexpr unsigned windowBits = 20;

  std::string_view name;
  Space space;
  /// No better aligned than was declared.
  Bits address;
  /// Its place among the bytes of its space.
  size_t start;
  size_t bytes;
};

/// Marks the generic address of an `Array`. No host address has this bit.
constexpr Bits genericArrayBit = Bits{1} << 62;

struct Argument {
  size_t start, bytes;
};

/// Calls are inlined, so this is all the code that a launch runs.
struct Kernel {
  std::string_view name;
  std::vector<Instruction> code;
  std::vector<Argument> arguments;
  std::vector<Array> arrays;
  /// The value that each register starts with.
  std::vector<Bits> registers;
  /// `localBytes` are those of one thread, with its calls' parameters.
  size_t argumentBytes = 0, sharedBytes = 0, localBytes = 0;
  /// From `.maxntid` or `.reqntid`, or 0.
  unsigned maxThreads = 0;
  bool needsMaxThreads = false;
};

} // namespace standin::ptx

#endif // GRAPH_TEST_CUDA_STANDIN_PTX_KERNEL_H
