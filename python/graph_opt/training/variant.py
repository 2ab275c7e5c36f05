"""One compiled form of a step, and the shapes that it serves."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import sympy
import torch
from torch.utils import _pytree as pytree

from graph_opt._native import Module
from graph_opt.compiled import CompiledModule
from graph_opt.ir.sizes import Symbolic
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


def fits(findings: Findings, mean_of: int, shapes: Shapes) -> bool:
    """With `mean_of` parts, the trace is that of one part."""
    if (values := _bind(findings, shapes)) is None:
        return False
    cases = [values]
    if rows := next((s for s in values if s.name == "rows" and mean_of > 1), None):
        sizes = {max(values[rows] // mean_of, 1), -(-values[rows] // mean_of)}
        cases = [values | {rows: size} for size in sizes]
    return all(
        sympy.sympify(test.xreplace({s: sympy.Integer(n) for s, n in case.items()}))
        == sympy.true
        for case in cases
        for test in findings.conditions
    )


@dataclass(eq=False)
class Variant:
    module: Module
    program: CompiledModule
    findings: Findings
    runner: Runner
    serves: Callable[[Shapes], bool]
    is_static: bool
    # What a call holds beside the program's own memory.
    result_bytes: int

    def __post_init__(self) -> None:
        self.serves = functools.lru_cache(_REMEMBERED_SHAPES)(self.serves)

    def run(
        self, state: Sequence[torch.Tensor], batch: Sequence[torch.Tensor]
    ) -> object:
        """What the loss function returns."""
        arguments = [*state, *self.findings.captured, *batch]
        results = iter(self.runner(self.program, arguments))
        leaves, structure = self.findings.returned
        filled = [next(results) if leaf is ... else leaf for leaf in leaves]
        return restore_containers(pytree.tree_unflatten(filled, structure))
