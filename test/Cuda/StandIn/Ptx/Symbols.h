// Gives a kernel's names and constants their registers.

#ifndef GRAPH_TEST_CUDA_STANDIN_PTX_SYMBOLS_H
#define GRAPH_TEST_CUDA_STANDIN_PTX_SYMBOLS_H

#include "Module.h"

namespace standin::ptx {

/// The name of a variable stands for a register that holds its address.
class Symbols {
public:
  Symbols(const Module &module, Kernel &kernel);

  void openScope() { scopes.emplace_back(); }
  void closeScope() { scopes.pop_back(); }
  size_t getDepth() const { return scopes.size(); }

  void bind(std::string_view name, Register value);
  /// Reads the rest of a `.reg` statement.
  void declareRegisters(Scanner &scanner);
  const Array &declareArray(const Declaration &declared, Space space);

  Register lookUp(std::string_view name);
  Register getConstant(Bits value);
  bool isArgument(Register value) const;

private:
  struct Scope {
    std::map<std::string_view, Register> names;
    /// The count in `%r<5>`, by prefix. Only those in use get a register.
    std::map<std::string_view, Bits> ranges;
  };

  Register addRegister(Bits value = ~Bits{0});
  Register addArray(const Declaration &declared, Space space);

  const Module &module;
  Kernel &kernel;
  std::vector<Scope> scopes;
  std::map<Bits, Register> constants;
};

} // namespace standin::ptx

#endif // GRAPH_TEST_CUDA_STANDIN_PTX_SYMBOLS_H
