// Decides how long each partial sum stays one.
//
// A value with one use passes through a linear op, a result, a tuple or a loop
// without being reduced, which is how the gradients of all micro-batches meet
// before their one reduction. Any choice is correct: the rewrite reduces what
// arrives partial where it may not be, and zeroes all copies but one of what
// arrives whole where a partial sum is expected.

#include "Propagation.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::graph;

static bool isZero(Value value) {
  return matchPattern(value, m_AnyZeroFloat()) || matchPattern(value, m_Zero());
}

/// Adds the axes of `more` that `layout` has room for to its partial ones.
static TensorLayout addPartial(const TensorLayout &layout,
                               ArrayRef<MeshAxis> more) {
  MeshAxes used = layout.getSplitAxes(), partial = layout.partial;
  llvm::append_range(used, partial);
  llvm::append_range(partial, subtract(more, used));
  return layout.withPartial(partial);
}

namespace {

class PartialSums {
public:
  explicit PartialSums(ShardingGraph &graph)
      : graph(graph), worklist(graph), refuses(graph.slots.size()) {}

  void run() {
    findDrains();
    worklist.addAll();
    worklist.drain([&](Node &node) {
      if (node.handed)
        visitHanding(node);
      else
        visitOp(node);
    });
    for (Node &node : graph.nodes)
      if (node.handed)
        node.layouts.assign(2, graph.slots[node.slots[1]].layout);
  }

private:
  void findDrains();
  bool canPass(const Node &node, unsigned operand) const;
  MeshAxes getPassedAxes(const Node &node, ArrayRef<unsigned> operands) const;
  void visitHanding(Node &node);
  void visitOp(Node &node);
  void update(unsigned slot, const TensorLayout &layout) {
    if (std::exchange(graph.slots[slot].layout, layout) != layout)
      worklist.addNodesOf(graph.slots[slot]);
  }

  ShardingGraph &graph;
  Worklist worklist;
  /// The shared slots that hold whole values only.
  BitVector refuses;
  /// Values that reach a slot that may be partial, through linear ops alone.
  DenseSet<Value> drains;
};

} // namespace

/// A parameter or loop variable may be partial if it only accumulates.
void PartialSums::findDrains() {
  for (auto [index, slot] : llvm::enumerate(graph.slots))
    refuses[index] = slot.isExposed;
  for (bool changed = true; std::exchange(changed, false);) {
    drains.clear();
    for (const Node &node : llvm::reverse(graph.nodes)) {
      auto add = [&](unsigned operand) {
        if (Value value = node.getOperand(operand).get(); value.hasOneUse())
          drains.insert(value);
      };
      if (node.handed && !refuses[node.slots[1]])
        add(0);
      if (node.handed || node.op->getNumResults() != 1 ||
          !drains.contains(node.op->getResult(0)))
        continue;
      for (ArrayRef<unsigned> operands : node.rule.linear)
        llvm::for_each(operands, add);
      if (node.rule.accumulator)
        add(*node.rule.accumulator);
    }
    for (auto &[value, slots] : graph.values) {
      if (isa<BlockArgument>(value) && isa<RankedTensorType>(value.getType()) &&
          !drains.contains(value) && !refuses[slots.front()]) {
        refuses.set(slots.front());
        changed = true;
      }
    }
  }
}

bool PartialSums::canPass(const Node &node, unsigned operand) const {
  const TensorLayout &layout = graph.slots[node.slots[operand]].layout;
  return !layout.partial.empty() &&
         node.getOperand(operand).get().hasOneUse() &&
         layout.dims == node.layouts[operand].dims;
}

/// Whether the op repeats the operand, so that it is cheaper to reduce first.
static bool isBroadcast(const ShardingRule &rule, unsigned operand) {
  auto has = [&](unsigned factor) {
    return rule.factors[factor].kind == Factor::Whole ||
           rule.has(operand, factor);
  };
  return !llvm::all_of(rule.tensors.back(), [&](ArrayRef<unsigned> dim) {
    return llvm::all_of(dim, has);
  });
}

/// The partial axes that pass through operands in which the op is linear.
MeshAxes PartialSums::getPassedAxes(const Node &node,
                                    ArrayRef<unsigned> operands) const {
  TensorLayout passed = node.split;
  unsigned partials = 0, wholes = 0;
  bool isDraining = drains.contains(node.op->getResult(0));
  // A product that ends a gradient is worth waiting for, whatever its size.
  bool mayGrow = isDraining && llvm::any_of(node.rule.factors, [](Factor f) {
                   return f.isSummed;
                 });
  for (unsigned operand : operands) {
    if (!node.reads(operand))
      continue;
    if (canPass(node, operand) &&
        (mayGrow || !isBroadcast(node.rule, operand))) {
      passed =
          addPartial(passed, graph.slots[node.slots[operand]].layout.partial);
      ++partials;
    } else if (!isZero(node.getOperand(operand).get())) {
      ++wholes;
    }
  }
  // Zeroing whole addends pays only if it spares a reduction.
  if (wholes && partials < 2 && !isDraining)
    return {};
  return passed.partial;
}

void PartialSums::visitHanding(Node &node) {
  unsigned target = node.slots[1];
  if (!refuses[target] && canPass(node, 0))
    update(target, addPartial(graph.slots[target].layout,
                              graph.slots[node.slots[0]].layout.partial));
}

void PartialSums::visitOp(Node &node) {
  const ShardingRule &rule = node.rule;
  if (node.isRedistribution)
    return;
  for (TensorLayout &layout : node.layouts)
    layout.partial.clear();
  MeshAxes partial;
  for (ArrayRef<unsigned> operands : rule.linear) {
    if (!partial.empty())
      break;
    partial = getPassedAxes(node, operands);
    for (unsigned operand : operands)
      node.layouts[operand].partial = partial;
  }
  for (size_t i = rule.numOperands; i < node.slots.size(); ++i) {
    MeshAxes own = partial;
    for (auto [factor, axes] : llvm::enumerate(node.split.dims))
      for (MeshAxis axis : axes)
        if (rule.factors[factor].isSummed && !axis.isGap() &&
            !rule.has(i, factor))
          own.push_back(axis);
    node.layouts[i] = node.layouts[i].withPartial(own);
    if (node.reads(i))
      update(node.slots[i], node.layouts[i]);
  }
  if (rule.accumulator)
    node.layouts[*rule.accumulator] = node.layouts[rule.numOperands];
}

void graph::propagatePartialSums(ShardingGraph &graph) {
  PartialSums(graph).run();
}
