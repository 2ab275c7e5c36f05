// Asks the cost model which ends of the micro-batches are worth opening.
//
// Gains do not add up: one end can stand in for another, or bring it along. So
// the search opens all four, and then closes each that the step does not miss.

#include "GainEstimator.h"

#include "graph/Transforms/Collectives/Lockstep.h"
#include "graph/Transforms/Overlap/Estimate.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::graph;

/// All ends together must gain this share of the step, and each one this share
/// of their gain.
constexpr double leastShareOfStep = 1e-4;
constexpr double leastShareOfGain = 0.02;
constexpr int64_t assumedTrips = 4;
/// Each estimate simulates the whole module.
constexpr unsigned mostFunctions = 16;

/// The least likely to gain come first: of two that can stand in for each
/// other, the later one stays open.
constexpr std::pair<MicroBatchEnd, StringLiteral> searchOrder[] = {
    {FirstBackward, "first backward"},
    {LastForward, "last forward"},
    {FirstForward, "first forward"},
    {LastBackward, "last backward"}};

/// Otherwise a loop would count as one trip, and as three once it is peeled.
static void assumeTripCounts(FunctionOpInterface function) {
  function.walk([](scf::ForOp loop) {
    if (loop.getStaticTripCount())
      return;
    OpBuilder builder(loop);
    auto getConstant = [&](int64_t number) {
      return arith::ConstantOp::create(
          builder, loop.getLoc(),
          builder.getIntegerAttr(loop.getStep().getType(), number));
    };
    loop.setLowerBound(getConstant(0));
    loop.setUpperBound(getConstant(assumedTrips));
    loop.setStep(getConstant(1));
  });
}

GainEstimator::GainEstimator(ModuleOp module, EndOpener &opener,
                             const Machine &machine)
    : opener(opener), machine(machine), communicates(hasCollectives(module)) {}

double GainEstimator::estimateTime(FunctionOpInterface function, EndSet ends) {
  // The copy stands before the original, so their name keeps its meaning.
  OwningOpRef<Operation *> owner = OpBuilder(function).clone(*function);
  auto copy = cast<FunctionOpInterface>(*owner);
  assumeTripCounts(copy);
  opener.openCopy(copy, ends);
  return estimateScheduledTime(copy, machine);
}

static std::string formatSeconds(double seconds) {
  if (seconds < 1e-3)
    return llvm::formatv("{0:f1} us", std::max(seconds, 0.0) * 1e6);
  return llvm::formatv("{0:f2} ms", seconds * 1e3);
}

EndSelection GainEstimator::select(FunctionOpInterface function) {
  if (!communicates)
    return EndSelection::none("stays closed: the module has no communication");
  if (++estimatedFunctions > mostFunctions)
    return EndSelection::all(
        "belongs to the first or last micro-batch, and the "
        "module has too many functions to estimate each");

  auto estimate = [&](EndSet ends) { return estimateTime(function, ends); };
  EndSelection selection = EndSelection::all();
  double closed = estimate({});
  double opened = estimate(selection.ends);
  std::string step = " of a step of " + formatSeconds(closed);
  if (closed - opened <= leastShareOfStep * closed)
    return EndSelection::none(
        "stays closed: opening every end would save only " +
        formatSeconds(closed - opened) + step);

  double leastGain = leastShareOfGain * (closed - opened);
  for (auto [end, name] : searchOrder) {
    EndSet others = EndSet(selection.ends).reset(end);
    double without = others.any() ? estimate(others) : closed;
    bool isMissed = without - opened > leastGain;
    selection.reasons[end] =
        llvm::formatv("belongs to the {0} pass, and opening that {1} {2}{3}",
                      name, isMissed ? "saves an estimated" : "would save only",
                      formatSeconds(without - opened), step);
    if (!isMissed) {
      selection.ends = others;
      opened = without;
    }
  }
  return selection;
}
