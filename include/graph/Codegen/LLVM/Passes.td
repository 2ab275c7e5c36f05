// The pass that generates code.

#ifndef GRAPH_CODEGEN_LLVM_PASSES_TD
#define GRAPH_CODEGEN_LLVM_PASSES_TD

include "mlir/Pass/PassBase.td"

def LowerToLLVM : Pass<"graph-lower-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Generate kernels and calls of the runtime";
  let description = [{
    Follows `--convert-graph-to-cudnn`, `-dnnl` or `-reference`. Each distinct
    `linalg.generic` becomes a host function or a PTX kernel. The result is in
    the LLVM dialect, and exports `graphImage`.
  }];
  let options = [
    Option<"entry", "entry", "std::string", "\"main\"", "The function to run">,
  ];
}

#endif // GRAPH_CODEGEN_LLVM_PASSES_TD
