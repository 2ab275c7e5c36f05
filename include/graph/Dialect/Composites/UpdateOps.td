// Assignments and optimizer steps. Each returns the new state.

#ifndef GRAPH_DIALECT_COMPOSITES_UPDATEOPS_TD
#define GRAPH_DIALECT_COMPOSITES_UPDATEOPS_TD

include "graph/Dialect/Composites/Composite.td"

class Graph_Floats<list<string> names> {
  dag operands = !dag(ins, !listsplat(Graph_FloatTensor, !size(names)), names);
}

def Graph_AssignAddOp : Graph_CompositeOp<"assign_add", "state + value", ["AssignAdd"]> {
  let arguments = (ins Graph_NumberTensor:$state, Graph_NumberTensor:$value);
  let results = (outs Graph_NumberTensor:$new_state);
  let expansion = [{ return {assign(state, state + value)}; }];
}

class Graph_AdamBaseOp<string mnemonic, string text, string spelling>
    : Graph_CompositeOp<mnemonic, text, [spelling]> {
  let results = (outs Graph_FloatTensor:$new_param, Graph_FloatTensor:$new_m,
                      Graph_FloatTensor:$new_v);
  code moments = [{
    Expr fresh = (1 - beta1) * grad, newM = beta1 * m + fresh;
    Expr newV = beta2 * v + (1 - beta2) * grad * grad;
  }];
}

def Graph_AdamOp : Graph_AdamBaseOp<"adam",
    "A step of Adam, with the bias correction in the learning rate", "Adam"> {
  let arguments = !con(Graph_Floats<["param", "m", "v", "beta1_power", "beta2_power",
                                     "lr", "beta1", "beta2", "epsilon", "grad"]>.operands,
                       (ins UnitAttr:$use_nesterov));
  let primAttributes = ["use_locking", "use_nesterov"];
  let expansion = moments # [{
    Expr rate = lr * sqrt(1 - beta2Power) / (1 - beta1Power);
    Expr direction = useNesterov ? beta1 * newM + fresh : newM;
    return {assign(param, param - rate * direction / (sqrt(newV) + epsilon)),
            assign(m, newM), assign(v, newV)};
  }];
}

def Graph_AdamWeightDecayOp : Graph_AdamBaseOp<"adam_weight_decay",
    "A step of Adam with decoupled weight decay and no bias correction",
    "AdamWeightDecay"> {
  let arguments = Graph_Floats<["param", "m", "v", "lr", "beta1", "beta2", "epsilon",
                                "decay", "grad"]>.operands;
  let primAttributes = ["use_locking"];
  let expansion = moments # [{
    return {assign(param, param - lr * (newM / (sqrt(newV) + epsilon) + decay * param)),
            assign(m, newM), assign(v, newV)};
  }];
}

def Graph_LambApplyOptimizerAssignOp : Graph_CompositeOp<"lamb_apply_optimizer_assign",
    "LAMB's direction and new moments", ["LambApplyOptimizerAssign"]> {
  let arguments = Graph_Floats<["grad", "v", "m", "param", "beta1", "one_minus_beta1",
                                "beta2", "one_minus_beta2", "epsilon", "steps",
                                "use_decay", "decay"]>.operands;
  let results = (outs Graph_FloatTensor:$update, Graph_FloatTensor:$new_v,
                      Graph_FloatTensor:$new_m);
  let expansion = [{
    Expr newM = beta1 * m + oneMinusBeta1 * grad;
    Expr newV = beta2 * v + oneMinusBeta2 * grad * grad;
    Expr direction = newM / (1 - pow(beta1, steps)) /
                     (sqrt(newV / (1 - pow(beta2, steps))) + epsilon);
    return {assign(grad, direction + useDecay * decay * param), assign(v, newV),
            assign(m, newM)};
  }];
}

def Graph_LambApplyWeightAssignOp : Graph_CompositeOp<"lamb_apply_weight_assign",
    "LAMB's step, scaled by the ratio of the norms if both are positive",
    ["LambApplyWeightAssign"]> {
  let arguments =
      Graph_Floats<["param_norm", "update_norm", "lr", "update", "param"]>.operands;
  let results = (outs Graph_FloatTensor:$new_param);
  let expansion = [{
    Expr trust = select((paramNorm > 0) & (updateNorm > 0), paramNorm / updateNorm, 1);
    return {assign(param, param - lr * trust * update)};
  }];
}

class Graph_VmapAssignOp<string mnemonic, string text, string spelling>
    : Graph_CompositeOp<mnemonic, text, [spelling]> {
  let arguments = (ins Graph_Tensor:$stacked, Variadic<Graph_Tensor>:$parts);
  let precision = "AsGiven";
  code checkParts = [{
    if (!e.require(!parts.empty() && areCompatible(stacked.getSize(0).known, parts.size()),
                   "needs a part for each row of its first operand"))
      return {};
    Results rows;
  }];
}

def Graph_VmapStackAssignOp : Graph_VmapAssignOp<"vmap_stack_assign",
    "The parts, stacked along a new first axis", "VmapStackAssign"> {
  let results = (outs Graph_Tensor:$new_stacked);
  let expansion = checkParts # [{
    for (Expr part : parts)
      rows.push_back(insertAxis(part, 0));
    return {assign(stacked, e.create<ConcatOp>(rows, {e.attribute("axis", 0)}))};
  }];
}

def Graph_VmapUnstackAssignOp : Graph_VmapAssignOp<"vmap_unstack_assign",
    "The rows of the first operand", "VmapUnstackAssign"> {
  let results = (outs Variadic<Graph_Tensor>:$new_parts);
  let expansion = checkParts # [{
    for (auto [i, part] : llvm::enumerate(parts))
      rows.push_back(assign(part, removeAxis(slice(stacked, i, i + 1), 0)));
    return rows;
  }];
}

#endif // GRAPH_DIALECT_COMPOSITES_UPDATEOPS_TD
