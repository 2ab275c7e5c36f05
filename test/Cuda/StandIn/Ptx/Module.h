// A loaded PTX text: its variables, and where its functions are.

#ifndef GRAPH_TEST_CUDA_STANDIN_PTX_MODULE_H
#define GRAPH_TEST_CUDA_STANDIN_PTX_MODULE_H

#include "Scanner.h"

#include <map>
#include <span>

namespace standin::ptx {

struct Function {
  std::vector<Declaration> results, parameters;
  /// At the directives that precede the body.
  Scanner definition;
  bool isEntry;
};

/// A variable in `.global` or `.const`. Its address is the host's.
struct Table {
  struct alignas(256) Chunk {
    char bytes[256];
  };

  std::vector<Chunk> storage;
  std::span<char> bytes;
};

class Module {
public:
  explicit Module(std::string source);
  Module(const Module &) = delete;

  /// Decodes the kernel at its first use. Null if there is none of that name.
  const Kernel *getKernel(std::string_view name);

  /// Such as 75 for `sm_75`.
  unsigned target = 0;
  std::map<std::string_view, Function> functions;
  std::map<std::string_view, Table> tables;
  std::map<std::string_view, Declaration> sharedArrays;

private:
  void readItem(Scanner &scanner);
  void readFunction(Scanner &scanner, bool isEntry);
  void readTable(Scanner &scanner);

  std::string text;
  std::map<std::string_view, Kernel> kernels;
};

Kernel decodeKernel(const Module &module, std::string_view name);

} // namespace standin::ptx

#endif // GRAPH_TEST_CUDA_STANDIN_PTX_MODULE_H
