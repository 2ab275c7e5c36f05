"""Keeps a graph that writes to its inputs from those that overlap in another way.

AOTAutograd builds the overlaps of its example inputs into the graph, and Dynamo has
no guard on them.
"""

from collections.abc import Callable, Collection, Sequence
from itertools import combinations
from typing import Any

import torch
from torch.fx import GraphModule

from graph_opt import report
from graph_opt.pytorch.symbols import example_of

# Each group of inputs whose storages overlap, by their positions.
_Groups = list[list[int]]
_PLAIN = (torch.Tensor, torch.nn.Parameter)


def _identity(tensor: torch.Tensor) -> range:
    """Tells storages apart, which is all that AOTAutograd does."""
    address = tensor.untyped_storage()._cdata
    return range(address, address + 1)


def _memory(tensor: torch.Tensor) -> range:
    """Two storages share memory if both were made of one NumPy array, for instance."""
    if type(tensor) not in _PLAIN:
        return _identity(tensor)
    storage = tensor.untyped_storage()
    return range(start := storage.data_ptr(), start + storage.nbytes())


def _find_groups(
    inputs: Sequence[Any],
    written: Collection[int],
    locate: Callable[[torch.Tensor], range],
) -> _Groups:
    """Leaves out the storages that are only read."""
    places = {
        index: locate(value)
        for index, value in enumerate(inputs)
        if isinstance(value, torch.Tensor) and value.layout == torch.strided
    }
    groups: _Groups = []
    end = 0
    for index in sorted(places, key=lambda index: places[index].start):
        if places[index].start >= end:
            groups.append([])
        groups[-1].append(index)
        end = max(end, places[index].stop)
    return sorted(
        sorted(group)
        for group in groups
        if len(group) > 1 and any(index in written for index in group)
    )


def _describe(inputs: Sequence[Any], groups: _Groups) -> object:
    def view(tensor: torch.Tensor, first: torch.Tensor) -> object:
        numbers = tensor.storage_offset(), *tensor.shape, *tensor.stride()
        return _identity(tensor) == _identity(first), *map(example_of, numbers)

    return [{i: view(inputs[i], inputs[group[0]]) for i in group} for group in groups]


def _byte_range(tensor: torch.Tensor) -> range:
    steps = zip(tensor.shape, tensor.stride(), strict=True)
    extent = 1 + sum((size - 1) * stride for size, stride in steps)
    start = _memory(tensor).start + tensor.storage_offset() * tensor.element_size()
    return range(start, start + extent * tensor.element_size())


class OverlapGuard:
    """Calls `compiled` where it is right, and otherwise has PyTorch run `graph`."""

    def __init__(
        self,
        graph: GraphModule,
        compiled: Callable[..., Any],
        examples: Sequence[Any],
        writes: Sequence[bool],
    ) -> None:
        """`writes` is by AOTAutograd's inputs, where overlapping ones are merged."""
        self._graph, self._compiled = graph, compiled
        is_one_to_one = len(writes) == len(examples)
        self._written = {
            index
            for index in range(len(examples))
            if not is_one_to_one or writes[index]
        }
        groups = _find_groups(examples, self._written, _identity)
        self._traced = _describe(examples, groups)
        self._takes_separate = is_one_to_one or not groups
        self._has_reported = False

    def _overlap(self, inputs: Sequence[Any], group: list[int]) -> bool:
        ranges = {i: _byte_range(inputs[i]) for i in group if inputs[i].numel()}
        return any(
            a.start < b.stop and b.start < a.stop
            for (i, a), (j, b) in combinations(ranges.items(), 2)
            if i in self._written or j in self._written
        )

    def _fits(self, inputs: Sequence[Any]) -> bool:
        groups = _find_groups(inputs, self._written, _memory)
        if _describe(inputs, groups) == self._traced:
            return True
        return self._takes_separate and not any(
            self._overlap(inputs, g) for g in groups
        )

    def __call__(self, *inputs: Any) -> Any:
        if self._fits(inputs):
            return self._compiled(*inputs)
        if not self._has_reported:
            self._has_reported = True
            reason = (
                "inputs that it writes to overlap otherwise than when it was traced"
            )
            cause = report.Fallback("the graph", "", reason)
            report.record(report.Graph("forward", "eager", [cause]))
        return self._graph(*inputs)
