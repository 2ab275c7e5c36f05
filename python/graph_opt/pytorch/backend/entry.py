"""The function that torch.compile(backend="graph_opt") calls."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import partial
from typing import Any

from torch._dynamo.backends.common import aot_autograd
from torch._functorch import config
from torch._guards import TracingContext
from torch.fx import GraphModule

from graph_opt import report
from graph_opt._native import Error
from graph_opt.pytorch.backend.aliasing import OverlapGuard
from graph_opt.pytorch.backend.attention_inputs import remake_attention_inputs
from graph_opt.pytorch.backend.checkpoints import (
    copy_overwritten_inputs,
    key_repeated_draws,
)
from graph_opt.pytorch.backend.clamps import read_clamped_results
from graph_opt.pytorch.backend.lowering import Residuals, Role
from graph_opt.pytorch.backend.obstacles import find_device, find_obstacle
from graph_opt.pytorch.backend.runner import GraphRunner, Options
from graph_opt.pytorch.eager_rules import eager_rules
from graph_opt.pytorch.transfers import partition_with_transfers

MakeRunner = Callable[[GraphModule, Role, Residuals], Callable[[list[Any]], Any]]


def _backward_outside_autocast() -> Any:
    """By default, PyTorch would autocast even the gradient of a layer that opts out."""
    chosen = config.backward_pass_autocast
    setting = "off" if chosen == "same_as_forward" else chosen
    return config.patch(backward_pass_autocast=setting)


def split(
    graph: GraphModule,
    example_inputs: Sequence[Any],
    make_runner: MakeRunner,
    eager_random: bool = False,
) -> Callable[..., Any]:
    """Has AOTAutograd run `graph` and its gradients through runners."""
    residuals = Residuals()
    writes: list[bool] = []

    def partition(
        joint: GraphModule, *args: Any, num_fwd_outputs: int, **kwargs: Any
    ) -> Any:
        if not eager_random:
            key_repeated_draws(joint, find_device(joint))
        remake_attention_inputs(joint)
        read_clamped_results(joint)
        # This saves what eager mode does. A minimum cut would save the value before
        # a ReLU or recompute a batch norm, and either keeps the two from fusing.
        forward, backward = partition_with_transfers(
            joint, *args, num_fwd_outputs=num_fwd_outputs, **kwargs
        )
        copy_overwritten_inputs(joint, forward, num_fwd_outputs)
        residuals.are_both_compiled = not any(map(find_obstacle, (forward, backward)))
        if not find_obstacle(backward):
            residuals.first = num_fwd_outputs
        return forward, backward

    def compiler(role: Role, part: GraphModule, _inputs: object) -> Any:
        context = TracingContext.try_get()
        if role != "backward" and context and context.fw_metadata:
            writes[:] = (each.mutates_data for each in context.fw_metadata.input_info)
        if role == "forward" and context and context.fw_metadata:
            # No program overwrites a saved tensor, so retain_graph is always safe.
            context.fw_metadata.bw_donated_idxs = []
        return make_runner(part, role, residuals)

    backend = aot_autograd(
        fw_compiler=partial(compiler, "forward"),
        bw_compiler=partial(compiler, "backward"),
        inference_compiler=partial(compiler, "inference"),
        partition_fn=partition,
    )
    with _backward_outside_autocast(), eager_rules(eager_random):
        compiled = backend(graph, example_inputs)
    if any(writes):
        return OverlapGuard(graph, compiled, example_inputs, writes)
    return compiled


def _record_break(graph: GraphModule) -> None:
    ending = getattr(graph, "compile_subgraph_reason", None)
    if ending is not None and ending.graph_break:
        places = [f"{frame.filename}:{frame.lineno}" for frame in ending.user_stack]
        reason = ending.reason.strip().partition("\n")[0]
        report.record_break(report.GraphBreak(places[-1] if places else "?", reason))


def compile_graph(
    graph: GraphModule,
    example_inputs: Sequence[Any],
    *,
    mode: str | None = None,
    options: dict[str, Any] | None = None,
) -> Callable[..., Any]:
    """`mode` names one of Inductor's presets, and changes nothing here."""
    known = [option.name for option in fields(Options)]
    if unknown := [name for name in options or {} if name not in known]:
        raise Error(f"unknown option {unknown[0]!r}; expected {', '.join(known)}")
    chosen = Options(**options or {})
    _record_break(graph)
    runner = partial(GraphRunner, options=chosen)
    return split(graph, example_inputs, runner, chosen.eager_random)
