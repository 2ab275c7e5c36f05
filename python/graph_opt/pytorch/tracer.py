"""Traces a model's loss and gradients on fake tensors into one functional FX graph."""

import copy
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch._dispatch.python import enable_python_dispatcher
from torch._subclasses.fake_tensor import (
    DataDependentOutputException,
    DynamicOutputShapeException,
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

from graph_opt._native import Error
from graph_opt.ir.values import Shape, widened
from graph_opt.pytorch.autograd import differentiate
from graph_opt.pytorch.batch import Batch
from graph_opt.pytorch.decomposer import remove_unused_nodes
from graph_opt.pytorch.dynamic_shapes import DynamicShapes
from graph_opt.pytorch.eager_rules import eager_rules
from graph_opt.pytorch.locations import ExportedModelRunner, LocationTracker
from graph_opt.pytorch.one_hot import restore_one_hot
from graph_opt.pytorch.recomputation import GRADIENT
from graph_opt.pytorch.tensors import element_type
from graph_opt.pytorch.translator import LOCATION
from graph_opt.pytorch.watchers import DataWatcher, OpWatcher, keeping_eager_meaning

LossFunction = Callable[[Any, Any], torch.Tensor]


@dataclass
class Trace:
    """A step, forward and backward.

    The graph takes the parameters, the buffers, the batch's tensors and the
    gradient of the loss. It returns the loss, a list of gradients, with None for
    those that are zero, a list of the new buffers, and the condition of each
    of `assertions`, which are their places and messages.
    """

    graph: GraphModule
    assertions: list[tuple[str, str]]

    @property
    def loss_element(self) -> str:
        """The type in which to pass the gradient of the loss."""
        loss = self.graph.graph.output_node().all_input_nodes[0]
        return widened(element_type(loss.meta["val"].dtype))


@contextmanager
def _borrowed(
    model: torch.nn.Module, stand_ins: dict[int, torch.Tensor]
) -> Iterator[None]:
    """Swaps the model's tensors, and afterwards undoes whatever was set on it."""
    states = [(module, module.__dict__) for module in model.modules()]
    try:
        for module, state in states:
            copied: dict[str, Any] = {
                key: copy.copy(value) if isinstance(value, dict | list | set) else value
                for key, value in state.items()
            }
            for tensors in (copied["_parameters"], copied["_buffers"]):
                tensors.update(
                    {key: stand_ins.get(id(t)) for key, t in tensors.items()}
                )
            object.__setattr__(module, "__dict__", copied)
        yield
    finally:
        for module, state in states:
            object.__setattr__(module, "__dict__", state)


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


def _explain(error: Exception) -> str:
    if isinstance(error, DataDependentOutputException):
        return f"{error.func} reads the value of a tensor into Python"
    if isinstance(error, DynamicOutputShapeException):
        return f"the shape of {error.func} depends on the values of a tensor"
    if str(error).startswith("Guard failed"):
        return f"it was exported for other shapes than the batch has ({error})"
    return f"{type(error).__name__}: {error}"


def _return_assertions(graph: GraphModule) -> list[tuple[str, str]]:
    """Keeps the conditions of `torch._assert_async`, which has no result to use."""
    asserts = torch.ops.aten._assert_async.default, torch.ops.aten._assert_async.msg
    nodes = [node for node in graph.graph.nodes if node.target in asserts]
    output = graph.graph.output_node()
    results: Any = output.args[0]
    output.args = ((*results, [node.args[0] for node in nodes]),)
    return [(node.meta[LOCATION], "".join(map(str, node.args[1:]))) for node in nodes]


class _Tracer:
    def __init__(
        self, model: torch.nn.Module, batch: Batch, loss_fn: LossFunction
    ) -> None:
        self.model, self.batch, self.loss_fn = model, batch, loss_fn
        self.parameters = list(model.parameters())
        self.buffers = dict(model.named_buffers())
        self.state = [*self.parameters, *self.buffers.values()]

    def _loss(
        self, tracker: LocationTracker, tensors: Sequence[torch.Tensor]
    ) -> torch.Tensor:
        inputs, target = self.batch.rebuild(tensors)
        with tracker.at(type(self.model).__name__), DataWatcher():
            if isinstance(self.model, GraphModule):
                output = ExportedModelRunner(self.model, tracker).run(*inputs)
            else:
                tracker.watch_modules(self.model)
                output = self.model(*inputs)
        with tracker.at("loss"), DataWatcher():
            return _check_loss(self.loss_fn(output, target))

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
                _borrowed(
                    self.model, dict(zip(map(id, self.state), tensors, strict=False))
                ),
                OpWatcher(mode.tracer.graph),
            ):
                loss = self._loss(tracker, inputs)
                self._check_parameters(parameters)
                buffers, result = self._new_buffers(), loss.detach()
                tracker.flush()
                if trained and loss.requires_grad:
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
            raise Error(f"cannot trace {tracker.current}: {_explain(error)}") from error
        return result, [gradients.get(parameter) for parameter in parameters], buffers

    def check_constants(self, graph: GraphModule) -> None:
        """A tensor not reached through its module would be frozen into the IR."""
        named = [*self.model.named_parameters(), *self.buffers.items()]
        names = {tensor.untyped_storage()._cdata: name for name, tensor in named}
        for node in graph.graph.find_nodes(op="get_attr"):
            tensor = getattr(graph, node.target, None)
            if not isinstance(tensor, torch.Tensor) or tensor.layout != torch.strided:
                continue
            if name := names.get(tensor.untyped_storage()._cdata):
                raise Error(
                    f"{node.meta[LOCATION]} holds its own reference to {name}; "
                    "read it from its module each time instead"
                )


