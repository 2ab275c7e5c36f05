// The host's work before the launch of a kernel of dynamic shape.

#ifndef GRAPH_PHASE_OPS_TD
#define GRAPH_PHASE_OPS_TD

include "graph/Dialect/GraphBase.td"
include "graph/Dialect/GraphInterfaces.td"

def Graph_Ready : Type<
    CPred<"$_self == ::mlir::RankedTensorType::get({}, "
          "::mlir::IntegerType::get($_self.getContext(), 1))">, "tensor<i1>">,
    BuildableType<"::mlir::RankedTensorType::get({}, $_builder.getI1Type())">;

def Graph_InferOp : Graph_Op<"infer", [Graph_HostPhase, Pure]> {
  let summary = "Computes the shapes of a kernel's results";
  let description = [{
    The result lists the sizes of all results of a `kernel` op, and serves only
    to order other phases. Each operand is an edge: a parameter, the result of
    another `infer`, or any other value, which must then have been computed.
    `id` keeps the phases of different kernels apart.

    ```mlir
    %sizes = graph.infer "graph.relu" id 0 after(%x : tensor<?x4xf32>) : tensor<2xi64>
    ```
  }];
  let arguments = (ins StrAttr:$kernel, I64Attr:$id, Variadic<AnyType>:$after);
  let results = (outs Graph_Sizes:$sizes);
  let assemblyFormat = [{
    $kernel `id` $id (`after` `(` $after^ `:` type($after) `)`)? attr-dict `:`
    type($sizes)
  }];
}

def Graph_InitOp : Graph_Op<"init", [Graph_HostPhase, Pure]> {
  let summary = "Prepares a kernel's descriptors, workspace and buffers";
  let description = [{
    `sizes` comes from the kernel's `infer`. The launch follows the result
    through a `depend`, so both phases live as long as the launch does.

    ```mlir
    %ready = graph.init %sizes : tensor<2xi64>
    %later = graph.depend %x after(%ready : tensor<i1>) : tensor<?x4xf32>
    %y = graph.relu %later : tensor<?x4xf32>
    ```
  }];
  let arguments = (ins Graph_Sizes:$sizes);
  let results = (outs Graph_Ready:$ready);
  let assemblyFormat = "$sizes attr-dict `:` type($sizes)";
}

#endif // GRAPH_PHASE_OPS_TD
