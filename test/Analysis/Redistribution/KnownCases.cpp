// Groups, layouts and plans whose answers are known, MindSpore's among them.

#include "Check.h"

#include "graph/Dialect/Sharding/Factors.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace mlir::graph;

using Step = RedistributionStep;
using Numbers = ArrayRef<int64_t>;

static void expectGroups(Numbers mesh, int64_t rank,
                         ArrayRef<std::vector<int64_t>> expected) {
  for (auto [axis, row] : llvm::zip_equal(getMeshAxes(mesh), expected))
    expect(RankGroups::along(axis, llvm::product_of(mesh)).getRowOf(rank) ==
               Numbers(row),
           "the group along an axis of size " + Twine(axis.size));
}

void graph::testMeshes() {
  expectGroups({2, 1, 4, 2}, 5, {{5, 13}, {5}, {1, 3, 5, 7}, {4, 5}});
  expectGroups({3, 4, 2, 3, 2}, 5,
               {{5, 53, 101}, {5, 17, 29, 41}, {5, 11}, {1, 3, 5}, {4, 5}});

  // Ranks are places in a list of devices; device 0 is the last here.
  const int64_t devices[] = {10, 3, 2, 9, 11, 100, 1, 0};
  auto columns = TensorLayout::fromTensorMap({4, 2}, {-1, 0});
  auto replicas = RankGroups::along(columns.getReplicaAxes(8), 8);
  expect(llvm::equal(llvm::map_range(replicas.getRowOf(7),
                                     [&](int64_t at) { return devices[at]; }),
                     Numbers{3, 9, 100, 0}),
         "a replica group");

  // A matmul's weight on 1,024 devices is repeated along the rows' axis.
  auto weight = TensorLayout::fromTensorMap({2, 4, 8, 16, 1}, {4, 3, 1, 0});
  expect(RankGroups::along(weight.getReplicaAxes(1024), 1024).getRowOf(0) ==
             Numbers{0, 16, 32, 48, 64, 80, 96, 112},
         "the group that sums a weight's gradient");
  auto product = TensorLayout::fromTensorMap({2, 4, 8, 16, 1}, {4, 3, 2, 0});
  expect(countParts(product.getReplicaAxes(1024)) == 16, "the result's copies");
  MeshAxes named = getMeshAxes({2, 2, 2, 2});
  TensorLayout twoOnOne{{{named[1], named[3]}, {named[2]}}, {}};
  expect(twoOnOne.getLocalShape({1024, 1024}) == Extents{256, 512} &&
             RankGroups::along(twoOnOne.getReplicaAxes(16), 16).getRowOf(0) ==
                 Numbers{0, 8},
         "two axes on one dimension");

  // Mesh 8x4 as 4x2x2x2: 512x1024 becomes 2x256x4x256.
  auto coarse = TensorLayout::fromTensorMap({8, 4}, {0, 1});
  auto shapes = ReshapeFactors::get({512, 1024}, {2, 256, 4, 256});
  expect(
      composeFromFactors(projectOnFactors(coarse, shapes.from, shapes.factors),
                         shapes.to, shapes.factors) ==
          TensorLayout::fromTensorMap({4, 2, 2, 2}, {1, 0, 3, 2}),
      "a layout on a finer mesh");

  // Batch and heads merge with a gap, and part again.
  auto heads = TensorLayout::fromTensorMap({2, 2}, {1, 0, -1});
  auto merge = ReshapeFactors::get({6, 4, 5}, {24, 5});
  TensorLayout merged =
      composeFromFactors(projectOnFactors(heads, merge.from, merge.factors),
                         merge.to, merge.factors);
  expect(merged.str() == "[2@2*3*2@1, -]", "merged dimensions");
  expect(composeFromFactors(projectOnFactors(merged, merge.to, merge.factors),
                            merge.from, merge.factors) == heads,
         "dimensions that part again");

  expect(Stage::get(12, 3, 2)->firstRank == 8 &&
             Stage::get(12, 3, 2)->size == 4,
         "a stage's ranks");
  expect(!Stage::get(12, 5, 0) && !Stage::get(12, 0, 0) &&
             !Stage::get(12, 3, 3),
         "stages that do not exist");
  expect(getKnownDivisor(8, 0) == 8 && getKnownDivisor(8, 12) == 4, "divisors");
  expect(!isIndependent(getMeshAxes({3, 4})[0], getMeshAxes({4, 3})[0]),
         "axes that fit no common mesh");
}

static Distributed get(const Extents &shape, Numbers mesh, Numbers map) {
  return {shape, TensorLayout::fromTensorMap(mesh, map)};
}

