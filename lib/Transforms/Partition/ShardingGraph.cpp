// A module as tensors that need layouts, and the ops that tie them together.

#include "ShardingGraph.h"

#include "graph/Analysis/SymbolicShapes.h"
#include "graph/Dialect/Composites/Composite.h"
#include "graph/Dialect/GraphOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/IntEqClasses.h"

using namespace mlir;
using namespace mlir::graph;

using Slots = SmallVector<unsigned, 1>;

Type graph::mapTensors(Type type, function_ref<Type(RankedTensorType)> map) {
  auto mapAll = [&](ArrayRef<Type> types) {
    return llvm::map_to_vector(
        types, [&](Type element) { return mapTensors(element, map); });
  };
  MLIRContext *context = type.getContext();
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    return map(tensor);
  if (auto tuple = dyn_cast<TupleType>(type))
    return TupleType::get(context, mapAll(tuple.getTypes()));
  auto closure = dyn_cast<ClosureType>(type);
  if (!closure)
    return type;
  SmallVector<Type> inputs = mapAll(closure.getSignature().getInputs());
  SmallVector<Type> results = mapAll(closure.getSignature().getResults());
  return ClosureType::get(context, FunctionType::get(context, inputs, results));
}

static size_t countTensors(Type type) {
  size_t count = isa<RankedTensorType>(type);
  auto add = [&](ArrayRef<Type> members) {
    for (Type member : members)
      count += countTensors(member);
  };
  if (auto tuple = dyn_cast<TupleType>(type)) {
    add(tuple.getTypes());
  } else if (auto closure = dyn_cast<ClosureType>(type)) {
    add(closure.getSignature().getInputs());
    add(closure.getSignature().getResults());
  }
  return count;
}

/// Gaps are opened by reshaping, which needs static sizes above 0.
static bool allowsGaps(ArrayRef<int64_t> shape) {
  return llvm::all_of(shape, [](int64_t size) { return size > 0; });
}

static void forbidGapsIfNeeded(ShardingRule &rule) {
  if (llvm::all_of(llvm::seq<unsigned>(rule.tensors.size()),
                   [&](unsigned i) { return allowsGaps(rule.getShape(i)); }))
    return;
  for (Factor &factor : rule.factors)
    factor.kind = std::max(factor.kind, Factor::Blocks);
  for (const FactorMap &map : rule.tensors)
    for (ArrayRef<unsigned> dim : map)
      for (unsigned minor : dim.drop_front(!dim.empty()))
        rule.factors[minor].kind = Factor::Whole;
}

std::optional<ShardingRule> graph::findRuleOf(Operation *op) {
  ShardingRule rule(op);
  if (!isa<ShardingOpInterface>(op) && !addForeignFactors(op, rule))
    return std::nullopt;
  forbidGapsIfNeeded(rule);
  return rule;
}

ShardingRule graph::getRuleOf(Operation *op) {
  // A composite's strategy only lays out its operands.
  std::optional<ShardingRule> rule =
      isa<CompositeOpInterface>(op) ? std::nullopt : findRuleOf(op);
  return rule ? std::move(*rule)
              : ShardingRule(op->getOperandTypes(), op->getResultTypes());
}

/// A type does not tell which of several dynamic sizes a reshape keeps. This
/// cuts both shapes wherever the sizes so far are equal, and factors each
/// piece.
static void refineReshape(ReshapeOp op, SymbolicShapes &shapes,
                          ShardingRule &rule) {
  SymbolicShape from = shapes.getShape(op.getX()), to = shapes.getShape(op);
  rule.factors.clear();
  size_t doneFrom = 0, doneTo = 0;
  auto cut = [&](size_t endFrom, size_t endTo) {
    auto piece = ReshapeFactors::get(
        op.getX().getType().getShape().slice(doneFrom, endFrom - doneFrom),
        op.getType().getShape().slice(doneTo, endTo - doneTo));
    auto take = [&](FactorMap &map, FactorMap &into, size_t &done) {
      for (auto &dim : map) {
        for (unsigned &factor : dim)
          factor += rule.factors.size();
        into[done++] = dim;
      }
    };
    take(piece.from, rule.tensors[0], doneFrom);
    take(piece.to, rule.tensors.back(), doneTo);
    llvm::append_range(rule.factors, piece.factors);
  };
  auto multiply = [&](ArrayRef<Size> sizes) {
    return llvm::accumulate(sizes, shapes.getContext().get(1),
                            std::multiplies());
  };
  for (size_t i = 1; i < from.size(); ++i)
    for (size_t j = doneTo + 1; j < to.size() && doneFrom < i; ++j)
      if (multiply(ArrayRef(from).slice(doneFrom, i - doneFrom)) ==
          multiply(ArrayRef(to).slice(doneTo, j - doneTo)))
        cut(i, j);
  cut(from.size(), to.size());
  forbidGapsIfNeeded(rule);
}

