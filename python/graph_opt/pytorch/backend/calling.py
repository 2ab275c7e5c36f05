"""Calls a compiled graph with PyTorch's arguments, and gives PyTorch's outputs."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

import torch

from graph_opt.compiled import CompiledModule
from graph_opt.pytorch_runtime.packing import Result, View, pack


@dataclass
class Argument:
    """The program takes the graph's argument `index`, its axes in `order`."""

    index: int
    order: Sequence[int] | None
    # A Python number crosses as a scalar, or as a dimension of an empty tensor.
    form: Literal["tensor", "number", "size"] = "tensor"

    def prepare(self, value: Any, device: str) -> torch.Tensor:
        if self.form == "size":
            return torch.empty(0, value, dtype=torch.int8, device=device)
        if self.form == "number":
            dtype = torch.float64 if isinstance(value, float) else torch.int64
            # A copy from the host would wait for the GPU, and cannot be captured.
            return torch.full((), value, dtype=dtype, device=device)
        return pack(value if self.order is None else value.permute(self.order))


@dataclass
class Output:
    """An output of the graph: a constant, or a view of an argument or a result."""

    source: Literal["argument", "result", "constant"]
    value: Any
    view: View | None = None

    def take(self, arguments: Sequence[Any], results: Sequence[torch.Tensor]) -> Any:
        if self.source == "constant":
            return self.value
        base = (arguments if self.source == "argument" else results)[self.value]
        if self.view is None:
            return base
        sizes, strides, offset = self.view
        return base.as_strided(sizes, strides, base.storage_offset() + offset).detach()


@dataclass
class Convention:
    """How a graph's arguments and outputs correspond to its program's."""

    device: str
    arguments: list[Argument] = field(default_factory=list)
    # The program's first argument is a seed, which only some programs read.
    draws_numbers: bool = False
    results: list[Result] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)

    def to_json(self) -> str:
        return json.dumps(asdict(self), default=str)

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        lists = {"arguments": Argument, "results": Result, "outputs": Output}
        for key, kind in lists.items():
            fields[key] = [kind(**each) for each in fields[key]]
        return cls(**fields)


class CompiledGraph:
    """Takes and returns what the FX graph does. It keeps nothing between calls."""

    def __init__(self, program: CompiledModule, convention: Convention) -> None:
        self._program, self._convention = program, convention

    def _seed(self) -> torch.Tensor:
        device = self._convention.device
        if self._convention.draws_numbers:
            return torch.randint(2**63 - 1, (), device=device)
        return torch.empty((), dtype=torch.int64, device=device)

    def __call__(self, *arguments: Any) -> list[Any]:
        convention = self._convention
        inputs = [self._seed()]
        for argument in convention.arguments:
            inputs.append(
                argument.prepare(arguments[argument.index], convention.device)
            )
        results = list(map(Result.restore, convention.results, self._program(*inputs)))
        return [output.take(arguments, results) for output in convention.outputs]
