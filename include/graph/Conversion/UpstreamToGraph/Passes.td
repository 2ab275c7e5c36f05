// The passes that raise linalg and tosa.

#ifndef GRAPH_CONVERSION_UPSTREAMTOGRAPH_PASSES_TD
#define GRAPH_CONVERSION_UPSTREAMTOGRAPH_PASSES_TD

include "mlir/Pass/PassBase.td"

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

    Not handled, and left with a remark: integers, mixed element types other
    than a matrix product of bf16 or f16 with an f32 result, and
    convolutions of three dimensions or whose filter, height or width is
    dynamic. Ops on memrefs and ops of other kinds stay as they are.
  }];
  let dependentDialects = [
    "::mlir::graph::GraphDialect", "::mlir::tensor::TensorDialect"];
}

def LegalizeUpstream : Pass<"graph-legalize-upstream", "::mlir::ModuleOp"> {
  let summary = "Rewrite the upstream ops that our targets have no kernel for";
  let description = [{
    Pads and slices of the tensor dialect with constant positions become graph
    ops. A linalg op that is several loop nests, such as `linalg.softmax`, is
    split. `cf.assert` becomes `graph_rt.check`, and dead ops go. A module that
    is already lowered is refused.
  }];
  let dependentDialects = [
    "::mlir::graph::GraphDialect", "::mlir::graph::rt::RuntimeDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"];
}

#endif // GRAPH_CONVERSION_UPSTREAMTOGRAPH_PASSES_TD
