// Reads PTX text token by token.

#ifndef GRAPH_TEST_CUDA_STANDIN_PTX_SCANNER_H
#define GRAPH_TEST_CUDA_STANDIN_PTX_SCANNER_H

#include "Kernel.h"

namespace standin::ptx {

/// A variable's declaration, from after its state space to its dimension.
struct Declaration {
  std::string_view name;
  size_t elementBytes = 0, count = 1, alignment = 0;
  bool isPointer = false;

  size_t getBytes() const { return elementBytes * count; }
};

/// A copy keeps its place. A token is a word with its dots, or one other
/// character, and is empty at the end.
class Scanner {
public:
  explicit Scanner(std::string_view text) : rest(text) { take(); }

  std::string_view peek() const { return token; }
  std::string_view take();
  bool takeIf(std::string_view expected);
  void expect(std::string_view expected);
  /// An integer, or the bits of a float in hexadecimal.
  Bits takeNumber();
  bool isAtNumber() const;
  Declaration takeDeclaration();
  /// Skips to after the next `last`.
  void skipPast(std::string_view last);
  /// The text from here to the end of the statement or line.
  std::string_view peekStatement() const;

private:
  std::string_view token, rest;
};

} // namespace standin::ptx

#endif // GRAPH_TEST_CUDA_STANDIN_PTX_SCANNER_H
