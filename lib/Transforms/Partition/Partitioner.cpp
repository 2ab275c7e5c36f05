// Partitions a module, from its annotations to one program for every rank.

#include "Partitioner.h"

#include "FunctionEdges.h"
#include "OuterRanks.h"
#include "Redistributor.h"
#include "WeightSharding.h"
#include "graph/Dialect/Composites/AttentionOps.h"
#include "graph/Dialect/Composites/LossOps.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Marks.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

class Partitioner {
public:
  Partitioner(ModuleOp module, const PartitionOptions &options)
      : module(module), options(options), reader(module, options.devices) {}

  /// Reads the annotations of the ops that have a rule, or of the others.
  LogicalResult readOps(bool withRule);
  /// If an operand of a `fused` composite is split where its rule cannot
  /// follow, this takes its name off the list, and changes nothing else.
  LogicalResult run(SetVector<StringRef> &fused);

private:
  LogicalResult readOp(Operation *op);
  /// A stand-in for `value` that has the requested layout.
  DependOp constrain(OpBuilder &builder, Value value, Request request);
  void padUnevenSplits(ShardingGraph &graph, FunctionEdges &edges);
  LogicalResult pinOps(ShardingGraph &graph);
  void leaveChunksToInterleaving();

  ModuleOp module;
  const PartitionOptions &options;
  AnnotationReader reader;
  DenseMap<Operation *, Requests> requests;
  SmallVector<DependOp> standIns;
};

} // namespace

/// Composites are partitioned as their expansions, whose rules say more. The
/// expansions of these would hold all scores or all logits at once.
static bool shouldStayFused(Operation *op) {
  return isa<AttentionOpInterface, LinearCrossEntropyOp>(op);
}

/// Whether the op's own annotations pin its factors.
static bool hasRule(Operation *op) {
  return !isa<CompositeOpInterface>(op) &&
         (isa<ShardingOpInterface>(op) || findRuleOf(op)) &&
         (!isa<PrimOp>(op) || op->hasAttr(marks::shardingRule)) &&
         llvm::all_of(op->getResultTypes(), llvm::IsaPred<RankedTensorType>);
}

DependOp Partitioner::constrain(OpBuilder &builder, Value value,
                                Request request) {
  auto standIn = DependOp::create(builder, request.loc, value, ValueRange());
  request.operand = 0;
  requests[standIn] = {request};
  standIns.push_back(standIn);
  return standIn;
}

LogicalResult Partitioner::readOp(Operation *op) {
  if (failed(reader.checkMesh(op)))
    return failure();
  if (op->hasAttr(marks::shardingRule) && !hasRule(op))
    emitWarning(op->getLoc())
        << "the '" << marks::shardingRule
        << "' of a prim that gives a tuple has no effect; "
           "the prim runs whole on every rank";
  FailureOr<Requests> operands = reader.readOperands(op);
  if (failed(operands))
    return failure();
  FailureOr<Requests> results = reader.readResults(op);
  if (failed(results))
    return failure();
  for (StringRef mark : {marks::strategy, marks::inLayouts, marks::outLayouts})
    op->removeDiscardableAttr(mark);
  // The ops in its regions may yet need the mesh.
  if (op->getNumRegions() == 0)
    op->removeDiscardableAttr(marks::mesh);

  OpBuilder builder(op);
  if (hasRule(op)) {
    if (!operands->empty())
      requests[op] = *operands;
  } else {
    // The layouts outlive a composite, and reach into a callee or a tuple.
    for (const Request &request : *operands)
      op->setOperand(
          request.operand,
          constrain(builder, op->getOperand(request.operand), request));
  }
  builder.setInsertionPointAfter(op);
  for (const Request &request : *results) {
    Value result = op->getResult(request.operand);
    DependOp standIn = constrain(builder, result, request);
    result.replaceAllUsesExcept(standIn, standIn);
  }
  return success();
}

/// Dimensions that go together grow until all their layouts divide them.
void Partitioner::padUnevenSplits(ShardingGraph &graph, FunctionEdges &edges) {
  for (std::optional<unsigned> before;
       std::exchange(before, graph.paddings) != graph.paddings;) {
    edges.pad();
    for (Node &node : graph.nodes)
      for (const Request &request : requests.lookup(node.op))
        request.pad(graph, graph.slots[node.slots[request.operand]]);
  }
}

LogicalResult Partitioner::pinOps(ShardingGraph &graph) {
  SmallVector<Node *> pinned;
  for (Node &node : graph.nodes) {
    auto found = requests.find(node.op);
    if (found == requests.end())
      continue;
    if (failed(pin(node, found->second, graph)))
      return failure();
    pinned.push_back(&node);
  }
  auto close = [&](unsigned index, const TensorLayout &layout) {
    if (Slot &slot = graph.slots[index]; !std::exchange(slot.isClosed, true))
      slot.layout = layout;
  };
  for (Node *node : pinned)
    for (size_t i = node->rule.numOperands; i < node->slots.size(); ++i)
      close(node->slots[i], node->getLayoutOf(i));
  for (Node *node : pinned)
    for (const Request &request : requests[node->op])
      close(node->slots[request.operand], request.layout);
  return success();
}

