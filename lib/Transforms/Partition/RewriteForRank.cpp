// Turns the whole program into the one that every rank runs.

#include "Redistributor.h"

#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Planning.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "graph/Dialect/Sizes.h"

#include <map>

using namespace mlir;
using namespace mlir::graph;

namespace {

class LocalNode final : public LocalOp {
public:
  LocalNode(const Node &node, Redistributor &redistributor)
      : LocalOp(node.op), node(node), redistributor(redistributor) {}

  const TensorLayout &getOperandLayout(unsigned operand) const override {
    return node.layouts[operand];
  }
  const TensorLayout &getResultLayout(unsigned result) const override {
    return node.layouts[node.rule.numOperands + result];
  }
  Value getPosition(ArrayRef<MeshAxis> axes) override {
    return Redistributor::getPosition(builder, axes);
  }
  Value allReduce(Value x, ArrayRef<MeshAxis> axes,
                  StringRef reduction) override {
    return redistributor.allReduce(builder, x, axes, reduction);
  }
  void replaceWith(ValueRange results) override {
    replacements.assign(results.begin(), results.end());
  }

  void localize();

private:
  void localizeSizes(OpOperand &sizes);

  const Node &node;
  Redistributor &redistributor;
  SmallVector<Value> replacements;
};

class RankRewriter {
public:
  RankRewriter(ShardingGraph &graph, Redistributor &redistributor)
      : graph(graph), redistributor(redistributor) {}

  void setLocalTypes();
  void redistributeOperands();

private:
  Type getLocalType(Type type, ArrayRef<unsigned> slots) const;
  Value getGathered(OpOperand &use, const Slot &slot);
  Value getIn(const Node &node, unsigned operand);

  ShardingGraph &graph;
  Redistributor &redistributor;
  /// For each value, the layouts that are needed of it; null until written.
  DenseMap<Value, std::map<TensorLayout, Value>> versions;
};

} // namespace

void LocalNode::localizeSizes(OpOperand &sizes) {
  const TensorLayout &layout = getResultLayout(0);
  if (layout.getSplitAxes().empty())
    return;
  RankedTensorType type = getTensorType(node.op->getResult(0));
  auto list = [&](ArrayRef<int64_t> values) {
    return createSizes(builder, builder.getLoc(), values);
  };
  Value whole = sizes.get(), local;
  auto known = matchSizes(whole);
  if (known || type.hasStaticShape()) {
    local = known ? list(layout.getLocalShape(*known)) : list(type.getShape());
    // The old list may carry ordering edges.
    if (!whole.getDefiningOp<ConstantOp>())
      local = DependOp::create(builder, local, ValueRange(whole));
  } else {
    // A reshape's -1 stays.
    Value parts = list(llvm::map_to_vector(layout.dims, countParts));
    Value zero = getScalar(builder.getI64Type(), int64_t(0));
    Value isOpen = CompareOp::create(builder, "lt", whole, zero);
    local = SelectOp::create(builder, isOpen, whole,
                             DivOp::create(builder, whole, parts));
  }
  sizes.set(local);
}

void LocalNode::localize() {
  auto sharded = dyn_cast<ShardingOpInterface>(node.op);
  if (!sharded)
    return;
  if (node.rule.resultSizes)
    localizeSizes(node.op->getOpOperand(*node.rule.resultSizes));
  sharded.localize(*this);
  if (replacements.empty())
    return;
  // The op may have declared its results more or less dynamic than inferred.
  for (auto [value, result] :
       llvm::zip_equal(replacements, node.op->getResults()))
    value.setType(result.getType());
  node.op->replaceAllUsesWith(replacements);
  node.op->erase();
}

Type RankRewriter::getLocalType(Type type, ArrayRef<unsigned> slots) const {
  return mapTensors(type, [&](RankedTensorType tensor) {
    const TensorLayout &layout = graph.slots[slots.consume_front()].layout;
    return tensor.clone(layout.getLocalShape(tensor.getShape()));
  });
}

void RankRewriter::setLocalTypes() {
  for (auto [value, slots] : graph.values)
    value.setType(getLocalType(value.getType(), slots));
  for (auto &[op, slots] : graph.results) {
    auto function = cast<FunctionOpInterface>(op);
    if (function.isExternal())
      continue;
    SmallVector<Type> results;
    for (auto [type, own] : llvm::zip_equal(function.getResultTypes(), slots))
      results.push_back(getLocalType(type, own));
    function.setType(
        function.cloneTypeWith(function.front().getArgumentTypes(), results));
    refreshPlannedMarks(function);
  }
}

