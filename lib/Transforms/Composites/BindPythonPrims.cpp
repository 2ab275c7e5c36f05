// --bind-python-prims: binds the prims of every reachable function to Python.

#include "graph/Analysis/FunctionGraph.h"
#include "graph/Dialect/BoundPrims.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Transforms/Composites/Passes.h"
#include "graph/Transforms/Composites/PrimBinder.h"
#include "graph/Transforms/Remarks.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::graph {

#define GEN_PASS_DEF_BINDPYTHONPRIMS
#include "graph/Transforms/Composites/Passes.h.inc"

namespace {

/// Callers come before their callees. Any mention of a symbol reaches it.
SetVector<Operation *> findReachableFunctions(ModuleOp root) {
  SetVector<Operation *> reached;
  for (ModuleOp module : listModules(root))
    for (auto function : module.getOps<FunctionOpInterface>())
      if (!function.isPrivate() || function.getName() == "main")
        reached.insert(function);

  SymbolTableCollection symbols;
  for (size_t next = 0; next < reached.size(); ++next)
    reached[next]->walk([&](Operation *op) {
      op->getAttrDictionary().walk<WalkOrder::PreOrder>(
          [&](SymbolRefAttr name) {
            if (auto callee =
                    symbols.lookupNearestSymbolFrom<FunctionOpInterface>(op,
                                                                         name))
              reached.insert(callee);
            return WalkResult::skip();
          });
    });
  return reached;
}

void bindAndReport(PrimOp prim, const PrimBinder &binder,
                   const Remarks &remarks) {
  if (isBound(prim))
    return;
  Location loc = prim.getLoc();
  if (llvm::Error error = binder.bind(prim))
    remarks.declined(loc, "Bind", llvm::toString(std::move(error)));
  else if (isBound(prim))
    remarks.moved(loc, "Bind", prim.getName() + " is bound to Python", 0);
  else
    remarks.declined(loc, "Bind", prim.getName() + " has a native definition");
}

struct BindPythonPrimsPass : impl::BindPythonPrimsBase<BindPythonPrimsPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<PrimBinder> binder =
        PrimBinder::create(getOperation().getLoc(), registry, overrideNative);
    if (failed(binder))
      return signalPassFailure();
    for (Operation *function : findReachableFunctions(getOperation())) {
      Remarks remarks(getArgument(), cast<FunctionOpInterface>(function));
      function->walk(
          [&](PrimOp prim) { bindAndReport(prim, *binder, remarks); });
    }
  }
};

} // namespace
} // namespace mlir::graph
