// Tells a loop over micro-batches from a loop over the layers of one.

#include "MicroBatchLoops.h"

#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Marks.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

/// What a loop's body holds, at any depth.
struct LoopContents {
  SmallVector<Operation *> sites;
  bool callsCell = false;
  bool appliesOwnClosure = false;
  bool appliesEarlierClosure = false;
  bool hasLabel = false;
  /// One inner loop has all the sites, as in a loop over whole steps.
  bool onlyWraps = false;
};

} // namespace

static scf::ForOp getLoopAround(Operation *op) {
  return op->getParentOfType<scf::ForOp>();
}

/// The loop whose previous trip hands this closure over, or null.
static scf::ForOp getCarrier(Value closure) {
  for (Operation *op = closure.getDefiningOp();
       op && op->hasTrait<Forwarding>(); op = closure.getDefiningOp())
    closure = op->getOperand(0);
  auto argument = dyn_cast<BlockArgument>(closure);
  if (!argument)
    return nullptr;
  auto loop = dyn_cast<scf::ForOp>(argument.getOwner()->getParentOp());
  if (!loop || loop.getTiedLoopYieldedValue(argument)->get() == argument)
    return nullptr;
  return loop;
}

static DenseMap<Operation *, LoopContents>
listContents(ArrayRef<Operation *> ops, const CellSites &sites) {
  DenseMap<Operation *, LoopContents> contents;
  for (const CellSite &site : sites.candidates) {
    for (auto loop = getLoopAround(site.op); loop; loop = getLoopAround(loop)) {
      LoopContents &body = contents[loop];
      body.sites.push_back(site.op);
      body.hasLabel |= site.micro.has_value();
      if (!site.maker)
        body.callsCell = true;
      else if (loop->isAncestor(site.maker))
        body.appliesOwnClosure = true;
      else
        body.appliesEarlierClosure = true;
    }
  }
  for (Operation *op : ops)
    if (op->hasAttr(marks::microBatches)) {
      LoopContents &body = contents[op];
      body.callsCell = body.appliesOwnClosure = true;
    }
  for (Operation *op : ops) {
    if (auto apply = dyn_cast<ApplyOp>(op)) {
      if (auto body = contents.find(getCarrier(apply.getClosure()));
          body != contents.end())
        body->second.appliesOwnClosure = true;
    } else if (auto inner = contents.find(op); inner != contents.end()) {
      if (auto outer = contents.find(getLoopAround(op));
          outer != contents.end() &&
          !outer->first->hasAttr(marks::microBatches))
        outer->second.onlyWraps |=
            outer->second.sites.size() == inner->second.sites.size();
    }
  }
  return contents;
}

static StringRef findObstacleToPeeling(scf::ForOp loop,
                                       const LoopContents &body,
                                       bool requireBackward) {
  if (body.hasLabel)
    return "its calls carry graph.micro, so its trips share a micro-batch";
  if (body.appliesEarlierClosure)
    return "it applies a closure made before it, so it lies inside that "
           "micro-batch";
  if (requireBackward && !body.appliesOwnClosure)
    return "it applies none of the closures that its trips make";
  if (!mayRunTwice(loop))
    return "it has fewer than two trips";
  return "";
}

SmallVector<MicroBatchLoop>
graph::findMicroBatchLoops(ArrayRef<Operation *> ops, const CellSites &sites,
                           bool requireBackward,
                           std::vector<Decision> &decisions) {
  DenseMap<Operation *, LoopContents> contents = listContents(ops, sites);
  SmallVector<MicroBatchLoop> loops;
  // The loops whose bodies are one micro-batch or a part of one.
  DenseSet<Operation *> settled;
  for (Operation *op : ops) {
    auto found = contents.find(op);
    if (found == contents.end())
      continue;
    auto loop = cast<scf::ForOp>(op);
    LoopContents &body = found->second;
    bool isInner = settled.contains(getLoopAround(op));
    if (!isInner && body.onlyWraps)
      continue;
    settled.insert(op);
    if (!body.callsCell)
      continue;
    StringRef obstacle =
        isInner ? "it lies inside a micro-batch"
                : findObstacleToPeeling(loop, body, requireBackward);
    if (obstacle.empty())
      loops.push_back({loop, std::move(body.sites)});
    else
      decisions.push_back({false, op->getLoc(), "Peel", obstacle.str()});
  }
  return loops;
}

DenseSet<StringAttr>
graph::findMicroBatchBodies(const FunctionGraph &functions) {
  SetVector<FunctionOpInterface> bodies;
  for (FunctionOpInterface function : functions.getBottomUp())
    if (isLazyCell(function))
      bodies.insert(function);
  for (size_t i = 0; i < bodies.size(); ++i) {
    bodies[i]->walk([&](Operation *op) {
      FunctionOpInterface callee;
      if (auto partial = dyn_cast<PartialOp>(op))
        callee = functions.lookup(partial.getCalleeAttr());
      else if (auto call = dyn_cast<CallOpInterface>(op))
        callee = functions.getCallee(call);
      if (callee)
        bodies.insert(callee);
    });
  }
  DenseSet<StringAttr> names;
  for (FunctionOpInterface body : bodies)
    names.insert(body.getNameAttr());
  return names;
}
