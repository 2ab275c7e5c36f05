// Composites that work element by element.

#ifndef GRAPH_DIALECT_COMPOSITES_ACTIVATIONOPS_TD
#define GRAPH_DIALECT_COMPOSITES_ACTIVATIONOPS_TD

include "graph/Dialect/Composites/Composite.td"

def Graph_SigmoidOp
    : Graph_PointwiseCompositeOp<"sigmoid", "1 / (1 + exp(-x))", ["Sigmoid"]> {
  let arguments = (ins Graph_FloatTensor:$x);
  let expansion = [{ return {1 / (1 + exp(-x))}; }];
}

def Graph_SigmoidGradOp : Graph_PointwiseCompositeOp<"sigmoid_grad",
    "The gradient of y = sigmoid(x)", ["SigmoidGrad"]> {
  let arguments = (ins Graph_FloatTensor:$y, Graph_FloatTensor:$dy);
  let expansion = [{ return {dy * (1 - y) * y}; }];
}

def Graph_SiluOp : Graph_PointwiseCompositeOp<"silu", "x * sigmoid(x)", ["SiLU"]> {
  let arguments = (ins Graph_FloatTensor:$x);
  let expansion = [{ return {x * e.create<SigmoidOp>({x})}; }];
}

def Graph_SiluGradOp
    : Graph_PointwiseCompositeOp<"silu_grad", "The gradient of silu", ["SiLUGrad"]> {
  let arguments = (ins Graph_FloatTensor:$dy, Graph_FloatTensor:$x);
  let expansion = [{
    Expr gate = e.create<SigmoidOp>({x});
    return {dy * gate * (1 + x * (1 - gate))};
  }];
}

def Graph_SoftplusOp
    : Graph_PointwiseCompositeOp<"softplus", "log(1 + exp(x))", ["Softplus"]> {
  let arguments = (ins Graph_FloatTensor:$x);
  let expansion = [{ return {maximum(x, 0) + log1p(exp(-abs(x)))}; }];
}

def Graph_SoftplusGradOp : Graph_PointwiseCompositeOp<"softplus_grad",
    "The gradient of softplus", ["SoftplusGrad"]> {
  let arguments = (ins Graph_FloatTensor:$dy, Graph_FloatTensor:$x);
  let expansion = [{ return {dy * e.create<SigmoidOp>({x})}; }];
}

def Graph_SoftsignOp
    : Graph_PointwiseCompositeOp<"softsign", "x / (1 + |x|)", ["Softsign"]> {
  let arguments = (ins Graph_FloatTensor:$x);
  let expansion = [{ return {x / (1 + abs(x))}; }];
}

// The approximation's (1 + tanh(u)) / 2 is sigmoid(2u), which does not cancel.
defvar Graph_GeluConstants = [{
  constexpr double cubic = 0.044715;
  constexpr double slope = 2 * llvm::numbers::sqrt2 * llvm::numbers::inv_sqrtpi;
}];

def Graph_GeluOp : Graph_PointwiseCompositeOp<"gelu",
    "x times the normal distribution function, or its tanh approximation", ["GeLU"]> {
  let arguments = (ins Graph_FloatTensor:$x, UnitAttr:$approximate);
  let adapt = [{ prim.setDefault("approximate", true); }];
  let expansion = Graph_GeluConstants # [{
    if (approximate)
      return {x * e.create<SigmoidOp>({slope * x * (1 + cubic * x * x)})};
    return {0.5 * x * erfc(x * -llvm::numbers::inv_sqrt2)};
  }];
}

