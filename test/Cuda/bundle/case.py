"""A small program, recorded both as MLIR and as PyTorch calls."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from runtime_abi import TYPE_NAMES


@dataclass
class Value:
    name: str
    example: torch.Tensor
    is_dynamic: bool = False

    @property
    def type(self) -> str:
        sizes = "".join(
            "?x" if self.is_dynamic and size > 1 else f"{size}x"
            for size in self.example.shape
        )
        return f"tensor<{sizes}{TYPE_NAMES[self.example.dtype]}>"


def _as_tuple(results: Any) -> tuple[torch.Tensor, ...]:
    return (results,) if isinstance(results, torch.Tensor) else tuple(results)


def _list_types(values: Sequence[Value]) -> str:
    return ", ".join(value.type for value in values)


class Case:
    """Every op's results are results of the program, and are judged singly."""

    def __init__(self, dtype: torch.dtype, kind: str = "") -> None:
        self.dtype = dtype
        self._is_awkward, self._is_dynamic = kind == "awkward", kind == "dynamic"
        # Patterns of the library calls that the program must make.
        self.expected: list[str] = []
        self.inputs: list[Value] = []
        self.results: list[Value] = []
        self.labels: list[str] = []
        self._lines: list[str] = []
        self._constants: dict[str, torch.Tensor] = {}
        self._calls: list[tuple[Callable[..., Any], list[str], list[Value]]] = []
        self._random = torch.Generator().manual_seed(0)

    def give(self, tensor: torch.Tensor) -> Value:
        name = f"%in{len(self.inputs)}"
        self.inputs.append(Value(name, tensor.contiguous(), self._is_dynamic))
        return self.inputs[-1]

    def draw(
        self, *shape: int, dtype: torch.dtype | None = None, positive: bool = False
    ) -> Value:
        numbers = torch.randn(shape, generator=self._random, dtype=torch.float64)
        if self._is_awkward:
            # Ties, a last third of padding, and an outlier.
            numbers = (numbers * 2).round() / 2
            numbers.view(-1)[2 * numbers.numel() // 3 :] = 0
            numbers.view(-1)[0] = 30
        numbers = numbers.abs() + 0.5 if positive else numbers
        return self.give(numbers.to(dtype or self.dtype))

    def sizes(self, *sizes: int) -> Value:
        value = Value(f"%v{len(self._lines)}", torch.tensor(sizes))
        self._constants[value.name] = value.example
        self._lines.append(
            f"{value.name} = graph.constant dense<{list(sizes)}> : {value.type}"
        )
        return value

    def op(
        self,
        name: str,
        operands: Sequence[Value],
        compute: Callable[..., Any],
        attributes: str = "",
        is_result: bool = True,
    ) -> list[Value]:
        """Adds `graph.<name>`, whose results `compute` gives from the operands."""
        stem = f"%v{len(self._lines)}"
        examples = _as_tuple(compute(*(value.example for value in operands)))
        results = [
            Value(f"{stem}_{i}", tensor, self._is_dynamic)
            for i, tensor in enumerate(examples)
        ]
        names = [value.name for value in operands]
        properties = f"<{{{attributes}}}>" if attributes else ""
        signature = f"({_list_types(operands)}) -> ({_list_types(results)})"
        self._lines.append(
            f'{", ".join(value.name for value in results)} = "graph.{name}"'
            f"({', '.join(names)}) {properties} : {signature}"
        )
        self._calls.append((compute, names, results))
        if is_result:
            self.results += results
            self.labels += [
                f"result {index} of {name} {properties} {signature}"
                for index in range(len(results))
            ]
        return results

    def to_mlir(self) -> str:
        arguments = ", ".join(f"{value.name}: {value.type}" for value in self.inputs)
        names = ", ".join(value.name for value in self.results)
        types = _list_types(self.results)
        body = "\n  ".join([*self._lines, f"graph.return {names} : {types}"])
        return f"graph.func @main({arguments}) -> ({types}) {{\n  {body}\n}}\n"

    def evaluate(self, inputs: Sequence[torch.Tensor]) -> list[torch.Tensor]:
        """PyTorch's results, on the device and in the precision of `inputs`."""
        names = [value.name for value in self.inputs]
        values = self._constants | dict(zip(names, inputs, strict=True))
        for compute, operands, results in self._calls:
            tensors = _as_tuple(compute(*(values[name] for name in operands)))
            values |= {y.name: x for y, x in zip(results, tensors, strict=True)}
        return [values[result.name] for result in self.results]


def array(**lists: Sequence[int]) -> str:
    """Attributes that are lists of integers."""
    return ", ".join(
        f"{key} = array<i64: {', '.join(map(str, numbers))}>"
        for key, numbers in lists.items()
    )