namespace {

class GraphBuilder {
public:
  GraphBuilder(ModuleOp module, ShardingGraph &graph)
      : graph(graph), symbols(module) {}

  void declare(FunctionOpInterface function);
  void visit(Operation *op);
  /// Merges the slots that have been united.
  void finish();

private:
  Slots create(Type type);
  /// A copy, since the table may grow.
  Slots get(Value value);
  void unite(ArrayRef<unsigned> a, ArrayRef<unsigned> b);
  void replicate(ArrayRef<unsigned> slots);
  void replicate(FunctionOpInterface function);
  Slots getParameters(FunctionOpInterface function, unsigned first);
  Slots getResults(FunctionOpInterface function);

  /// Hands operands into the leading `targets`, and drops those.
  void hand(MutableArrayRef<OpOperand> operands, ArrayRef<unsigned> &targets);
  void handAll(MutableArrayRef<OpOperand> operands,
               ArrayRef<unsigned> targets) {
    hand(operands, targets);
  }
  Slots getAll(ValueRange values);
  bool visitStructure(Operation *op);
  void visitComputation(Operation *op);

  ShardingGraph &graph;
  SymbolTable symbols;
  SymbolicShapes shapes;
  llvm::IntEqClasses classes;
  /// Of declarations too, which have no block arguments.
  DenseMap<Operation *, SmallVector<Slots>> parameters;
};

} // namespace

Slots GraphBuilder::create(Type type) {
  Slots created;
  mapTensors(type, [&](RankedTensorType tensor) {
    created.push_back(graph.slots.size());
    Extents extents;
    for (int64_t size : tensor.getShape())
      extents.push_back(std::max<int64_t>(size, 1));
    graph.slots.push_back(
        {tensor, extents, TensorLayout::replicated(tensor.getRank())});
    return tensor;
  });
  classes.grow(graph.slots.size());
  return created;
}

Slots GraphBuilder::get(Value value) {
  auto [entry, isNew] = graph.values.try_emplace(value);
  if (isNew)
    entry->second = create(value.getType());
  return entry->second;
}

Slots GraphBuilder::getAll(ValueRange values) {
  Slots all;
  for (Value value : values)
    all.append(get(value));
  return all;
}

void GraphBuilder::unite(ArrayRef<unsigned> a, ArrayRef<unsigned> b) {
  for (auto [one, other] : llvm::zip_equal(a, b))
    classes.join(one, other);
}

void GraphBuilder::replicate(ArrayRef<unsigned> slots) {
  for (unsigned slot : slots)
    graph.slots[slot].isClosed = graph.slots[slot].isExposed = true;
}

void GraphBuilder::replicate(FunctionOpInterface function) {
  replicate(getParameters(function, 0));
  replicate(getResults(function));
}

static Slots flatten(ArrayRef<Slots> lists) {
  Slots all;
  for (const Slots &list : lists)
    all.append(list);
  return all;
}

Slots GraphBuilder::getParameters(FunctionOpInterface function,
                                  unsigned first) {
  return flatten(ArrayRef(parameters[function]).drop_front(first));
}

Slots GraphBuilder::getResults(FunctionOpInterface function) {
  return flatten(graph.results[function]);
}