def Graph_GeluGradOp
    : Graph_PointwiseCompositeOp<"gelu_grad", "The gradient of gelu", ["GeLUGrad"]> {
  let arguments = (ins Graph_FloatTensor:$dy, Graph_FloatTensor:$x,
                       UnitAttr:$approximate);
  // The prim also takes y.
  let primOperands = 3;
  let adapt = [{
    prim.operands.pop_back();
    prim.setDefault("approximate", true);
  }];
  let expansion = Graph_GeluConstants # [{
    Expr square = x * x;
    if (!approximate)
      return {dy * (0.5 * erfc(x * -llvm::numbers::inv_sqrt2) +
                    slope / 4 * x * exp(-0.5 * square))};
    Expr gate = e.create<SigmoidOp>({slope * x * (1 + cubic * square)});
    return {dy * gate * (1 + (1 - gate) * slope * x * (1 + 3 * cubic * square))};
  }];
}

def Graph_TanhGradOp : Graph_PointwiseCompositeOp<"tanh_grad",
    "The gradient of y = tanh(x)", ["TanhGrad"]> {
  let arguments = (ins Graph_FloatTensor:$y, Graph_FloatTensor:$dy);
  let expansion = [{ return {dy * (1 - y * y)}; }];
}

def Graph_SqrtGradOp : Graph_PointwiseCompositeOp<"sqrt_grad",
    "The gradient of y = sqrt(x)", ["SqrtGrad"]> {
  let arguments = (ins Graph_FloatTensor:$y, Graph_FloatTensor:$dy);
  let expansion = [{ return {dy / (2 * y)}; }];
}

def Graph_SquareOp : Graph_PointwiseCompositeOp<"square", "x * x", ["Square"]> {
  let arguments = (ins Graph_NumberTensor:$x);
  let expansion = [{ return {x * x}; }];
}

def Graph_SquaredDifferenceOp : Graph_PointwiseCompositeOp<"squared_difference",
    "(x - y) squared", ["SquaredDifference"]> {
  let arguments = (ins Graph_NumberTensor:$x, Graph_NumberTensor:$y);
  let expansion = [{ return {e.create<SquareOp>({x - y})}; }];
}

def Graph_FusedMulAddOp
    : Graph_PointwiseCompositeOp<"fused_mul_add", "x * y + z", ["FusedMulAdd"]> {
  let arguments = (ins Graph_NumberTensor:$x, Graph_NumberTensor:$y,
                       Graph_NumberTensor:$z);
  let expansion = [{ return {x * y + z}; }];
}

def Graph_ClipByNormNoDivSumOp : Graph_PointwiseCompositeOp<"clip_by_norm_no_div_sum",
    "The larger of `limit` and x, whose root is taken where x > threshold",
    ["ClipByNormNoDivSum"]> {
  let arguments = (ins Graph_FloatTensor:$x, Graph_FloatTensor:$threshold,
                       Graph_FloatTensor:$filler, Graph_FloatTensor:$limit);
  let expansion = [{
    Expr isAbove = x > threshold;
    return {maximum(select(isAbove, sqrt(select(isAbove, x, filler)), x), limit)};
  }];
}

def Graph_SigmoidCrossEntropyOp : Graph_PointwiseCompositeOp<
    "sigmoid_cross_entropy_with_logits", "The binary cross-entropy of each logit",
    ["SigmoidCrossEntropyWithLogits"]> {
  let arguments = (ins Graph_FloatTensor:$logits, Graph_FloatTensor:$labels);
  let expansion = [{
    return {logits * select(logits > 0, 1 - labels, -labels) + log1p(exp(-abs(logits)))};
  }];
}

def Graph_SigmoidCrossEntropyGradOp : Graph_PointwiseCompositeOp<
    "sigmoid_cross_entropy_with_logits_grad", "Its gradient for the logits",
    ["SigmoidCrossEntropyWithLogitsGrad"]> {
  let arguments = (ins Graph_FloatTensor:$logits, Graph_FloatTensor:$labels,
                       Graph_FloatTensor:$dy);
  let expansion = [{ return {dy * (e.create<SigmoidOp>({logits}) - labels)}; }];
}

#endif // GRAPH_DIALECT_COMPOSITES_ACTIVATIONOPS_TD
