"""One compiled form of a step, and the shapes that it serves."""

import functools
import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sympy
import torch
from torch.utils import _pytree as pytree

from graph_opt._native import Module
from graph_opt.compiled import CompiledModule
from graph_opt.ir.sizes import Symbolic
from graph_opt.micro_batches import MicroBatches
from graph_opt.pytorch.containers import restore_containers
from graph_opt.pytorch.step import Findings
from graph_opt.training.shape_history import Shapes

_REMEMBERED_SHAPES = 1024
# From the program and the step's arguments, to the loss and the further results.
Runner = Callable[[CompiledModule, Sequence[torch.Tensor]], Sequence[torch.Tensor]]


def _bind(findings: Findings, shapes: Shapes) -> dict[Any, int] | None:
    """The value of each symbol, if the shapes have the form that was traced."""
    values: dict[Any, int] = {}
    for traced, shape in zip(findings.shapes, shapes, strict=True):
        for size, actual in zip(traced, shape, strict=True):
            if isinstance(size, Symbolic):
                size = values.setdefault(size.expr, actual)
            if size != actual:
                return None
    return values


def _list_cases(
    each: Sequence[dict[Any, int]], parts: MicroBatches
) -> Iterator[dict[Any, int]]:
    """The sizes that a trace stands for: the whole batch's, or else each part's."""
    rows = next((symbol for symbol in each[0] if symbol.name == "rows"), None)
    if rows is None:
        yield from each
        return
    total = sum(values[rows] for values in each)
    for values in each:
        sizes = {total}
        if parts.loss and parts.are_several:
            own = values[rows]
            sizes = {max(own // parts.count, 1), max(-(-own // parts.count), total > 0)}
        yield from (values | {rows: int(size)} for size in sizes)


def fits(findings: Findings, parts: MicroBatches, each: Sequence[Shapes]) -> bool:
    """`each` has the shapes of each rank."""
    bound = [x for shapes in each if (x := _bind(findings, shapes)) is not None]
    return len(bound) == len(each) and all(
        sympy.sympify(test.xreplace({s: sympy.Integer(n) for s, n in case.items()}))
        == sympy.true
        for case in _list_cases(bound, parts)
        for test in findings.conditions
    )


@dataclass(eq=False)
class Variant:
    module: Module
    program: CompiledModule
    findings: Findings
    runner: Runner
    # From the shapes of each rank.
    serves: Callable[[tuple[Shapes, ...]], bool]
    is_static: bool
    # What a call holds beside the program's own memory.
    result_bytes: int
    # How many weights are whole only while an op reads them.
    brief: int

    def __post_init__(self) -> None:
        self.serves = functools.lru_cache(_REMEMBERED_SHAPES)(self.serves)

    @functools.cached_property
    def digest(self) -> str:
        """Equal for ranks that follow one plan."""
        return hashlib.sha256(str(self.module).encode()).hexdigest()

    def run(
        self, state: Sequence[torch.Tensor], batch: Sequence[torch.Tensor]
    ) -> object:
        """What the loss function returns."""
        arguments = [*state, *self.findings.captured, *batch]
        results = iter(self.runner(self.program, arguments))
        leaves, structure = self.findings.returned
        filled = [next(results) if leaf is ... else leaf for leaf in leaves]
        return restore_containers(pytree.tree_unflatten(filled, structure))
