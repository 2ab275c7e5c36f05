// Finds the variables and functions of a PTX text.

#include "Module.h"

#include <cstdlib>
#include <cstring>

using namespace standin::ptx;

Module::Module(std::string source) : text(std::move(source)) {
  for (Scanner scanner(text); !scanner.peek().empty();) {
    std::string_view statement = scanner.peekStatement();
    try {
      readItem(scanner);
    } catch (const Fault &fault) {
      fail(fault.what(), ", at '", statement, "'");
    }
  }
}

void Module::readItem(Scanner &scanner) {
  std::string_view word = scanner.take();
  if (word == ".version") {
    scanner.take();
  } else if (word == ".target" && scanner.peek().starts_with("sm_")) {
    target = std::atoi(scanner.take().data() + 3);
  } else if (word == ".address_size") {
    scanner.expect("64");
  } else if (word == ".entry" || word == ".func") {
    readFunction(scanner, word == ".entry");
  } else if (word == ".global" || word == ".const") {
    readTable(scanner);
  } else if (word == ".shared") {
    Declaration declared = scanner.takeDeclaration();
    sharedArrays[declared.name] = declared;
    scanner.expect(";");
  } else if (word != ".visible" && word != ".weak") {
    fail("unknown directive '", word, "'");
  }
}

static std::vector<Declaration> readParameters(Scanner &scanner) {
  std::vector<Declaration> parameters;
  if (!scanner.takeIf("("))
    return parameters;
  while (!scanner.takeIf(")")) {
    scanner.expect(".param");
    parameters.push_back(scanner.takeDeclaration());
    scanner.takeIf(",");
  }
  return parameters;
}

void Module::readFunction(Scanner &scanner, bool isEntry) {
  std::vector<Declaration> results = readParameters(scanner);
  std::string_view name = scanner.take();
  std::vector<Declaration> parameters = readParameters(scanner);
  if (scanner.takeIf(";"))
    return;
  functions.emplace(name, Function{results, parameters, scanner, isEntry});
  scanner.skipPast("{");
  for (int depth = 1; depth;) {
    std::string_view token = scanner.take();
    if (token.empty())
      fail("the body does not end");
    depth += (token == "{") - (token == "}");
  }
}

void Module::readTable(Scanner &scanner) {
  Declaration declared = scanner.takeDeclaration();
  Table &table = tables[declared.name];
  table.storage.resize(declared.getBytes() / sizeof(Table::Chunk) + 1);
  table.bytes = {reinterpret_cast<char *>(table.storage.data()),
                 declared.getBytes()};
  if (scanner.takeIf("=")) {
    bool isList = scanner.takeIf("{");
    size_t index = 0;
    do {
      if (index == declared.count)
        fail("more values than the ", declared.count, " declared");
      Bits value = scanner.takeNumber();
      std::memcpy(&table.bytes[index++ * declared.elementBytes], &value,
                  declared.elementBytes);
    } while (scanner.takeIf(","));
    if (isList)
      scanner.expect("}");
  }
  scanner.expect(";");
}

const Kernel *Module::getKernel(std::string_view name) {
  auto function = functions.find(name);
  if (function == functions.end() || !function->second.isEntry)
    return nullptr;
  name = function->first; // This one lives as long as the text.
  if (!kernels.contains(name))
    kernels[name] = decodeKernel(*this, name);
  return &kernels[name];
}
