// PyTorch's optimizers, clipping and loss scaling. Each returns the new state.

#ifndef GRAPH_DIALECT_COMPOSITES_OPTIMIZEROPS_TD
#define GRAPH_DIALECT_COMPOSITES_OPTIMIZEROPS_TD

include "graph/Dialect/Composites/Composite.td"

class Graph_ScalarOf<Type element, string kind>
    : RankedTensorOf<[element], [HasAnyRankOfPred<[0]>], "rank-0 " # kind # " tensor">;
def Graph_FloatScalar : Graph_ScalarOf<Graph_Float, "float">;
def Graph_BoolScalar : Graph_ScalarOf<I1, "i1">;

class Graph_OptimizerOp<string mnemonic, string text>
    : Graph_CompositeOp<mnemonic, text> {
  // Defines `narrow`, and the `slope` to descend. What depends on hyperparameters
  // alone is computed in their own type, and then narrowed.
  code prepare = [{
    e.requireShape("grad", grad, param);
    auto narrow = [&](Expr x) { return x.to(param.getElementType()); };
    Expr slope = maximize ? -narrow(grad) : narrow(grad);
  }];
}

def Graph_SgdStepOp : Graph_OptimizerOp<"sgd_step",
    "A step of `torch.optim.SGD` without momentum"> {
  let arguments = (ins Graph_FloatTensor:$param, Graph_FloatTensor:$grad,
                       Graph_FloatScalar:$lr, Graph_FloatScalar:$weight_decay,
                       UnitAttr:$maximize);
  let results = (outs Graph_FloatTensor:$new_param);
  let expansion = prepare # [{
    slope = slope + narrow(weightDecay) * param;
    return {assign(param, param - narrow(lr) * slope)};
  }];
}

def Graph_SgdMomentumStepOp : Graph_OptimizerOp<"sgd_momentum_step",
    "A step of `torch.optim.SGD` with momentum"> {
  let description = [{
    If `is_first` holds, the buffer's old value is ignored, and nothing is damped.
  }];
  let arguments = (ins Graph_FloatTensor:$param, Graph_FloatTensor:$grad,
                       Graph_FloatScalar:$lr, Graph_FloatScalar:$momentum,
                       Graph_FloatScalar:$dampening, Graph_FloatScalar:$weight_decay,
                       Graph_FloatTensor:$buffer, Graph_BoolScalar:$is_first,
                       UnitAttr:$nesterov, UnitAttr:$maximize);
  let results = (outs Graph_FloatTensor:$new_param, Graph_FloatTensor:$new_buffer);
  let expansion = prepare # [{
    e.requireShape("buffer", buffer, param);
    slope = slope + narrow(weightDecay) * param;
    Expr keep = narrow(momentum), kept = keep * buffer;
    Expr velocity = select(isFirst, slope, kept + narrow(1 - dampening) * slope);
    Expr direction = nesterov ? slope + keep * velocity : velocity;
    return {assign(param, param - narrow(lr) * direction), assign(buffer, velocity)};
  }];
}

