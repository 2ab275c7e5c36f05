"""Attention and its gradient as one operator each, on any device, with dropout.

PyTorch's own are one for each kernel, and draw from its generator as they go. These
take a seed for each head, so they are pure. Their kernels here are plain formulas,
for a graph that is left to PyTorch; they draw what the dialect's ops draw.
"""

import math
from typing import Any

import torch
from torch import Tensor

from graph_opt.pytorch.aten.own_operators import define, operators

__all__ = ["Attention", "operators"]

_OPTIONS = "Tensor? seeds, Tensor? mask, float rate, bool causal, float? scale"


def _fold(x: Tensor, shift: int, width: int) -> Tensor:
    return x ^ (x >> shift) & ((1 << width - shift) - 1)


def _mix(z: Tensor) -> Tensor:
    z = _fold(z, 30, 64) * (0xBF58476D1CE4E5B9 - 2**64)
    z = _fold(z, 27, 64) * (0x94D049BB133111EB - 2**64)
    return _fold(z, 31, 64)


def _random_at(seed: Tensor, row: Tensor, column: Tensor) -> Tensor:
    bits = _mix(_mix(seed) + (row + 1) * (0x9E3779B97F4A7C15 - 2**64))
    x = _fold(bits + column * 0x9E3779B9, 16, 32) * 0x7FEB352D
    x = _fold(x ^ bits >> 32, 15, 32) * 0x846CA68B
    return (x >> 8 & 2**24 - 1).float() / 2**24


def _widen(x: Tensor) -> Tensor:
    return x.to(torch.promote_types(x.dtype, torch.float32))


class _Formulas:
    """Holds all the scores. Autograd can go through each method."""

    def __init__(
        self,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        seeds: Tensor | None,
        mask: Tensor | None,
        rate: float,
        causal: bool,
        scale: float | None,
    ) -> None:
        self._given = q, k, v
        self._copies = q.shape[-3] // k.shape[-3] if q.shape[-3] != k.shape[-3] else 1
        self._q = _widen(q)
        self._k, self._v = (
            _widen(x).repeat_interleave(self._copies, -3) for x in (k, v)
        )
        self._scale = q.shape[-1] ** -0.5 if scale is None else scale
        scores = self._q @ self._k.mT * self._scale
        rows = torch.arange(q.shape[-2], device=q.device)[:, None]
        columns = torch.arange(k.shape[-2], device=q.device)
        if mask is not None and mask.dtype == torch.bool:
            scores = scores.where(mask, -math.inf)
        elif mask is not None:
            scores = scores + mask
        self._scores = scores.where(columns <= rows, -math.inf) if causal else scores
        self._weights = torch._safe_softmax(self._scores, -1)
        self._gains: Tensor | float = 1
        if seeds is not None:
            numbers = operators.random_at(seeds[..., None, None], rows, columns)
            self._gains = (numbers >= rate).to(scores.dtype) / (1 - rate)

    def attend(self) -> tuple[Tensor, Tensor]:
        y = (self._weights * self._gains) @ self._v
        logs = self._scores.logsumexp(-1)
        return y.to(self._given[0].dtype), logs.where(logs != -math.inf, 0)

    def differentiate(self, dy: Tensor) -> list[Tensor]:
        """The gradients of q, k, v and the scores."""
        dy, weights = _widen(dy), self._weights
        slopes = dy @ self._v.mT * self._gains
        dscores = weights * (slopes - (slopes * weights).sum(-1, keepdim=True))
        dq = dscores @ self._k * self._scale
        dk, dv = (
            x.unflatten(-3, (self._given[1].shape[-3], self._copies)).sum(-3)
            for x in (
                dscores.mT @ self._q * self._scale,
                (weights * self._gains).mT @ dy,
            )
        )
        wide = zip((dq, dk, dv), self._given, strict=True)
        return [*(gradient.to(x.dtype) for gradient, x in wide), dscores]


def _backward(
    dy: Tensor, q: Tensor, k: Tensor, v: Tensor, _y: Tensor, _logs: Tensor, *rest: Any
) -> tuple[Tensor, ...]:
    return tuple(_Formulas(q, k, v, *rest).differentiate(dy)[:3])


define(
    "draw_seeds(Tensor q) -> Tensor",
    lambda q: torch.randint(2**63 - 1, q.shape[:-2], device=q.device),
    lambda q: q.new_empty(q.shape[:-2], dtype=torch.int64),
    torch.Tag.nondeterministic_seeded,
)
define(
    "random_at(Tensor seed, Tensor row, Tensor column) -> Tensor",
    _random_at,
    lambda seed, row, column: (seed + row + column).float(),
)
define(
    f"attention(Tensor q, Tensor k, Tensor v, {_OPTIONS}) -> (Tensor, Tensor)",
    lambda *arguments: _Formulas(*arguments).attend(),
    lambda q, _k, v, *_: (
        q.new_empty((*q.shape[:-1], v.shape[-1])),
        _widen(q.new_empty(q.shape[:-1])),
    ),
)
define(
    "attention_backward(Tensor dy, Tensor q, Tensor k, Tensor v, Tensor y, "
    f"Tensor log_sum_exp, {_OPTIONS}) -> (Tensor, Tensor, Tensor)",
    _backward,
    lambda _dy, q, k, v, *_: tuple(x.new_empty(x.shape) for x in (q, k, v)),
)


class Attention(torch.autograd.Function):
    """q, k and v have one batch, in which k and v may have fewer heads."""

    @staticmethod
    def forward(
        ctx: Any,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        mask: Tensor | None,
        rate: float,
        causal: bool,
        scale: float | None,
    ) -> Any:
        seeds = operators.draw_seeds(q) if rate else None
        ctx.options = rate, causal, scale
        y, logs = operators.attention(q, k, v, seeds, mask, *ctx.options)
        ctx.save_for_backward(q, k, v, y, logs, seeds, mask)
        return y

    @staticmethod
    def backward(ctx: Any, *slopes: Tensor) -> Any:
        (dy,), (q, k, v, y, logs, seeds, mask) = slopes, ctx.saved_tensors
        rest, dmask = (seeds, mask, *ctx.options), None
        # The operator gives the mask no gradient, and has none itself.
        if ctx.needs_input_grad[3] or torch.is_grad_enabled():
            dq, dk, dv, dscores = _Formulas(q, k, v, *rest).differentiate(dy)
            if ctx.needs_input_grad[3]:
                dmask = dscores.sum_to_size(mask.shape).to(mask.dtype)
        else:
            dq, dk, dv = operators.attention_backward(dy, q, k, v, y, logs, *rest)
        return dq, dk, dv, dmask, None, None, None
