// Pairs weights with their gradients, and shards both over their replicas.

#include "WeightSharding.h"

#include "graph/Analysis/Bytes.h"
#include "graph/Dialect/Gradients.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Marks.h"
#include "graph/Transforms/Remarks.h"

#include <deque>
#include <numeric>

using namespace mlir;
using namespace mlir::graph;

namespace {

struct Weight {
  BlockArgument argument;
  Slot *slot;
  /// Its gradient and its next value, if it has those.
  SmallVector<const FunctionEdge *, 1> results;
  SmallVector<Node *, 1> returns;
};

} // namespace

static void pairWithResult(Weight &weight, const FunctionEdge &edge,
                           ShardingGraph &graph) {
  weight.results.push_back(&edge);
  for (unsigned index : edge.slot->nodes)
    if (Node &node = graph.nodes[index];
        node.handed && node.op->getParentOp() == edge.function &&
        node.op->hasTrait<OpTrait::ReturnLike>() &&
        node.handed->getOperandNumber() == edge.index)
      weight.returns.push_back(&node);
}

/// A gradient or a new value is the result that names its weight. Of the other
/// weights and results, the nth of a type belong together; a wrong guess there
/// costs only communication.
static std::vector<Weight> listWeights(ShardingGraph &graph,
                                       ArrayRef<FunctionEdge> edges) {
  FunctionOpInterface function = edges.front().function;
  GradientMarks marked = GradientMarks::read(function);
  unsigned parameters = marked.parameters.value_or(0);
  for (std::optional<unsigned> argument : marked.gradientOf)
    parameters = std::max(parameters, argument ? *argument + 1 : 0);
  DenseSet<unsigned> updated;
  for (std::optional<unsigned> argument : marked.updates)
    if (argument)
      updated.insert(*argument);

  std::vector<Weight> weights;
  DenseMap<unsigned, size_t> byArgument;
  DenseMap<Type, std::deque<size_t>> unpaired;
  for (const FunctionEdge &edge : edges) {
    RankedTensorType type = edge.slot->type;
    if (edge.isData || type.getRank() == 0 || !type.hasStaticShape() ||
        type.getNumElements() == 0 || !isa<FloatType>(type.getElementType()))
      continue;
    std::deque<size_t> &queue = unpaired[type];
    if (!edge.isResult) {
      byArgument[edge.index] = weights.size();
      if (edge.index >= parameters && !updated.contains(edge.index))
        queue.push_back(weights.size());
      weights.push_back({function.getArgument(edge.index), edge.slot});
    } else if (std::optional<unsigned> of = marked.gradientOf[edge.index]
                                                ? marked.gradientOf[edge.index]
                                                : marked.updates[edge.index]) {
      if (auto found = byArgument.find(*of); found != byArgument.end())
        pairWithResult(weights[found->second], edge, graph);
    } else if (!queue.empty()) {
      pairWithResult(weights[queue.front()], edge, graph);
      queue.pop_front();
    }
  }
  return weights;
}

/// The `parts` replicas that are nearest to each other. The axes over which the
/// gradient is summed come last, so that slices can shrink it before it moves.
static MeshAxes chooseAxes(ArrayRef<MeshAxis> replicas, int64_t parts,
                           ArrayRef<MeshAxis> summed) {
  MeshAxes pieces = refine(replicas, summed), chosen;
  for (MeshAxis axis : llvm::reverse(pieces)) {
    int64_t factor = std::gcd(axis.size, parts);
    parts /= factor;
    if (factor > 1)
      chosen.push_back({axis.stride, factor});
  }
  llvm::sort(chosen, [&](MeshAxis a, MeshAxis b) {
    return std::pair(isIndependent(a, summed), a) >
           std::pair(isIndependent(b, summed), b);
  });
  return chosen;
}

/// Puts the axes on the first dimension that takes them all, or else on as many
/// as they need. Their product divides the number of elements.
static TensorLayout addAxes(TensorLayout layout, ArrayRef<int64_t> shape,
                            MeshAxes axes) {
  int64_t parts = countParts(axes);
  const int64_t *single =
      llvm::find_if(shape, [&](int64_t size) { return size % parts == 0; });
  size_t first = single == shape.end() ? 0 : single - shape.begin();
  for (size_t dim = first; dim < shape.size(); ++dim) {
    int64_t room = shape[dim];
    for (MeshAxis &axis : axes) {
      int64_t factor = std::gcd(axis.size, room);
      layout.dims[dim].push_back(axis.getMajor(factor));
      axis = axis.getMinor(factor);
      room /= factor;
    }
    layout.dims[dim] = normalize(layout.dims[dim]);
  }
  return layout;
}

