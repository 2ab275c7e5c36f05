// Plans the collectives that take a tensor from one layout to another.

#ifndef GRAPH_ANALYSIS_REDISTRIBUTION_REDISTRIBUTION_H
#define GRAPH_ANALYSIS_REDISTRIBUTION_REDISTRIBUTION_H

#include "graph/Dialect/Sharding/TensorLayout.h"

#include <map>
#include <memory>

namespace mlir::graph {

struct RedistributionStep {
  enum Kind : uint8_t {
    Reshape,
    /// Keeps one block of dimension `split`.
    Slice,
    /// Joins the group's blocks along dimension `joined`.
    AllGather,
    AllToAll,
    Permute,
    ReduceScatter,
    AllReduce,
  };

  Kind kind;
  unsigned joined = 0, split = 0;
  /// For a permute, pairs of a source and its target.
  std::shared_ptr<const RankGroups> groups;
  /// For a reshape, a rank's new shape.
  Extents shape;
};

/// The cost model: the elements that one rank receives in a step over `ranks`
/// ranks, each of which starts with `tile` elements. Rings reach these counts.
double countReceived(RedistributionStep::Kind kind, double tile, int64_t ranks);

struct RedistributionPlan {
  SmallVector<RedistributionStep, 2> steps;
  /// The elements that a rank receives in all, and the most that it holds.
  double received = 0, peak = 0;
  /// Whether the peak is above both the first and the last slice.
  bool exceedsBound = false;

  void append(const RedistributionPlan &next);
};

/// Takes the plan that receives least, and then needs no permute, among those
/// whose peak is at most the larger of the source and target slices. Between
/// two block layouts of one shape there always is one; a reshape may have to
/// gather. Only writing the groups takes time that grows with the devices.
class RedistributionPlanner {
public:
  explicit RedistributionPlanner(int64_t devices) : devices(devices) {}

  /// The layouts must fit the shapes, which hold the same number of elements.
  /// `to` is not partial. Each distinct change is planned once.
  const RedistributionPlan &plan(const Extents &fromShape,
                                 const TensorLayout &from,
                                 const Extents &toShape,
                                 const TensorLayout &to);

  std::shared_ptr<const RankGroups> getGroups(ArrayRef<MeshAxis> axes);
  int64_t getDevices() const { return devices; }
  size_t countPlans() const { return plans.size(); }

private:
  RedistributionPlan planBlocks(const Extents &shape, const TensorLayout &from,
                                const TensorLayout &to);
  RedistributionPlan planReshape(const Extents &fromShape,
                                 const TensorLayout &from,
                                 const Extents &toShape,
                                 const TensorLayout &to);

  int64_t devices;
  std::map<std::tuple<Extents, TensorLayout, Extents, TensorLayout>,
           RedistributionPlan>
      plans;
  std::map<MeshAxes, std::shared_ptr<const RankGroups>> groups;
};

} // namespace mlir::graph

#endif // GRAPH_ANALYSIS_REDISTRIBUTION_REDISTRIBUTION_H
