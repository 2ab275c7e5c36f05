// What the passes of a lowering have in common.

#ifndef GRAPH_CONVERSION_GRAPHTOLINALG_STAGE_TD
#define GRAPH_CONVERSION_GRAPHTOLINALG_STAGE_TD

include "mlir/Pass/PassBase.td"

class Graph_Stage<string flag> : Pass<flag, "::mlir::ModuleOp"> {
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::func::FuncDialect", "::mlir::graph::GraphDialect",
    "::mlir::graph::rt::RuntimeDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"];
}

def Graph_TargetOption : Option<"target", "target", "::mlir::graph::Target",
    "::mlir::graph::Target::Cpu", "cpu, cuda or reference", [{::llvm::cl::values(
      clEnumValN(::mlir::graph::Target::Cpu, "cpu", "With oneDNN"),
      clEnumValN(::mlir::graph::Target::Cuda, "cuda", "With cuDNN and cuBLAS"),
      clEnumValN(::mlir::graph::Target::Reference, "reference", "With no library"))}]>;

def Graph_CategoryOption : Option<"category", "remarks-as", "std::string",
    "", "The category of the remarks, if not the name of the pass">;

#endif // GRAPH_CONVERSION_GRAPHTOLINALG_STAGE_TD