static void shard(ShardingGraph &graph, const Weight &weight, int64_t devices,
                  OptimizerSharding sharding, const Remarks &remarks) {
  Slot &slot = *weight.slot;
  Location loc = weight.argument.getLoc();
  MeshAxes replicas = slot.layout.getReplicaAxes(devices), summed;
  if (replicas.empty())
    return;
  auto local = slot.type.clone(slot.layout.getLocalShape(slot.extents));
  int64_t bytes = countBytes(local);
  if (bytes < sharding.threshold)
    return remarks.declined(loc, "ShardWeight",
                            "its " + Twine(bytes) +
                                " bytes are below the threshold of " +
                                Twine(sharding.threshold));
  for (Node *node : weight.returns) {
    if (node->handed->get() == weight.argument)
      return remarks.declined(loc, "ShardWeight",
                              "the step returns it as it is");
    summed = graph.slots[node->slots[0]].layout.partial;
  }

  int64_t count = countParts(replicas);
  int64_t wanted = sharding.size ? sharding.size : count;
  // Shards of padding would need a gather that drops it.
  SmallVector<int64_t> room(local.getShape());
  for (auto [dim, size] : llvm::enumerate(room))
    size = slot.isPadded(static_cast<int64_t>(dim)) ? 1 : size;
  int64_t parts = std::gcd(std::gcd(wanted, count), llvm::product_of(room));
  if (parts < wanted)
    remarks.declined(loc, "ShardWeight",
                     "its " + Twine(local.getNumElements()) + " elements on " +
                         Twine(count) + " replicas split into " + Twine(parts) +
                         " shards, not " + Twine(wanted));
  if (parts == 1)
    return;
  slot.gathered = slot.layout;
  slot.layout = addAxes(slot.layout, room, chooseAxes(replicas, parts, summed));
  remarks.saved(loc, "ShardWeight",
                slot.gathered->str() + " to " + slot.layout.str(),
                bytes - bytes / parts);
  for (const FunctionEdge *result : weight.results) {
    if (result->request)
      continue;
    result->slot->layout = slot.layout;
    for (Node *node : weight.returns) {
      if (node->handed->getOperandNumber() != result->index)
        continue;
      node->layouts.assign(2, slot.layout);
      node->takesShards = true;
    }
  }
}

/// A pointwise op whose result is wanted only in shards works on shards. So an
/// optimizer's update does, and its state is never gathered.
static void extendToUpdates(ShardingGraph &graph) {
  DenseMap<OpOperand *, std::pair<const Node *, unsigned>> readers;
  for (Node &node : llvm::reverse(graph.nodes)) {
    if (!node.handed && !node.isPinned && node.op->hasTrait<Pointwise>() &&
        !node.op->use_empty() && node.layouts.back().partial.empty()) {
      auto [first, operand] = readers.lookup(&*node.op->use_begin());
      auto agrees = [&, first = first, operand = operand](OpOperand &use) {
        auto [reader, own] = readers.lookup(&use);
        return reader && reader->takesShards == first->takesShards &&
               reader->layouts[own] == first->layouts[operand];
      };
      Slot &slot = graph.slots[node.slots.back()];
      if (first && slot.type.hasStaticShape() &&
          llvm::all_of(node.op->getUses(), agrees)) {
        node.weight = first->weight;
        node.takesShards = first->takesShards;
      }
      if (node.takesShards) {
        node.split =
            projectOnFactors(first->layouts[operand], node.rule.tensors.back(),
                             node.rule.factors);
        for (auto [tensor, layout] : llvm::enumerate(node.layouts))
          layout = node.getLayoutOf(tensor);
        slot.layout = node.layouts.back();
      }
    }
    if (node.weight)
      for (unsigned operand : llvm::seq(node.rule.numOperands))
        readers[&node.getOperand(operand)] = {&node, operand};
  }
}

void graph::settleWeights(ShardingGraph &graph, ArrayRef<FunctionEdge> edges,
                          int64_t devices,
                          std::optional<OptimizerSharding> sharding) {
  if (edges.empty())
    return;
  SymbolTableCollection symbols;
  SymbolUserMap users(symbols, edges.front().function->getParentOp());
  while (!edges.empty()) {
    FunctionOpInterface function = edges.front().function;
    ArrayRef<FunctionEdge> own = edges.take_while(
        [&](const FunctionEdge &edge) { return edge.function == function; });
    edges = edges.drop_front(own.size());
    Remarks remarks("step-parallel", function);
    if (isLazyCell(function) || !users.useEmpty(function)) {
      if (sharding)
        remarks.declined(function.getLoc(), "ShardWeight",
                         "the function may run several times a step");
      continue;
    }
    for (const Weight &weight : listWeights(graph, own)) {
      for (Node *node : weight.returns)
        node->weight = weight.argument;
      if (sharding)
        shard(graph, weight, devices, *sharding, remarks);
    }
  }
  extendToUpdates(graph);
}
