// Opens the ends of a function's run of micro-batches.

#ifndef GRAPH_LIB_TRANSFORMS_MICROBATCHES_OPENING_ENDOPENER_H
#define GRAPH_LIB_TRANSFORMS_MICROBATCHES_OPENING_ENDOPENER_H

#include "CellSites.h"

#include "graph/Transforms/GrowthBudget.h"

#include <array>
#include <bitset>

namespace mlir::graph {

enum MicroBatchEnd {
  FirstForward,
  FirstBackward,
  LastForward,
  LastBackward,
  NumEnds
};
using EndSet = std::bitset<NumEnds>;

/// The ends to open, and for each what a remark says of its sites.
struct EndSelection {
  EndSet ends;
  std::array<std::string, NumEnds> reasons;

  static EndSelection
  all(StringRef reason = "belongs to the first or last micro-batch");
  static EndSelection none(StringRef reason);
};

class EndOpener {
public:
  EndOpener(const FunctionGraph &functions, bool requireBackward,
            GrowthBudget &growth);

  /// Opens what `select` picks, and marks the other sites `keep_closed`, unless
  /// it picks nothing. `select` runs only for a function with micro-batches,
  /// which is then still unchanged, and may call `openCopy`. Callees must come
  /// before their callers. Nothing if the function's ops have no program order.
  std::optional<std::vector<Decision>>
  open(FunctionOpInterface function, function_ref<EndSelection()> select);

  /// As `open`, for a scratch copy, whose growth does not add to the module's.
  void openCopy(FunctionOpInterface copy, EndSet ends);

private:
  const FunctionGraph &functions;
  bool requireBackward;
  GrowthBudget &growth;
  ClosureTargets targets;
  /// A loop in one of these is no loop over micro-batches.
  DenseSet<StringAttr> microBatchBodies;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_MICROBATCHES_OPENING_ENDOPENER_H
