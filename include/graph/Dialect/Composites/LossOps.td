// An output layer together with its loss.

#ifndef GRAPH_DIALECT_COMPOSITES_LOSSOPS_TD
#define GRAPH_DIALECT_COMPOSITES_LOSSOPS_TD

include "graph/Dialect/Composites/Composite.td"

def Graph_LinearCrossEntropyOp : Graph_CompositeOp<"linear_cross_entropy",
    "Each row's cross-entropy behind an output layer, and that layer's gradients",
    [], [Pure, AttrSizedOperandSegments]> {
  let description = [{
    The logits are `(x * transpose(w) + bias) * scale`, where `w` has a row for each
    class, or with `classes_last` a column. Labels are as for `cross_entropy`. A
    lowering holds the logits of only `chunk` rows at a time.

    `slopes` is the gradient of the losses: one number, or one for each row. With it,
    the gradients that the flags name follow the losses, in the order of `x`, `w` and
    `bias`. That of `x` has its type, and all other results are at least f32. Of
    half-precision logits only the gradient is rounded, for its two products.

    With `part`, `w` has only some of the classes. The label that follows its last
    stands for all others, and its logit counts as 0. The gradients then need
    `log_totals`, each row's log-sum-exp over all classes.

    ```mlir
    %losses, %d:2 = graph.linear_cross_entropy %x, %w, %labels slopes %slope chunk 512 x_grad w_grad
        : (tensor<2048x768xf32>, tensor<50257x768xf32>, tensor<2048xi64>, tensor<f32>)
        -> (tensor<2048xf32>, tensor<2048x768xf32>, tensor<50257x768xf32>)
    ```
  }];
  let arguments = (ins Graph_FloatTensor:$x, Graph_FloatTensor:$w,
      RankedTensorOf<[I32, I64]>:$labels, Optional<Graph_FloatTensor>:$bias,
      Optional<Graph_FloatTensor>:$slopes, Optional<Graph_FloatTensor>:$log_totals,
      ConfinedAttr<I64Attr, [IntPositive]>:$chunk,
      DefaultValuedAttr<I64Attr, "-100">:$ignore_index, Graph_RealAttr<"1.0">:$scale,
      UnitAttr:$classes_last, UnitAttr:$x_grad, UnitAttr:$w_grad, UnitAttr:$bias_grad,
      UnitAttr:$part);
  let results = (outs Graph_FloatTensor:$losses, Variadic<Graph_FloatTensor>:$gradients);
  let assemblyFormat = [{
    $x `,` $w `,` $labels (`bias` $bias^)? (`slopes` $slopes^)?
    (`log_totals` $log_totals^)? `chunk` $chunk
    oilist(`ignore_index` $ignore_index | `scale` custom<Real>($scale)
           | `classes_last` $classes_last | `x_grad` $x_grad | `w_grad` $w_grad
           | `bias_grad` $bias_grad | `part` $part)
  }] # Graph_Signature<>.text;
  let expansion = [{
    if (!e.require(x.getRank() == 2 && w.getRank() == 2, "x and w must be matrices") ||
        !e.require(e.getGivenType(x) == e.getGivenType(w),
                   "x and w must have one element type") ||
        !e.require(bool(slopes) == (xGrad || wGrad || biasGrad),
                   "needs slopes if it gives a gradient, and none otherwise") ||
        !e.require(bool(logTotals) == (part && slopes),
                   "needs log_totals for the gradients of a part, and none otherwise") ||
        !e.require(!part || ShapedType::isStatic(w.getShape()[classesLast]),
                   "a part needs a static count of classes"))
      return {};
    Sizes rows{x.getSize(0)}, classes{w.getSize(classesLast)};
    e.requireShape("labels", labels, rows);
    Expr logits = matmul(x, w, classesLast ? Transpose::Neither : Transpose::B);
    if (bias) {
      e.requireShape("bias", bias, classes);
      logits = logits + bias;
    }
    if (scale != 1)
      logits = logits * scale;

    int64_t own = w.getShape()[classesLast];
    Expr label = insertAxis(
        checkIndex(labels.to(e.getIndexType()), part ? Size(own + 1) : classes.front(),
                   "'graph.linear_cross_entropy' op label", ignoreIndex), 1);
    Expr counts = label != e.integer(ignoreIndex);
    Expr picks = part ? counts & (label != e.integer(own)) : counts;
    Expr picked = e.create<GatherElementsOp>({logits, select(picks, label, 0)},
                                             {e.attribute("axis", 1)});
    if (part)
      picked = select(picks, picked, 0);
    if (logTotals)
      e.requireShape("log_totals", logTotals, rows);
    Expr top = logTotals ? insertAxis(logTotals, 1) : reduceMax(logits, 1);
    Expr total = logTotals ? top.constant(1) : reduceSum(exp(logits - top), 1);
    Results results{reshape(select(counts, log(total) - (picked - top), 0), rows)};
    if (!slopes)
      return results;

    if (slopes.getRank() > 0) {
      e.requireShape("slopes", slopes, rows);
      slopes = insertAxis(slopes, 1);
    }
    Expr slope = select(counts, scale == 1 ? slopes : slopes * scale, 0);
    Expr dlogits = exp(logits - top) * (slope / total) -
                   select(positions(logits, 1) == label, slope, 0);
    dlogits = roundLike(dlogits, x).to(x.getElementType());
    if (xGrad)
      results.push_back(roundLike(
          matmul(dlogits, w, classesLast ? Transpose::B : Transpose::Neither), x));
    if (wGrad)
      results.push_back(classesLast ? matmul(x, dlogits, Transpose::A)
                                    : matmul(dlogits, x, Transpose::A));
    if (biasGrad)
      results.push_back(sumAway(dlogits, 0));
    return results;
  }];
}

#endif // GRAPH_DIALECT_COMPOSITES_LOSSOPS_TD
