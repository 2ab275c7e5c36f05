// Runs redistribution plans on simulated ranks.

#include "Check.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir;
using namespace mlir::graph;

using Step = RedistributionStep;
using Elements = std::vector<int64_t>;

void graph::expect(bool condition, const Twine &what) {
  if (condition)
    return;
  llvm::errs() << "FAILED: " << what << '\n';
  std::exit(1);
}

/// Whether an index along a dimension has the rank's coordinates as its digits.
static bool holds(ArrayRef<MeshAxis> axes, int64_t extent, int64_t index,
                  int64_t rank) {
  for (MeshAxis axis : axes) {
    extent /= axis.size;
    if (!axis.isGap() && index / extent % axis.size != axis.getCoordinate(rank))
      return false;
  }
  return true;
}

/// Element i of the whole tensor is i + 1. Partial sums are unequal shares.
static Elements getSlice(const Distributed &tensor, int64_t rank) {
  Elements slice{0};
  for (auto [extent, axes] :
       llvm::zip_equal(tensor.shape, tensor.layout.dims)) {
    Elements own, longer;
    for (int64_t index : llvm::seq(extent))
      if (holds(axes, extent, index, rank))
        own.push_back(index);
    for (int64_t outer : slice)
      for (int64_t index : own)
        longer.push_back(outer * extent + index);
    slice = longer;
  }
  int64_t position = getPosition(tensor.layout.partial, rank);
  int64_t parts = countParts(tensor.layout.partial);
  for (int64_t &element : slice)
    element =
        (element + 1) * (position ? position : 1 - parts * (parts - 1) / 2);
  return slice;
}

namespace {

struct Ranks {
  /// The number of elements from a dimension on.
  int64_t getRun(unsigned dim) const {
    return llvm::product_of(ArrayRef(shape).drop_front(dim));
  }
  void slice(const RankGroups &groups, unsigned dim);
  void gather(const RankGroups &groups, unsigned dim);
  void sum(const RankGroups &groups);
  void run(const Step &step);

  Extents shape;
  std::vector<Elements> held;
};

} // namespace

void Ranks::slice(const RankGroups &groups, unsigned dim) {
  expect(shape[dim] % groups.size == 0, "a slice divides its dimension");
  int64_t run = getRun(dim), block = run / groups.size;
  for (auto [index, rank] : llvm::enumerate(groups.ranks)) {
    Elements kept;
    for (size_t start = index % groups.size * block; start < held[rank].size();
         start += run)
      llvm::append_range(kept, ArrayRef(held[rank]).slice(start, block));
    held[rank] = kept;
  }
  shape[dim] /= groups.size;
}

void Ranks::gather(const RankGroups &groups, unsigned dim) {
  std::vector<Elements> joined(held.size());
  int64_t run = getRun(dim);
  for (int64_t rank : groups.ranks)
    for (size_t start = 0; start < held[rank].size(); start += run)
      for (int64_t peer : groups.getRowOf(rank))
        llvm::append_range(joined[rank],
                           ArrayRef(held[peer]).slice(start, run));
  held = joined;
  shape[dim] *= groups.size;
}

void Ranks::sum(const RankGroups &groups) {
  std::vector<Elements> sums(held.size(), Elements(getRun(0)));
  for (int64_t rank : groups.ranks)
    for (int64_t peer : groups.getRowOf(rank))
      for (auto [total, addend] : llvm::zip_equal(sums[rank], held[peer]))
        total += addend;
  held = sums;
}

void Ranks::run(const Step &step) {
  if (step.kind == Step::Reshape) {
    expect(llvm::product_of(step.shape) == getRun(0),
           "a reshape keeps the size");
    shape = step.shape;
    return;
  }
  const RankGroups &groups = *step.groups;
  if (step.kind == Step::Permute) {
    std::vector<Elements> arrived(held.size());
    for (size_t i = 0; i < groups.ranks.size(); i += 2)
      arrived[groups.ranks[i + 1]] = std::move(held[groups.ranks[i]]);
    held = arrived;
    return;
  }
  if (step.kind == Step::AllGather || step.kind == Step::AllToAll)
    gather(groups, step.joined);
  if (step.kind == Step::AllReduce || step.kind == Step::ReduceScatter)
    sum(groups);
  if (step.kind != Step::AllGather && step.kind != Step::AllReduce)
    slice(groups, step.split);
}

const RedistributionPlan &graph::checkPlan(RedistributionPlanner &planner,
                                           const Distributed &from,
                                           const Distributed &to) {
  const RedistributionPlan &plan =
      planner.plan(from.shape, from.layout, to.shape, to.layout);
  std::string change = " from " + from.layout.str() + " to " + to.layout.str();
  Ranks ranks{from.layout.getLocalShape(from.shape), {}};
  for (int64_t rank : llvm::seq(planner.getDevices()))
    ranks.held.push_back(getSlice(from, rank));
  int64_t first = ranks.getRun(0), peak = first;
  double received = 0;
  for (const Step &step : plan.steps) {
    received += countReceived(step.kind, static_cast<double>(ranks.getRun(0)),
                              step.groups ? step.groups->size : 1);
    ranks.run(step);
    peak = std::max(peak, ranks.getRun(0));
  }
  expect(ranks.shape == to.layout.getLocalShape(to.shape), "shape" + change);
  for (auto [rank, held] : llvm::enumerate(ranks.held))
    expect(held == getSlice(to, rank), "slice of rank " + Twine(rank) + change);
  expect(received <= plan.received * (1 + 1e-9), "traffic" + change);
  expect(static_cast<double>(peak) == plan.peak, "peak" + change);
  expect(plan.exceedsBound == (peak > std::max(first, ranks.getRun(0))),
         "bound" + change);
  return plan;
}

int main(int argc, char **argv) {
  const std::map<StringRef, void (*)()> suites{
      {"meshes", testMeshes},
      {"known-plans", testKnownPlans},
      {"all-pairs", testAllPairs},
      {"random-pairs", testRandomPairs},
      {"reshapes", testReshapes}};
  expect(argc == 2 && suites.contains(argv[1]), "name one suite");
  suites.at(argv[1])();
}
