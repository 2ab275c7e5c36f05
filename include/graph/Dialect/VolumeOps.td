// Ops that slide a window over a volume.

#ifndef GRAPH_DIALECT_VOLUMEOPS_TD
#define GRAPH_DIALECT_VOLUMEOPS_TD

include "graph/Dialect/WindowBase.td"

def Graph_Volume : RankedTensorOf<[Graph_Float], [HasAnyRankOfPred<[5]>],
                                  "rank-5 tensor">;
def Graph_Spatial : Graph_Space<3, Graph_Volume,
    DefaultValuedStrAttr<Graph_KeywordAttr<["NCDHW", "NDHWC"]>, "NCDHW">>;

def Graph_Conv3DOp : Graph_ForwardConvolutionOp<"conv3d", Graph_Spatial> {
  let summary = "Three-dimensional convolution (cross-correlation)";
  let description = [{
    `pads` are front, back, top, bottom, left and right. Filters are OIDHW with
    NCDHW volumes and ODHWI with NDHWC ones, where I is the channels of one group.

    ```mlir
    %y = graph.conv3d %x, %w strides [1, 2, 2] : (tensor<1x3x4x9x9xf32>, tensor<4x3x2x3x3xf32>) -> tensor<1x4x3x4x4xf32>
    ```
  }];
}

def Graph_Conv3DBackpropInputOp
    : Graph_ConvolutionGradOp<"conv3d_backprop_input", Graph_Spatial, "w"> {
  let summary = "[acc +] the gradient of conv3d's volume";
}

def Graph_Conv3DBackpropFilterOp
    : Graph_ConvolutionGradOp<"conv3d_backprop_filter", Graph_Spatial, "x"> {
  let summary = "[acc +] the gradient of conv3d's filter";
}

#endif // GRAPH_DIALECT_VOLUMEOPS_TD
