// Which ranks are sure to hold equal copies of a value.

#ifndef GRAPH_TRANSFORMS_COLLECTIVES_REPLICATION_H
#define GRAPH_TRANSFORMS_COLLECTIVES_REPLICATION_H

#include "graph/Dialect/CollectiveOps.h"
#include "mlir/IR/BuiltinOps.h"

#include <map>

namespace mlir::graph {

/// Follows the arguments' layouts through pure ops, collectives and into
/// callees. Results of calls, regions and side effects count as different on
/// each rank. It describes the module as it was when it was made.
class Replication {
public:
  explicit Replication(ModuleOp module);

  bool isEqualEverywhere(Value value) const { return get(value) == same; }
  bool isEqualWithin(Value value, DenseIntElementsAttr groups);

private:
  /// The number of a table that gives ranks with equal copies equal entries.
  using Classes = unsigned;
  static constexpr Classes same = 0;

  Classes get(Value value) const { return known.lookup_or(value, distinct); }
  /// Ranks are in one class if their keys are equal.
  Classes classify(function_ref<std::pair<int64_t, int64_t>(int64_t)> getKey);
  Classes meet(Classes a, Classes b);
  Classes ofArgument(FunctionOpInterface function, unsigned index);
  /// Of a result that depends on the whole row's operands, on the rank's
  /// position in its row, or on both.
  Classes ofGrouped(Classes operand, DenseIntElementsAttr groups, bool usesRow,
                    bool usesPosition);
  Classes ofResults(Operation *op);

  int64_t devices = 1;
  Classes distinct;
  std::map<std::vector<int>, Classes> numbers;
  std::vector<const std::vector<int> *> tables;
  DenseMap<Value, Classes> known;
  DenseMap<std::pair<Classes, Classes>, Classes> meets;
  DenseMap<Attribute, Classes> layouts;
  DenseMap<std::tuple<Classes, Attribute, unsigned>, Classes> grouped;
  DenseMap<std::pair<Classes, Attribute>, bool> verdicts;
};

/// The function that a call or a `partial` names, or null.
FunctionOpInterface findCallee(Operation *op, SymbolTableCollection &symbols);

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_COLLECTIVES_REPLICATION_H