/// Before the first use, but outside any loop that the value is not made in.
static ImplicitLocOpBuilder getBuilderFor(OpOperand &use) {
  Value value = use.get();
  Operation *user = use.getOwner(), *maker = value.getDefiningOp();
  ImplicitLocOpBuilder builder(maker ? maker->getLoc() : user->getLoc(), user);
  if (Operation *outer = value.getParentBlock()->findAncestorOpInBlock(*user))
    builder.setInsertionPoint(outer);
  else
    builder.setInsertionPointAfterValue(value);
  return builder;
}

/// Gives the collectives between `source` and `result` the weight's label.
static Value passLabel(BlockArgument weight, Value source, Value result) {
  auto function = cast<FunctionOpInterface>(weight.getOwner()->getParentOp());
  Attribute label = function.getArgAttr(weight.getArgNumber(), marks::fusion);
  for (Value x = result; label && x != source;) {
    Operation *op = x.getDefiningOp();
    if (!op || op->getNumOperands() == 0)
      break;
    if (isa<CollectiveOpInterface>(op))
      op->setAttr(marks::fusion, label);
    x = op->getOperand(0);
  }
  return result;
}

Value RankRewriter::getGathered(OpOperand &use, const Slot &slot) {
  auto weight = cast<BlockArgument>(use.get());
  Value &gathered = versions[weight][*slot.gathered];
  if (gathered)
    return gathered;
  ImplicitLocOpBuilder builder = getBuilderFor(use);
  builder.setLoc(weight.getLoc());
  return gathered =
             passLabel(weight, weight,
                       redistributor.gatherShards(builder, weight, slot.layout,
                                                  *slot.gathered));
}

Value RankRewriter::getIn(const Node &node, unsigned operand) {
  OpOperand &use = node.getOperand(operand);
  const Slot &slot = graph.slots[node.slots[operand]];
  const TensorLayout &layout = node.layouts[operand];
  Value source = slot.gathered ? getGathered(use, slot) : use.get();
  TensorLayout from = slot.gathered.value_or(slot.layout);
  std::map<TensorLayout, Value> &known = versions[use.get()];
  if (Value written = known[layout])
    return written;
  ImplicitLocOpBuilder builder = getBuilderFor(use);
  // A sum that is needed in several layouts is reduced once.
  if (known.size() > 1 && !from.partial.empty() && layout.partial.empty()) {
    from.partial.clear();
    Value &whole = known[from];
    if (!whole)
      whole = redistributor.convert(builder, source, slot.extents, slot.layout,
                                    from);
    source = whole;
  }
  if (node.takesShards)
    builder.setLoc(node.weight.getLoc());
  Value result =
      node.takesShards
          ? redistributor.scatterShards(builder, source, slot.extents, from,
                                        layout)
          : redistributor.convert(builder, source, slot.extents, from, layout);
  return known[layout] =
             node.weight ? passLabel(node.weight, source, result) : result;
}

void RankRewriter::redistributeOperands() {
  auto forEachChange = [&](auto action) {
    for (Node &node : graph.nodes) {
      for (unsigned i : llvm::seq(node.rule.numOperands)) {
        if (node.slots[i] == noSlot)
          continue;
        const Slot &slot = graph.slots[node.slots[i]];
        if (!node.reads(i))
          node.layouts[i] = slot.layout;
        if (node.layouts[i] != slot.layout || (node.isRedistribution && i == 0))
          action(node, i, slot);
      }
    }
  };
  forEachChange([&](Node &node, unsigned i, const Slot &) {
    if (!node.isRedistribution || i > 0)
      versions[node.getOperand(i).get()][node.layouts[i]];
  });
  forEachChange([&](Node &node, unsigned i, const Slot &slot) {
    OpOperand &use = node.getOperand(i);
    if (!node.isRedistribution || i > 0)
      return use.set(getIn(node, i));
    // The reshape stays, with nothing left to do.
    ImplicitLocOpBuilder builder(node.op->getLoc(), node.op);
    Value source = slot.gathered ? getGathered(use, slot) : use.get();
    use.set(redistributor.reshape(
        builder, source, slot.extents, slot.gathered.value_or(slot.layout),
        graph.slots[node.slots.back()].extents, node.layouts.back()));
  });
}

void graph::rewriteForOneRank(ShardingGraph &graph,
                              Redistributor &redistributor) {
  SmallVector<Operation *> constants;
  for (const Node &node : graph.nodes)
    if (isa<ConstantOp>(node.op) && !node.op->use_empty())
      constants.push_back(node.op);
  RankRewriter rewriter(graph, redistributor);
  rewriter.setLocalTypes();
  rewriter.redistributeOperands();
  for (const Node &node : graph.nodes)
    if (!node.handed)
      LocalNode(node, redistributor).localize();
  for (Operation *constant : constants)
    if (constant->use_empty())
      constant->erase();
}
