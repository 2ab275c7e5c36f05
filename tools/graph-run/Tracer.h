// Marks each op of a lowered program, and names the spans that a run records.

#ifndef GRAPH_RUN_TRACER_H
#define GRAPH_RUN_TRACER_H

#include "Work.h"
#include "graph/Analysis/Profile.h"
#include "graph/Analysis/Timeline.h"
#include "graph/Execution/Launcher.h"

namespace mlir::graph {

class Tracer {
public:
  explicit Tracer(ModuleOp module);

  /// The module to compile: a copy, whose locations lead back to its ops.
  ModuleOp getModule() const { return *tagged; }
  /// For `CompileOptions::instrument`.
  void instrument(ModuleOp lowered);

  /// The totals are those of the rank that computes longest.
  Timeline getTimeline(ArrayRef<RankTimes> ranks) const;

  /// Seconds in convolutions and matrix products, and in other kernels.
  struct Work {
    double products = 0, others = 0;
  };
  /// Of the rank that computes longest.
  Work getWork(ArrayRef<RankTimes> ranks) const;

  /// The types of the factors in the program's products.
  SmallVector<std::string> listFactorTypes() const;
  /// Of the rank that computes longest.
  Profile getProfile(ArrayRef<RankTimes> ranks, Profile::Limits limits) const;

private:
  struct Label {
    /// Without its times and its rank.
    Timeline::Event event;
    std::string layer, tensors;
    std::optional<LeastWork> least;
    bool isProduct = false, isStart = false;
  };

  Label describe(Operation *lowered) const;
  Work getWork(const RankTimes &rank) const;
  const RankTimes &findBusiest(ArrayRef<RankTimes> ranks) const;

  OwningOpRef<ModuleOp> tagged;
  DenseMap<Operation *, Role> roles;
  std::vector<Label> labels;
};

} // namespace mlir::graph

#endif // GRAPH_RUN_TRACER_H
