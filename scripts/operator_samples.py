"""Runs one sample of PyTorch's operator database eagerly and compiled, and compares."""

import copy
import functools
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch._dynamo.utils import counters
from torch.fx import GraphModule
from torch.testing._internal import common_methods_invocations as database
from torch.utils._pytree import tree_leaves, tree_map_only

import graph_opt
from graph_opt import report
from graph_opt.pytorch.backend.entry import compile_graph, split
from graph_opt.pytorch.backend.lowering import Lowered
from graph_opt.pytorch.backend.runner import GraphRunner, Options

OPS: dict[str, Any] = {op.full_name: op for op in database.op_db}

# Relative and absolute. Other types must be exact.
_TOLERANCES = {
    torch.float64: (1e-9, 1e-9),
    torch.float32: (1e-5, 1e-5),
    torch.float16: (2**-9, 2**-10),
    torch.bfloat16: (2**-6, 2**-7),
}


class _Translation(GraphRunner):
    """Translates a graph, but leaves running it to PyTorch."""

    def _compile(self, lowered: Lowered, specialized: str = "") -> Any:
        report.record(report.Graph(self._role, "cpu", lowered.fallbacks))

    def _find(self, arguments: Sequence[Any]) -> Callable[..., Any]:
        super()._find(arguments)
        return self._graph.forward


def _translate(graph: GraphModule, inputs: Sequence[Any]) -> Callable[..., Any]:
    runner = functools.partial(_Translation, options=Options(eager_random=True))
    return split(graph, inputs, runner, eager_random=True)


_BACKENDS: dict[str, dict[str, Any]] = {
    "graph_opt": {
        "backend": compile_graph,
        "options": {"eager_random": True, "cache": False},
    },
    "translation": {"backend": _translate},
    "aot_eager": {"backend": "aot_eager"},
}

Results = dict[str, Any]


@dataclass(frozen=True)
class Case:
    op: str
    dtype: str
    # The sample's position among those of the op.
    sample: int
    dynamic: bool
    strided: bool


def is_counted(name: str) -> bool:
    """Whether it has a gradient in f32, and is of no family that is left to PyTorch."""
    op = OPS[name]
    # The database calls each random op through this function.
    is_random = (
        "wrapper_set_seed" in getattr(op.op, "__code__", _call.__code__).co_names
    )
    return (
        op.supports_autograd
        and torch.float32 in op.supported_backward_dtypes("cpu")
        and name.split(".")[0] not in ("linalg", "fft", "sparse", "special")
        and not is_random
    )


@functools.lru_cache(1)
def _samples(name: str, dtype_name: str) -> list[Any]:
    op, dtype = OPS[name], getattr(torch, dtype_name)
    if not op.supports_dtype(dtype, "cpu"):
        return []
    has_gradient = op.supports_autograd and dtype in op.supported_backward_dtypes("cpu")
    return list(op.sample_inputs("cpu", dtype, requires_grad=has_gradient))


def choose_samples(name: str, dtype: str, count: int, seed: int) -> list[int]:
    """A larger `count` gives the same samples and more."""
    positions = list(range(len(_samples(name, dtype))))
    random.Random(f"{seed} {name} {dtype}").shuffle(positions)
    return positions[:count]


def _copy(tensor: torch.Tensor, widen: bool) -> torch.Tensor:
    """With the same strides, and the same storage around it."""
    twin = tensor.detach()
    twin = copy.deepcopy(twin) if twin.layout == torch.strided else twin.clone()
    if widen and twin.is_floating_point():
        twin = twin.double()
    return twin.requires_grad_(tensor.requires_grad)


def _slope(output: torch.Tensor) -> torch.Tensor:
    """Numbers that every float type holds exactly."""
    generator = torch.Generator().manual_seed(output.numel())
    return (torch.randint(-16, 17, output.shape, generator=generator) / 8).to(output)


