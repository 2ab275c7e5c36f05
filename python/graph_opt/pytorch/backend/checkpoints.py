"""Lets a backward graph repeat a checkpoint's ops as the forward graph ran them."""

from typing import Any

import torch
from torch._functorch._aot_autograd.descriptors import InputMutationAOTOutput
from torch._functorch.partitioners import must_recompute
from torch._guards import detect_fake_mode
from torch.fx import Graph, GraphModule, Node
from torch.utils.checkpoint import CheckpointPolicy

from graph_opt.pytorch.recomputation import GRADIENT, RECOMPUTED
from graph_opt.pytorch.translator import DRAW, Draw, is_random
from graph_opt.pytorch.views import find_base
from graph_opt.pytorch_runtime.generator import draw_key, keyed

# The name of the node that hands a call's key from the forward to the backward graph.
SAVED_KEY = "graph_opt_key"


def key_repeated_draws(joint: GraphModule, device: torch.device) -> None:
    """Makes them pure. PyTorch would save its generator's state, of no use to us."""
    graph = joint.graph
    draws = [n for n in graph.nodes if is_random(n.target) and must_recompute(n)]
    if not draws:
        return
    with graph.inserting_before(draws[0]):
        key = graph.create_node(
            "call_function", draw_key, (str(device),), name=SAVED_KEY
        )
    mode = detect_fake_mode([node.meta.get("val") for node in graph.nodes])
    assert mode is not None
    with mode:
        key.meta["val"] = torch.empty((), dtype=torch.int64, device=device)
    key.meta["partitioner_tag"] = draws[0].meta.get("partitioner_tag")
    key.meta["recompute"] = CheckpointPolicy.MUST_SAVE
    for node in draws:
        node.args = key, node.target, f"repeated {node.name}", *node.args
        node.target = keyed
    joint.recompile()


def copy_overwritten_inputs(
    joint: GraphModule, forward: GraphModule, first_saved: int
) -> None:
    """Saves a copy of each input that is updated, as a batch norm's statistics are."""
    updated = [
        output.mutated_input
        for output in joint.graph.output_node().meta.get("desc", ())
        if isinstance(output, InputMutationAOTOutput)
    ]
    inputs = joint.graph.find_nodes(op="placeholder")
    names = {node.name for node in inputs if node.meta.get("desc") in updated}
    end = forward.graph.output_node()
    returned: Any = end.args[0]
    outputs = list(returned)
    for index, saved in enumerate(outputs[first_saved:], first_saved):
        value = saved.meta.get("val")
        if isinstance(value, torch.Tensor) and find_base(saved).name in names:
            with forward.graph.inserting_before(end):
                copy = forward.graph.call_function(
                    torch.ops.aten.clone.default, (saved,)
                )
            with value.fake_mode:  # type: ignore[attr-defined]
                copy.meta["val"] = value.clone()
            outputs[index] = copy
    end.args = (tuple(outputs),)
    forward.recompile()


def unwrap_draws(graph: Graph) -> None:
    """Turns `keyed` back into random ops, with labels that both graphs share."""
    for node in graph.find_nodes(op="call_function", target=keyed):
        arguments: Any = node.args
        _, op, label, *args = arguments
        with graph.inserting_before(node):
            plain = graph.call_function(op, tuple(args), node.kwargs)
        plain.meta = node.meta | {DRAW: Draw(label)}
        node.replace_all_uses_with(plain)
        graph.erase_node(node)


def label_recomputation(node: Node) -> None:
    """For a node of a backward graph."""
    node.meta[GRADIENT] = node.op == "placeholder" and node.name.startswith("tangents")
    node.meta[RECOMPUTED] = must_recompute(node)
