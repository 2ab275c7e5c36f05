"""Lends a model to a trace, and gives it back unchanged."""

import copy
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch


def _warn_of_counters(module: torch.nn.Module, before: dict[str, Any]) -> None:
    for name, new in vars(module).items():
        old = before.get(name, getattr(type(module), name, None))
        is_count = type(old) is int and type(new) is int and new == old + 1
        if is_count or (
            type(old) is float and type(new) is float and abs(new - old) > 0
        ):
            warnings.warn(
                f"{type(module).__name__} changes its Python number {name}, which a "
                "compiled step does not repeat; make it a buffer",
                RuntimeWarning,
                stacklevel=1,
            )


def _find_replaced(
    module: torch.nn.Module, before: dict[str, Any]
) -> Iterator[tuple[str, torch.Tensor]]:
    for name, old in before.items():
        if torch.is_tensor(old) and vars(module).get(name) is not old:
            yield f"{type(module).__name__}.{name}", old


@contextmanager
def borrowed(
    model: torch.nn.Module,
    stand_ins: dict[int, torch.Tensor],
    replaced: list[tuple[str, torch.Tensor]],
) -> Iterator[None]:
    """Swaps the model's tensors, and afterwards undoes whatever was set on it.

    `replaced` gets the names and old values of the tensor attributes that were set.
    """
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
        for module, state in states:
            _warn_of_counters(module, state)
            replaced += _find_replaced(module, state)
    finally:
        for module, state in states:
            object.__setattr__(module, "__dict__", state)
