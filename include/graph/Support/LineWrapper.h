// Breaks the long lines of printed IR.
//
// It works on text, since the longest lines include those of upstream's ops,
// such as func.func and func.call, whose printers are not ours.

#ifndef GRAPH_SUPPORT_LINEWRAPPER_H
#define GRAPH_SUPPORT_LINEWRAPPER_H

#include "llvm/Support/raw_ostream.h"

#include <string>

namespace mlir::graph {

/// Passes IR on to another stream, changing nothing but white space. A line of
/// more than 400 characters outside its strings is filled to 100 columns, with
/// each declared argument on a line of its own. Ordinary ops stay on one line,
/// for grep and FileCheck. The output is complete once this is destroyed.
class LineWrapper final : public llvm::raw_ostream {
public:
  /// Unbuffered, so that lines keep their order with what passes print.
  explicit LineWrapper(llvm::raw_ostream &out)
      : raw_ostream(/*unbuffered=*/true), out(out) {}
  ~LineWrapper() override;

private:
  void write_impl(const char *data, size_t size) override;
  uint64_t current_pos() const override { return received; }

  llvm::raw_ostream &out;
  /// The line that has begun.
  std::string line;
  uint64_t received = 0;
};

} // namespace mlir::graph

#endif // GRAPH_SUPPORT_LINEWRAPPER_H
