// Works out what divides each dynamic size.

#include "Worklist.h"

#include <numeric>

using namespace mlir;
using namespace mlir::graph;

/// While the analysis runs: nothing has reached the size yet, so that anything
/// may divide it. That is what 0 means to gcd and lcm too.
constexpr int64_t unreached = 0;

/// Sets the node's dynamic factors from what is known of its first `count`
/// tensors. A dynamic factor is the major one of its dimensions.
static void updateFactors(ShardingGraph &graph, Node &node, size_t count) {
  SmallVector<Factor> &factors = node.rule.factors;
  for (Factor &factor : factors)
    factor.size = factor.isDynamic ? 1 : factor.size;
  for (unsigned tensor : llvm::seq<unsigned>(count)) {
    for (auto [dim, own] : llvm::enumerate(node.rule.tensors[tensor])) {
      if (own.empty() || !factors[own.front()].isDynamic)
        continue;
      int64_t divisor = graph.slots[node.slots[tensor]].extents[dim];
      for (unsigned minor : llvm::drop_begin(own))
        divisor /= std::gcd(divisor, factors[minor].size);
      // Any common multiple that does not overflow would do.
      int64_t &size = factors[own.front()].size;
      size = std::max(size, divisor) > INT32_MAX && size != unreached &&
                     divisor != unreached
                 ? std::max(size, divisor)
                 : std::lcm(size, divisor);
    }
  }
}

/// Combines each dynamic size of a tensor with the product of its factors.
template <typename Combine>
static void updateSlot(ShardingGraph &graph, const Node &node, unsigned tensor,
                       Worklist &worklist, Combine combine) {
  Slot &slot = graph.slots[node.slots[tensor]];
  for (auto [dim, own] : llvm::enumerate(node.rule.tensors[tensor])) {
    if (!slot.type.isDynamicDim(dim))
      continue;
    int64_t product = 1;
    for (unsigned factor : own)
      if (llvm::MulOverflow(product, node.rule.factors[factor].size, product))
        product = 1;
    int64_t divisor = combine(slot.extents[dim], product);
    if (std::exchange(slot.extents[dim], divisor) != divisor)
      worklist.addNodesOf(slot);
  }
}

void graph::inferDivisors(ShardingGraph &graph) {
  auto forEachDynamic = [](Slot &slot, auto action) {
    for (auto [dim, extent] : llvm::enumerate(slot.extents))
      if (slot.type.isDynamicDim(dim))
        action(extent);
  };
  if (llvm::all_of(graph.slots,
                   [](Slot &slot) { return slot.type.hasStaticShape(); }))
    return;
  for (Slot &slot : graph.slots)
    if (!slot.isExposed)
      forEachDynamic(slot, [](int64_t &extent) { extent = unreached; });
  for (FunctionOpInterface entry : graph.entries)
    for (auto [index, type] : llvm::enumerate(entry.getResultTypes()))
      if (isa<RankedTensorType>(type))
        forEachDynamic(graph.slots[graph.getResultSlots(entry, index).front()],
                       [](int64_t &extent) { extent = unreached; });

  // A shared slot gets what divides all that is handed into it.
  Worklist worklist(graph);
  worklist.addAll();
  worklist.drain([&](Node &node) {
    updateFactors(graph, node, node.rule.numOperands);
    for (size_t i = node.rule.numOperands; i < node.slots.size(); ++i)
      if (node.reads(i))
        updateSlot(graph, node, i, worklist, std::gcd<int64_t, int64_t>);
  });
  for (Slot &slot : graph.slots)
    forEachDynamic(slot,
                   [](int64_t &extent) { extent += extent == unreached; });

  // A size that came from a list is known by what an op equates it with.
  for (Node &node : llvm::reverse(graph.nodes)) {
    updateFactors(graph, node, node.slots.size());
    for (unsigned i : llvm::seq<unsigned>(node.slots.size()))
      if (!node.handed && node.reads(i) &&
          graph.slots[node.slots[i]].isComputed)
        updateSlot(graph, node, i, worklist, [](int64_t known, int64_t found) {
          return found % known ? known : found;
        });
  }
  for (Node &node : graph.nodes)
    updateFactors(graph, node, node.slots.size());
}
