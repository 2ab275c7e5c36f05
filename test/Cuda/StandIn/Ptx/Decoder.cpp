// Decodes a kernel, and inlines the functions that it calls.

#include "Opcode.h"
#include "Symbols.h"

#include <algorithm>
#include <set>

using namespace standin::ptx;

namespace {
/// One copy of a function's body.
struct Body {
  Scanner scanner;
  /// The end of the body has the empty name.
  std::map<std::string_view, uint32_t> labels;
  std::vector<std::pair<uint32_t, std::string_view>> branches;
};

class Decoder {
public:
  Decoder(const Module &module, Kernel &kernel)
      : module(module), kernel(kernel), symbols(module, kernel) {}

  void decodeEntry(const Function &entry);

private:
  void decodeBody(Scanner scanner);
  void decodeStatement(Body &body);
  void decodeInstruction(Body &body);
  void decodeOperands(Scanner &scanner, Opcode &opcode, Instruction &decoded);
  std::vector<Register> decodeList(Scanner &scanner);
  void inlineCall(Scanner &scanner);

  const Module &module;
  Kernel &kernel;
  Symbols symbols;
  std::set<std::string_view> openCalls;
};
} // namespace

void Decoder::decodeEntry(const Function &entry) {
  for (const Declaration &parameter : entry.parameters) {
    const Array &array = symbols.declareArray(parameter, Space::Argument);
    kernel.arguments.push_back({array.start, array.bytes});
  }
  Scanner scanner = entry.definition;
  while (scanner.peek() != "{") {
    std::string_view word = scanner.take();
    bool isLimit = word == ".maxntid" || word == ".reqntid";
    if (!isLimit && word != ".minnctapersm" && word != ".maxnreg")
      fail("unknown directive '", word, "'");
    Bits product = scanner.takeNumber();
    while (scanner.takeIf(","))
      product *= scanner.takeNumber();
    if (isLimit)
      kernel.maxThreads = product;
    kernel.needsMaxThreads |= word == ".reqntid";
  }
  decodeBody(scanner);
  kernel.code.push_back({.flow = Flow::Exit, .text = "ret"});
}

void Decoder::decodeBody(Scanner scanner) {
  Body body{scanner};
  size_t depth = symbols.getDepth();
  body.scanner.expect("{");
  symbols.openScope();
  while (symbols.getDepth() > depth) {
    std::string_view statement = body.scanner.peekStatement();
    try {
      decodeStatement(body);
    } catch (const Fault &fault) {
      fail(fault.what(), ", at '", statement, "'");
    }
  }
  body.labels[""] = kernel.code.size();
  for (auto [branch, label] : body.branches) {
    if (!body.labels.contains(label))
      fail("unknown label '", label, "'");
    kernel.code[branch].target = body.labels[label];
  }
}

void Decoder::decodeStatement(Body &body) {
  Scanner &scanner = body.scanner;
  if (scanner.takeIf("{"))
    return symbols.openScope();
  if (scanner.takeIf("}"))
    return symbols.closeScope();
  if (scanner.takeIf(".pragma"))
    return scanner.skipPast(";");
  Scanner ahead = scanner;
  if (std::string_view label = ahead.take(); ahead.takeIf(":")) {
    if (!body.labels.emplace(label, kernel.code.size()).second)
      fail("the label is defined twice");
    scanner = ahead;
    return;
  }

  if (scanner.takeIf(".reg"))
    symbols.declareRegisters(scanner);
  else if (scanner.takeIf(".shared"))
    symbols.declareArray(scanner.takeDeclaration(), Space::Shared);
  else if (scanner.takeIf(".local"))
    symbols.declareArray(scanner.takeDeclaration(), Space::Local);
  else if (scanner.takeIf(".param"))
    symbols.declareArray(scanner.takeDeclaration(), Space::Param);
  else if (scanner.takeIf("call.uni") || scanner.takeIf("call"))
    inlineCall(scanner);
  else
    decodeInstruction(body);
  scanner.expect(";");
}

