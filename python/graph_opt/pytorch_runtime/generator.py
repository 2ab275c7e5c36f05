"""Takes keys from PyTorch's generator, and has PyTorch draw by a key."""

from typing import Any

import torch

from graph_opt.ir.random import digest


def draw_key(device: str) -> torch.Tensor:
    return torch.randint(2**63 - 1, (), device=device)


def keyed(key: torch.Tensor, op: Any, label: str, *args: Any, **kwargs: Any) -> Any:
    """A random op as a pure function of the key and the label."""
    generators = [torch.default_generator]
    if key.is_cuda:
        generators.append(torch.cuda.default_generators[key.device.index])
    states = [generator.get_state() for generator in generators]
    for generator in generators:
        generator.manual_seed(digest(f"{int(key)} {label}".encode()))
    try:
        return op(*args, **kwargs)
    finally:
        for generator, state in zip(generators, states, strict=True):
            generator.set_state(state)
