// The part of a recurrent layer that must run step by step.

#ifndef GRAPH_DIALECT_RECURRENTOPS_TD
#define GRAPH_DIALECT_RECURRENTOPS_TD

include "graph/Dialect/GraphBase.td"
include "graph/Dialect/GraphInterfaces.td"

class Graph_RecurrentOp<string mnemonic, dag tensors, Trait equalLists>
    : Graph_InferredOp<mnemonic, [Graph_Sharded, equalLists]> {
  let arguments = !con(tensors, (ins
      Graph_KeywordAttr<["lstm", "gru", "tanh", "relu"]>:$cell,
      UnitAttr:$batch_first, UnitAttr:$reverse));
  let assemblyFormat = [{
    operands `cell` custom<Keyword>($cell)
    oilist(`batch_first` $batch_first | `reverse` $reverse)
  }] # Graph_Signature<>.text;
}

def Graph_RecurrenceOp : Graph_RecurrentOp<"recurrence",
    (ins Graph_FloatTensor:$driven, Graph_FloatTensor:$w,
         Variadic<Graph_FloatTensor>:$initial), SameVariadicResultSize> {
  let summary = "The steps of one recurrent layer in one direction";
  let description = [{
    A sequence is `[steps, rows, width]`, or with `batch_first` `[rows, steps, width]`.
    A state is `[rows, n]`. The states are `h`, and for `lstm` also `c`. With `reverse`
    the last step comes first.

    `driven` is the part of the gates that does not depend on the states: the input's
    projection and the biases. Each step adds `h * transpose(w)` to its first columns,
    cuts the sum into blocks of `n`, and computes new states. `w` has a static shape,
    and `s` is the sigmoid.

    | `cell` | Blocks | Rows of `w` | New states |
    |---|---|---|---|
    | `lstm` | `i`, `f`, `g`, `o` | `4n` | `c = s(f) c + s(i) tanh(g)`, then `h = s(o) tanh(c)` |
    | `gru` | `r`, `z`, `u`, `v` | `3n` | `h = s(z) h + (1 - s(z)) tanh(v + s(r) u)` |
    | `tanh`, `relu` | `g` | `n` | `h = tanh(g)`, `h = relu(g)` |

    `y` is the sequence of the new `h`, and `last` are the states at the end. The
    gradients need the sums, `gates`, and the states before each step, `earlier`. A
    sequence that nothing reads takes no memory. Half-precision states are carried in f32.

    ```mlir
    %y, %gates, %earlier, %last = graph.recurrence %driven, %w, %h cell gru reverse
        : (tensor<?x2x20xf32>, tensor<15x5xf32>, tensor<2x5xf32>)
        -> (tensor<?x2x5xf32>, tensor<?x2x20xf32>, tensor<?x2x5xf32>, tensor<2x5xf32>)
    ```
  }];
  let results = (outs Graph_FloatTensor:$y, Graph_FloatTensor:$gates,
      Variadic<Graph_FloatTensor>:$earlier, Variadic<Graph_FloatTensor>:$last);
}

def Graph_RecurrenceGradOp : Graph_RecurrentOp<"recurrence_grad",
    (ins Graph_FloatTensor:$gates, Graph_FloatTensor:$w, Graph_FloatTensor:$dy,
         Variadic<Graph_FloatTensor>:$earlier, Variadic<Graph_FloatTensor>:$dlast),
    SameVariadicOperandSize> {
  let summary = "The gradients of a recurrence's driven gates and initial states";
  let description = [{
    Takes the attributes of the `recurrence`, and the gradients of its `y` and `last`.
    The gradient of `w` is an ordinary product over all steps and rows: the transpose of
    the first columns of `ddriven`, times the earlier `h`.
  }];
  let results = (outs Graph_FloatTensor:$ddriven, Variadic<Graph_FloatTensor>:$dinitial);
}

#endif // GRAPH_DIALECT_RECURRENTOPS_TD
