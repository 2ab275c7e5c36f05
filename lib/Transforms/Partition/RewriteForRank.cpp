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
  LocalNode(const ShardingGraph &graph, const Node &node,
            Redistributor &redistributor, bool ownStatistics)
      : LocalOp(node.op, node.rule), graph(graph), node(node),
        redistributor(redistributor), ownStatistics(ownStatistics) {}

  const TensorLayout &getLayout(unsigned tensor) const override {
    return node.layouts[tensor];
  }
  int64_t getPadding(unsigned tensor, int64_t dim) const override {
    return graph.slots[node.slots[tensor]].getPadding(getLayout(tensor), dim);
  }
  bool hasOwnStatistics() const override {
    return ownStatistics && !node.op->hasAttr(marks::synchronized);
  }
  DenseIntElementsAttr getGroups(ArrayRef<MeshAxis> axes) override {
    return redistributor.getGroups(builder.getContext(), axes);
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
  std::optional<double> chooseFilling(unsigned operand, int64_t dim) const;
  void fillOperands();

  const ShardingGraph &graph;
  const Node &node;
  Redistributor &redistributor;
  bool ownStatistics;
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
  Value convert(ImplicitLocOpBuilder &builder, Value x, const Slot &slot,
                const TensorLayout &from, const TensorLayout &to,
                bool toShards);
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
  auto padding =
      llvm::map_to_vector(llvm::seq(type.getRank()), [&](int64_t dim) {
        return getPadding(rule.numOperands, dim);
      });
  auto known = matchSizes(whole);
  if (known)
    for (auto [size, added] : llvm::zip_equal(*known, padding))
      size += size < 0 ? 0 : added;
  if (known || type.hasStaticShape()) {
    local = known ? list(layout.getLocalShape(*known)) : list(type.getShape());
    // The old list may carry ordering edges.
    if (!whole.getDefiningOp<ConstantOp>())
      local = DependOp::create(builder, local, ValueRange(whole));
  } else if (llvm::none_of(llvm::seq(type.getRank()), [&](int64_t dim) {
               return type.isDynamicDim(dim) && !layout.dims[dim].empty();
             })) {
    // In this form the dynamic sizes are still known to be what they were.
    SmallVector<int64_t> kept, own;
    for (auto [size, axes] : llvm::zip_equal(type.getShape(), layout.dims)) {
      kept.push_back(axes.empty());
      own.push_back(axes.empty() ? 0 : size);
    }
    local = MulOp::create(builder, whole, list(kept));
    local = AddOp::create(builder, local, list(own));
  } else {
    // A reshape's -1 stays.
    Value parts = list(llvm::map_to_vector(layout.dims, countParts));
    Value zero = getScalar(builder.getI64Type(), int64_t(0));
    Value isOpen = CompareOp::create(builder, "lt", whole, zero);
    Value padded = llvm::sum_of(padding)
                       ? AddOp::create(builder, whole, list(padding))
                       : whole;
    local = SelectOp::create(builder, isOpen, whole,
                             DivOp::create(builder, padded, parts));
  }
  sizes.set(local);
}

std::optional<double> LocalNode::chooseFilling(unsigned operand,
                                               int64_t dim) const {
  for (auto [number, filling] : rule.fillings)
    if (number == operand)
      return filling;
  // What a caller gets has zeros there.
  bool isSeen = node.handed && graph.slots[node.slots[1]].isExposed;
  unsigned factor = rule.tensors[operand][dim].front();
  for (unsigned result :
       llvm::seq<unsigned>(rule.numOperands, rule.tensors.size()))
    isSeen |= !rule.has(result, factor);
  return isSeen ? std::optional(0.0) : std::nullopt;
}

void LocalNode::fillOperands() {
  for (unsigned number : llvm::seq(rule.numOperands))
    for (int64_t dim : llvm::seq(std::ssize(rule.getShape(number))))
      if (node.reads(number) && getPadding(number, dim))
        if (std::optional<double> filling = chooseFilling(number, dim)) {
          OpOperand &operand = node.getOperand(number);
          operand.set(fillPadding(operand.get(), number, dim, *filling));
        }
}

void LocalNode::localize() {
  fillOperands();
  if (node.handed)
    return;
  if (rule.resultSizes)
    localizeSizes(node.op->getOpOperand(*rule.resultSizes));
  if (auto sharded = dyn_cast<ShardingOpInterface>(node.op))
    sharded.localize(*this);
  else
    localizeForeign(node.op, *this);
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
    const Slot &slot = graph.slots[slots.consume_front()];
    Extents padded(tensor.getShape());
    for (auto [dim, size] : llvm::enumerate(padded))
      size += slot.getPadding(slot.layout, static_cast<int64_t>(dim));
    return tensor.clone(slot.layout.getLocalShape(padded));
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

/// Padding is added before a dimension is split, and dropped once it is whole.
Value RankRewriter::convert(ImplicitLocOpBuilder &builder, Value x,
                            const Slot &slot, const TensorLayout &from,
                            const TensorLayout &to, bool toShards) {
  Extents extents = slot.extents, added(extents.size());
  for (int64_t dim : llvm::seq(slot.type.getRank())) {
    if (!slot.isPadded(dim))
      continue;
    added[dim] = slot.getPadding(to, dim) - slot.getPadding(from, dim);
    x = padAlong(builder, x, dim, 0, std::max<int64_t>(added[dim], 0));
    if (from.dims[dim].empty() && to.dims[dim].empty())
      extents[dim] = slot.type.getDimSize(dim);
  }
  x = toShards ? redistributor.scatterShards(builder, x, extents, from, to)
               : redistributor.convert(builder, x, extents, from, to);
  for (int64_t dim : llvm::seq(slot.type.getRank()))
    x = padAlong(builder, x, dim, 0, std::min<int64_t>(added[dim], 0));
  return x;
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
      whole =
          convert(builder, source, slot, slot.layout, from, /*toShards=*/false);
    source = whole;
  }
  if (node.takesShards)
    builder.setLoc(node.weight.getLoc());
  Value result = convert(builder, source, slot, from, layout, node.takesShards);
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
                              Redistributor &redistributor,
                              bool ownStatistics) {
  SmallVector<Operation *> constants;
  for (const Node &node : graph.nodes)
    if (isa<ConstantOp>(node.op) && !node.op->use_empty())
      constants.push_back(node.op);
  RankRewriter rewriter(graph, redistributor);
  rewriter.setLocalTypes();
  rewriter.redistributeOperands();
  for (const Node &node : graph.nodes)
    LocalNode(graph, node, redistributor, ownStatistics).localize();
  for (Operation *constant : constants)
    if (constant->use_empty())
      constant->erase();
}
