// Splits the tokens between tensor-parallel layers.
//
// The all-reduce behind such a layer then becomes a reduce-scatter, and an
// all-gather in front of the next. What lies between works on a rank's own
// part.

#include "Propagation.h"

#include "graph/Dialect/GraphOps.h"

#include <set>

using namespace mlir;
using namespace mlir::graph;

/// The axes over which a layer's activations, or their gradients, are summed.
/// A weight's gradient is summed over the batch instead.
static MeshAxes getLayerAxes(const Node &node) {
  const ShardingRule &rule = node.rule;
  MeshAxes axes;
  if (!rule.batch || rule.factors[*rule.batch].isSummed)
    return axes;
  for (auto [factor, split] : llvm::zip_equal(rule.factors, node.split.dims))
    if (factor.isSummed)
      llvm::append_range(axes, TensorLayout{{split}}.getSplitAxes());
  return axes;
}

using Sums = llvm::MapVector<Slot *, MeshAxes>;

/// The axes of the partial sums that the node only adds up or rearranges, if it
/// alone reads them. They are then scattered once, behind it.
static MeshAxes takeAddends(ShardingGraph &graph, const Node &node,
                            Sums &sums) {
  if (node.handed || node.rule.linear.size() != 1)
    return {};
  ArrayRef<unsigned> addends = node.rule.linear.front();
  auto getSlot = [&](unsigned operand) {
    return &graph.slots[node.slots[operand]];
  };
  if (!node.reads(addends.front()))
    return {};
  MeshAxes axes = sums.lookup(getSlot(addends.front()));
  if (axes.empty() || !llvm::all_of(addends, [&](unsigned operand) {
        return sums.lookup(getSlot(operand)) == axes &&
               node.op->getOperand(operand).hasOneUse();
      }))
    return {};
  for (unsigned operand : addends)
    sums[getSlot(operand)].clear();
  return axes;
}

void graph::splitSequences(ShardingGraph &graph, Propagation &propagation) {
  Sums sums;
  std::set<MeshAxes> used;
  for (Node &node : graph.nodes) {
    MeshAxes axes = getLayerAxes(node);
    if (axes.empty())
      axes = takeAddends(graph, node, sums);
    if (axes.empty())
      continue;
    node.isPinned = true;
    sums[&graph.slots[node.slots[node.rule.numOperands]]] = axes;
    used.insert(axes);
  }
  // The layers themselves, and their weights, keep the splits that they have.
  auto isTaken = [&](const TensorLayout &layout) {
    return llvm::any_of(used, [&](const MeshAxes &axes) {
      return subtract(axes, layout.getSplitAxes()) != axes;
    });
  };
  for (Node &node : graph.nodes)
    node.isPinned |= isTaken(node.split);
  for (auto &[slot, axes] : sums)
    for (int64_t dim = 0; !axes.empty() && dim + 1 < slot->type.getRank() &&
                          !isTaken(slot->layout);
         ++dim) {
      MeshAxes finer = slot->layout.dims[dim];
      llvm::append_range(finer, axes);
      if (slot->extents[dim] % getSpan(finer) == 0)
        propagation.offer(*slot, dim, normalize(finer));
    }
  propagation.chooseSplits();
}

void graph::mergeRepeatedCaptures(ModuleOp module) {
  SymbolTableCollection symbols;
  SymbolUserMap users(symbols, module);
  module.walk([&](PartialOp partial) {
    auto callee = symbols.lookupNearestSymbolFrom<FunctionOpInterface>(
        partial, partial.getCalleeAttr());
    if (!callee.isPrivate() || callee.isExternal() ||
        users.getUsers(callee).size() != 1)
      return;
    DenseMap<Value, BlockArgument> firsts;
    for (auto [captured, own] :
         llvm::zip_first(partial.getCaptures(), callee.getArguments()))
      if (auto [first, isNew] = firsts.try_emplace(captured, own); !isNew)
        own.replaceAllUsesWith(first->second);
  });
}