void GraphBuilder::declare(FunctionOpInterface function) {
  bool isEntry = function.isPublic() && !function.isExternal();
  auto add = [&](SmallVector<Slots> &lists, Type type, const Slots &slots) {
    lists.push_back(slots);
    if (function.isExternal() || (isEntry && !isa<RankedTensorType>(type)))
      replicate(slots);
    else if (isEntry)
      graph.slots[slots.front()].isExposed = true;
  };
  SmallVector<Slots> &inputs = parameters[function];
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    add(inputs, type,
        function.isExternal() ? create(type)
                              : get(function.getArgument(index)));
  SmallVector<Slots> &outputs = graph.results[function];
  for (Type type : function.getResultTypes())
    add(outputs, type, create(type));
  if (isEntry)
    graph.entries.push_back(function);
}

void GraphBuilder::hand(MutableArrayRef<OpOperand> operands,
                        ArrayRef<unsigned> &targets) {
  for (OpOperand &operand : operands) {
    Slots own = get(operand.get());
    ArrayRef<unsigned> target = targets.take_front(own.size());
    targets = targets.drop_front(own.size());
    auto type = dyn_cast<RankedTensorType>(operand.get().getType());
    if (!type) {
      unite(own, target);
      continue;
    }
    Type to = graph.slots[target.front()].type;
    ShardingRule rule{Type(type), to};
    for (int64_t dim : llvm::seq(type.getRank()))
      rule.link({rule.in(0, dim), rule.out(dim)});
    forbidGapsIfNeeded(rule);
    graph.nodes.push_back({operand.getOwner(),
                           &operand,
                           std::move(rule),
                           {own.front(), target.front()}});
  }
}

bool GraphBuilder::visitStructure(Operation *op) {
  MutableArrayRef<OpOperand> operands = op->getOpOperands();
  Operation *parent = op->getParentOp();
  if (auto item = dyn_cast<TupleGetItemOp>(op)) {
    Slots tuple = get(item.getTuple()), own = get(item);
    auto type = cast<TupleType>(item.getTuple().getType());
    size_t first = 0;
    for (Type element : type.getTypes().take_front(item.getIndex()))
      first += countTensors(element);
    unite(own, ArrayRef(tuple).slice(first, own.size()));
  } else if (isa<MakeTupleOp>(op)) {
    handAll(operands, getAll(op->getResults()));
  } else if (isa<DependOp>(op) &&
             !isa<RankedTensorType>(op->getResult(0).getType())) {
    handAll(operands.take_front(), getAll(op->getResults()));
  } else if (auto partial = dyn_cast<PartialOp>(op)) {
    auto callee = symbols.lookup<FunctionOpInterface>(partial.getCallee());
    handAll(operands, getParameters(callee, 0));
    unite(get(partial), flatten({getParameters(callee, operands.size()),
                                 getResults(callee)}));
  } else if (auto apply = dyn_cast<ApplyOp>(op)) {
    Slots closure = get(apply.getClosure());
    ArrayRef<unsigned> rest = closure;
    hand(operands.drop_front(), rest);
    unite(getAll(op->getResults()), rest);
  } else if (auto call = dyn_cast<CallOpInterface>(op)) {
    auto name = dyn_cast<SymbolRefAttr>(call.getCallableForCallee());
    auto callee =
        name ? symbols.lookup<FunctionOpInterface>(name.getRootReference())
             : FunctionOpInterface();
    if (!callee ||
        !llvm::equal(op->getOperandTypes(), callee.getArgumentTypes()) ||
        !llvm::equal(op->getResultTypes(), callee.getResultTypes()))
      return false;
    handAll(operands, getParameters(callee, 0));
    unite(getAll(op->getResults()), getResults(callee));
  } else if (auto loop = dyn_cast<scf::ForOp>(op)) {
    Slots carried = getAll(loop.getRegionIterArgs());
    unite(carried, getAll(op->getResults()));
    handAll(operands.drop_front(loop.getNumControlOperands()), carried);
  } else if (isa<scf::YieldOp>(op) && isa<scf::ForOp, scf::IfOp>(parent)) {
    handAll(operands, getAll(parent->getResults()));
  } else if (op->hasTrait<OpTrait::ReturnLike>() &&
             graph.results.contains(parent)) {
    handAll(operands, getResults(cast<FunctionOpInterface>(parent)));
  } else {
    return isa<scf::IfOp>(op);
  }
  return true;
}

