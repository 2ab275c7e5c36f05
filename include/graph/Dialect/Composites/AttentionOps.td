// Attention and its gradient, with and without dropout.

#ifndef GRAPH_DIALECT_COMPOSITES_ATTENTIONOPS_TD
#define GRAPH_DIALECT_COMPOSITES_ATTENTIONOPS_TD

include "graph/Dialect/Composites/Composite.td"

def Graph_AttentionOpInterface : OpInterface<"AttentionOpInterface"> {
  let cppNamespace = "::mlir::graph";
  let description = [{
    An attention or its gradient. The operands are `q`, `k` and `v`, or `dy`,
    `q`, `k`, `v`, `y` and `log_sum_exp`; then the seeds and the mask, if any.
  }];
  let methods = [
    InterfaceMethod<"", "::mlir::OpOperand &", "getQMutable">,
    InterfaceMethod<"", "::mlir::OpOperand &", "getKMutable">,
    InterfaceMethod<"", "::mlir::OpOperand &", "getVMutable">,
    InterfaceMethod<"An operand of the gradient, or else a result.",
      "::mlir::Value", "getY">,
    InterfaceMethod<"Likewise.", "::mlir::Value", "getLogSumExp">,
    InterfaceMethod<"Null if absent.", "::mlir::Value", "getMask">,
    InterfaceMethod<"", "::mlir::MutableOperandRange", "getMaskMutable">,
    InterfaceMethod<"", "bool", "getCausal">,
    InterfaceMethod<"", "void", "setCausal", (ins "bool":$causal)>,
    InterfaceMethod<"Null if absent.", "::mlir::FloatAttr", "getScaleAttr">,
    InterfaceMethod<"Null without dropout.", "::mlir::Value", "getSeeds", (ins),
      "", "return {};">,
    InterfaceMethod<"Null without dropout.", "::mlir::FloatAttr", "getRateAttr",
      (ins), "", "return {};">,
  ];
  let extraClassDeclaration = [{
    Value getQ() { return getQMutable().get(); }
    Value getK() { return getKMutable().get(); }
    Value getV() { return getVMutable().get(); }
    bool isGradient() { return getQMutable().getOperandNumber() != 0; }
    /// How many operands come before the seeds and the mask.
    unsigned countRequiredOperands() { return isGradient() ? 6 : 3; }
    /// How many axes follow the batch's in an operand or, after those, a result.
    int64_t countOwnAxes(unsigned tensor);
  }];
}

// `dropout` holds the seeds and the rate, or nothing.
class Graph_AttentionBaseOp<string mnemonic, string text, dag operands, dag dropout>
    : Graph_CompositeOp<mnemonic, text, [], [Pure, Graph_AttentionOpInterface]> {
  let arguments = !con(operands, dropout, (ins Optional<Graph_Tensor>:$mask,
                                               OptionalAttr<F64Attr>:$scale,
                                               UnitAttr:$causal));
  // Defines `scores`, the `factor` that scaled them, and `drop`.
  code score = [{
    Expr factor = scale ? q.constant(*scale)
                        : rsqrt(e.scalar(q.getSize(-1)).to(q.getElementType()));
    Expr scores = matmul(q, k, Transpose::B) * factor;
    if (mask) {
      e.requireBroadcast("mask", mask, scores);
      scores = mask.getElementType().isInteger(1) ? select(mask, scores, -INFINITY)
                                                  : scores + mask;
    }
    if (causal)
      scores = select(positions(scores, -1) <= positions(scores, -2), scores, -INFINITY);
  }] # !if(!empty(dropout), "auto drop = [](Expr x) { return x; };", [{
    if (e.require(rate >= 0 && rate < 1, "rate must be at least 0, and below 1")) {
      Sizes sizes = scores.getSizes();
      e.requireShape("seeds", seeds, ArrayRef(sizes).drop_back(2));
    }
    Expr gains = select(drawKeptWeights(seeds, q, k, rate),
                        scores.constant(1 / (1 - rate)), 0);
    auto drop = [&](Expr x) { return x * gains; };
  }]);
}

class Graph_ForwardAttentionOp<string mnemonic, string text, dag dropout = (ins)>
    : Graph_AttentionBaseOp<mnemonic, text,
        (ins Graph_FloatTensor:$q, Graph_FloatTensor:$k, Graph_FloatTensor:$v), dropout> {
  let results = (outs Graph_FloatTensor:$y, Graph_FloatTensor:$log_sum_exp);
  let expansion = score # [{
    Expr top = reduceMax(scores, -1), isBlind = top == -INFINITY;
    top = select(isBlind, 0, top);
    Expr weights = exp(scores - top);
    Expr total = select(isBlind, 1, reduceSum(weights, -1));
    return {roundLike(matmul(drop(weights), v) / total, q),
            removeAxis(top + log(total), -1)};
  }];
}

class Graph_BackwardAttentionOp<string mnemonic, string text, dag dropout = (ins)>
    : Graph_AttentionBaseOp<mnemonic, text,
        (ins Graph_FloatTensor:$dy, Graph_FloatTensor:$q, Graph_FloatTensor:$k,
             Graph_FloatTensor:$v, Graph_FloatTensor:$y, Graph_FloatTensor:$log_sum_exp),
        dropout> {
  let results = (outs Graph_FloatTensor:$dq, Graph_FloatTensor:$dk, Graph_FloatTensor:$dv);
  let expansion = score # [{
    e.requireShape("dy", dy, y);
    Expr weights = exp(scores - insertAxis(logSumExp, -1));
    Expr dscores =
        weights * (drop(matmul(dy, v, Transpose::B)) - reduceSum(dy * y, -1)) * factor;
    return {roundLike(sumTo(matmul(dscores, k), q), q),
            roundLike(sumTo(matmul(dscores, q, Transpose::A), k), k),
            roundLike(sumTo(matmul(drop(weights), dy, Transpose::A), v), v)};
  }];
}

def Graph_AttentionOp : Graph_ForwardAttentionOp<"attention",
    "safe_softmax(q * transposed k * scale + mask) * v"> {
  let description = [{
    The last two dimensions are position and feature; the others broadcast.
    `scale` defaults to one over the root of the number of features. A boolean
    mask holds where a query may see a key, and a float mask is added. With
    `causal`, query i sees keys 0 to i. A query that sees none gives zeros.
    `log_sum_exp`, which the gradient takes, has an element for each query and
    is at least f32.
  }];
}

def Graph_AttentionGradOp : Graph_BackwardAttentionOp<"attention_grad",
    "The gradients of attention for q, k and v, from both its results">;

defvar Graph_AttentionDropout = (ins RankedTensorOf<[I64]>:$seeds, F64Attr:$rate);

def Graph_DropoutAttentionOp : Graph_ForwardAttentionOp<"dropout_attention",
    "attention that drops some of its weights", Graph_AttentionDropout> {
  let description = [{
    `seeds` has an element for each matrix of scores. The weight of key j for
    query i becomes 0 if `random_at(seed, i, j)` is below `rate`, and is divided
    by `1 - rate` otherwise. `log_sum_exp` is as without dropout.
  }];
}

def Graph_DropoutAttentionGradOp : Graph_BackwardAttentionOp<"dropout_attention_grad",
    "The gradients of dropout_attention, whose numbers it draws again",
    Graph_AttentionDropout>;

#endif // GRAPH_DIALECT_COMPOSITES_ATTENTIONOPS_TD
