// Finds the arguments that a function can turn into a result where they lie.

#ifndef GRAPH_LIB_CODEGEN_BUFFERS_UPDATES_H
#define GRAPH_LIB_CODEGEN_BUFFERS_UPDATES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// A caller gives an updated argument away, as it does an accumulator, and
/// finds the result in the same buffer. Any choice of them is correct; a poor
/// one costs a copy.
class Updates {
public:
  /// For each result that has one, the number of its argument.
  using Arguments = DenseMap<unsigned, unsigned>;

  Updates() = default;
  explicit Updates(ModuleOp module);

  const Arguments &get(StringAttr function) const {
    auto found = byFunction.find(function);
    return found == byFunction.end() ? none : found->second;
  }

  /// Whether the result that this use leads to should lie in its buffer.
  bool continuesAt(OpOperand &use) const { return links.contains(&use); }

private:
  Value findSuccessor(OpOperand &use) const;
  void analyze(func::FuncOp function, ArrayRef<CallOpInterface> calls);

  DenseMap<StringAttr, Arguments> byFunction;
  DenseMap<std::pair<StringAttr, unsigned>, unsigned> resultOfArgument;
  DenseSet<OpOperand *> links;
  Arguments none;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_BUFFERS_UPDATES_H