def Graph_AdamStepOp : Graph_OptimizerOp<"adam_step",
    "A step of `torch.optim.Adam`, or if `decoupled` of `AdamW`"> {
  let description = [{
    `step` counts the earlier steps. With `max_exp_avg_sq` it is AMSGrad. The bias
    corrections are computed in the type of the hyperparameters, which must have one.
  }];
  let arguments = (ins Graph_FloatTensor:$param, Graph_FloatTensor:$grad,
                       Graph_FloatScalar:$lr, Graph_FloatScalar:$beta1,
                       Graph_FloatScalar:$beta2, Graph_FloatScalar:$eps,
                       Graph_FloatScalar:$weight_decay, Graph_FloatScalar:$step,
                       Graph_FloatTensor:$exp_avg, Graph_FloatTensor:$exp_avg_sq,
                       Optional<Graph_FloatTensor>:$max_exp_avg_sq,
                       UnitAttr:$decoupled, UnitAttr:$maximize);
  let results = (outs Graph_FloatTensor:$new_param, Graph_FloatTensor:$new_step,
                      Graph_FloatTensor:$new_exp_avg, Graph_FloatTensor:$new_exp_avg_sq,
                      Optional<Graph_FloatTensor>:$new_max_exp_avg_sq);
  let expansion = prepare # [{
    e.requireShape("exp_avg", expAvg, param);
    e.requireShape("exp_avg_sq", expAvgSq, param);
    Expr count = step.to(lr.getElementType()) + 1;
    Expr rate = narrow(lr / (1 - pow(beta1, count)));
    Expr correction = narrow(rsqrt(1 - pow(beta2, count)));
    Expr start = decoupled ? param * narrow(1 - lr * weightDecay) : param;
    slope = decoupled ? slope : slope + narrow(weightDecay) * param;
    Expr oldMean = narrow(beta1) * expAvg;
    Expr mean = oldMean + narrow(1 - beta1) * slope;
    Expr oldSquare = narrow(beta2) * expAvgSq;
    Expr square = oldSquare + narrow(1 - beta2) * slope * slope;
    Expr bound = maxExpAvgSq ? maximum(maxExpAvgSq, square) : square;
    Expr size = sqrt(bound) * correction;
    Expr direction = mean / (size + narrow(eps));
    Results all{assign(param, start - rate * direction), assign(step, step + 1),
                assign(expAvg, mean), assign(expAvgSq, square)};
    if (maxExpAvgSq)
      all.push_back(assign(maxExpAvgSq, bound));
    return all;
  }];
}

def Graph_GlobalNormOp : Graph_CompositeOp<"global_norm",
    "The 2-norm of the elements of all operands; f32 unless one is f64"> {
  let arguments = (ins Variadic<Graph_FloatTensor>:$tensors);
  let results = (outs Graph_FloatTensor:$result);
  let expansion = [{
    if (!e.require(!tensors.empty(), "needs at least one operand"))
      return {};
    Type type = tensors.front().getElementType();
    for (Expr x : tensors)
      type = x.getElementType().isF64() ? x.getElementType() : type;
    Results sums;
    for (Expr x : tensors)
      sums.push_back(sumAll(x * x).to(type));
    // A tree, whose sums of one level need not wait for each other.
    constexpr size_t width = 8;
    size_t next = 0;
    for (; sums.size() - next > width; next += width)
      sums.push_back(e.create<AddNOp>(ArrayRef(sums).slice(next, width)));
    return {sqrt(e.create<AddNOp>(ArrayRef(sums).drop_front(next)))};
  }];
}

def Graph_ClipFactorOp : Graph_CompositeOp<"clip_factor",
    "What `clip_grad_norm_` multiplies by: min(1, max_norm / (norm + 1e-6))"> {
  let arguments = (ins Graph_FloatScalar:$norm, Graph_FloatScalar:$max_norm);
  let results = (outs Graph_FloatTensor:$result);
  let expansion = [{
    Expr limit = maxNorm.to(norm.getElementType());
    return {roundLike(minimum(limit / (norm + 1e-6), 1), norm)};
  }];
}

def Graph_UpdateLossScaleOp : Graph_CompositeOp<"update_loss_scale",
    "The next loss scale, as `torch.amp.GradScaler` chooses it"> {
  let description = [{
    `streak` counts the steps without an overflow since the scale last changed.
  }];
  let arguments = (ins Graph_FloatScalar:$scale, Graph_ScalarOf<I32, "i32">:$streak,
                       Graph_BoolScalar:$is_finite, Graph_RealAttr<"2.0">:$growth,
                       Graph_RealAttr<"0.5">:$backoff,
                       DefaultValuedAttr<ConfinedAttr<I64Attr, [IntPositive]>, "2000">:$interval);
  let results = (outs Graph_FloatTensor:$new_scale, RankedTensorOf<[I32]>:$new_streak);
  let expansion = [{
    Expr longer = streak + 1, grown = scale * growth;
    Expr isDue = longer >= static_cast<double>(interval);
    Expr canGrow = roundLike(grown, scale).to(scale.getElementType()) < INFINITY;
    Expr raised = select(isDue & canGrow, grown, scale);
    Expr next = select(isFinite, raised, scale * backoff);
    return {assign(scale, next), select(isFinite, select(isDue, 0, longer), 0)};
  }];
}

#endif // GRAPH_DIALECT_COMPOSITES_OPTIMIZEROPS_TD
