// Redistributions between all layouts on 8 devices, and seeded ones on more.

#include "Check.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <random>
#include <set>

using namespace mlir;
using namespace mlir::graph;

/// Every way to put the axes of a 2x2x2 mesh on three dimensions, in any order.
/// The meshes 8, 4x2 and 2x4 give no others.
static std::set<TensorLayout> listLayouts() {
  std::set<TensorLayout> layouts;
  MeshAxes axes = getMeshAxes({2, 2, 2});
  llvm::sort(axes);
  do {
    for (unsigned choices = 0; choices < 64; ++choices) {
      auto layout = TensorLayout::replicated(3);
      for (auto [index, axis] : llvm::enumerate(axes))
        if (unsigned dim = choices >> 2 * index & 3; dim < 3)
          layout.dims[dim].push_back(axis);
      for (MeshAxes &dim : layout.dims)
        dim = normalize(dim);
      layouts.insert(layout);
    }
  } while (std::next_permutation(axes.begin(), axes.end()));
  return layouts;
}

static void expectWithinBound(const RedistributionPlan &plan) {
  expect(!plan.exceedsBound, "a plan between blocks stays within the bound");
}

void graph::testAllPairs() {
  RedistributionPlanner planner(8);
  const Extents shape{8, 8, 8};
  std::set<TensorLayout> layouts = listLayouts();
  for (const TensorLayout &from : layouts)
    for (const TensorLayout &to : layouts)
      expectWithinBound(checkPlan(planner, {shape, from}, {shape, to}));
  llvm::outs() << planner.countPlans() << " pairs\n";
}

namespace {

class RandomLayouts {
public:
  explicit RandomLayouts(const Extents &primes)
      : primes(primes), engine(llvm::product_of(primes)) {}

  size_t pick(size_t count) { return engine() % count; }

  /// On a mesh of its own.
  TensorLayout draw(const Extents &shape, bool isSource, bool hasGaps = false) {
    llvm::shuffle(primes.begin(), primes.end(), engine);
    MeshAxes axes = getMeshAxes(primes), partial;
    if (hasGaps)
      axes.append({MeshAxis::gap(2), MeshAxis::gap(3)});
    llvm::shuffle(axes.begin(), axes.end(), engine);
    auto layout = TensorLayout::replicated(shape.size());
    for (MeshAxis axis : axes) {
      size_t dim = pick(shape.size() + 1);
      if (dim < shape.size() &&
          shape[dim] % (getSpan(layout.dims[dim]) * axis.size) == 0)
        layout.dims[dim].push_back(axis);
      else if (isSource && !axis.isGap() && pick(2))
        partial.push_back(axis);
    }
    for (MeshAxes &dim : layout.dims)
      dim = normalize(dim);
    return layout.withPartial(partial);
  }

private:
  Extents primes;
  std::mt19937 engine;
};

} // namespace

void graph::testRandomPairs() {
  for (const Extents &primes : {Extents{2, 2, 3}, Extents{2, 2, 2, 2}}) {
    int64_t devices = llvm::product_of(primes);
    RedistributionPlanner planner(devices);
    RandomLayouts random(primes);
    const Extents shape{devices, devices / 2, devices};
    for (int i = 0; i < 1500; ++i) {
      TensorLayout from = random.draw(shape, /*isSource=*/true);
      TensorLayout to = random.draw(shape, /*isSource=*/false);
      expectWithinBound(checkPlan(planner, {shape, from}, {shape, to}));
    }
    llvm::outs() << "1500 pairs on " << devices << " devices\n";
  }
}

void graph::testReshapes() {
  const Extents shapes[] = {{288},      {12, 24},     {24, 12},
                            {4, 6, 12}, {9, 32},      {2, 1, 144},
                            {32, 9},    {6, 4, 3, 4}, {8, 3, 12}};
  RedistributionPlanner planner(12);
  RandomLayouts random({2, 2, 3});
  for (int i = 0; i < 3000; ++i) {
    const Extents &from = shapes[random.pick(std::size(shapes))];
    const Extents &to = shapes[random.pick(std::size(shapes))];
    TensorLayout source = random.draw(from, /*isSource=*/true, i % 2);
    TensorLayout target = random.draw(to, /*isSource=*/false, i % 3 == 0);
    checkPlan(planner, {from, source}, {to, target});
  }
  llvm::outs() << "3000 reshapes\n";
}
