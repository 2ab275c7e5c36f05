// The passes that import StableHLO.

#ifndef GRAPH_CONVERSION_STABLEHLOTOGRAPH_PASSES_TD
#define GRAPH_CONVERSION_STABLEHLOTOGRAPH_PASSES_TD

include "graph/Transforms/DynamicShapes/UnlinkedPass.td"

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
    Then calls are inlined, `--recover-composites` runs, and a `scan` that
    accumulates gradients gets `graph.micro_batches`.

    Not handled, with an error for each such op: dynamic shapes, complex and
    quantized types, and the kinds that the manual's page on StableHLO does not list.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::graph::GraphDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"];
}

def RecoverComposites : Graph_UnlinkedPass<"recover-composites"> {
  let summary = "Makes norms, softmax and attention of their pieces, gradients included";
  let description = [{
    The pass reads the ops around a root of a variance, an `exp` or a softmax as
    polynomials in index notation. If they equal the composite's formulas, in
    whatever order they are written, the composite and its gradient replace them.
    The results then differ by rounding. It expects what `--cse` leaves.

    ```mlir
    %e = graph.exp %x
    %sum = graph.reduce_sum %e axes [1] keep_dims
    %y = graph.div %e, %sum
    ```

    becomes

    ```mlir
    %y = graph.softmax %x {axis = 1}
    ```

    Attention may have a scale and a `select` that hides by -1e9 or less. A query
    that sees no key keeps its result. Roundings between the pieces are left out,
    but nothing is computed in a narrower type than in the source.

    Not handled: dynamic shapes; pieces that anything else reads, such as a second
    derivative or a loop that hands them to a later one; group and RMS norms;
    attention with dropout or an added bias.
  }];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

#endif // GRAPH_CONVERSION_STABLEHLOTOGRAPH_PASSES_TD
