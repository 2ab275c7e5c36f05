// The pass that makes the optimizer a part of a step.

#ifndef GRAPH_TRANSFORMS_OPTIMIZER_PASSES_TD
#define GRAPH_TRANSFORMS_OPTIMIZER_PASSES_TD

include "graph/Transforms/DynamicShapes/UnlinkedPass.td"

def AttachOptimizer : Graph_UnlinkedPass<"attach-optimizer"> {
  let summary = "Turns a step's gradients into updates of its parameters";
  let description = [{
    Each group is a rule, its flags, and the numbers of its parameters among
    `@main`'s arguments, as in `groups=adam+decoupled:0:2,sgd:1`. A group without
    numbers takes all the parameters that have a gradient and that no other names.

    ```mlir
    graph.func @main(%w: !w, %x: !x) -> (!f, !w {graph.gradient_of = 0})
      graph.return %loss, %dw
    ```

    becomes, with `groups=sgd`,

    ```mlir
    graph.func @main(%w: !w, %x: !x, %rates: tensor<2xf64>) -> (!f, !w {graph.updates = 0})
      %new = graph.sgd_step %w, %dw, %lr, %weight_decay
      graph.return %loss, %new
    ```

    | Rule | Flags | Hyperparameters | State of a parameter |
    |---|---|---|---|
    | `sgd` | `maximize` | lr, weight_decay | |
    | `momentum` | `nesterov`, `maximize` | lr, momentum, dampening, weight_decay | buffer, and an i1 `is_first` that is only read |
    | `adam` | `decoupled`, `amsgrad`, `maximize` | lr, beta1, beta2, eps, weight_decay | an f32 step, exp_avg, exp_avg_sq, and for `amsgrad` their maximum |
    | `keep` | | | |

    `@main` gains arguments: for each group but `keep` an f64 vector of its
    hyperparameters and then its parameters' state; with `clip` the f64 `max_norm`; with
    `loss-scale` the i32 streak of `graph.update_loss_scale`.

    The gradients of `keep` stay results, unscaled and clipped. The other gradients go,
    and so do updates that return their argument as it is. The new results are the norm
    with `clip`, whether the step was free of overflow with `loss-scale`, and then the
    updates. A step that overflows changes neither parameters nor state.

    A parameter with a `graph.layout` passes it on to its state and its update, and
    the norm is that of the whole gradients.

    Not handled: a gradient that is laid out unlike its parameter, and a `@main` that is called.
  }];
  let options = [
    ListOption<"groups", "groups", "std::string", "The groups of parameters">,
    Option<"clip", "clip", "bool", "false",
           "Clip by the norm of all gradients, those outside the groups too">,
    Option<"lossScale", "loss-scale", "int64_t", "-1",
           "The argument, an f32 scalar, by which the gradients come multiplied">,
    ListOption<"channelsLast", "channels-last", "int64_t",
               "Parameters of rank 4 that, like their state, are to be passed with "
               "dimension 1 last">
  ];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

def ShardWeights : Graph_UnlinkedPass<"shard-weights"> {
  let summary = "Has each rank of a step keep only its part of the weights";
  let description = [{
    For a `@main` that is written for one rank and takes whole weights, as after
    `--split-micro-batches=ranks=2`. Run `--attach-optimizer` next, so that the
    optimizer's state is sharded too.

    ```mlir
    graph.func @main(%w: tensor<4x2xf32>, ...) -> (..., tensor<4x2xf32> {graph.gradient_of = 0})
      %dw = graph.all_reduce %addend groups [[0, 1]]
    ```

    becomes, with `dims=0`,

    ```mlir
    graph.func @main(%part: tensor<2x2xf32>, ...) -> (..., tensor<2x2xf32> {graph.gradient_of = 0})
      %w = graph.all_gather %part groups [[0, 1]]
      %dw = graph.reduce_scatter %addend groups [[0, 1]]
    ```

    A `brief` weight is never whole for long. It is gathered again in front of each op
    that reads it, also inside cells, and each micro-batch scatters its own gradient.

    Not handled: uneven parts. A weight that a loop reads stays whole for that loop.
  }];
  let options = [
    ListOption<"dims", "dims", "int64_t",
               "The dimension to split, or -1, in each of the first arguments">,
    ListOption<"brief", "brief", "int64_t", "The arguments that are whole only while an op reads them">
  ];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

#endif // GRAPH_TRANSFORMS_OPTIMIZER_PASSES_TD
