// The collectives that each rank issues, in its order.

#ifndef GRAPH_VERIFIER_RANKPATHS_H
#define GRAPH_VERIFIER_RANKPATHS_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include <map>

namespace mlir::graph::verifier {

/// A collective as its partners see it, before or after lowering.
struct Meeting {
  Operation *op;
  StringRef name;
  /// Rows of `groupSize` ranks.
  DenseI64ArrayAttr groups;
  int64_t groupSize;
  /// What partners must agree on, other than their group.
  Attribute key;
  /// Equal for ops that do the same to the same value.
  std::pair<const void *, Attribute> identity;
  /// Of a send or a receive alone.
  std::optional<int64_t> tag;

  bool isSend() const { return name == "send"; }
};

/// Nothing for an op that does not communicate.
std::optional<Meeting> readMeeting(Operation *op);

struct Path {
  std::vector<const Meeting *> meetings;
  /// From this position on, the order also depends on what is not known here.
  size_t firstUncertain = SIZE_MAX;
};

/// Evaluates the conditions that follow from `graph.rank` and constants. Ranks
/// for which all come out the same share a path.
class RankPaths {
public:
  RankPaths(ModuleOp module, SymbolTableCollection &symbols);

  /// Whether some collective might be issued by some ranks alone.
  bool mayDiverge() const {
    return hasMessages || (!conditions.empty() && !meetings.empty());
  }

  /// The path of each rank, valid until the next call. Empty past the limits.
  std::vector<const Path *> follow(FunctionOpInterface entry);

private:
  void evaluate(Operation *op);
  void follow(Block &block, int64_t rank, bool hasDiverged, Path &path);
  void follow(Operation *op, int64_t rank, bool hasDiverged, Path &path);

  SymbolTableCollection &symbols;
  int64_t ranks = 0;
  bool hasMessages = false;
  DenseMap<Operation *, Meeting> meetings;
  /// The ops that hold a collective, or may call one.
  DenseSet<Operation *> communicating;
  /// What each rank computes for these values.
  DenseMap<Value, SmallVector<Attribute, 0>> known;
  SetVector<Value> conditions;

  std::map<std::vector<bool>, Path> paths;
  SetVector<Operation *> callStack;
  int64_t stepsLeft = 0, numForks = 0;
};

} // namespace mlir::graph::verifier

#endif // GRAPH_VERIFIER_RANKPATHS_H
