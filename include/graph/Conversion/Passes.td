// Passes that lower the graph dialect.

#ifndef GRAPH_CONVERSION_PASSES_TD
#define GRAPH_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertClosures : Pass<"graph-convert-closures", "::mlir::ModuleOp"> {
  let summary = "Flatten tuples and closures into plain values and calls";
  let description = [{
    The first step of every lowering. Func-graphs become `func.func`; a tuple
    becomes its elements; a closure becomes its captures, with a tag to
    dispatch on if it has several possible targets. A private function no
    longer returns its own arguments, constants, or one value twice. `depend`
    goes, since the order of ops already satisfies it, unless it is marked
    `graph.recompute`.

    Not handled: a closure that can capture one of its own target, whose size
    has no bound, and closures in the signature of a function that nothing in
    the module calls.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"];
}

def ConvertGraphToLinalg : Pass<"convert-graph-to-linalg", "::mlir::ModuleOp"> {
  let summary = "Lower every graph op to upstream dialects, on tensors";
  let description = [{
    The result uses `func`, `scf`, `arith`, `math`, `tensor` and `linalg`.
    It is written to be right, not fast: sums of floats accumulate in f64.
    Checks of dynamic sizes become `cf.assert`. Collectives, primitives,
    `next_seed` and ops whose shapes are known only after launch are refused.
    A `depend` marked `graph.recompute` becomes a call of a `no_inline` identity.

    With `library-calls`, convolutions and matmuls in f16, bf16 and f32 become
    `graph_rt.call` instead. Upstream's `--one-shot-bufferize` turns that into a
    call of `libgraph_runtime_cpu.so`, and accumulates in place where it can.
  }];
  let options = [
    Option<"libraryCalls", "library-calls", "bool", "false",
           "Hand convolutions and matmuls to oneDNN">];
}

def RaiseToGraph : Pass<"raise-to-graph", "::mlir::ModuleOp"> {
  let summary = "Turn linalg's and tosa's convolutions, matmuls and adds into graph ops";
  let description = [{
    linalg ops count by their indexing maps and bodies, so named and generic
    ones are raised alike, in any layout. Zero padding becomes `pads`. A
    convolution whose filter is reversed, or whose image has zeros between its
    pixels, becomes `graph.conv2d_backprop_input`, as `tosa.transpose_conv2d`
    does. A bias, or an init that is not zero, becomes a `graph.add`.

    ```mlir
    %zero = linalg.fill ins(%c0) outs(%empty)
    %p = linalg.matmul ins(%a, %b) outs(%zero)
    %y = linalg.add ins(%p, %q) outs(%empty)
    ```

    becomes

    ```mlir
    %p = graph.matmul %a, %b
    %y = graph.add %p, %q
    ```

    Not handled, and left with a remark: integers, mixed element types,
    convolutions of three dimensions or whose filter, height or width is
    dynamic. Ops on memrefs and ops of other kinds stay as they are.
  }];
  let dependentDialects = [
    "::mlir::graph::GraphDialect", "::mlir::tensor::TensorDialect"];
}

defvar Graph_TargetText = [{
  Results of static shape become trailing arguments, and such intermediate
  values are views of one more argument, the frame. An accumulator is
  overwritten only at its last use, and never if it is an argument or a
  constant; otherwise it is copied, with a remark.
}];

class Graph_TargetPass<string flag> : Pass<flag, "::mlir::ModuleOp"> {
  let options = [
    Option<"plansBuffers", "plan-buffers", "bool", "true",
           "If false, stop at kernels on tensors, for --graph-plan-buffers">];
}

def ConvertGraphToCudnn : Graph_TargetPass<"convert-graph-to-cudnn"> {
  let summary = "Plan buffers and call cuDNN and cuBLAS";
  let description = !strconcat([{
    Convolutions, matmuls and attention become `graph_rt.call`;
    the rest becomes fused `linalg.generic` kernels. An in-place group is one
    buffer:

    ```mlir
    graph_rt.call "cudnnConvolutionBackwardData" {beta = 0 : i64, ...} ins(%dy0, %w0 ...) outs(%dx ...)
    graph_rt.call "cudnnConvolutionBackwardData" {beta = 1 : i64, ...} ins(%dy1, %w1 ...) outs(%dx ...)
    ```
  }], Graph_TargetText);
}

def ConvertGraphToDnnl : Graph_TargetPass<"convert-graph-to-dnnl"> {
  let summary = "Plan buffers and call oneDNN";
  let description = !strconcat([{
    Images become channels-last. Convolutions and matmuls in f16, bf16 and f32
    become `graph_rt.call`; the rest becomes fused `linalg.generic` kernels.
  }], Graph_TargetText);
}

def ConvertGraphToReference : Graph_TargetPass<"convert-graph-to-reference"> {
  let summary = "Lower for the reference target, which tests compare against";
  let description = [{
    `--convert-graph-to-linalg` on buffers: no library, no fusion, and a fresh
    buffer for every value, which the runtime fills with NaN.
  }];
}

def PlanBuffers : Pass<"graph-plan-buffers", "::mlir::ModuleOp"> {
  let summary = "Give each tensor a buffer, and each buffer a place";
  let description = !strconcat([{
    The last step of `--convert-graph-to-cudnn`, `-dnnl` and `-reference`, alone.
    It follows one of them with `plan-buffers=false`.
  }], Graph_TargetText);
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"];
}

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

#endif // GRAPH_CONVERSION_PASSES_TD
