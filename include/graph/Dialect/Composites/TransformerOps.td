// Embedding and layer normalization.

#ifndef GRAPH_DIALECT_COMPOSITES_TRANSFORMEROPS_TD
#define GRAPH_DIALECT_COMPOSITES_TRANSFORMEROPS_TD

include "graph/Dialect/Composites/Composite.td"

def Graph_EmbeddingOp : Graph_CompositeOp<"embedding",
    "The rows of a table at some indices, which must be in [0, rows)"> {
  let arguments = (ins Graph_FloatTensor:$table, RankedTensorOf<[I32, I64]>:$indices);
  let results = (outs Graph_FloatTensor:$result);
  let precision = "AsGiven";
  let expansion = [{
    e.require(table.getRank() == 2, "table must have rank 2");
    Expr row = checkIndex(indices, table.getSize(0), "'graph.embedding' op index");
    return {e.create<GatherOp>({table, row}, {e.attribute("axis", 0)})};
  }];
}

def Graph_EmbeddingGradOp : Graph_CompositeOp<"embedding_grad",
    "The gradient of a table of so many rows; the padding row's is 0"> {
  let arguments = (ins Graph_FloatTensor:$dy, RankedTensorOf<[I32, I64]>:$indices,
                       ConfinedAttr<I64Attr, [IntNonNegative]>:$rows,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>:$padding_index);
  let results = (outs Graph_FloatTensor:$result);
  let expansion = [{
    Expr row = checkIndex(indices.to(e.getIndexType()), rows,
                          "'graph.embedding_grad' op index", paddingIndex);
    if (paddingIndex)
      row = select(row == e.integer(*paddingIndex), e.integer(nowhere), row);
    Expr zeros = broadcast(dy.constant(0), {rows, dy.getSize(-1)});
    return {roundLike(
        e.create<ScatterAddOp>({zeros, row, dy}, {e.attribute("axis", 0)}), dy)};
  }];
}

def Graph_LayerNormOp : Graph_CompositeOp<"layer_norm",
    "Normalizes over the axes from begin_norm_axis on, then scales and shifts"> {
  let description = [{
    `gamma` and `beta` broadcast to `x`. `inv_std` is `1 / sqrt(variance +
    epsilon)` of the biased variance. It and `mean` are at least f32, and keep
    the reduced axes as 1.
  }];
  let arguments = (ins Graph_FloatTensor:$x, Graph_FloatTensor:$gamma,
                       Graph_FloatTensor:$beta, I64Attr:$begin_norm_axis,
                       Graph_RealAttr<"1e-5">:$epsilon);
  let results = (outs Graph_FloatTensor:$y, Graph_FloatTensor:$mean,
                      Graph_FloatTensor:$inv_std);
  let expansion = [{
    e.requireBroadcast("gamma", gamma, x);
    e.requireBroadcast("beta", beta, x);
    Axes axes = x.getAxesFrom(e.checkAxis(beginNormAxis, x.getRank()));
    Expr mean = reduceMean(x, axes), centered = x - mean;
    Expr invStd = rsqrt(reduceMean(centered * centered, axes) + epsilon);
    return {roundLike(centered * invStd * gamma + beta, x), mean, invStd};
  }];
}

def Graph_LayerNormGradOp : Graph_CompositeOp<"layer_norm_grad",
    "The gradients of layer_norm; dgamma and dbeta have gamma's type"> {
  let arguments = (ins Graph_FloatTensor:$dy, Graph_FloatTensor:$x,
                       Graph_FloatTensor:$gamma, Graph_FloatTensor:$mean,
                       Graph_FloatTensor:$inv_std, I64Attr:$begin_norm_axis);
  let results = (outs Graph_FloatTensor:$dx, Graph_FloatTensor:$dgamma,
                      Graph_FloatTensor:$dbeta);
  let expansion = [{
    Axes axes = x.getAxesFrom(e.checkAxis(beginNormAxis, x.getRank()));
    e.requireShape("dy", dy, x);
    e.requireBroadcast("gamma", gamma, x);
    Expr scaled = dy * gamma, offset = reduceMean(scaled, axes);
    e.requireShape("mean", mean, offset);
    e.requireShape("inv_std", invStd, offset);
    Expr normal = (x - mean) * invStd;
    Expr dx = (scaled - offset - normal * reduceMean(scaled * normal, axes)) * invStd;
    return {roundLike(dx, x), roundLike(sumTo(dy * normal, gamma), gamma),
            roundLike(sumTo(dy, gamma), gamma)};
  }];
}

class Graph_VarianceNormOp<string mnemonic, string text, string spelling,
                           dag operands, string epsilon>
    : Graph_CompositeOp<mnemonic, text, [spelling]> {
  let arguments = !con(operands, (ins
      DefaultValuedAttr<I64Attr, "1">:$begin_norm_axis,
      DefaultValuedAttr<I64Attr, "1">:$begin_params_axis,
      Graph_RealAttr<epsilon>:$epsilon));
  code checkGamma = [{
    Sizes sizes = x.getSizes();
    e.requireShape("gamma", gamma,
                   ArrayRef(sizes).drop_front(e.checkAxis(beginParamsAxis, x.getRank())));
  }];
}

def Graph_LayerNormWithVarianceOp : Graph_VarianceNormOp<"layer_norm_with_variance",
    "layer_norm that gives the variance in place of inv_std", "LayerNorm",
    (ins Graph_FloatTensor:$x, Graph_FloatTensor:$gamma, Graph_FloatTensor:$beta), "1e-7"> {
  let results = (outs Graph_FloatTensor:$y, Graph_FloatTensor:$mean,
                      Graph_FloatTensor:$variance);
  let expansion = checkGamma # [{
    Results norm = e.createAll<LayerNormOp>(3, {x, gamma, beta},
        {e.attribute("begin_norm_axis", beginNormAxis), e.real("epsilon", epsilon)});
    Expr centered = x - norm[1];
    Axes axes = x.getAxesFrom(e.checkAxis(beginNormAxis, x.getRank()));
    return {roundLike(norm[0], x), norm[1], reduceMean(centered * centered, axes)};
  }];
}

def Graph_LayerNormGradWithVarianceOp : Graph_VarianceNormOp<
    "layer_norm_grad_with_variance", "layer_norm_grad from the variance", "LayerNormGrad",
    (ins Graph_FloatTensor:$x, Graph_FloatTensor:$dy, Graph_FloatTensor:$variance,
         Graph_FloatTensor:$mean, Graph_FloatTensor:$gamma), "1e-12"> {
  let results = (outs Graph_FloatTensor:$dx, Graph_FloatTensor:$dgamma,
                      Graph_FloatTensor:$dbeta);
  let expansion = checkGamma # [{
    Results grads = e.createAll<LayerNormGradOp>(3,
        {dy, x, gamma, mean, rsqrt(variance + epsilon)},
        {e.attribute("begin_norm_axis", beginNormAxis)});
    return {roundLike(grads[0], x), roundLike(grads[1], gamma), roundLike(grads[2], gamma)};
  }];
}

#endif // GRAPH_DIALECT_COMPOSITES_TRANSFORMEROPS_TD