LogicalResult Partitioner::readOps(bool withRule) {
  SmallVector<Operation *> ops;
  for (auto function : module.getOps<FunctionOpInterface>()) {
    if (failed(reader.checkMesh(function)))
      return failure();
    function.getFunctionBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (hasRule(op) == withRule)
        ops.push_back(op);
    });
  }
  return success(
      succeeded(reader.checkMesh(module)) &&
      llvm::all_of(ops, [&](Operation *op) { return succeeded(readOp(op)); }));
}

void Partitioner::leaveChunksToInterleaving() {
  if (reader.getChunks() == 0)
    return;
  Builder builder(module.getContext());
  if (reader.getChunks() > 1)
    module->setAttr(marks::interleave,
                    builder.getI64IntegerAttr(reader.getChunks()));
  module.walk([&](Operation *op) {
    auto mesh = op->getAttrOfType<ArrayAttr>(marks::mesh);
    if (mesh && !mesh.empty() &&
        cast<StringAttr>(cast<ArrayAttr>(mesh.getValue().back())[0]) ==
            interleavedAxis)
      op->setAttr(marks::mesh,
                  builder.getArrayAttr(mesh.getValue().drop_back()));
  });
}

static bool isSplitPastItsRule(const ShardingGraph &graph, const Node &node) {
  for (unsigned operand : llvm::seq(node.rule.numOperands))
    for (auto [axes, factors] :
         llvm::zip_equal(graph.slots[node.slots[operand]].layout.dims,
                         node.rule.tensors[operand]))
      if (factors.empty() &&
          subtract(axes, node.split.getSplitAxes()) == axes && !axes.empty())
        return true;
  return false;
}

/// A gradient reads the statistics that its forward op has measured, and so
/// must have the same rows.
static LogicalResult checkOwnStatistics(const ShardingGraph &graph) {
  const Node *first = nullptr;
  for (const Node &node : graph.nodes) {
    if (!node.rule.takesStatistics || node.op->hasAttr(marks::synchronized))
      continue;
    first = first ? first : &node;
    if (node.layouts[0].dims[0] != first->layouts[0].dims[0]) {
      InFlightDiagnostic error =
          node.op->emitOpError()
          << "splits its batch unlike another batch norm, which '"
          << marks::ownStatistics << "' does not allow";
      error.attachNote(first->op->getLoc()) << "the other is here";
      return error;
    }
  }
  return success();
}

LogicalResult Partitioner::run(SetVector<StringRef> &fused) {
  ShardingGraph graph(module);
  FunctionEdges edges(graph, options);
  if (failed(edges.read(reader, /*splitsBatch=*/requests.empty())))
    return failure();
  inferDivisors(graph);
  padUnevenSplits(graph, edges);
  if (failed(edges.install()) || failed(pinOps(graph)))
    return failure();

  Propagation propagation(graph);
  propagation.spreadAll();
  edges.splitBatch(propagation);
  propagation.chooseSplits();
  size_t before = fused.size();
  for (const Node &node : graph.nodes)
    if (shouldStayFused(node.op) && isSplitPastItsRule(graph, node))
      fused.remove(node.op->getName().getStringRef());
  if (fused.size() < before)
    return success();
  edges.warnOfRepeats();
  if (options.sequenceParallel)
    splitSequences(graph, propagation);
  edges.settle();
  propagation.settle();
  propagatePartialSums(graph);
  settleWeights(graph, edges.getAll(), options.devices, options.sharding);
  if (options.ownStatistics && failed(checkOwnStatistics(graph)))
    return failure();

  if (options.outerRanks)
    renumberOuterRanks(module, options.devices);
  Redistributor redistributor(options.devices,
                              options.outerRanks.value_or(options.stages));
  rewriteForOneRank(graph, redistributor, options.ownStatistics);
  if (failed(edges.mark()))
    return failure();
  leaveChunksToInterleaving();
  for (DependOp standIn : standIns) {
    standIn.replaceAllUsesWith(standIn.getValue());
    standIn.erase();
  }
  return success();
}

/// A shared one would pass layouts between ops that have nothing in common.
static void separateEmptyTensors(ModuleOp module) {
  module.walk([](tensor::EmptyOp empty) {
    OpBuilder builder(empty);
    while (empty.getResult().hasNUsesOrMore(2))
      empty->use_begin()->set(builder.clone(*empty)->getResult(0));
  });
}

LogicalResult
graph::partition(ModuleOp module, const PartitionOptions &options,
                 function_ref<LogicalResult(ArrayRef<std::string>)> expand) {
  SetVector<StringRef> fused;
  module.walk([&](Operation *op) {
    if (shouldStayFused(op))
      fused.insert(op->getName().getStringRef());
  });
  auto expandOthers = [&] {
    return expand(SmallVector<std::string>(fused.begin(), fused.end()));
  };
  separateEmptyTensors(module);
  if (options.sequenceParallel)
    mergeRepeatedCaptures(module);
  Partitioner partitioner(module, options);
  if (failed(partitioner.readOps(/*withRule=*/false)) ||
      failed(expandOthers()) || failed(partitioner.readOps(/*withRule=*/true)))
    return failure();
  while (true) {
    size_t before = fused.size();
    if (failed(partitioner.run(fused)))
      return failure();
    if (fused.size() == before)
      return success();
    if (failed(expandOthers()))
      return failure();
  }
}
