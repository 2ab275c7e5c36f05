// Finds a dynamic batch that no argument is marked as.

#include "FunctionEdges.h"

using namespace mlir;
using namespace mlir::graph;

using SlotDim = std::pair<const Slot *, unsigned>;

static SmallVector<SlotDim> listDimsLedBy(const ShardingGraph &graph,
                                          const Node &node, unsigned factor) {
  SmallVector<SlotDim> dims;
  if (const Factor &own = node.rule.factors[factor];
      !own.isDynamic || own.kind == Factor::Whole)
    return dims;
  for (auto [tensor, map] : llvm::enumerate(node.rule.tensors))
    for (auto [dim, factors] : llvm::enumerate(map))
      if (node.reads(tensor) && !factors.empty() && factors.front() == factor)
        dims.emplace_back(&graph.slots[node.slots[tensor]], dim);
  return dims;
}

static SmallVector<SlotDim> findFirstDims(const ShardingGraph &graph,
                                          ArrayRef<FunctionEdge> edges) {
  bool hasBatchedOp = false;
  for (const Node &node : graph.nodes) {
    if (!node.rule.batch)
      continue;
    hasBatchedOp = true;
    if (auto dims = listDimsLedBy(graph, node, *node.rule.batch); !dims.empty())
      return dims;
  }
  for (const FunctionEdge &edge : edges)
    if (!hasBatchedOp && !edge.isResult && !edge.slot->extents.empty() &&
        edge.slot->type.isDynamicDim(0))
      return {{edge.slot, 0}};
  return {};
}

DenseSet<SlotDim> graph::findDynamicBatch(const ShardingGraph &graph,
                                          ArrayRef<FunctionEdge> edges) {
  DenseSet<SlotDim> found;
  for (SmallVector<SlotDim> pending = findFirstDims(graph, edges);
       !pending.empty();) {
    auto [slot, dim] = pending.pop_back_val();
    if (!found.insert({slot, dim}).second)
      continue;
    for (unsigned index : slot->nodes) {
      const Node &node = graph.nodes[index];
      for (auto [tensor, map] : llvm::enumerate(node.rule.tensors))
        if (node.reads(tensor) && &graph.slots[node.slots[tensor]] == slot &&
            !map[dim].empty())
          pending.append(listDimsLedBy(graph, node, map[dim].front()));
    }
  }
  return found;
}
