"""Lets an f64 run break its ties as an f32 run did, so that only rounding differs.

What a forward pass saves for backward shows each choice that it made in ReLU, ReLU6
and max pooling, so a compiled graph need not change to reveal them.
"""

from contextlib import contextmanager

import torch
import torch.nn.functional as F
from eager_step import distance
from torch.overrides import TorchFunctionMode


class _Follow(TorchFunctionMode):
    def __init__(self, saved):
        super().__init__()
        self.saved = saved

    def recorded(self, exact):
        """The saved tensor that is `exact` but for rounding."""
        rounded = exact.detach().float()
        alike = [tensor for tensor in self.saved if tensor.shape == exact.shape]
        nearest = min(alike, key=lambda tensor: torch.dist(tensor, rounded))
        # Otherwise a wrong choice would be followed as if it were a tie.
        assert distance([nearest], [exact]) < 1e-3
        return nearest

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if function is F.relu:
            return args[0] * (self.recorded(args[0].relu()) > 0)
        if function is F.hardtanh:
            x, low, high = args[0], kwargs["min_val"], kwargs["max_val"]
            theirs = self.recorded(x.clamp(low, high))
            inside = (low < theirs) & (theirs < high)
            return torch.where(inside, x, x.detach().clamp(low, high))
        if function is F.max_pool2d:
            x, *window = args
            kwargs = kwargs | {"return_indices": True}
            _, winners = function(self.recorded(x), *window, **kwargs)
            return x.flatten(2).gather(2, winners.flatten(2)).view(winners.shape)
        return function(*args, **kwargs)


class Ties:
    """Records forward passes, then has others follow them in the same order."""

    def __init__(self):
        self.passes = []

    @contextmanager
    def record(self):
        saved = []
        self.passes.append(saved)

        def keep(tensor):
            if tensor.dim() == 4 and tensor.is_floating_point():
                saved.append(tensor.detach().clone())
            return tensor

        with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
            yield

    def follow(self):
        return _Follow(self.passes.pop(0))
