// Changes the arguments and the results of a step's function.

#ifndef GRAPH_LIB_TRANSFORMS_OPTIMIZER_STEPEDITOR_H
#define GRAPH_LIB_TRANSFORMS_OPTIMIZER_STEPEDITOR_H

#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::graph {

/// The function must have one block, and is valid again after `finish`.
class StepEditor {
public:
  explicit StepEditor(FunctionOpInterface function);

  /// By the numbers of their arguments, in the order of the results.
  const llvm::MapVector<unsigned, Value> &getGradients() const {
    return gradients;
  }
  bool isUpdated(unsigned argument) const { return updated.contains(argument); }

  /// Makes an argument of rank 4, and its gradient, channels-last.
  void moveChannelsLast(unsigned argument);
  BlockArgument addArgument(Type type, Location loc);
  /// An argument with the type and the marks of another.
  BlockArgument addArgumentLike(BlockArgument model);

  /// Only the gradients that are kept stay among the results.
  void keepGradient(unsigned argument, Value value) { kept[argument] = value; }
  void addResult(Value value) { added.push_back({value, {}}); }
  void addUpdate(BlockArgument argument, Value value);
  void finish();

private:
  struct Result {
    Value value;
    NamedAttrList marks;
  };

  FunctionOpInterface function;
  Block &body;
  OpBuilder builder;
  SmallVector<DictionaryAttr> argumentMarks;
  llvm::MapVector<unsigned, Value> gradients;
  DenseMap<unsigned, Value> kept;
  DenseSet<unsigned> updated;
  SmallVector<Result, 0> added;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_OPTIMIZER_STEPEDITOR_H
