"""Defines PyTorch operators for ops of the dialect, so that a trace can hold them."""

from collections.abc import Callable
from typing import Any

import torch
from torch.autograd import forward_ad

_library: Any = torch.library.Library("graph_opt", "FRAGMENT")
operators: Any = torch.ops.graph_opt


def define(
    schema: str,
    kernel: Callable[..., Any] | None,
    fake: Callable[..., Any],
    *tags: torch.Tag,
) -> None:
    """An operator needs a kernel if its graph may be left to PyTorch."""
    name = schema.partition("(")[0]
    _library.define(schema, tags=tags)
    if kernel:
        _library.impl(name, kernel, "CompositeExplicitAutograd")
    torch.library.register_fake(f"graph_opt::{name}", fake, lib=_library)


def is_transformed() -> bool:
    """Whether PyTorch would need rules that these operators lack, as for `vmap`."""
    return torch._C._are_functorch_transforms_active() or forward_ad._current_level >= 0
