// How an op gives its linalg form. lib/Conversion/GraphToLinalg holds those, a
// file for each family.

#ifndef GRAPH_CONVERSION_GRAPHTOLINALG_LOWERINGINTERFACE_TD
#define GRAPH_CONVERSION_GRAPHTOLINALG_LOWERINGINTERFACE_TD

include "mlir/IR/OpBase.td"

def Graph_LinalgLoweringOpInterface : OpInterface<"LinalgLoweringOpInterface"> {
  let cppNamespace = "::mlir::graph";
  let description = [{ An op that every target can compute in generated kernels. }];
  let methods = [
    InterfaceMethod<"Builds the replacements for its results.",
      "::mlir::graph::Tensors", "lowerToLinalg",
      (ins "::mlir::graph::Emitter &":$emit)>,
  ];
}

#endif // GRAPH_CONVERSION_GRAPHTOLINALG_LOWERINGINTERFACE_TD
