// Softmax, and the losses that are built on it.

#ifndef GRAPH_DIALECT_COMPOSITES_SOFTMAXOPS_TD
#define GRAPH_DIALECT_COMPOSITES_SOFTMAXOPS_TD

include "graph/Dialect/Composites/Composite.td"

class Graph_AlongAxisOp<string mnemonic, string text, list<string> spellings,
                        dag operands = (ins Graph_FloatTensor:$x)>
    : Graph_CompositeOp<mnemonic, text, spellings> {
  let arguments = !con(operands, (ins I64Attr:$axis));
  let results = (outs Graph_FloatTensor:$result);
  let precision = "Uniform";
  let adapt = [{ prim.setDefault("axis", -1); }];
}

def Graph_SoftmaxOp : Graph_AlongAxisOp<"softmax",
    "exp(x) over its sum along an axis; NaN where all are -inf", ["Softmax", "SoftmaxV2"]> {
  let expansion = [{
    Expr weights = exp(x - reduceMax(x, axis));
    return {weights / reduceSum(weights, axis)};
  }];
}

def Graph_SafeSoftmaxOp
    : Graph_AlongAxisOp<"safe_softmax", "softmax, but 0 where all are -inf", []> {
  let expansion = [{
    Expr y = e.create<SoftmaxOp>({x}, {e.attribute("axis", axis)});
    return {select(reduceMax(x, axis) == -INFINITY, 0, y)};
  }];
}

def Graph_SoftmaxGradOp : Graph_AlongAxisOp<"softmax_grad",
    "The gradient of y = softmax(x) or safe_softmax(x)", [],
    (ins Graph_FloatTensor:$dy, Graph_FloatTensor:$y)> {
  let expansion = [{
    e.requireShape("dy", dy, y);
    return {(dy - reduceSum(dy * y, axis)) * y};
  }];
}

def Graph_SoftmaxGradExtOp : Graph_CompositeOp<"softmax_grad_ext",
    "softmax_grad over some axes (none: all), times a scale", ["SoftmaxGradExt"]> {
  let arguments = (ins Graph_FloatTensor:$dy, Graph_FloatTensor:$y,
                       Graph_FloatTensor:$scale, DenseI64ArrayAttr:$axis);
  let results = (outs Graph_FloatTensor:$result);
  let precision = "Uniform";
  let expansion = [{
    e.requireShape("dy", dy, y);
    Axes axes = axis.empty() ? y.getAxesFrom(0) : Axes(axis);
    return {(dy - reduceSum(dy * y, axes)) * y * scale};
  }];
}

def Graph_LogSoftmaxOp : Graph_AlongAxisOp<"log_softmax",
    "The logarithm of softmax", ["LogSoftmax", "LogSoftmaxV2"]> {
  let expansion = [{
    Expr shifted = x - reduceMax(x, axis);
    return {shifted - log(reduceSum(exp(shifted), axis))};
  }];
}

def Graph_LogSoftmaxGradOp : Graph_AlongAxisOp<"log_softmax_grad",
    "The gradient of y = log_softmax(x)", ["LogSoftmaxGrad"],
    (ins Graph_FloatTensor:$dy, Graph_FloatTensor:$y)> {
  let adapt = [{
    std::swap(prim.operands[0], prim.operands[1]);
    prim.setDefault("axis", -1);
  }];
  let expansion = [{
    e.requireShape("dy", dy, y);
    return {dy - exp(y) * reduceSum(dy, axis)};
  }];
}

def Graph_SoftmaxCrossEntropyOp : Graph_CompositeOp<"softmax_cross_entropy_with_logits",
    "Each row's cross-entropy with a row of probabilities, and its gradient",
    ["SoftmaxCrossEntropyWithLogits"]> {
  let arguments = (ins Graph_FloatTensor:$logits, Graph_FloatTensor:$labels);
  let results = (outs Graph_FloatTensor:$loss, Graph_FloatTensor:$dlogits);
  let precision = "Uniform";
  let expansion = [{
    Expr logs = e.create<LogSoftmaxOp>({logits}, {e.attribute("axis", -1)});
    return {-sumAway(labels * logs, -1), exp(logs) - labels};
  }];
}

class Graph_ClassLossOp<string mnemonic, string text, dag operands>
    : Graph_CompositeOp<mnemonic, text> {
  let arguments = !con(operands, (ins RankedTensorOf<[I32, I64]>:$labels,
      DefaultValuedAttr<I64Attr, "-100">:$ignore_index,
      DefaultValuedStrAttr<Graph_KeywordAttr<["mean", "sum", "none"]>, "mean">:$reduction));
  // Defines what both directions need, for `scores` with classes on axis 1.
  code masks = [{
    Sizes rows = scores.getSizes();
    if (!e.require(rows.size() >= 2, "needs a batch axis and a class axis"))
      return {};
    rows.erase(rows.begin() + 1);
    e.requireShape("labels", labels, rows);
    Expr label = checkIndex(labels.to(e.getIndexType()), scores.getSize(1),
                            "'graph.}] # mnemonic # [{' op label", ignoreIndex);
    label = insertAxis(label, 1);
    Expr counts = label != e.integer(ignoreIndex);
    Expr isLabel = positions(scores, 1) == label;
    Expr total = sumAll(counts.to(e.getIndexType())).to(scores.getElementType());
  }];
}

def Graph_CrossEntropyOp : Graph_ClassLossOp<"cross_entropy",
    "The loss of logits, whose axis 1 is the class, against class labels",
    (ins Graph_FloatTensor:$scores)> {
  let description = [{
    A label equal to `ignore_index` adds nothing to the loss and does not count
    in the mean. Any other label that is no class ends the run. The second
    result is the log-softmax, which the gradient takes.
  }];
  let results = (outs Graph_FloatTensor:$loss, Graph_FloatTensor:$log_probabilities);
  let precision = "Uniform";
  let expansion = masks # [{
    Expr logs = e.create<LogSoftmaxOp>({scores}, {e.attribute("axis", 1)});
    Expr picked = reduceSum(select(isLabel, logs, 0), 1);
    Expr losses = select(counts, -picked, 0);
    if (reduction == "none")
      return {reshape(losses, rows), logs};
    return {reduction == "sum" ? sumAll(losses) : sumAll(losses) / total, logs};
  }];
}

def Graph_CrossEntropyGradOp : Graph_ClassLossOp<"cross_entropy_grad",
    "The gradient of cross_entropy, from its log-probabilities",
    (ins Graph_FloatTensor:$dloss, Graph_FloatTensor:$scores)> {
  let results = (outs Graph_FloatTensor:$result);
  let precision = "Uniform";
  let expansion = masks # [{
    e.requireShape("dloss", dloss, reduction == "none" ? rows : Sizes());
    Expr weight = reduction == "none"  ? insertAxis(dloss, 1)
                  : reduction == "sum" ? dloss : dloss / total;
    weight = select(counts, weight, 0);
    return {(exp(scores) - isLabel.to(scores.getElementType())) * weight};
  }];
}

#endif // GRAPH_DIALECT_COMPOSITES_SOFTMAXOPS_TD
