"""Traces a model's loss and gradients on fake tensors into one functional FX graph."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import torch
from torch._dispatch.python import enable_python_dispatcher
from torch._subclasses.fake_tensor import (
    FakeTensor,
    FakeTensorMode,
)
from torch._subclasses.functional_tensor import (
    FunctionalTensorMode,
    dispatch_functionalize,
)
from torch.fx import GraphModule
from torch.fx._lazy_graph_module import _use_lazy_graph_module
from torch.fx.experimental.proxy_tensor import get_proxy_mode, make_fx
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils import _pytree as pytree

from graph_opt._native import Error
from graph_opt.ir.values import Shape, widened
from graph_opt.pytorch.autograd import differentiate
from graph_opt.pytorch.batch import Batch
from graph_opt.pytorch.borrowing import borrowed
from graph_opt.pytorch.containers import holds_tensors, open_containers
from graph_opt.pytorch.decomposer import remove_unused_nodes
from graph_opt.pytorch.dynamic_shapes import DynamicShapes
from graph_opt.pytorch.eager_rules import eager_rules
from graph_opt.pytorch.lengths import symbolic_lengths
from graph_opt.pytorch.locations import ExportedModelRunner, LocationTracker
from graph_opt.pytorch.objective import Objective, against_target
from graph_opt.pytorch.one_hot import restore_one_hot
from graph_opt.pytorch.recomputation import GRADIENT
from graph_opt.pytorch.symbols import SYMBOLIC
from graph_opt.pytorch.tensors import element_type
from graph_opt.pytorch.trace_errors import explain_failure
from graph_opt.pytorch.translator import LOCATION
from graph_opt.pytorch.watchers import DataWatcher, OpWatcher, keeping_eager_meaning


@dataclass
class Trace:
    """A step, forward and backward.

    The graph takes the parameters, the buffers, the batch's tensors, the gradient of
    the loss, and `captured`. It returns the loss, a list of gradients, with None for
    those that are zero, a list of the new buffers, a list of the further tensors in
    `returned`, and the condition of each of `assertions`, which are their places and
    messages.
    """

    graph: GraphModule
    assertions: list[tuple[str, str]]
    # The leaves of what the objective gave, with `...` for a tensor, and their tree.
    returned: tuple[list[Any], pytree.TreeSpec]
    # The tensors from outside the model that a live step reads.
    captured: list[torch.Tensor]

    @property
    def loss_element(self) -> str:
        """The type in which to pass the gradient of the loss."""
        loss = self.graph.graph.output_node().all_input_nodes[0]
        return widened(element_type(loss.meta["val"].dtype))


@contextmanager
def silenced(module: str) -> Iterator[None]:
    """Mutes a part of PyTorch that logs a traceback before it raises an error."""
    logger = logging.getLogger(module)
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled


def _check_loss(loss: object) -> torch.Tensor:
    if not isinstance(loss, torch.Tensor):
        raise Error(f"the loss must be a tensor, not {type(loss).__name__}")
    if loss.numel() != 1:
        raise Error(f"the loss must be a scalar, but it has shape {list(loss.shape)}")
    if not loss.is_floating_point():
        raise Error(f"the loss must be a float, but it is {loss.dtype}")
    return loss.reshape(())


def _detach(x: torch.Tensor) -> Any:
    """Autograd detaches what it saves, which would be half of a trace's nodes.

    Below functionalization a fake tensor never changes, so it can be its own copy.
    """
    return x if isinstance(x, FakeTensor) else torch.ops.aten.alias(x)


def _return_assertions(graph: GraphModule) -> list[tuple[str, str]]:
    """Keeps the conditions of `torch._assert_async`, which has no result to use."""
    asserts = torch.ops.aten._assert_async.default, torch.ops.aten._assert_async.msg
    nodes = [node for node in graph.graph.nodes if node.target in asserts]
    output = graph.graph.output_node()
    results: Any = output.args[0]
    output.args = ((*results, [node.args[0] for node in nodes]),)
    return [(node.meta[LOCATION], "".join(map(str, node.args[1:]))) for node in nodes]


def _capture_constants(graph: GraphModule) -> list[torch.Tensor]:
    """Makes an argument of each tensor that existed before the trace."""
    literal = torch.ops.aten.lift_fresh_copy.default
    last = graph.graph.find_nodes(op="placeholder")[-1]
    arguments: dict[str, Any] = {}
    for node in graph.graph.find_nodes(op="get_attr"):
        name = str(node.target)
        if not torch.is_tensor(tensor := getattr(graph, name, None)) or any(
            user.target is literal for user in node.users
        ):
            continue
        if name not in arguments:
            with graph.graph.inserting_after(last):
                last = arguments[name] = graph.graph.placeholder(name)
            last.meta = node.meta | {"val": node.meta.get("val", tensor)}
        node.replace_all_uses_with(arguments[name])
        graph.graph.erase_node(node)
    return [getattr(graph, name) for name in arguments]


class _Tracer:
    def __init__(
        self, model: torch.nn.Module, batch: Batch, objective: Objective
    ) -> None:
        self.model, self.batch, self.objective = model, batch, objective
        self.parameters = list(model.parameters())
        self.buffers = dict(model.named_buffers())
        self.state = [*self.parameters, *self.buffers.values()]
        self.returned: Any = None
        self.replaced: list[tuple[str, torch.Tensor]] = []

    def _forward(
        self, tracker: LocationTracker, tensors: Sequence[torch.Tensor]
    ) -> tuple[torch.Tensor, list[torch.Tensor]]:
        """The loss, and the further tensors that the objective gives."""
        model, objective, call = self.model, self.objective, self.batch.rebuild(tensors)
        forward: Any = model
        if isinstance(model, GraphModule) and not call.keywords:
            forward = ExportedModelRunner(model, tracker).run
        else:
            tracker.watch_modules(model)
        dtype = objective.autocast
        with (
            tracker.at("loss"),
            DataWatcher(),
            torch.autocast(objective.device.type, dtype) if dtype else nullcontext(),
            torch.set_grad_enabled(objective.has_gradients),
        ):
            returned = objective.compute(model, forward, call)
            is_tuple = isinstance(returned, tuple) and returned
            loss = _check_loss(returned[0] if is_tuple else returned)
        leaves, structure = pytree.tree_flatten(open_containers(returned))
        for leaf in leaves:
            if isinstance(leaf, SYMBOLIC) or holds_tensors(leaf):
                raise Error(f"a step cannot return a {type(leaf).__name__}")
        self.returned = [... if torch.is_tensor(x) else x for x in leaves], structure
        return loss, [x.detach() for x in leaves[1:] if torch.is_tensor(x)]

    def _new_buffers(self) -> list[torch.Tensor]:
        buffers = [self.model.get_buffer(name) for name in self.buffers]
        for (name, old), new in zip(self.buffers.items(), buffers, strict=True):
            if new is None or (new.shape, new.dtype) != (old.shape, old.dtype):
                raise Error(f"the model changes the shape or type of its buffer {name}")
        # Reading a buffer brings it up to date with writes through its views.
        return [buffer.detach() for buffer in buffers]

    def _check_not_replaced(self, buffers: dict[str, torch.Tensor]) -> None:
        for name, buffer in buffers.items():
            if self.model.get_buffer(name) is not buffer:
                raise Error(
                    f"the backward pass replaces the buffer {name}; update it in place"
                )

    def _check_parameters(self, stand_ins: Sequence[torch.Tensor]) -> None:
        names = (name for name, _ in self.model.named_parameters())
        for name, stand_in in zip(names, stand_ins, strict=False):
            if torch._functionalize_has_data_mutation(stand_in.elem):  # type: ignore[attr-defined]
                raise Error(
                    f"the model writes to its parameter {name}; a step only reads them"
                )

    def step(self, *tensors: torch.Tensor) -> Any:
        """The function that is traced."""
        mode = get_proxy_mode()
        assert mode is not None
        tracker = LocationTracker(mode.tracer.graph)
        parameters = tensors[: len(self.parameters)]
        for stand_in, parameter in zip(parameters, self.parameters, strict=True):
            stand_in.requires_grad_(parameter.requires_grad)
            if parameter.requires_grad:
                for hook in (parameter._backward_hooks or {}).values():
                    stand_in.register_hook(hook)
        trained = [parameter for parameter in parameters if parameter.requires_grad]
        # A reentrant checkpoint has no gradients unless one of its inputs asks.
        inputs = [
            x.requires_grad_().clone() if example.requires_grad else x
            for x, example in zip(
                tensors[len(self.state) : -1], self.batch.tensors.values(), strict=True
            )
        ]
        gradients = {}
        try:
            with (
                borrowed(
                    self.model,
                    dict(zip(map(id, self.state), tensors, strict=False)),
                    self.replaced,
                ),
                OpWatcher(mode.tracer.graph),
            ):
                loss, further = self._forward(tracker, inputs)
                self._check_parameters(parameters)
                buffers, result = self._new_buffers(), loss.detach()
                tracker.flush()
                if trained and loss.requires_grad and self.objective.has_gradients:
                    held = dict(self.model.named_buffers())
                    tracker.watch_backward(loss)
                    # The loss's type was not known when the placeholder was made.
                    slope = tensors[-1].to(loss.dtype, copy=True)
                    found = differentiate(loss, trained, slope)
                    gradients = dict(zip(trained, found, strict=True))
                    tracker.flush()
                    self._check_not_replaced(held)
        except Error:
            raise
        except Exception as error:
            raise Error(
                f"cannot trace {tracker.current}: {explain_failure(error)}"
            ) from error
        return result, list(map(gradients.get, parameters)), buffers, further

    def check_constants(self, graph: GraphModule) -> None:
        """A tensor not reached through its module would be frozen into the IR."""
        named = [*self.model.named_parameters(), *self.buffers.items()]
        names = {tensor.untyped_storage()._cdata: name for name, tensor in named}
        carried = {x.untyped_storage()._cdata: name for name, x in self.replaced}
        for node in graph.graph.find_nodes(op="get_attr"):
            tensor = getattr(graph, node.target, None)
            if not isinstance(tensor, torch.Tensor) or tensor.layout != torch.strided:
                continue
            if name := carried.get(tensor.untyped_storage()._cdata):
                raise Error(
                    f"the model reads and replaces {name}, which a step would forget; "
                    "register it with register_buffer"
                )
            if name := names.get(tensor.untyped_storage()._cdata):
                raise Error(
                    f"{node.meta[LOCATION]} holds its own reference to {name}; "
                    "read it from its module each time instead"
                )


def trace(
    model: torch.nn.Module, batch: Batch, objective: Objective, sizes: DynamicShapes
) -> Trace:
    """Computes nothing, and changes neither the model nor the random state."""
    tracer = _Tracer(model, batch, objective)
    shapes = [*(tensor.shape for tensor in tracer.state), *sizes.stand_ins()]
    dtypes = [tensor.dtype for tensor in [*tracer.state, *batch.tensors.values()]]
    with (
        torch.inference_mode(False),
        torch.enable_grad(),
        torch.random.fork_rng(devices=[]),
        # Libraries ask this before they read a tensor's values for a short cut.
        torch.compiler._compile_session_context(),
        torch.autograd.set_multithreading_enabled(False),
        keeping_eager_meaning(),
        symbolic_lengths(model, objective.loss_fn),
        enable_python_dispatcher(),
        eager_rules(),
        # The fused attention and LSTM kernels have no decomposed gradients.
        sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.MATH]),
        torch.backends.mkldnn.flags(
            enabled=False, allow_tf32=None, fp32_precision=None
        ),
        torch.backends.cudnn.flags(enabled=False, allow_tf32=None, fp32_precision=None)
        if objective.device.type == "cuda"
        else nullcontext(),
        silenced(FakeTensorMode.__module__),
        # The graph is only read, so it needs no Python code.
        _use_lazy_graph_module(True),
        sizes.symbols.tracing(allow_non_fake_inputs=True),
    ):
        fakes = [
            torch.empty(shape, dtype=dtype, device=objective.device)
            for shape, dtype in zip(shapes, dtypes, strict=True)
        ]
        fakes.append(torch.empty((), dtype=torch.float64, device=objective.device))
        step = dispatch_functionalize(tracer.step, FunctionalTensorMode())
        graph: GraphModule = make_fx(
            lambda *tensors: step(*tensors), {torch.ops.aten.detach.default: _detach}
        )(*fakes)
    # An autocast around the caller keeps the casts of the fake weights.
    torch.clear_autocast_cache()
    restore_one_hot(graph.graph)
    assertions = _return_assertions(graph)
    remove_unused_nodes(graph)
    tracer.check_constants(graph)
    graph.graph.find_nodes(op="placeholder")[-1].meta[GRADIENT] = True
    captured = _capture_constants(graph) if objective.is_live else []
    return Trace(graph, assertions, tracer.returned, captured)


def output_shape(model: torch.nn.Module, batch: Batch) -> Shape:
    """The shape of what the model returns, or () if that is not one tensor."""
    shapes = []

    def record(output: object, _target: object) -> torch.Tensor:
        shapes.append(tuple(output.shape) if isinstance(output, torch.Tensor) else ())
        return torch.zeros(())

    trace(model, batch, against_target(record), DynamicShapes(model, batch, None))
    return shapes[0]
