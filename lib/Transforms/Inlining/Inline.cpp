// --graph-inline: opens ordinary calls. Upstream's inliner works bottom up,
// which takes square time on a chain of calls, and it unrolls mutual recursion
// without a bound. This one copies each op once for each place that it ends in.

#include "graph/Analysis/FunctionGraph.h"
#include "graph/Dialect/Marks.h"
#include "graph/Transforms/GrowthBudget.h"
#include "graph/Transforms/Inlining/Passes.h"
#include "graph/Transforms/Remarks.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/InliningUtils.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::graph {
#define GEN_PASS_DEF_GRAPHINLINE
#include "graph/Transforms/Inlining/Passes.h.inc"
} // namespace mlir::graph

using namespace mlir;
using namespace mlir::graph;

namespace {

class PlainInliner {
public:
  /// `asUpstream` counts what upstream's inliner would open.
  explicit PlainInliner(ModuleOp module, bool asUpstream = false)
      : functions(module), dialects(module.getContext()),
        asUpstream(asUpstream) {}

  /// Asks for all the ops that `run` would add, before any is copied.
  LogicalResult reserve(GrowthBudget &budget);
  /// Returns whether it opened a call.
  bool run();
  void reportRecursion();

private:
  FunctionOpInterface findOpenable(CallOpInterface call);
  bool outlivesItsCalls(FunctionOpInterface function);
  void open(CallOpInterface call, FunctionOpInterface callee, Location origin,
            SmallVectorImpl<CallOpInterface> &found);

  FunctionGraph functions;
  InlinerInterface dialects;
  bool asUpstream;
  /// With every call opened, of each function whose body may be copied.
  DenseMap<Operation *, int64_t> openedSizes;
};

} // namespace

FunctionOpInterface PlainInliner::findOpenable(CallOpInterface call) {
  FunctionOpInterface callee = functions.getCallee(call);
  if (!callee || !openedSizes.contains(callee) ||
      call->hasAttr(marks::keepClosed) ||
      call.getArgOperands().getTypes() != callee.getArgumentTypes() ||
      call->getResultTypes() != callee.getResultTypes() ||
      !dialects.isLegalToInline(call, callee, /*wouldBeCloned=*/true))
    return {};
  return callee;
}

bool PlainInliner::outlivesItsCalls(FunctionOpInterface function) {
  return !functions.isOnlyCalled(function) ||
         !llvm::all_of(functions.getCalls(function), [&](CallOpInterface call) {
           return bool(findOpenable(call));
         });
}

/// Such ops are valid only in some places, or need their arguments copied.
static bool needsMoreThanCopying(Operation *op) {
  StringRef dialect = op->getName().getDialectNamespace();
  return dialect == "affine" || dialect == "llvm";
}

LogicalResult PlainInliner::reserve(GrowthBudget &budget) {
  // Far past any budget, and far from overflow.
  constexpr int64_t countless = int64_t{1} << 40;
  SmallVector<int64_t> growths;
  for (FunctionOpInterface function : functions.getBottomUp()) {
    int64_t own = 0, copied = 0;
    bool isCopyable = getOnlyReturn(function) && !isLazyCell(function) &&
                      !functions.isRecursive(function);
    function.getFunctionBody().walk([&](Operation *op) {
      ++own;
      IRMapping unused;
      isCopyable =
          isCopyable && (asUpstream || !needsMoreThanCopying(op)) &&
          dialects.isLegalToInline(op, op->getParentRegion(), true, unused);
      if (auto call = dyn_cast<CallOpInterface>(op))
        copied = std::min(copied + openedSizes.lookup(findOpenable(call)),
                          countless);
    });
    if (isCopyable)
      openedSizes[function] = own + copied;
    growths.push_back(copied);
  }
  for (auto [listed, growth] : llvm::zip(functions.getBottomUp(), growths)) {
    FunctionOpInterface function = listed;
    if (outlivesItsCalls(function) &&
        failed(budget.spend(growth, function.getLoc())))
      return failure();
  }
  return success();
}

/// Locations name only the outermost call, so that they do not nest as deeply
/// as the calls did.
void PlainInliner::open(CallOpInterface call, FunctionOpInterface callee,
                        Location origin,
                        SmallVectorImpl<CallOpInterface> &found) {
  Block &body = callee.getFunctionBody().front();
  IRMapping copies;
  copies.map(body.getArguments(), call.getArgOperands());
  OpBuilder builder(call);
  for (Operation &op : body.without_terminator())
    builder.clone(op, copies)->walk([&](Operation *copy) {
      copy->setLoc(CallSiteLoc::get(copy->getLoc(), origin));
      if (auto inner = dyn_cast<CallOpInterface>(copy))
        found.push_back(inner);
    });
  for (auto [result, returned] :
       llvm::zip_equal(call->getResults(), body.back().getOperands()))
    result.replaceAllUsesWith(copies.lookupOrDefault(returned));
  call.erase();
}

bool PlainInliner::run() {
  SmallVector<FunctionOpInterface> staying, going;
  for (FunctionOpInterface function : functions.getBottomUp())
    (outlivesItsCalls(function) ? staying : going).push_back(function);
  bool changed = false;
  for (FunctionOpInterface function : staying) {
    SmallVector<CallOpInterface> outermost;
    function.walk([&](CallOpInterface call) { outermost.push_back(call); });
    for (CallOpInterface first : outermost) {
      Location origin = first.getLoc();
      for (SmallVector<CallOpInterface> calls{first}; !calls.empty();) {
        CallOpInterface call = calls.pop_back_val();
        if (FunctionOpInterface callee = findOpenable(call)) {
          open(call, callee, origin, calls);
          changed = true;
        }
      }
    }
  }
  for (FunctionOpInterface function : going)
    function.erase();
  return changed;
}

void PlainInliner::reportRecursion() {
  for (FunctionOpInterface function : functions.getBottomUp())
    if (functions.isRecursive(function) && !isLazyCell(function))
      Remarks("graph-inline", function)
          .declined(function.getLoc(), "Call", "the function is recursive");
}

namespace {

struct GraphInline : graph::impl::GraphInlineBase<GraphInline> {
  /// Canonicalizing turns an apply of a known closure into a call, which the
  /// next round opens.
  static constexpr int maxInliningRounds = 8;

  void runOnUnlinked() override {
    ModuleOp root = getOperation();
    GrowthBudget budget(root, "inlining");
    OpPassManager simplify(ModuleOp::getOperationName());
    simplify.addPass(createCanonicalizerPass());
    bool changed = true;
    for (int round = 0; changed && round < maxInliningRounds; ++round) {
      if (failed(runPipeline(simplify, root)))
        return signalPassFailure();
      changed = false;
      for (ModuleOp module : listModules(root)) {
        PlainInliner inliner(module);
        if (round == 0)
          inliner.reportRecursion();
        if (failed(inliner.reserve(budget)))
          return signalPassFailure();
        changed |= inliner.run();
      }
    }
  }
};

struct InliningGuard : PassInstrumentation {
  void runBeforePass(Pass *pass, Operation *op) override {
    if (pass->getArgument() != "inline" || !isa<ModuleOp>(op))
      return;
    GrowthBudget budget(op, "inlining");
    for (ModuleOp module : listModules(cast<ModuleOp>(op)))
      if (failed(PlainInliner(module, /*asUpstream=*/true).reserve(budget)))
        return signalPassFailure(pass);
  }
};

} // namespace

void graph::limitUpstreamInlining(PassManager &passes) {
  passes.addInstrumentation(std::make_unique<InliningGuard>());
}
