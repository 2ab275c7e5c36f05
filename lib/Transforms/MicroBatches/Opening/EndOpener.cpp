// Opens the ends of a function's run of micro-batches.

#include "EndOpener.h"

#include "MicroBatchLoops.h"
#include "graph/Analysis/ProgramOrder.h"
#include "graph/Dialect/Marks.h"
#include "graph/Transforms/Inlining/CallOpener.h"

using namespace mlir;
using namespace mlir::graph;

EndSelection EndSelection::none(StringRef reason) {
  EndSelection selection;
  selection.reasons.fill(reason.str());
  return selection;
}

EndSelection EndSelection::all(StringRef reason) {
  EndSelection selection = none(reason);
  selection.ends.set();
  return selection;
}

/// For each site, the ends that it belongs to.
static SmallVector<EndSet> findEnds(ArrayRef<CellSite> sites,
                                    const PeeledSites &peeled) {
  int64_t lowest = INT64_MAX;
  int64_t highest = 0;
  // By callee and by whether they are applications: the first and last site.
  DenseMap<std::pair<Operation *, int>, std::pair<Operation *, Operation *>>
      outermost;
  auto getKind = [](const CellSite &site) {
    return std::pair<Operation *, int>(site.callee, site.maker != nullptr);
  };
  for (const CellSite &site : sites) {
    if (site.micro) {
      lowest = std::min(lowest, *site.micro);
      highest = std::max(highest, *site.micro);
    } else {
      outermost.try_emplace(getKind(site), site.op, site.op)
          .first->second.second = site.op;
    }
  }

  return llvm::map_to_vector(sites, [&](const CellSite &site) {
    auto [first, last] = outermost.lookup(getKind(site));
    EndSet ends;
    ends[site.maker ? FirstBackward : FirstForward] =
        site.micro == lowest || site.op == first ||
        peeled.first.contains(site.op);
    ends[site.maker ? LastBackward : LastForward] =
        site.micro == highest || site.op == last ||
        peeled.last.contains(site.op);
    return ends;
  });
}

/// The sites to open. The others join `sites.closed`.
static DenseSet<Operation *> choose(CellSites &sites, const PeeledSites &peeled,
                                    const EndSelection &selection,
                                    std::vector<Decision> &decisions) {
  SmallVector<EndSet> ends = findEnds(sites.candidates, peeled);
  DenseSet<Operation *> chosen;
  for (auto [site, own] : llvm::zip_equal(sites.candidates, ends)) {
    if ((own & selection.ends).none())
      continue;
    chosen.insert(site.op);
    if (site.maker)
      chosen.insert(site.maker);
  }

  for (auto [site, own] : llvm::zip_equal(sites.candidates, ends)) {
    bool opens = chosen.contains(site.op);
    StringRef reason = opens ? "made the closure of an opened application"
                             : "is neither first nor last";
    for (int end = 0; end < NumEnds; ++end)
      if (own[end] && selection.ends[end] == opens)
        reason = selection.reasons[end];
    decisions.push_back(
        {opens, site.op->getLoc(), "Open",
         (Twine("this ") + (site.maker ? "application" : "call") + " of @" +
          site.callee.getName() + " " + reason)
             .str()});
    if (!opens)
      sites.closed.push_back(site.op);
  }
  return chosen;
}

/// Why a function without a loop over micro-batches has too few of them.
static StringRef findShortage(const CellSites &sites, bool requireBackward) {
  if (sites.calls < 2)
    return "it has fewer than two calls of lazy cells";
  if (requireBackward && sites.applications < 2)
    return "it has fewer than two applications of closures that lazy cells "
           "made";
  return "";
}

EndOpener::EndOpener(const FunctionGraph &functions, bool requireBackward,
                     GrowthBudget &growth)
    : functions(functions), requireBackward(requireBackward), growth(growth),
      targets(functions), microBatchBodies(findMicroBatchBodies(functions)) {}

std::optional<std::vector<Decision>>
EndOpener::open(FunctionOpInterface function,
                function_ref<EndSelection()> select) {
  auto ops = listInProgramOrder(function);
  if (!ops)
    return std::nullopt;
  targets.analyze(function, *ops);
  std::vector<Decision> decisions;
  auto mayOpen = [](Operation *op) {
    return isa<CallOpInterface>(op) || op->hasAttr(marks::microBatches);
  };
  if (isLazyCell(function) || llvm::none_of(*ops, mayOpen))
    return decisions;

  CellSites sites = findSites(function, *ops, functions, targets);
  SmallVector<MicroBatchLoop> loops;
  if (!microBatchBodies.contains(function.getNameAttr()))
    loops = findMicroBatchLoops(*ops, sites, requireBackward, decisions);
  if (StringRef shortage = findShortage(sites, requireBackward);
      loops.empty() && !shortage.empty()) {
    llvm::append_range(decisions, sites.obstacles);
    decisions.push_back({false, function.getLoc(), "Function", shortage.str()});
    return decisions;
  }

  EndSelection selection = select();
  bool peelsFirst =
      selection.ends[FirstForward] || selection.ends[FirstBackward];
  bool peelsLast = selection.ends[LastForward] || selection.ends[LastBackward];
  PeeledSites peeled;
  if (!loops.empty() && selection.ends.any()) {
    for (const MicroBatchLoop &loop : loops)
      decisions.push_back(peel(loop, peelsFirst, peelsLast, peeled));
    ops = listInProgramOrder(function);
    targets.analyze(function, *ops);
    sites = findSites(function, *ops, functions, targets);
  }

  llvm::append_range(decisions, sites.obstacles);
  DenseSet<Operation *> chosen = choose(sites, peeled, selection, decisions);
  if (selection.ends.none())
    return decisions;
  for (Operation *op : sites.closed)
    op->setAttr(marks::keepClosed, UnitAttr::get(function.getContext()));
  openCalls(function, std::move(chosen), functions, targets, growth);
  return decisions;
}

void EndOpener::openCopy(FunctionOpInterface copy, EndSet ends) {
  GrowthBudget before = growth;
  open(copy, [&] { return EndSelection{ends}; });
  if (!growth.isExhausted())
    growth = before;
}