def _run(function: Callable[..., Any], sample: Any, widen: bool = False) -> Results:
    """The outputs, the inputs as they are afterwards, and the gradients."""
    args, kwargs = tree_map_only(
        torch.Tensor,
        functools.partial(_copy, widen=widen),
        ((sample.input, *sample.args), sample.kwargs),
    )
    inputs = list(filter(torch.is_tensor, tree_leaves((args, kwargs))))
    torch.manual_seed(0)
    outputs = function(*args, **kwargs)
    results = {f"output {i}": y for i, y in enumerate(tree_leaves(outputs))}
    results |= {f"input {i}": x for i, x in enumerate(inputs)}

    def needs_gradient(x: Any) -> bool:
        return torch.is_tensor(x) and x.requires_grad

    leaves = {i: x for i, x in enumerate(inputs) if x.requires_grad}
    if leaves:
        # This takes out what has no gradient, such as the phases of eigenvectors.
        outputs = sample.output_process_fn_grad(outputs)
    roots = [y.to_dense() for y in tree_leaves(outputs) if needs_gradient(y)]
    if roots and leaves:
        slopes = list(map(_slope, roots))
        gradients = torch.autograd.grad(
            roots, list(leaves.values()), slopes, materialize_grads=True
        )
        results |= {f"gradient {i}": g for i, g in zip(leaves, gradients, strict=True)}
    return results


def _numbers(tensor: torch.Tensor) -> torch.Tensor:
    tensor = tensor.detach().to_dense().resolve_conj()
    return torch.view_as_real(tensor) if tensor.is_complex() else tensor


def _kind(value: Any) -> str:
    if torch.is_tensor(value):
        return f"{list(value.shape)} {value.dtype}"
    return repr(value)


def _compare_values(
    actual: torch.Tensor, expected: torch.Tensor, find_exact: Callable[[], Any]
) -> str:
    actual, expected = _numbers(actual), _numbers(expected)
    if expected.dtype not in _TOLERANCES:
        is_right = actual == expected
    else:
        rtol, atol = _TOLERANCES[expected.dtype]
        actual, expected = actual.double(), expected.double()
        is_right = torch.isclose(actual, expected, rtol, atol, equal_nan=True)
        if not is_right.all() and (exact := find_exact()) is not None:
            # Where terms cancel, eager mode's own rounding shows what to allow.
            exact = _numbers(exact).double()
            rounding = (expected - exact).abs().nan_to_num(0, 0).max().item()
            is_right |= torch.isclose(actual, exact, rtol, atol + 3 * rounding)
    if is_right.all():
        return ""
    first = tuple((~is_right).nonzero()[0].tolist())
    count = f"{(~is_right).sum()} of {is_right.numel()} differ"
    return f"{count}; {list(first)} is {actual[first]}, not {expected[first]}"


def _compare(op: Any, sample: Any, actual: Results, expected: Results) -> str:
    @functools.cache
    def in_float64() -> Results:
        try:
            return _run(op.op, sample, widen=True)
        except Exception:
            return {}

    if actual.keys() != expected.keys():
        return f"it gives {', '.join(actual)}, not {', '.join(expected)}"
    for name, value in expected.items():
        if _kind(actual[name]) != _kind(value):
            return f"{name} is {_kind(actual[name])}, not {_kind(value)}"
        if torch.is_tensor(value) and not op.has_nondeterministic_output:
            exact = functools.partial(lambda key: in_float64().get(key), name)
            if problem := _compare_values(actual[name], value, exact):
                return f"{name}: {problem}"
    return ""


def _how_it_ran() -> tuple[str, str]:
    report = graph_opt.explain()
    ops = " ".join(sorted({fallback.op for fallback in report.fallbacks}))
    if not report.graphs:
        return "untraced", ""
    if any(graph.target == "eager" for graph in report.graphs):
        return "eager", ops
    if ops:
        return "fallback", ops
    return "broken" if counters["graph_break"] else "native", ""


def _call(op: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    return op(*args, **kwargs)


def judge(case: Case, backend: str) -> tuple[str, str]:
    """The outcome, and details. The back end "" tries eager mode alone."""
    # The database's way of seeding a random op would hide the op from Dynamo.
    database.wrapper_set_seed = _call  # type: ignore[attr-defined]
    op, sample = OPS[case.op], _samples(case.op, case.dtype)[case.sample]
    try:
        sample = sample.noncontiguous() if case.strided else sample
        expected = _run(op.op, sample)
    except Exception as error:
        return "invalid", repr(error)
    if not backend:
        return "untraced", ""

    torch.compiler.reset()
    graph_opt.clear_caches()
    counters.clear()
    compiled = torch.compile(_call, dynamic=case.dynamic, **_BACKENDS[backend])
    try:
        actual = _run(functools.partial(compiled, op.op), sample)
    except Exception as error:
        return "crashed", f"{type(error).__name__}: {error}"
    if backend == "translation":
        return _how_it_ran()
    if problem := _compare(op, sample, actual, expected):
        return "wrong", problem
    return _how_it_ran()
