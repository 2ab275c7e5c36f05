// The passes that run other passes only where a module needs them.

#ifndef GRAPH_PIPELINES_PASSES_TD
#define GRAPH_PIPELINES_PASSES_TD

include "mlir/Pass/PassBase.td"

def LowerTosa : Pass<"graph-lower-tosa", "::mlir::ModuleOp"> {
  let summary = "Run upstream's lowering of tosa, if there are tosa ops";
  let description = [{
    For the ops that `--raise-to-graph` has left. That lowering canonicalizes,
    which would undo a schedule, so a module without tosa is left alone.
  }];
}

def FinishChannelsLast : Pass<"graph-finish-channels-last", "::mlir::ModuleOp"> {
  let summary = "Run --graph-channels-last, if all images are channels-last already";
  let description = [{
    cuDNN takes either format, so its lowering keeps the user's. It only cancels
    the transposes that closures kept apart.
  }];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

#endif // GRAPH_PIPELINES_PASSES_TD