void GraphBuilder::visitComputation(Operation *op) {
  std::optional<ShardingRule> rule = findRuleOf(op);
  bool hasRule = rule.has_value();
  if (auto reshape = dyn_cast<ReshapeOp>(op);
      reshape && rule->isReshape && reshape.getType().getNumDynamicDims() > 1)
    refineReshape(reshape, shapes, *rule);
  Node node{op, nullptr, hasRule ? std::move(*rule) : ShardingRule(op)};
  SmallVector<Value> tensors(op->getOperands());
  llvm::append_range(tensors, op->getResults());
  for (auto [index, value] : llvm::enumerate(tensors)) {
    Slots own = get(value);
    bool isTensor = isa<RankedTensorType>(value.getType());
    node.slots.push_back(isTensor ? own.front() : noSlot);
    if (!isTensor && !llvm::is_contained(node.rule.unread, index))
      replicate(own);
    else if (isTensor && index >= op->getNumOperands())
      graph.slots[own.front()].isComputed = true;
  }
  graph.nodes.push_back(std::move(node));
  if (hasRule)
    return;
  replicate(getAll(op->getResults()));
  for (Region &region : op->getRegions())
    for (Block &block : region)
      replicate(getAll(block.getArguments()));
  op->getAttrDictionary().walk([&](FlatSymbolRefAttr name) {
    if (auto function = symbols.lookup<FunctionOpInterface>(name.getAttr()))
      replicate(function);
  });
}

void GraphBuilder::visit(Operation *op) {
  shapes.infer(op);
  if (!visitStructure(op))
    visitComputation(op);
  for (Block *successor : op->getSuccessors())
    replicate(getAll(successor->getArguments()));
}

void GraphBuilder::finish() {
  classes.compress();
  // Classes are numbered in the order of their first slots.
  unsigned numMerged = 0;
  for (auto [index, slot] : llvm::enumerate(graph.slots)) {
    Slot &leader = graph.slots[classes[index]];
    if (classes[index] == numMerged && numMerged++ != index) {
      leader = std::move(slot);
    } else {
      leader.isClosed |= slot.isClosed;
      leader.isExposed |= slot.isExposed;
    }
  }
  graph.slots.resize(numMerged);
  auto renumber = [&](MutableArrayRef<unsigned> slots) {
    for (unsigned &slot : slots)
      slot = slot == noSlot ? noSlot : classes[slot];
  };
  for (auto &[value, slots] : graph.values)
    renumber(slots);
  for (auto &[function, lists] : graph.results)
    llvm::for_each(lists, renumber);
  for (auto [index, node] : llvm::enumerate(graph.nodes)) {
    renumber(node.slots);
    node.split = TensorLayout::replicated(node.rule.factors.size());
    for (auto [tensor, slot] : llvm::enumerate(node.slots))
      if (node.reads(tensor))
        graph.slots[slot].nodes.push_back(index);
  }
}

ShardingGraph::ShardingGraph(ModuleOp module) {
  // Nodes and slots are large, and a vector that grows would copy them.
  size_t numNodes = 0, numSlots = 0;
  module.walk([&](Operation *op) {
    numNodes += isa<ShardingOpInterface>(op) ? 1 : 1 + op->getNumOperands();
    for (Type type : op->getResultTypes())
      numSlots += countTensors(type);
    if (auto function = dyn_cast<FunctionOpInterface>(op))
      for (Type type : llvm::concat<const Type>(function.getArgumentTypes(),
                                                function.getResultTypes()))
        numSlots += countTensors(type);
  });
  nodes.reserve(numNodes);
  slots.reserve(numSlots);

  GraphBuilder builder(module, *this);
  for (auto function : module.getOps<FunctionOpInterface>())
    builder.declare(function);
  for (auto function : module.getOps<FunctionOpInterface>())
    function.getFunctionBody().walk<WalkOrder::PreOrder>(
        [&](Operation *op) { builder.visit(op); });
  builder.finish();
}

ArrayRef<unsigned> ShardingGraph::getSlots(Value value) const {
  return values.find(value)->second;
}
