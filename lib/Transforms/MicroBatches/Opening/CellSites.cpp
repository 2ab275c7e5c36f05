// Finds the calls of lazy cells, and the applications of their closures.

#include "CellSites.h"

#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Marks.h"
#include "graph/Transforms/Inlining/CallOpener.h"

using namespace mlir;
using namespace mlir::graph;

/// Each call between an application and its `partial` costs one more sweep.
constexpr unsigned maxClosureDepth = 16;

static std::optional<int64_t> getMicro(Operation *op) {
  if (auto label = op->getAttrOfType<IntegerAttr>(marks::micro))
    return label.getInt();
  return std::nullopt;
}

/// A call and the applications of its closures are one micro-batch, so either
/// lends its label to the other.
static void shareLabels(MutableArrayRef<CellSite> sites) {
  DenseMap<Operation *, int64_t> labels;
  for (const CellSite &site : sites)
    if (site.micro)
      labels.try_emplace(site.maker ? site.maker : site.op, *site.micro);
  for (CellSite &site : sites)
    if (auto label = labels.find(site.maker ? site.maker : site.op);
        !site.micro && label != labels.end())
      site.micro = label->second;
}

CellSites graph::findSites(FunctionOpInterface function,
                           ArrayRef<Operation *> ops,
                           const FunctionGraph &functions,
                           const ClosureTargets &targets) {
  CellSites sites;
  // Whether each lazy call can be opened.
  DenseMap<Operation *, bool> lazyCalls;
  auto decline = [&](Operation *op, const Twine &reason) {
    sites.obstacles.push_back({false, op->getLoc(), "Open", reason.str()});
  };
  auto add = [&](Operation *op, FunctionOpInterface callee, Operation *maker) {
    auto obstacle = findObstacleToOpening(callee, function, functions);
    if (obstacle) {
      decline(op, "@" + callee.getName() + " " + *obstacle);
      sites.closed.push_back(op);
    } else {
      sites.candidates.push_back({op, callee, maker, getMicro(op)});
      ++(maker ? sites.applications : sites.calls);
    }
    return !obstacle;
  };

  for (Operation *op : ops) {
    auto call = dyn_cast<CallOpInterface>(op);
    if (!call || op->hasAttr(marks::keepClosed))
      continue;
    if (FunctionOpInterface callee = functions.getCallee(call)) {
      if (isLazyCell(callee) &&
          llvm::equal(call.getArgOperands().getTypes(),
                      callee.getArgumentTypes()) &&
          llvm::equal(op->getResultTypes(), callee.getResultTypes()))
        lazyCalls[op] = add(op, callee, nullptr);
      continue;
    }
    auto apply = dyn_cast<ApplyOp>(op);
    if (!apply || lazyCalls.empty())
      continue;
    auto [target, maker, depth] = targets.lookup(apply.getClosure());
    if (target && !lazyCalls.contains(maker))
      continue;
    if (target && lazyCalls.at(maker) && depth <= maxClosureDepth) {
      // A backward function may leave some of its work to a further closure.
      bool opens = add(op, target, maker);
      lazyCalls[op] = opens;
      continue;
    }
    decline(op, target ? "the closure was made too many calls away"
                       : "the closure has several or unknown targets");
    if (lazyCalls.contains(maker))
      sites.closed.push_back(op);
  }
  shareLabels(sites.candidates);
  return sites;
}