def trace(
    model: torch.nn.Module, batch: Batch, loss_fn: LossFunction, sizes: DynamicShapes
) -> Trace:
    """Computes nothing, and changes neither the model nor the random state."""
    tracer = _Tracer(model, batch, loss_fn)
    shapes = [*(tensor.shape for tensor in tracer.state), *sizes.stand_ins()]
    dtypes = [tensor.dtype for tensor in [*tracer.state, *batch.tensors.values()]]
    with (
        torch.inference_mode(False),
        torch.enable_grad(),
        torch.random.fork_rng(devices=[]),
        keeping_eager_meaning(),
        enable_python_dispatcher(),
        eager_rules(),
        # The fused attention and LSTM kernels have no decomposed gradients.
        sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.MATH]),
        torch.backends.mkldnn.flags(
            enabled=False, allow_tf32=None, fp32_precision=None
        ),
        silenced(FakeTensorMode.__module__),
        # The graph is only read, so it needs no Python code.
        _use_lazy_graph_module(True),
        sizes.symbols.tracing(allow_non_fake_inputs=True),
    ):
        fakes = [torch.empty(s, dtype=d) for s, d in zip(shapes, dtypes, strict=True)]
        fakes.append(torch.empty((), dtype=torch.float64))
        step = dispatch_functionalize(tracer.step, FunctionalTensorMode())
        graph: GraphModule = make_fx(
            lambda *tensors: step(*tensors), {torch.ops.aten.detach.default: _detach}
        )(*fakes)
    restore_one_hot(graph.graph)
    assertions = _return_assertions(graph)
    remove_unused_nodes(graph)
    tracer.check_constants(graph)
    graph.graph.find_nodes(op="placeholder")[-1].meta[GRADIENT] = True
    return Trace(graph, assertions)


def output_shape(model: torch.nn.Module, batch: Batch) -> Shape:
    """The shape of what the model returns, or () if that is not one tensor."""
    shapes = []

    def record(output: object, _target: object) -> torch.Tensor:
        shapes.append(tuple(output.shape) if isinstance(output, torch.Tensor) else ())
        return torch.zeros(())

    trace(model, batch, record, DynamicShapes(model, batch, None))
    return shapes[0]
