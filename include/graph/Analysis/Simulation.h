// Plays a step through on the cost model, as one rank would run it.

#ifndef GRAPH_ANALYSIS_SIMULATION_H
#define GRAPH_ANALYSIS_SIMULATION_H

#include "graph/Analysis/CostModel.h"
#include "graph/Analysis/LiveBytes.h"
#include "graph/Analysis/Timeline.h"

#include <memory>

namespace mlir::graph {

/// The collectives of a public or a rank's function that are not `Role::Other`:
/// gathers of its arguments, and those whose results it only returns. Kernels
/// without FLOPs, and other such collectives, may lie between.
DenseMap<Operation *, Role> findRoles(Block &block);

/// Each block is simulated once, and a call takes its callee's figures. Of
/// several branches or targets the slowest counts. A loop of unknown length
/// runs once, and a recursive call takes no time.
class Simulator {
public:
  /// The module's functions, and the ops that make closures, must stay.
  Simulator(ModuleOp module, const Machine &machine);
  Simulator(const Simulator &) = delete;
  Simulator &operator=(const Simulator &) = delete;
  ~Simulator();

  const Machine &getMachine() const { return machine; }
  const Callees &getCallees() const { return callees; }
  const PlannedSizes &getSizes() const { return sizes; }
  HeldBytes &getHeldBytes() { return held; }

  /// Simulates the block as it now stands. Its callers and the blocks around it
  /// keep their figures until they are simulated again.
  /// `getWait` takes a send or a receive and its time, and says how long it
  /// holds the rank up. Without it, each takes its transfer's time.
  Totals simulate(Block &block,
                  function_ref<double(Operation *, double)> getWait = {});

  /// The function of each rank, if --schedule-pipeline has written the step.
  SmallVector<FunctionOpInterface>
  findPipelineRanks(FunctionOpInterface step) const;
  FailureOr<Timeline> playPipeline(ArrayRef<FunctionOpInterface> functions);

  /// The figures of the block's latest simulation.
  Totals getTotals(Block &block) const;

  /// The figures of a call or of an op with regions. Its peak includes its
  /// results. For any other op, its time if it runs alone.
  Totals getTotals(Operation *op) const;

  /// Past `mostEvents`, calls and loops are shown without their bodies.
  Timeline getTimeline(FunctionOpInterface function,
                       size_t mostEvents = 200'000) const;

private:
  struct Run;
  struct Body {
    const Run *run = nullptr;
    int64_t trips = 1;
  };
  Body findBody(Operation *op) const;

  Machine machine;
  Callees callees;
  PlannedSizes sizes;
  HeldBytes held;
  DenseMap<Block *, std::unique_ptr<Run>> runs;
};

/// Fails with a diagnostic if `entry` names no function with a body.
FailureOr<Timeline> simulate(ModuleOp module, StringRef entry,
                             const Machine &machine);

} // namespace mlir::graph

#endif // GRAPH_ANALYSIS_SIMULATION_H
