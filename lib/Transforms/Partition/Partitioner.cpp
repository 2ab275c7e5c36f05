// Partitions a module, from its annotations to one program for every rank.

#include "Partitioner.h"

#include "FunctionEdges.h"
#include "Redistributor.h"
#include "WeightSharding.h"
#include "graph/Dialect/Composites/Composite.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Marks.h"
#include "graph/Dialect/Sharding/Marks.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

class Partitioner {
public:
  Partitioner(ModuleOp module, int64_t devices)
      : module(module), devices(devices), reader(module, devices) {}

  /// Reads the annotations of the ops that have a rule, or of the others.
  LogicalResult readOps(bool withRule);
  LogicalResult run(const PartitionOptions &options);

private:
  LogicalResult readOp(Operation *op);
  /// A stand-in for `value` that has the requested layout.
  DependOp constrain(OpBuilder &builder, Value value, Request request);
  LogicalResult pinOps(ShardingGraph &graph);
  void leaveChunksToInterleaving();

  ModuleOp module;
  int64_t devices;
  AnnotationReader reader;
  DenseMap<Operation *, Requests> requests;
  SmallVector<DependOp> standIns;
};

} // namespace

/// A composite is partitioned as its expansion, whose rules say more.
static bool hasRule(Operation *op) {
  return isa<ShardingOpInterface>(op) && !isa<CompositeOpInterface>(op) &&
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

LogicalResult Partitioner::run(const PartitionOptions &options) {
  ShardingGraph graph(module);
  FunctionEdges edges(graph, devices);
  if (failed(edges.read(reader, /*splitsBatch=*/requests.empty())))
    return failure();
  inferDivisors(graph);
  if (failed(edges.install()) || failed(pinOps(graph)))
    return failure();

  Propagation propagation(graph);
  propagation.spreadAll();
  edges.splitBatch(propagation);
  propagation.chooseSplits();
  edges.settle(options.fullBatch);
  propagation.settle();
  propagatePartialSums(graph);
  settleWeights(graph, edges.getAll(), devices, options.sharding);

  Redistributor redistributor(devices, options.stages);
  rewriteForOneRank(graph, redistributor);
  edges.mark(options.stages);
  leaveChunksToInterleaving();
  for (DependOp standIn : standIns) {
    standIn.replaceAllUsesWith(standIn.getValue());
    standIn.erase();
  }
  return success();
}

LogicalResult graph::partition(ModuleOp module, const PartitionOptions &options,
                               function_ref<LogicalResult()> expand) {
  Partitioner partitioner(module, options.devices);
  return success(succeeded(partitioner.readOps(/*withRule=*/false)) &&
                 succeeded(expand()) &&
                 succeeded(partitioner.readOps(/*withRule=*/true)) &&
                 succeeded(partitioner.run(options)));
}