void Decoder::decodeInstruction(Body &body) {
  Scanner &scanner = body.scanner;
  Instruction decoded{.text = scanner.peekStatement()};
  if (scanner.takeIf("@")) {
    decoded.isGuardNegated = scanner.takeIf("!");
    decoded.guard = symbols.lookUp(scanner.take());
  }
  std::string_view word = scanner.take();
  if (word == "bra" || word == "bra.uni" || word == "ret") {
    decoded.flow = Flow::Branch;
    body.branches.emplace_back(kernel.code.size(),
                               word == "ret" ? "" : scanner.take());
  } else {
    Opcode opcode(word);
    decodeOperands(scanner, opcode, decoded);
    selectSemantics(opcode, decoded);
  }
  kernel.code.push_back(decoded);
}

void Decoder::decodeOperands(Scanner &scanner, Opcode &opcode,
                             Instruction &decoded) {
  auto decodeOne = [&] {
    if (decoded.operandCount == decoded.operands.size())
      fail("too many operands");
    return decoded.operands[decoded.operandCount++] =
               scanner.isAtNumber() ? symbols.getConstant(scanner.takeNumber())
                                    : symbols.lookUp(scanner.take());
  };
  if (scanner.peek() == ";")
    return;
  do {
    if (scanner.takeIf("[")) {
      opcode.namesArgument = symbols.isArgument(decodeOne());
      if (scanner.takeIf("+"))
        decoded.offset = scanner.takeNumber();
      scanner.expect("]");
    } else {
      bool isVector = scanner.takeIf("{");
      do
        decodeOne();
      while (scanner.takeIf(isVector ? "," : "|"));
      if (isVector)
        scanner.expect("}");
    }
    if (!opcode.resultCount)
      opcode.resultCount = decoded.operandCount;
  } while (scanner.takeIf(","));
  opcode.operandCount = decoded.operandCount;
}

std::vector<Register> Decoder::decodeList(Scanner &scanner) {
  std::vector<Register> list;
  if (scanner.takeIf("("))
    for (; !scanner.takeIf(")"); scanner.takeIf(","))
      list.push_back(symbols.lookUp(scanner.take()));
  scanner.takeIf(",");
  return list;
}

void Decoder::inlineCall(Scanner &scanner) {
  std::vector<Register> results = decodeList(scanner);
  std::string_view name = scanner.take();
  scanner.takeIf(",");
  std::vector<Register> arguments = decodeList(scanner);
  auto found = module.functions.find(name);
  if (found == module.functions.end())
    fail("unknown function '", name, "'");
  if (!openCalls.insert(name).second)
    fail("the executor does not run recursion");

  // The callee works on the caller's own `.param` variables.
  auto bindAll = [&](const std::vector<Declaration> &declared,
                     const std::vector<Register> &given) {
    if (declared.size() != given.size())
      fail("expected ", declared.size(), " parameters, but found ",
           given.size());
    for (size_t index = 0; index < given.size(); ++index)
      symbols.bind(declared[index].name, given[index]);
  };
  symbols.openScope();
  bindAll(found->second.results, results);
  bindAll(found->second.parameters, arguments);
  decodeBody(found->second.definition);
  symbols.closeScope();
  openCalls.erase(name);
}

/// Ranks in reverse post-order, which puts a join after both of its arms even
/// where LLVM has moved a cold arm to the end.
static void rankInstructions(std::vector<Instruction> &code) {
  std::vector<bool> isSeen(code.size());
  uint32_t rank = code.size();
  std::vector<uint32_t> path{0};
  isSeen[0] = true;
  auto enter = [&](uint32_t index) {
    if (isSeen[index])
      return false;
    isSeen[index] = true;
    path.push_back(index);
    return true;
  };
  while (!path.empty()) {
    Instruction &last = code[path.back()];
    uint32_t first = path.back() + 1, second = first;
    if (last.flow == Flow::Branch) {
      code[last.target].isBranchTarget = true;
      second = last.target;
      if (last.guard == Sink)
        first = second;
    }
    // The later successor goes first, and so keeps the higher rank.
    bool ends = last.flow == Flow::Exit && last.guard == Sink;
    if (!ends &&
        (enter(std::max(first, second)) || enter(std::min(first, second))))
      continue;
    last.rank = --rank;
    path.pop_back();
  }
}

Kernel standin::ptx::decodeKernel(const Module &module, std::string_view name) {
  Kernel kernel{name};
  try {
    Decoder(module, kernel).decodeEntry(module.functions.at(name));
  } catch (const Fault &fault) {
    fail(fault.what(), ", in kernel '", name, "'");
  }
  rankInstructions(kernel.code);
  return kernel;
}
