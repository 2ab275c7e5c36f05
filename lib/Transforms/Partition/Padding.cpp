// Finds all that is padded together with a dimension that does not divide.
//
// Only a leading factor is padded, so a dimension's padding lies at its end.

#include "ShardingGraph.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

struct PaddedDim {
  Slot *slot;
  int64_t dim, extent;
};

} // namespace

/// The size of one position of the dimension's leading factor.
static int64_t getMinorSize(const ShardingRule &rule, ArrayRef<unsigned> dim) {
  int64_t size = 1;
  for (unsigned minor : dim.drop_front())
    size *= rule.factors[minor].size;
  return size;
}

/// The node's dimensions that have the factor, if all can grow to its `size`.
static std::optional<SmallVector<PaddedDim>> listGrown(ShardingGraph &graph,
                                                       const Node &node,
                                                       unsigned factor,
                                                       int64_t size) {
  const Factor &own = node.rule.factors[factor];
  if (own.kind == Factor::Whole || own.isDynamic || !own.takesPadding)
    return std::nullopt;
  SmallVector<PaddedDim> grown;
  for (auto [tensor, map] : llvm::enumerate(node.rule.tensors))
    for (auto [dim, factors] : llvm::enumerate(map)) {
      if (!llvm::is_contained(factors, factor))
        continue;
      Slot &slot = graph.slots[node.slots[tensor]];
      int64_t extent = size * getMinorSize(node.rule, factors);
      if (factors.front() != factor || slot.type.getDimSize(dim) <= 0 ||
          slot.extents[dim] > extent)
        return std::nullopt;
      grown.push_back({&slot, static_cast<int64_t>(dim), extent});
    }
  return grown;
}

/// `factors` are those of a padded dimension. Returns what is padded with it.
static SmallVector<PaddedDim> padFactor(ShardingGraph &graph, Node &node,
                                        ArrayRef<unsigned> factors,
                                        int64_t extent) {
  ShardingRule &rule = node.rule;
  int64_t minor = getMinorSize(rule, factors);
  auto grown = extent % minor
                   ? std::nullopt
                   : listGrown(graph, node, factors.front(), extent / minor);
  if (!grown) {
    for (unsigned factor : factors)
      rule.factors[factor].kind = Factor::Whole;
    return {};
  }
  rule.factors[factors.front()].size = extent / minor;
  rule.factors[factors.front()].kind = Factor::Blocks;
  return *grown;
}

void graph::padToMultiple(ShardingGraph &graph, Slot &first, int64_t firstDim,
                          int64_t parts) {
  // A size of 1 may broadcast.
  int64_t size = first.extents[firstDim];
  if (first.type.getDimSize(firstDim) < 2 || size > INT32_MAX ||
      size % parts == 0)
    return;
  ++graph.paddings;
  SmallVector<PaddedDim> pending;
  auto add = [&](PaddedDim padded) {
    if (std::exchange(padded.slot->extents[padded.dim], padded.extent) !=
        padded.extent)
      pending.push_back(padded);
  };
  add({&first, firstDim, llvm::divideCeilSigned(size, parts) * parts});
  while (!pending.empty()) {
    auto [slot, dim, extent] = pending.pop_back_val();
    for (unsigned index : slot->nodes) {
      Node &node = graph.nodes[index];
      for (auto [tensor, map] : llvm::enumerate(node.rule.tensors)) {
        if (!node.reads(tensor) || &graph.slots[node.slots[tensor]] != slot ||
            map[dim].empty())
          continue;
        llvm::for_each(padFactor(graph, node, map[dim], extent), add);
        for (unsigned minor : llvm::drop_begin(map[dim]))
          node.rule.factors[minor].kind = Factor::Whole;
      }
    }
  }
}
