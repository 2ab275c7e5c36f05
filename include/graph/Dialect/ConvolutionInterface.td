// What rules and lowerings may ask of a convolution, over any number of sides.

#ifndef GRAPH_DIALECT_CONVOLUTIONINTERFACE_TD
#define GRAPH_DIALECT_CONVOLUTIONINTERFACE_TD

include "mlir/IR/OpBase.td"

def Graph_ConvolutionOpInterface : OpInterface<"ConvolutionOpInterface"> {
  let cppNamespace = "::mlir::graph";
  let description = [{ A convolution, or one of its two gradients. }];
  let methods = [
    InterfaceMethod<"The op's tensors and attributes, by their roles.",
      "::mlir::graph::Convolution", "getConvolution">,
  ];
}

#endif // GRAPH_DIALECT_CONVOLUTIONINTERFACE_TD
