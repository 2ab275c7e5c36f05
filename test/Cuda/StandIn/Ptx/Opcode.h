// An instruction's name and modifiers, and the handler that they select.

#ifndef GRAPH_TEST_CUDA_STANDIN_PTX_OPCODE_H
#define GRAPH_TEST_CUDA_STANDIN_PTX_OPCODE_H

#include "Kernel.h"

#include <optional>

namespace standin::ptx {

std::optional<Type> parseType(std::string_view name);

/// Each modifier that is understood is taken out. Any that stays is refused.
class Opcode {
public:
  explicit Opcode(std::string_view word);

  bool take(std::string_view modifier);
  /// The position in `choices` of the one that is present.
  std::optional<unsigned>
  takeOneOf(std::initializer_list<std::string_view> choices);
  /// Takes the first type; its width is 0 if there is none.
  Type takeType();
  std::optional<Rounding> takeRounding();

  std::string_view name;
  std::vector<std::string_view> modifiers;

  // What the operands look like.
  unsigned operandCount = 0;
  /// The operands before the first comma: 2 for `a|b` or for `{a, b}`.
  unsigned resultCount = 0;
  bool namesArgument = false;
};

/// Has no handler if the instruction is unknown.
struct Semantics {
  Handler handler = nullptr;
  unsigned operandCount = 0;
  Flow flow = Flow::Next;
};

// One for each family. `modes.type` is set already.
Semantics selectAccess(Opcode &opcode, Modes &modes);
Semantics selectBitwise(Opcode &opcode, Modes &modes);
Semantics selectComparison(Opcode &opcode, Modes &modes);
Semantics selectConversion(Opcode &opcode, Modes &modes);
Semantics selectExchange(Opcode &opcode, Modes &modes);
Semantics selectFloat(Opcode &opcode, Modes &modes);
Semantics selectInteger(Opcode &opcode, Modes &modes);
Semantics selectMove(Opcode &opcode, Modes &modes);

/// Gives the instruction its handler, modes and flow, or refuses it.
void selectSemantics(Opcode opcode, Instruction &instruction);

} // namespace standin::ptx

#endif // GRAPH_TEST_CUDA_STANDIN_PTX_OPCODE_H
