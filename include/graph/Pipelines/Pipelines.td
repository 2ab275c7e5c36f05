// The reference's entries for the pipelines of lib/Pipelines/Lowering.cpp.

#ifndef GRAPH_PIPELINES_PIPELINES_TD
#define GRAPH_PIPELINES_PIPELINES_TD

include "mlir/Pass/PassBase.td"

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

defvar Graph_TargetText = [{
  Results of static shape become trailing arguments, and such intermediate
  values are views of one more argument, the frame. An accumulator is
  overwritten only at its last use, and never if it is an argument or a
  constant; otherwise it is copied, with a remark.

  This is a pipeline: `--dump-pass-pipeline` lists its passes.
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
    graph_rt.call cudnnConvolutionBackwardData<beta = 0, ...> ins(%dy0, %w0 ...) outs(%dx ...)
    graph_rt.call cudnnConvolutionBackwardData<beta = 1, ...> ins(%dy1, %w1 ...) outs(%dx ...)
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
    The last steps of `--convert-graph-to-cudnn`, `-dnnl` and `-reference`, alone:
    `--graph-bufferize`, `--graph-pad-products` and `--graph-place-buffers`.
    It follows one of them with `plan-buffers=false`.
  }], Graph_TargetText);
}

#endif // GRAPH_PIPELINES_PIPELINES_TD
