"""Lets `len(tensor)` stay symbolic, though Python's own `len` only gives integers."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch


def _len(value: Any) -> Any:
    has_rows = isinstance(value, torch.Tensor) and value.dim() > 0
    return value.shape[0] if has_rows else len(value)


def _find_globals(code: Any) -> Any:
    if isinstance(code, torch.nn.Module):
        code = type(code).forward
    return getattr(inspect.unwrap(getattr(code, "func", code)), "__globals__", None)


@contextmanager
def symbolic_lengths(model: torch.nn.Module, loss_fn: object) -> Iterator[None]:
    """In the files of the two. A new built-in would reach all that is imported now."""
    spaces = map(_find_globals, [loss_fn, *model.modules()])
    shadowed = []
    for space in spaces:
        if space is not None and "len" not in space:
            space["len"] = _len
            shadowed.append(space)
    try:
        yield
    finally:
        for space in shadowed:
            del space["len"]
