// Batch normalization in training mode.

#ifndef GRAPH_NORMALIZATION_OPS_TD
#define GRAPH_NORMALIZATION_OPS_TD

include "graph/Dialect/GraphBase.td"
include "graph/Dialect/GraphInterfaces.td"

def Graph_Channels : RankedTensorOf<[F32, F64], [HasAnyRankOfPred<[1]>],
                                    "rank-1 tensor">;

class Graph_BatchNormForwardOp<string mnemonic, dag extra = (ins),
                               string extraFormat = "">
    : Graph_InferredOp<mnemonic, [Graph_FormattedOpInterface, Graph_UpdatesStatistics,
                                  Graph_ShardedAndLocalized]> {
  let arguments = !con(
      (ins Graph_FloatTensor:$x, Graph_Channels:$scale, Graph_Channels:$bias,
           Graph_Channels:$running_mean, Graph_Channels:$running_variance),
      extra,
      (ins DefaultValuedAttr<F64Attr, "::llvm::APFloat(1e-5)">:$epsilon,
           DefaultValuedAttr<F64Attr, "::llvm::APFloat(0.1)">:$momentum,
           Graph_Format:$format));
  let results = (outs Graph_FloatTensor:$y, Graph_Channels:$mean,
                      Graph_Channels:$inv_std, Graph_Channels:$new_running_mean,
                      Graph_Channels:$new_running_variance);
  let assemblyFormat = [{
    $x `,` $scale `,` $bias `,` $running_mean `,` $running_variance
  }] # extraFormat # [{
    oilist(`epsilon` custom<Real>($epsilon) | `momentum` custom<Real>($momentum) |
           `format` custom<Keyword>($format))
  }] # Graph_Signature<>.text;
}

def Graph_BatchNormOp : Graph_BatchNormForwardOp<"batch_norm"> {
  let summary = "Normalizes each channel by the batch's statistics";
  let description = [{
    `x` has rank 2 or more. Its channels are axis 1 (NCHW) or the last axis
    (NHWC). The per-channel tensors are f64 if `x` is, and f32 otherwise.
    `inv_std` is `1 / sqrt(variance + epsilon)` of the biased variance.
    `momentum` is the weight of the batch's mean and unbiased variance in the
    new running statistics.
  }];
}

def Graph_BatchNormWithAddAndActivationOp : Graph_BatchNormForwardOp<
    "batch_norm_with_add_and_activation", (ins Optional<Graph_FloatTensor>:$z),
    "(`plus` $z^)?"> {
  let summary = "batch_norm whose y is relu(normalized x [+ z])";
}

class Graph_BatchNormBackwardOp<string mnemonic, dag extraOperands = (ins),
                                dag extraResults = (outs)>
    : Graph_InferredOp<mnemonic, [Graph_FormattedOpInterface,
                                  Graph_ShardedAndLocalized]> {
  let arguments = !con(
      (ins Graph_FloatTensor:$dy, Graph_FloatTensor:$x, Graph_Channels:$scale,
           Graph_Channels:$mean, Graph_Channels:$inv_std),
      extraOperands, (ins Graph_Format:$format));
  let results = !con((outs Graph_FloatTensor:$dx, Graph_Channels:$dscale,
                           Graph_Channels:$dbias), extraResults);
  let assemblyFormat =
      "operands oilist(`format` custom<Keyword>($format))" # Graph_Signature<>.text;
}

def Graph_BatchNormGradOp : Graph_BatchNormBackwardOp<"batch_norm_grad"> {
  let summary = "The gradients of batch_norm, from its mean and inv_std";
}

def Graph_BatchNormGradWithAddAndActivationOp : Graph_BatchNormBackwardOp<
    "batch_norm_grad_with_add_and_activation", (ins Graph_FloatTensor:$y),
    (outs Graph_FloatTensor:$dz)> {
  let summary = "batch_norm_grad of dz = relu_grad(dy, y), and dz itself";
}

#endif // GRAPH_NORMALIZATION_OPS_TD
