// Gives a kernel's names and constants their registers.

#include "Symbols.h"

#include "Opcode.h"

using namespace standin::ptx;

Symbols::Symbols(const Module &module, Kernel &kernel)
    : module(module), kernel(kernel), scopes(1) {
  kernel.registers.resize(FirstOrdinaryRegister);
  scopes[0].names = {{"_", Sink},
                     {"%tid.x", ThreadIndex},
                     {"%laneid", LaneIndex},
                     {"%ctaid.x", BlockIndex},
                     {"%ntid.x", BlockSize},
                     {"%nctaid.x", GridSize},
                     {"WARP_SZ", getConstant(warpLanes)}};
  // Launches have one dimension.
  for (const char *name : {"%tid.y", "%tid.z", "%ctaid.y", "%ctaid.z"})
    bind(name, getConstant(0));
  for (const char *name : {"%ntid.y", "%ntid.z", "%nctaid.y", "%nctaid.z"})
    bind(name, getConstant(1));
}

Register Symbols::addRegister(Bits value) {
  kernel.registers.push_back(value);
  return kernel.registers.size() - 1;
}

Register Symbols::getConstant(Bits value) {
  auto [entry, isNew] = constants.try_emplace(value);
  if (isNew)
    entry->second = addRegister(value);
  return entry->second;
}

void Symbols::bind(std::string_view name, Register value) {
  scopes.back().names[name] = value;
}

void Symbols::declareRegisters(Scanner &scanner) {
  std::string_view type = scanner.take();
  if (!type.starts_with('.') || !parseType(type.substr(1)))
    fail("unknown type '", type, "'");
  do {
    std::string_view name = scanner.take();
    if (scanner.takeIf("<")) {
      scopes.back().ranges[name] = scanner.takeNumber();
      scanner.expect(">");
    } else {
      bind(name, addRegister());
    }
  } while (scanner.takeIf(","));
}

Register Symbols::addArray(const Declaration &declared, Space space) {
  size_t bytes = declared.getBytes();
  if ((declared.alignment + bytes) >> Array::windowBits)
    fail("'", declared.name, "' is too large");
  size_t &used = space == Space::Shared     ? kernel.sharedBytes
                 : space == Space::Argument ? kernel.argumentBytes
                                            : kernel.localBytes;
  Bits window = kernel.arrays.size() + 1;
  Bits address = (window << Array::windowBits) + declared.alignment;
  kernel.arrays.push_back({declared.name, space, address, used, bytes});
  used += bytes;
  return addRegister(address);
}

const Array &Symbols::declareArray(const Declaration &declared, Space space) {
  bind(declared.name, addArray(declared, space));
  return kernel.arrays.back();
}

bool Symbols::isArgument(Register value) const {
  // The arguments are declared first, one after another.
  Bits window = kernel.registers[value] >> Array::windowBits;
  return window - 1 < kernel.arguments.size();
}

Register Symbols::lookUp(std::string_view name) {
  std::string_view prefix =
      name.substr(0, name.find_last_not_of("0123456789") + 1);
  for (size_t depth = scopes.size(); depth--;) {
    Scope &scope = scopes[depth];
    if (auto known = scope.names.find(name); known != scope.names.end())
      return known->second;
    auto range = scope.ranges.find(prefix);
    if (range != scope.ranges.end() && prefix != name &&
        Scanner(name.substr(prefix.size())).takeNumber() < range->second)
      return scope.names[name] = addRegister();
  }
  if (auto table = module.tables.find(name); table != module.tables.end())
    return getConstant(reinterpret_cast<Bits>(table->second.bytes.data()));
  auto shared = module.sharedArrays.find(name);
  if (shared == module.sharedArrays.end())
    fail("unknown name '", name, "'");
  return scopes[0].names[name] = addArray(shared->second, Space::Shared);
}
