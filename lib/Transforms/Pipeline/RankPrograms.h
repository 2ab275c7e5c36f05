// Writes the programs of a pipeline's ranks.

#ifndef GRAPH_LIB_TRANSFORMS_PIPELINE_RANKPROGRAMS_H
#define GRAPH_LIB_TRANSFORMS_PIPELINE_RANKPROGRAMS_H

#include "Timetable.h"

namespace mlir::graph::pipeline {

/// Each rank of the pipeline is `inner` neighbouring devices. A message goes
/// from each of them to its counterpart.
struct RankPrograms {
  /// The step branches to a function for each rank.
  void writeAll(SymbolTable &symbols) const;
  /// The step becomes that rank's program.
  void writeOnly(int64_t rank) const;

  FuncOp step;
  const Homes &homes;
  const Timetable &table;
  /// The ranks that give each result.
  ArrayRef<SmallVector<int64_t>> targets;
  int64_t inner;
};

/// Makes what is written for `inner` devices hold within each of `ranks` such
/// groups.
void repeatForEachRank(ModuleOp module, int64_t ranks, int64_t inner);

} // namespace mlir::graph::pipeline

#endif // GRAPH_LIB_TRANSFORMS_PIPELINE_RANKPROGRAMS_H
