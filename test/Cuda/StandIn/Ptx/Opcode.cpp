// Takes an instruction's modifiers apart, and finds its family.

#include "Opcode.h"

#include <algorithm>

using namespace standin::ptx;

std::optional<Type> standin::ptx::parseType(std::string_view name) {
  using enum Type::Kind;
  static const std::pair<std::string_view, Type> types[] = {
      {"b8", {Unsigned, 8}},         {"b16", {Unsigned, 16}},
      {"b32", {Unsigned, 32}},       {"b64", {Unsigned, 64}},
      {"u8", {Unsigned, 8}},         {"u16", {Unsigned, 16}},
      {"u32", {Unsigned, 32}},       {"u64", {Unsigned, 64}},
      {"s8", {Signed, 8}},           {"s16", {Signed, 16}},
      {"s32", {Signed, 32}},         {"s64", {Signed, 64}},
      {"f16", {Float, 16}},          {"f32", {Float, 32}},
      {"f64", {Float, 64}},          {"bf16", {BFloat, 16}},
      {"f16x2", {Float, 16, true}},  {"bf16x2", {BFloat, 16, true}},
      {"s16x2", {Signed, 16, true}}, {"u16x2", {Unsigned, 16, true}},
      {"pred", {Unsigned, 1}}};
  for (const auto &[known, type] : types)
    if (known == name)
      return type;
  return std::nullopt;
}

Opcode::Opcode(std::string_view word) : name(word.substr(0, word.find('.'))) {
  for (word.remove_prefix(name.size()); !word.empty();
       word.remove_prefix(modifiers.back().size() + 1))
    modifiers.push_back(word.substr(1, word.find('.', 1) - 1));
}

bool Opcode::take(std::string_view modifier) {
  auto found = std::ranges::find(modifiers, modifier);
  if (found == modifiers.end())
    return false;
  modifiers.erase(found);
  return true;
}

std::optional<unsigned>
Opcode::takeOneOf(std::initializer_list<std::string_view> choices) {
  for (const std::string_view &choice : choices)
    if (take(choice))
      return &choice - choices.begin();
  return std::nullopt;
}

Type Opcode::takeType() {
  for (std::string_view modifier : modifiers)
    if (std::optional<Type> type = parseType(modifier)) {
      take(modifier);
      return *type;
    }
  return {};
}

std::optional<Rounding> Opcode::takeRounding() {
  if (std::optional<unsigned> mode = takeOneOf({"rn", "rz", "rm", "rp"}))
    return static_cast<Rounding>(*mode);
  return std::nullopt;
}

static Semantics selectUntyped(Opcode &opcode) {
  Handler nothing = [](Warp &, const Instruction &, Lanes) {};
  std::string_view name = opcode.name;
  if (name == "exit")
    return {nothing, 0, Flow::Exit};
  if (name == "trap")
    return {[](Warp &, const Instruction &, Lanes) { fail("a thread traps"); }};
  if ((name == "bar" || name == "barrier") && opcode.take("sync")) {
    opcode.take("aligned");
    return {nothing, 1, Flow::Barrier};
  }
  // Every access takes effect at once.
  if (name == "fence" || name == "membar") {
    opcode.takeOneOf({"sc", "acq_rel"});
    if (opcode.takeOneOf({"cta", "gl", "gpu", "sys"}))
      return {nothing};
  }
  return {};
}

static Semantics selectFamily(Opcode &opcode, Modes &modes) {
  modes.type = opcode.takeType();
  if (!modes.type.width)
    return selectUntyped(opcode);
  // A family takes no modifier from an instruction of another's name.
  for (auto select : {selectMove, selectAccess, selectComparison,
                      selectConversion, selectExchange})
    if (Semantics semantics = select(opcode, modes); semantics.handler)
      return semantics;
  if (modes.type.isFloat())
    return selectFloat(opcode, modes);
  Semantics semantics = selectBitwise(opcode, modes);
  return semantics.handler ? semantics : selectInteger(opcode, modes);
}

void standin::ptx::selectSemantics(Opcode opcode, Instruction &instruction) {
  Semantics semantics = selectFamily(opcode, instruction.modes);
  if (!semantics.handler)
    fail("unknown instruction");
  if (!opcode.modifiers.empty())
    fail("unknown modifier '.", opcode.modifiers.front(), "'");
  if (semantics.operandCount != opcode.operandCount)
    fail("expected ", semantics.operandCount, " operands, but found ",
         opcode.operandCount);
  instruction.handler = semantics.handler;
  instruction.flow = semantics.flow;
}
