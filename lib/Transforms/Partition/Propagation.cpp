// Gives every slot a layout, and every node a split.

#include "Propagation.h"

using namespace mlir;
using namespace mlir::graph;

static double countElements(const Slot &slot) {
  double count = 1;
  for (int64_t extent : slot.extents)
    count *= static_cast<double>(extent);
  return count;
}

/// Where tensors disagree, operands go before results and the larger first,
/// since those that lose have to move.
void Propagation::chooseSplit(Node &node) const {
  if (node.isPinned)
    return;
  const ShardingRule &rule = node.rule;
  SmallVector<unsigned> order;
  for (auto [tensor, slot] : llvm::enumerate(node.slots))
    if (node.reads(tensor) && !graph.slots[slot].layout.getSplitAxes().empty())
      order.push_back(tensor);
  llvm::sort(order, [&](unsigned a, unsigned b) {
    auto getKey = [&](unsigned tensor) {
      return std::tuple(tensor >= rule.numOperands,
                        -countElements(graph.slots[node.slots[tensor]]),
                        tensor);
    };
    return getKey(a) < getKey(b);
  });
  node.split = TensorLayout::replicated(rule.factors.size());
  for (unsigned tensor : order) {
    TensorLayout wanted =
        projectOnFactors(graph.slots[node.slots[tensor]].layout,
                         rule.tensors[tensor], rule.factors);
    for (auto [factor, axes] : llvm::enumerate(wanted.dims))
      node.split.extend(factor, axes);
  }
}

void Propagation::extend(Slot &slot, unsigned dim, ArrayRef<MeshAxis> axes) {
  MeshAxes rest(axes);
  if (!slot.isClosed &&
      slot.layout.extend(dim, normalize(takeMajor(rest, slot.extents[dim]))))
    worklist.addNodesOf(slot);
}

void Propagation::extendSlots(const Node &node) {
  if (node.split.getSplitAxes().empty())
    return;
  for (auto [tensor, slot] : llvm::enumerate(node.slots)) {
    if (!node.reads(tensor))
      continue;
    TensorLayout layout = node.getLayoutOf(tensor);
    for (auto [dim, axes] : llvm::enumerate(layout.dims))
      extend(graph.slots[slot], dim, axes);
  }
}

void Propagation::spread() {
  worklist.drain([&](Node &node) {
    chooseSplit(node);
    extendSlots(node);
  });
}

void Propagation::spreadAll() {
  worklist.addAll();
  spread();
}

void Propagation::offer(Slot &slot, unsigned dim, ArrayRef<MeshAxis> axes) {
  extend(slot, dim, axes);
  spread();
}

void Propagation::offer(Node &node, unsigned factor, ArrayRef<MeshAxis> axes) {
  MeshAxes rest(axes);
  if (node.rule.factors[factor].kind == Factor::Whole)
    return;
  node.split.extend(factor, takeMajor(rest, node.rule.factors[factor].size));
  extendSlots(node);
  spread();
}

void Propagation::chooseSplits() {
  for (Node &node : graph.nodes)
    chooseSplit(node);
}

void Propagation::settle() {
  for (Node &node : graph.nodes) {
    if (node.handed) {
      node.layouts.assign(2, graph.slots[node.slots[1]].layout);
      continue;
    }
    node.layouts.reserve(node.slots.size());
    for (unsigned tensor : llvm::seq<unsigned>(node.slots.size()))
      node.layouts.push_back(node.getLayoutOf(tensor));
    if (node.rule.isReshape) {
      const Slot &from = graph.slots[node.slots.front()];
      const Slot &to = graph.slots[node.slots.back()];
      node.isRedistribution = from.type.hasStaticShape() &&
                              to.type.hasStaticShape() && !from.isPadded() &&
                              !to.isPadded() &&
                              (countParts(from.layout.getSplitAxes()) >
                                   countParts(node.split.getSplitAxes()) ||
                               to.layout != node.layouts.back());
      if (node.isRedistribution)
        node.layouts.back() = to.layout;
    }
    for (size_t i = node.rule.numOperands; i < node.slots.size(); ++i)
      if (node.reads(i))
        graph.slots[node.slots[i]].layout = node.layouts[i];
  }
}