/// `theirs` is what a rank receives under MindSpore's plan.
static RedistributionPlan expectPlan(int64_t devices, const Distributed &from,
                                     const Distributed &to, double theirs,
                                     ArrayRef<Step::Kind> kinds) {
  RedistributionPlanner planner(devices);
  const RedistributionPlan &plan = checkPlan(planner, from, to);
  std::string change = from.layout.str() + " to " + to.layout.str();
  expect(plan.received <= theirs && !plan.exceedsBound, "cost of " + change);
  expect(std::ranges::is_permutation(
             llvm::map_to_vector(plan.steps, [](auto &s) { return s.kind; }),
             kinds),
         "steps of " + change);
  expect(&planner.plan(from.shape, from.layout, to.shape, to.layout) == &plan &&
             planner.countPlans() == 1,
         "a change is planned once");
  return plan;
}

static void expectFirstRow(const RedistributionPlan &plan, unsigned dim,
                           Numbers row) {
  expect(llvm::any_of(plan.steps,
                      [&](const Step &step) {
                        return step.joined == dim &&
                               step.groups->getRowOf(0) == row;
                      }),
         "rank 0's group along dimension " + Twine(dim));
}

static void testMindSporePlans() {
  expectPlan(16, get({512, 1024}, {2, 4, 2}, {2, 0}),
             get({512, 1024}, {4, 2, 2}, {2, 1}), 128 * 512,
             {Step::Slice, Step::AllGather, Step::Slice});
  expectPlan(8, get({128, 64, 1, 1}, {8}, {0, -1, -1, -1}),
             get({128, 64}, {8}, {0, -1}), 0, {Step::Reshape});
  const Extents wide{32, 256};
  expectFirstRow(expectPlan(8, get(wide, {1, 8}, {1, 0}),
                            get(wide, {1, 4, 2}, {2, 1}), 32 * 32,
                            Step::AllGather),
                 1, {0, 1});
  expectFirstRow(expectPlan(8, get(wide, {8}, {0, -1}),
                            get(wide, {4, 2}, {1, -1}), 4 * 256,
                            Step::AllGather),
                 0, {0, 1});
  RedistributionPlan both =
      expectPlan(8, get(wide, {4, 2}, {1, 0}), get(wide, {1, 8}, {-1, -1}),
                 3 * 8 * 128 + 32 * 128, {Step::AllGather, Step::AllGather});
  expectFirstRow(both, 0, {0, 2, 4, 6});
  expectFirstRow(both, 1, {0, 1});
  expectFirstRow(expectPlan(8, get(wide, {8, 1}, {1, 0}),
                            get(wide, {2, 1, 4}, {2, 1}), 3 * 4 * 256,
                            Step::AllGather),
                 0, {0, 1, 2, 3});
  expectFirstRow(expectPlan(8, get({32, 64}, {8, 1}, {1, -1}),
                            get({32, 64}, {1, 8}, {-1, 0}), 7 * 4 * 64,
                            Step::AllToAll),
                 0, {0, 1, 2, 3, 4, 5, 6, 7});
  expectPlan(64, get({32, 64, 128}, {8, 1, 8}, {2, 1, -1}),
             get({32, 64, 128}, {8, 8, 1}, {2, 1, 0}), 0, Step::Slice);
}

void graph::testKnownPlans() {
  testMindSporePlans();
  // Two equal axes swap by one permute.
  expectPlan(4, get({8, 8}, {2, 2}, {1, 0}), get({8, 8}, {2, 2}, {0, 1}), 16,
             Step::Permute);
  // No rank ever holds more than an eighth.
  MeshAxes xy = getMeshAxes({4, 2});
  expectPlan(8, get({16, 16, 16}, {4, 2}, {0, -1, 1}),
             {{16, 16, 16}, {{{}, normalize(xy), {}}, {}}}, 512 * 1.25,
             {Step::AllToAll, Step::AllToAll});
  // A partial sum that is wanted split is never whole.
  Distributed partial{{8, 8}, {{{xy[0]}, {}}, {xy[1]}}};
  expectPlan(8, partial, get({8, 8}, {4, 2}, {1, 0}), 8, Step::ReduceScatter);
  expectPlan(8, partial, get({8, 8}, {4, 2}, {1, -1}), 16, Step::AllReduce);
  // The split moves to the factor that the shapes share, and on.
  expectPlan(2, get({6, 4}, {2}, {-1, 0}), get({4, 6}, {2}, {-1, 0}), 12,
             {Step::AllToAll, Step::Reshape, Step::AllToAll});

  RedistributionPlanner planner(4);
  expect(
      checkPlan(planner, get({3, 4}, {4}, {-1, 0}), get({4, 3}, {4}, {0, -1}))
          .exceedsBound,
      "shapes that share no factor are gathered");
}
