"""Every case of the bundle, by name."""

from collections.abc import Callable, Iterator
from functools import partial

import kernel_cases
import library_cases
import torch
import transformer_cases
from case import Case
from runtime_abi import TYPE_NAMES

Recipe = Callable[[Case], None]
FLOATS = [torch.float32, torch.float16, torch.bfloat16, torch.float64]


def _list_recipes() -> Iterator[tuple[str, Recipe, list[torch.dtype]]]:
    for recipe in (
        library_cases.convolutions,
        library_cases.pooling,
        library_cases.batch_norm,
    ):
        for format in ("NCHW", "NHWC"):
            yield f"{recipe.__name__}-{format}", partial(recipe, format=format), FLOATS
    yield "matmul", library_cases.matmul, FLOATS
    yield "softmax", library_cases.softmax, FLOATS
    yield "elementwise", kernel_cases.elementwise, FLOATS
    yield "reductions", kernel_cases.reductions, FLOATS
    yield "movement", kernel_cases.movement, FLOATS
    yield "rows", transformer_cases.rows, FLOATS
    yield "embedding", transformer_cases.embedding, FLOATS
    yield "linear", transformer_cases.linear, [torch.float16, torch.bfloat16]
    yield "attention", transformer_cases.attention, [torch.bfloat16]
    halves = [torch.bfloat16, torch.float16]
    yield "padded_attention", transformer_cases.padded_attention, halves
    yield "integers", kernel_cases.integers, [torch.int32, torch.int64]


def _record(recipe: Recipe, dtype: torch.dtype, kind: str) -> Case:
    case = Case(dtype, kind)
    recipe(case)
    return case


def _list_kinds(name: str, dtype: torch.dtype) -> Iterator[str]:
    yield ""
    if dtype == torch.float32 and name not in ("elementwise", "movement"):
        yield "awkward"
    if dtype == torch.bfloat16 and name in (
        "reductions",
        "rows",
        "embedding",
        "matmul",
    ):
        yield "dynamic"


CASES: dict[str, Callable[[], Case]] = {
    f"{name}-{TYPE_NAMES[dtype]}-{kind}".rstrip("-"): partial(
        _record, recipe, dtype, kind
    )
    for name, recipe, dtypes in _list_recipes()
    for dtype in dtypes
    for kind in _list_kinds(name, dtype)
}
