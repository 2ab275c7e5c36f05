// The nodes that a fixed point has yet to visit.

#ifndef GRAPH_LIB_TRANSFORMS_PARTITION_WORKLIST_H
#define GRAPH_LIB_TRANSFORMS_PARTITION_WORKLIST_H

#include "ShardingGraph.h"

#include <deque>

namespace mlir::graph {

class Worklist {
public:
  explicit Worklist(ShardingGraph &graph)
      : graph(graph), isQueued(graph.nodes.size()) {}

  void addAll() {
    for (unsigned node : llvm::seq<unsigned>(graph.nodes.size()))
      add(node);
  }
  void addNodesOf(const Slot &slot) {
    for (unsigned node : slot.nodes)
      add(node);
  }
  void drain(function_ref<void(Node &)> visit) {
    for (; !queue.empty(); queue.pop_front()) {
      isQueued.reset(queue.front());
      visit(graph.nodes[queue.front()]);
    }
  }

private:
  void add(unsigned node) {
    if (!isQueued.test(node))
      queue.push_back(node);
    isQueued.set(node);
  }

  ShardingGraph &graph;
  BitVector isQueued;
  std::deque<unsigned> queue;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_PARTITION_WORKLIST_H
