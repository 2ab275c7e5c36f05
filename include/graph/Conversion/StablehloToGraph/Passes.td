// The pass that imports StableHLO.

#ifndef GRAPH_CONVERSION_STABLEHLOTOGRAPH_PASSES_TD
#define GRAPH_CONVERSION_STABLEHLOTOGRAPH_PASSES_TD

include "mlir/Pass/PassBase.td"

def ImportStablehlo : Pass<"import-stablehlo", "::mlir::ModuleOp"> {
  let summary = "Turn StableHLO into graph ops";
  let description = [{
    Reads ops of `stablehlo`, `chlo` and `sdy` by their names and attributes, so
    their dialects need not be registered. A convolution that has the form of a
    gradient becomes that gradient's op, and so does max pooling's.

    ```mlir
    %r = "stablehlo.reverse"(%w) <{dimensions = array<i64: 0, 1>}>
    %dx = "stablehlo.convolution"(%dy, %r) <{lhs_dilation = array<i64: 2, 2>, ...}>
    ```

    becomes

    ```mlir
    %t = graph.transpose %w [3, 0, 1, 2]
    %dx = graph.conv2d_backprop_input %dy, %t, %sizes strides [2, 2] format NHWC
    ```

    Unsigned integers become signless ones of the same bits. A donated argument
    gives `graph.updates`, and `sdy`'s meshes and shardings give our marks.

    Not handled, with an error for each such op: dynamic shapes, complex and
    quantized types, and the kinds that the manual's page on StableHLO does not list.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::graph::GraphDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"];
}

#endif // GRAPH_CONVERSION_STABLEHLOTOGRAPH_PASSES_TD
