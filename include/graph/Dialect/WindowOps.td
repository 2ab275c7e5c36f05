// Ops that slide a window over an image: convolution and pooling.

#ifndef GRAPH_WINDOW_OPS_TD
#define GRAPH_WINDOW_OPS_TD

include "graph/Dialect/WindowBase.td"

def Graph_Planar : Graph_Space<2, Graph_Image, Graph_Format>;

def Graph_Conv2DOp : Graph_ForwardConvolutionOp<"conv2d", Graph_Planar> {
  let summary = "Two-dimensional convolution (cross-correlation)";
  let description = [{
    `pads` are top, bottom, left and right. Filters are OIHW with NCHW images
    and OHWI with NHWC ones, where I is the channels of one group.

    ```mlir
    %y = graph.conv2d %x, %w strides [2, 2] pads [1, 1, 1, 1] : (tensor<1x3x8x8xf32>, tensor<4x3x3x3xf32>) -> tensor<1x4x4x4xf32>
    ```
  }];
}

def Graph_Conv2DBackpropInputOp
    : Graph_ConvolutionGradOp<"conv2d_backprop_input", Graph_Planar, "w"> {
  let summary = "[acc +] the gradient of conv2d's image";
}

def Graph_Conv2DBackpropFilterOp
    : Graph_ConvolutionGradOp<"conv2d_backprop_filter", Graph_Planar, "x"> {
  let summary = "[acc +] the gradient of conv2d's filter";
}

class Graph_PoolingOp<string mnemonic, dag inputs, string inputFormat,
                      string flagFormat = "", list<Trait> traits = []>
    : Graph_InferredOp<mnemonic, traits # [Graph_FormattedOpInterface,
                                           Graph_ShardedAndLocalized]> {
  let arguments = !con(inputs, (ins DenseI64ArrayAttr:$kernel,
      Graph_Numbers<"1, 1">:$strides, Graph_Numbers<"0, 0, 0, 0">:$pads,
      Graph_Format:$format));
  let results = (outs Graph_Image:$result);
  let assemblyFormat = inputFormat # [{ `kernel` $kernel
    oilist(`strides` $strides | `pads` $pads | `format` custom<Keyword>($format)
  }] # flagFormat # ")" # Graph_Signature<>.text;
}

def Graph_MaxPoolOp : Graph_PoolingOp<"max_pool", (ins Graph_Image:$x), "$x"> {
  let summary = "The maximum of each window; NaN wins";
  let description = [{ Each pad must be smaller than the kernel. }];
}

def Graph_MaxPoolGradOp : Graph_PoolingOp<"max_pool_grad",
    (ins Graph_Image:$x, Graph_Image:$y, Graph_Image:$dy,
         Optional<Graph_Image>:$acc),
    "$x `,` $y `,` $dy (`acc` $acc^)?", "", [Graph_AccumulatingOpInterface]> {
  let summary = "[acc +] the gradient of max_pool";
  let description = [{
    `y` is the pooled `x`. Each window's gradient goes to its first maximum in
    row-major order.
  }];
}

defvar Graph_IncludePadFormat = " | `include_pad` $include_pad";

def Graph_AvgPoolOp : Graph_PoolingOp<"avg_pool",
    (ins Graph_Image:$x, UnitAttr:$include_pad), "$x", Graph_IncludePadFormat> {
  let summary = "The mean of each window";
  let description = [{ Padding counts as zeros only with `include_pad`. }];
}

def Graph_AvgPoolGradOp : Graph_PoolingOp<"avg_pool_grad",
    (ins Graph_Image:$dy, Graph_Sizes:$sizes, UnitAttr:$include_pad),
    "$dy `,` $sizes", Graph_IncludePadFormat, [Graph_ShapeFromValues<1>]> {
  let summary = "The gradient of avg_pool, of the shape `sizes`";
  let declarations = [{
    ::mlir::OpOperand *getResultSizesOperand() { return &getSizesMutable(); }
  }];
}

#endif // GRAPH_WINDOW_OPS_TD
